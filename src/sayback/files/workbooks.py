"""Excel workbooks, through openpyxl. A cell is read as Excel displays it, and written as text."""

import json
import os
import re
import warnings
import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple
from xml.etree.ElementTree import ParseError
from xml.parsers import expat
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import openpyxl
from lxml.etree import SerialisationError
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.writer.excel import ExcelWriter

from sayback import limits
from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.atomic import in_temporary_folder
from sayback.files.excel_formats import format_of, shown
from sayback.files.headers import SAMPLE, Row, find_header
from sayback.files.input import Input
from sayback.files.item import Warn
from sayback.files.sheet_structure import Structure, is_uncalculated
from sayback.files.tables import Table, two_row_header
from sayback.option_names import layout_option

_LONGEST_CELL = 32_767  # Excel's own limits
_MOST_ROWS = 1_048_576
_VERDICT_LISTS = "problems", "allowed", "evidence"
_SHEET_END = b"</worksheet>"
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_DAMAGE = BadZipFile, ParseError, expat.ExpatError, zlib.error, LookupError, TypeError, ValueError, ArithmeticError


class Sheet(NamedTuple):
    part: str  # its name in the workbook's archive
    structure: Structure
    header_line: int
    rows: Iterator[Row]  # those that are filled and visible


def read_workbook(file: IO[bytes], layout: Input, warn: Warn) -> Iterator[tuple[int, dict[str, object]]]:
    """Each row of a workbook's table, by column, with its row number. `layout` may name the sheet."""
    try:
        sheet = find_sheet(file, layout, warn)
        yield from Table(layout, warn, has_separator=False).read(sheet.rows, sheet.header_line)
    except SaybackError:
        raise
    except _DAMAGE as error:
        remedy = "Open it, and save it again as .xlsx without a password."
        raise SaybackError(f"not a whole Excel workbook ({excerpt(str(error), 200)})", remedy) from error


def find_sheet(file: IO[bytes], layout: Input, warn: Warn) -> Sheet:
    """The sheet that holds the table."""
    sheet = _choose(_sheets(file, formulas=False), layout.sheet, warn)
    structure = Structure.read(sheet)
    rows = _filled_down(_rows(file, sheet, structure, layout), structure.merges)
    rows = (row for row in rows if row[0] > (layout.skip_rows or 0) and any(row[1]))
    rows = rows if layout.hidden else _visible_rows(rows, structure.hidden_rows, warn)
    sample = list(islice(rows, SAMPLE))
    # A table may start in any column.
    margin = min((next(at for at, cell in enumerate(cells) if cell) for _, cells in sample), default=0)
    start = find_header([(line, cells[margin:]) for line, cells in sample], layout)
    if any(start < line <= last for _, last in structure.merges.get(start, ()) for line, _ in sample):
        raise two_row_header("the header takes two rows, since it has a cell merged over both", start)
    rows = chain(sample, rows)
    if structure.hidden_columns and not layout.hidden:
        rows = _visible_columns(rows, dict(sample).get(start, []), structure.hidden_columns, layout, warn)
    return Sheet(sheet._worksheet_path, structure, start, rows)


def cell_text(value: str, column: str = "") -> str:
    """The text as a cell stores it, with what XML cannot hold escaped.

    If it is too long, a verdict's list in `column` is shortened and says so, and any other text is refused.
    """
    if not _fits(value) and column in _VERDICT_LISTS and value.startswith("[{"):
        value = _shortened(json.loads(value))
    if not _fits(value):  # openpyxl would cut it short
        raise SaybackError(f"{excerpt(value)} is too long for an Excel cell", "Write another format, such as .csv.")
    return _escaped(value)


def _escaped(value: str) -> str:
    return _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", value)


def _fits(value: str) -> bool:
    return len(_escaped(value).encode("utf-16-le", "surrogatepass")) <= 2 * _LONGEST_CELL  # Excel counts in UTF-16


def _shortened(entries: list[object]) -> str:
    """JSON of the first entries that fit in a cell, and of a last one that counts the others."""

    def first(count: int) -> str:
        rest = len(entries) - count
        message = f"Shortened to fit an Excel cell: {rest:,} more are left out. A .csv or .jsonl file has them all."
        return json.dumps([*entries[:count], {"left_out": rest, "message": message}], ensure_ascii=False)

    return first(bisect_left(range(len(entries)), True, key=lambda count: not _fits(first(count))) - 1)


def write_workbook(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[str | bool]]) -> None:
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet("sayback")
    sheet.freeze_panes = "A2"

    def cell(value: str | bool, column: str) -> Any:
        if isinstance(value, bool) or not value:
            return None if value == "" else value
        text = WriteOnlyCell(sheet, cell_text(value, column))
        text.data_type, text.number_format = "s", "@"  # never a formula, and it stays text when edited
        return text

    with _in_temporary_file(sheet):
        for number, row in enumerate(chain([header], rows), 1):
            if number > _MOST_ROWS:
                raise SaybackError("there are too many rows for an Excel sheet", "Write another format, such as .csv.")
            sheet.append(list(map(cell, row, header)))
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:  # which `book.save` would leave open on a full disk
        ExcelWriter(book, archive).save()


@contextmanager
def _in_temporary_file(sheet: Any) -> Iterator[None]:
    """Finish the temporary file in which openpyxl collects a sheet's rows, or remove it if the block fails."""
    try:
        with in_temporary_folder(SerialisationError):
            yield
            sheet.close()
            with Path(sheet._writer.out).open("rb") as written:  # lxml does not report a failure of its last write
                written.seek(max(0, written.seek(0, os.SEEK_END) - len(_SHEET_END)))
                if written.read(len(_SHEET_END)) != _SHEET_END:
                    raise OSError("a file in it was cut short")
    except BaseException:
        for part in filter(None, (sheet._rows, sheet._writer)):
            with suppress(Exception):  # or each would print its own failure when it is collected
                part.close()
        if sheet._writer:
            sheet._writer.cleanup()
        raise


def _sheets(file: IO[bytes], *, formulas: bool) -> list[Any]:
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not needed
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=not formulas).worksheets
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs declare too small a range, and cells outside it would be lost
    return list(sheets)


def _choose(sheets: list[Any], wanted: str | None, warn: Warn) -> Any:
    filled = [sheet for sheet in sheets if any(any(row) for row in sheet.values)] or sheets
    if wanted and (named := [sheet for sheet in sheets if columns.plain(sheet.title) == columns.plain(wanted)]):
        return named[0]
    if wanted and len(filled) > 1:
        raise SaybackError(f"there is no sheet {wanted!r}", f"It has: {', '.join(sheet.title for sheet in sheets)}.")
    first, *others = [sheet for sheet in filled if sheet.sheet_state == "visible"] or filled
    if wanted:
        warn(None, f"there is no sheet {wanted!r}, so its only one, {first.title!r}, is read.")
    if others:
        titles, option = ", ".join(repr(sheet.title) for sheet in others), layout_option("sheet")
        if _is_one_column(first) and not all(map(_is_one_column, others)):
            raise SaybackError(f"the sheet {first.title!r} may be notes on {titles}", f"Choose one with {option}.")
        warn(None, f"only the sheet {first.title!r} is read, not {titles}. Choose another with {option}.")
    return first


def _is_one_column(sheet: Any) -> bool:
    return all(sum(cell is not None for cell in row) < 2 for row in islice(sheet.values, SAMPLE))


def _rows(file: IO[bytes], sheet: Any, structure: Structure, layout: Input) -> Iterator[Row]:
    """Each row's cells as displayed text. A formula that has never been calculated is refused.

    A program that cannot calculate stores a formula with no value, or with 0 and a request to recalculate.
    """
    placeholders = (None, 0, "0") if is_uncalculated(sheet.parent) else (None,)
    formulas = _formulas(file, sheet.title)
    unseen_rows, unseen_columns = (set(), set()) if layout.hidden else (structure.hidden_rows, structure.hidden_columns)
    for line, cells in enumerate(sheet.rows, 1):
        unsure = [
            at
            for at, cell in enumerate(cells if structure.has_formulas and line not in unseen_rows else ())
            if isinstance(cell, ReadOnlyCell) and cell.value in placeholders and at not in unseen_columns
            if cell.data_type == "n" or len(placeholders) > 1
        ]
        sources = next(row for number, row in formulas if number == line) if unsure else ()
        for at in (at for at in unsure if sources[at].data_type == "f"):
            cause = f"the formula in {cells[at].coordinate} has never been worked out"
            raise SaybackError(cause, "Open the file in a spreadsheet, and save it.", line=line)
        yield line, [_text(cell, layout, line) for cell in cells]


def _formulas(file: IO[bytes], title: str) -> Iterator[tuple[int, Sequence[Any]]]:
    """The sheet's rows with formulas in place of values. Nothing is read until a row is asked for."""
    yield from enumerate(next(sheet for sheet in _sheets(file, formulas=True) if sheet.title == title).rows, 1)


def _visible_rows(rows: Iterable[Row], hidden: set[int], warn: Warn) -> Iterator[Row]:
    skipped = []
    for row in rows:
        if row[0] in hidden:
            skipped.append(row[0])
        else:
            yield row
    if skipped:
        remedy = f"To read them, give {layout_option('hidden', True)}."
        warn(skipped[0], f"hidden rows are not read: {len(skipped):,}, of which this is the first. {remedy}")


def _visible_columns(
    rows: Iterable[Row], header: list[str], hidden: set[int], layout: Input, warn: Warn
) -> Iterator[Row]:
    """Blank the hidden columns, except any that an option names."""
    hidden = hidden - {at for at, name in enumerate(header) if layout.asks_for(name)}
    if names := [name for at, name in enumerate(header) if name and at in hidden]:
        warn(
            None,
            f"hidden columns are not read: {', '.join(names)}. To read them, give {layout_option('hidden', True)}.",
        )
    return ((line, ["" if at in hidden else cell for at, cell in enumerate(cells)]) for line, cells in rows)


def _filled_down(rows: Iterable[Row], merges: dict[int, list[tuple[int, int]]]) -> Iterator[Row]:
    """Copy the value of a cell that is merged over several rows into each of those rows."""
    spanning: list[tuple[int, int, str]] = []
    for line, cells in rows:
        spanning = [merge for merge in spanning if line <= merge[1]]
        if any(cells):
            for column, _, text in spanning:
                cells += [""] * (column + 1 - len(cells))
                cells[column] = text
        spanning += [(column, last, cells[column]) for column, last in merges.get(line, ()) if column < len(cells)]
        yield line, cells


def _text(cell: Any, layout: Input, line: int) -> str:
    if cell.value is None:
        return ""
    if isinstance(cell.value, str) and len(cell.value) > limits.LINE:
        raise SaybackError(f"{cell.coordinate} has more than {limits.LINE:,} characters", "Shorten it.", line=line)
    value = unescape(cell.value) if isinstance(cell.value, str) else cell.value
    try:
        return shown(value, format_of(cell), layout.region, cell.parent.parent.epoch).strip()
    except SaybackError as error:
        raise SaybackError(f"{cell.coordinate} has {error.cause}", error.remedy, line=line) from None
