"""Excel workbooks, through openpyxl. A cell is read as it was shown, and written as text."""

import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import IO, Any
from xml.etree.ElementTree import ParseError
from xml.parsers import expat
from zipfile import BadZipFile

import openpyxl
from babel import Locale
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.cell import range_boundaries
from openpyxl.utils.escape import unescape

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.excel_formats import shown
from sayback.files.input import Input
from sayback.files.tables import Row, read_grid

_LONGEST_CELL = 32_767  # Excel's own limits
_MOST_ROWS = 1_048_576
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

_log = logging.getLogger(__name__)


def read_workbook(file: IO[bytes], name: str, layout: Input) -> Iterator[tuple[int, dict[str, object]]]:
    try:
        sheet = _choose(_sheets(file, formulas=False), name, layout.sheet)
        rows = _rows(sheet, _formulas(file, sheet.title), layout.region)
        yield from read_grid(_filled_down(rows, _merges(sheet)), name)
    except SaybackError:
        raise
    except (BadZipFile, ParseError, expat.ExpatError, KeyError, IndexError, TypeError, ValueError) as error:
        remedy = "Open it, and save it again as .xlsx without a password."
        raise SaybackError(f"not a whole Excel workbook ({error})", remedy) from error


def write_workbook(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[str | bool]]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("sayback")
    sheet.freeze_panes = "A2"

    def cell(value: str | bool) -> Any:
        if isinstance(value, bool) or not value:
            return None if value == "" else value
        value = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if len(value) > _LONGEST_CELL:  # openpyxl would cut it short
            raise SaybackError(f"{excerpt(value)} is too long for an Excel cell", "Write another format, such as .csv.")
        text = WriteOnlyCell(sheet, value)
        text.data_type, text.number_format = "s", "@"  # never a formula, and it stays text when edited
        return text

    try:
        sheet.append(list(map(cell, header)))
        for number, row in enumerate(rows, 2):
            if number > _MOST_ROWS:
                raise SaybackError("there are too many rows for an Excel sheet", "Write another format, such as .csv.")
            sheet.append(list(map(cell, row)))
    finally:
        book.save(file)  # which also removes openpyxl's temporary file


def _sheets(file: IO[bytes], *, formulas: bool) -> list[Any]:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not needed
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=not formulas).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs write them too small, and the rest would be lost
    return list(sheets)


def _choose(sheets: list[Any], name: str, wanted: str | None) -> Any:
    filled = [sheet for sheet in sheets if any(any(row) for row in sheet.values)] or sheets
    if wanted and (named := [sheet for sheet in sheets if columns.plain(sheet.title) == columns.plain(wanted)]):
        return named[0]
    if wanted and len(filled) > 1:
        raise SaybackError(f"there is no sheet {wanted!r}", f"It has: {', '.join(sheet.title for sheet in sheets)}.")
    first, *others = [sheet for sheet in filled if sheet.sheet_state == "visible"] or filled
    if wanted:
        _log.warning("%s: there is no sheet %r, so its only one, %r, is read.", name, wanted, first.title)
    if others:
        titles = ", ".join(repr(sheet.title) for sheet in others)
        _log.warning("%s: only the sheet %r is read, not %s. Choose another with --sheet.", name, first.title, titles)
    return first


def _formulas(file: IO[bytes], title: str) -> Iterator[tuple[int, Sequence[Any]]]:
    """The same rows with their formulas. Nothing is read until one is asked for."""
    yield from enumerate(next(sheet for sheet in _sheets(file, formulas=True) if sheet.title == title).rows, 1)


def _rows(sheet: Any, formulas: Iterator[tuple[int, Sequence[Any]]], locale: Locale | None) -> Iterator[Row]:
    for line, cells in enumerate(sheet.rows, 1):
        if any(isinstance(cell, ReadOnlyCell) and cell.value is None and cell.data_type == "n" for cell in cells):
            for cell, source in zip(cells, next(row for number, row in formulas if number == line), strict=True):
                if source.data_type == "f" and cell.value is None and cell.data_type == "n":
                    cause = f"the formula in {cell.coordinate} has never been worked out"
                    raise SaybackError(cause, "Open the file in a spreadsheet, and save it.", line=line)
        yield line, [_text(cell, locale).strip() for cell in cells]


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """For each row in which merged cells start, their first column and last row. Read-only sheets leave these out."""
    merges: dict[int, list[tuple[int, int]]] = {}

    def note(tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("mergeCell"):
            column, top, _, bottom = range_boundaries(attributes["ref"])
            merges.setdefault(top, []).append((column - 1, bottom))

    parser = expat.ParserCreate()
    parser.StartElementHandler = note
    with sheet._get_source() as source:
        parser.ParseFile(source)
    return merges


def _filled_down(rows: Iterable[Row], merges: dict[int, list[tuple[int, int]]]) -> Iterator[Row]:
    """A cell that is merged over several rows is shown in each of them."""
    spanning: list[tuple[int, int, str]] = []
    for line, cells in rows:
        spanning = [merge for merge in spanning if line <= merge[1]]
        for column, _, text in spanning if any(cells) else ():
            cells += [""] * (column + 1 - len(cells))
            cells[column] = text
        spanning += [(column, last, cells[column]) for column, last in merges.get(line, ()) if column < len(cells)]
        yield line, cells


def _text(cell: Any, locale: Locale | None) -> str:
    if cell.value is None or isinstance(cell.value, str):
        return str(unescape(cell.value or ""))
    return shown(cell.value, cell.number_format or "General", locale)
