"""Writing the sheet in which a person proofreads a model's wordings, and reading back their edits.

A wording is a delexicalised sentence, such as "{name} comes in {color}." The person may rewrite it or strike it out.
"""

import base64
import json
import logging
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from sayback import limits
from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.input import Input
from sayback.files.item import Place
from sayback.files.rows import format_of, read_stream
from sayback.files.streams import opened
from sayback.files.writing import Row
from sayback.records.schema import truth

_NEEDED = "wording", "strike", "key"
_STRIKE_MARKS = "x", "✓", "✔", "✗", "×"
_FRESH = "Write a new sheet with `sayback wordings DIR -o FILE`."
_MOST_LISTED = 5  # deleted lines that a warning lists by number

_log = logging.getLogger(__name__)


class Line(NamedTuple):
    """One wording, as the sheet lists it."""

    wording: str  # as it now stands
    is_struck: bool
    texts: int  # how many texts use it
    covered: float  # the share of texts that consist only of this wording and those above it
    example: str
    is_plain: bool  # whether it is a plain statement, and not the model's own
    original: str  # the wording before it was rewritten, or empty if it was not
    about: Any  # JSON that is stored in the row's key, and comes back in `Marked`


class Marked(NamedTuple):
    """One line of the sheet, as the person left it."""

    wording: str  # empty if it is struck out
    about: Any
    place: Place


def sheet_rows(lines: Sequence[Line]) -> list[Row]:
    """The sheet's rows. Each key is compressed and encoded, so that find-and-replace over the sheet leaves it alone."""
    return [
        {
            "wording": line.wording,
            "strike": "x" if line.is_struck else "",
            "texts": line.texts,
            "covered": f"{int(1000 * line.covered) / 10}%" if line.texts else "",
            "example": line.example,
            "source": "plain" if line.is_plain else "model",
            "original": line.original,
            "key": _packed([number, len(lines), line.wording, line.example, line.about]),
        }
        for number, line in enumerate(lines, 1)
    ]


def read_sheet(sheet: Input) -> list[Marked]:
    """Read an edited sheet. An ambiguous edit is refused, or at least gets a warning."""
    path, marked, numbers, most = Path(str(sheet.data)), list[Marked](), set[int](), 0
    rows = list(_rows(replace(sheet, all_rows=True, hidden=True), path))
    crossed = _strikethrough(path) if format_of(str(path)) == "workbook" else {}
    for place, row in rows:
        try:
            number, count, listed, example, about = _unpacked(row["key"])
            wording = _edited_wording(row, listed, crossed.get(row["key"], []))
        except SaybackError as error:
            raise error.at(*place) from None
        if wording == listed and row.get("example", "") not in ("", " ".join(example.split())):
            _log.warning("%s: the example was changed, which does nothing. Change the wording.", place)
        numbers.add(number)
        most = max(most, count)
        marked.append(Marked(wording, about, place))
    if not marked:
        raise SaybackError("the sheet has no wordings", _FRESH, path)
    if gone := [str(number + 1) for number in range(1, most + 1) if number not in numbers]:
        named = ", ".join(gone[:_MOST_LISTED]) + (
            f" and {len(gone) - _MOST_LISTED:,} more" if gone[_MOST_LISTED:] else ""
        )
        remedy = "A deleted line is NOT struck out: it stays as it was. To strike one out, put an x under 'strike'."
        _log.warning("%s: lines of the sheet as it was written are gone (%s). %s", path, named, remedy)
    return marked


def _rows(sheet: Input, path: Path) -> Iterator[tuple[Place, dict[str, str]]]:
    def warn(line: int | None, message: str) -> None:
        _log.warning("%s: %s", Place(str(path), line), message)

    with opened(path) as file:
        for place, row in read_stream(file, str(path), sheet, warn):
            cells = {columns.plain(name): cell for name, cell in row.items()} if isinstance(row, dict) else {}
            if lacking := [name for name in _NEEDED if name not in cells]:
                raise SaybackError(f"there is no column {lacking[0]!r}, so this is no sheet of wordings", _FRESH)
            yield place, {name: "" if cell is None else " ".join(str(cell).split()) for name, cell in cells.items()}


def _edited_wording(row: dict[str, str], listed: str, crossed: Sequence[str]) -> str:
    """The line's wording after editing, or "" if it is struck out.

    `listed` is the wording as the sheet was written, and `crossed` is the row's text that has strikethrough.
    """
    wording, mark, is_crossed = row["wording"], row["strike"], row["wording"] in crossed
    is_marked = True if mark.casefold() in _STRIKE_MARKS else truth(mark) if mark else False
    if is_marked is None:
        raise SaybackError(f"'strike' has {excerpt(mark)}", "Put an x there to strike the line out, or leave it empty.")
    if crossed and wording and not (is_crossed or is_marked):
        remedy = "To strike the line out, put an x under 'strike'. To drop words, delete them from the wording."
        raise SaybackError(f"only a part of the line has strikethrough: {excerpt(crossed[0])}", remedy)
    is_same = wording == " ".join(listed.split())
    if is_marked or is_crossed:
        if wording and not is_same:
            raise SaybackError("the line is both rewritten and struck out", "Undo one of the two.")
        return ""
    return listed if is_same else wording


def _strikethrough(path: Path) -> dict[str, list[str]]:
    """The pieces of text with strikethrough in each row, indexed by every cell of the row, and so by its key."""
    import openpyxl  # slow to import
    from openpyxl.cell.rich_text import CellRichText

    def pieces(cell: Any) -> list[str]:
        runs = cell.value if isinstance(cell.value, CellRichText) else [cell.value or ""]
        struck = [str(run) for run in runs if getattr(run, "font", cell.font).strike]
        return [" ".join(text.split()) for text in (["".join(struck)] if len(struck) == len(runs) else struck)]

    found: dict[str, list[str]] = {}
    with opened(path) as file:
        for sheet in openpyxl.load_workbook(file, data_only=True, rich_text=True).worksheets:
            for row in sheet.rows:
                if crossed := [piece for cell in row for piece in pieces(cell) if piece]:
                    found |= {str(cell.value): crossed for cell in row}
    return found


def _packed(value: object) -> str:
    return base64.b64encode(zlib.compress(json.dumps(value).encode())).decode()


def _unpacked(key: str) -> tuple[int, int, str, str, Any]:
    if not key:
        remedy = "Wordings cannot be added. To say more, rewrite a line with two sentences."
        raise SaybackError("the line has no key", remedy)
    try:
        unpacking = zlib.decompressobj()
        number, count, wording, example, about = json.loads(unpacking.decompress(base64.b64decode(key), limits.LINE))
        if not unpacking.eof:
            raise ValueError("it is cut short")
    except (ValueError, TypeError, zlib.error):
        raise SaybackError("the line's key has been changed", _FRESH) from None
    return number, count, wording, example, about
