"""Guessing which column of an upload holds the texts, where none is called `text`."""

import re
from collections.abc import Mapping, Sequence
from statistics import fmean

from sayback.files import columns
from sayback.text.phrases import occurrences

_DESCRIPTION = "description"
# A column is prose if its cells average _PROSE words, or _SENTENCE words if most end like a sentence.
_PROSE, _SENTENCE = 8, 3
_ROWS = 50  # filled ones, by which a column is judged

Row = Mapping[str, object]


def guess_text_column(rows: Sequence[Row], names: Sequence[str]) -> str | None:
    """The one of `names` that is called a description, or else the prose that says most of what its rows say.

    Prose that mostly repeats nothing from its row, such as a note for colleagues, is no text about that row.
    """
    names = [name for name in names if not columns.is_reserved(name)]
    if exact := [name for name in names if columns.plain(name) == _DESCRIPTION]:
        return exact[0]
    merits = {}
    for name in names:
        filled = [(row, cell) for row in rows if isinstance(cell := row.get(name), str) and cell.strip()][:_ROWS]
        stated = [_stated(row, name, cell) for row, cell in filled]
        is_named = _DESCRIPTION in re.split(r"[\W_]+", columns.plain(name))
        if is_named or (2 * sum(map(bool, stated)) > len(stated) and _is_prose([cell for _, cell in filled])):
            merits[name] = is_named, sum(stated)
    return max(merits, key=merits.__getitem__, default=None)


def _stated(row: object, column: str | None, text: str) -> int:
    """How many of the values in a row, at any depth and outside `column`, the text spells out."""
    if isinstance(row, Mapping):
        return sum(_stated(cell, None, text) for name, cell in row.items() if name != column)
    if isinstance(row, list):
        return sum(_stated(part, None, text) for part in row)
    return bool(row and str(row).strip() and occurrences(str(row), text))


def _is_prose(cells: Sequence[str]) -> bool:
    has_sentences = 2 * sum(cell.rstrip()[-1] in ".!?>" for cell in cells) > len(cells)
    return fmean(len(cell.split()) for cell in cells) >= (_SENTENCE if has_sentences else _PROSE)
