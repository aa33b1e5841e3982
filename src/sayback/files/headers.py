"""Finding a table's header, below any title."""

import re
from collections.abc import Sequence
from itertools import pairwise

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.input import Input
from sayback.option_names import layout_option

SAMPLE = 100  # rows
Row = tuple[int, list[str]]  # the line on which it starts, and its cells

_NAMED = {columns.TEXT, columns.RECORD, columns.SLOTS}
_DATE = re.compile(r"\d\d?[./]\d\d?[./]\d{4}|\d{4}-\d\d-\d\d")


def find_header(rows: Sequence[Row], layout: Input, unseen: int = 0) -> int:
    """The line number of the header. A row that could be either a title or the header is refused.

    `rows` are the first rows that are not blank. `unseen` is the number of lines above them that `skip_rows` does not
    count, such as Excel's `sep=` line.
    """
    if not rows:
        return 1
    index = header_index(rows, layout)
    (line, cells), (next_line, below) = rows[index], [*rows, (0, [])][index + 1]
    if layout.skip_rows is None and _is_dated(cells, below) and not names_known(cells, layout.text_column):
        choices = [layout_option("skip_rows", each - 1 - unseen) for each in (line, next_line)]
        remedy = f"If it is the header, give {choices[0]}. If it is a title, give {choices[1]}."
        raise SaybackError("this row has a date, so it may be a title or the header", remedy, line=line)
    return line


def header_index(rows: Sequence[Row], layout: Input) -> int:
    """The index of the first row that is not a title, or 0 if all look like titles.

    A title is a lone cell, a comment, a row with a date above what look like column names, or a row that has fewer
    cells than the next and is followed by a blank line.
    """
    for index, ((line, cells), (next_line, below)) in enumerate(pairwise([*rows, (0, [])])):
        if layout.skip_rows is not None or names_known(cells, layout.text_column):
            return index
        filled, is_dated = sum(map(bool, cells)), _is_dated(cells, below)
        is_shorter = filled < sum(map(bool, below)) and (is_dated or (next_line > line + 1 and cells[0]))
        is_comment = cells[0].startswith("# ") and len(cells) != len(below)
        is_lone = filled == 1 and (cells[0] or (next_line > line + 1 and len(cells) > 2))
        is_above_names = is_dated and (
            names_known(below, layout.text_column) or (filled == 2 and _stands_out(below, rows[index + 2 :]))
        )
        if not (is_lone or is_shorter or is_comment or is_above_names):
            return index
    return 0


def names_known(cells: Sequence[str], text_column: str | None = None) -> bool:
    """Whether any cell is the name of the column for texts or for records."""
    return not {*_NAMED, columns.plain(text_column or columns.TEXT)}.isdisjoint(map(columns.plain, cells))


def _is_dated(cells: Sequence[str], below: Sequence[str]) -> bool:
    """Whether a row has a date, and the row below it could be column names."""
    return any(map(_DATE.search, cells)) and all(below) and bool(re.fullmatch(r"\D+", "".join(below)))


def _stands_out(cells: Sequence[str], below: Sequence[Row]) -> bool:
    """Whether a row's first cell starts with a kind of character (capital, digit, other) that none below does."""
    kinds = [(row[0][:1].isupper(), row[0][:1].isdigit()) for row in (cells, *(row for _, row in below))]
    return len(kinds) > 1 and kinds[0] not in kinds[1:]
