"""Reading CSV, TSV and similar tables, with the separator and the header detected."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import NamedTuple

from sayback import limits
from sayback.errors import SaybackError
from sayback.files.cells import unguard
from sayback.files.exports.recognition import is_read_as_export
from sayback.files.headers import SAMPLE, Row, find_header, header_index, names_known
from sayback.files.input import Input
from sayback.files.item import Warn
from sayback.files.tables import Table
from sayback.option_names import layout_option

_SEPARATORS = ",\t;|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\s*')  # Excel's first line "sep=;", which it does not display
_SWALLOWED_ROW = re.compile(r"\n[^\s<][^\t\n]*\t")


class Dialect(NamedTuple):
    separator: str
    skipped: int  # lines at the top that are not read as rows
    header_line: int


def read_table(lines: Iterable[str], layout: Input, warn: Warn) -> Iterator[tuple[int, dict[str, object]]]:
    """Each row that is not blank, by column, with its line."""
    (separator, skipped, start), rest = find_dialect(lines, layout)
    table = Table(layout, warn)
    return table.read(_with_warnings(_cleaned(split_rows(rest, separator, skipped), start, layout), table, warn), start)


def find_dialect(lines: Iterable[str], layout: Input) -> tuple[Dialect, Iterator[str]]:
    """Detect the separator and the header. Return them, and the lines that follow any skipped ones."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    lines, separator, skipped = iter(lines), layout.separator, 0
    head = list(islice(lines, 1))
    if head and (declared := _DECLARED.fullmatch(head[0])):
        head, separator, skipped = [], separator or declared[1], 1
    lines = chain(head, lines)
    skipped += sum(1 for _ in islice(lines, layout.skip_rows or 0))
    sample = list(islice(lines, SAMPLE))
    separator = separator or _likeliest_separator(sample, layout)
    start = find_header(_sample_rows(sample, separator, skipped), layout, unseen=skipped)
    return Dialect(separator, skipped, start), chain(sample, lines)


def looks_like_header(line: str, layout: Input | None = None, *, named: bool = False) -> bool:
    """Whether a line looks like a table's header.

    It does if it names a known column or, unless `named` is set, if it is just names between separators with no space
    after them, which prose never is.
    """
    line, text_column = line.strip().replace('"', ""), layout.text_column if layout else None
    bare_names = re.fullmatch(r"[^\W\d][\w -]*(?:[,;\t|][^\W\d][\w -]*)+", line, re.ASCII)
    return bool(bare_names and not named) or any(names_known(line.split(mark), text_column) for mark in _SEPARATORS)


def _with_warnings(rows: Iterable[Row], table: Table, warn: Warn) -> Iterator[Row]:
    short, first_short = 0, None
    for line, cells in rows:
        if any(table.header[len(cells) :]) and any(cells):
            first_short, short = first_short or line, short + 1
        if any(_SWALLOWED_ROW.search(cell) for cell in cells if "\t" in cell):
            warn(line, 'a quoted cell seems to hold further rows. Look for a stray ".')
        yield line, cells
    if short:
        warn(
            first_short, f"the row is shorter than the header, so its last cells are taken as empty ({short} such rows)"
        )


def _cleaned(rows: Iterable[Row], start: int, layout: Input) -> Iterator[Row]:
    """The rows without guards against formulas. In a shop's export, only its layout knows which apostrophes are any."""
    is_export = False
    for line, cells in rows:
        is_export = is_export or (line == start and is_read_as_export(layout, cells))
        yield line, [cell.strip() if is_export else unguard(cell) for cell in cells]


def _rows(lines: Iterable[str], separator: str, skipped: int) -> Iterator[Row]:
    return ((line, [unguard(cell) for cell in cells]) for line, cells in split_rows(lines, separator, skipped))


def split_rows(lines: Iterable[str], separator: str, skipped: int) -> Iterator[Row]:
    """Every row, with its cells as they are written. `skipped` lines of the file come before these."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=separator != " ", strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        remedy = (
            'Close each quoted cell just before its separator, and double any " inside it. '
            f"If {separator!r} is not the separator, give {layout_option('separator')}."
        )
        raise SaybackError(f"the row cannot be read ({error})", remedy, line=line) from error


def _sample_rows(sample: list[str], separator: str, skipped: int = 0) -> list[Row]:
    rows: list[Row] = []
    with suppress(SaybackError):  # a wrong separator, or a sample that ends inside a cell
        for row in _rows(sample, separator, skipped):
            if any(row[1]):
                rows.append(row)
    return rows


def _likeliest_separator(sample: list[str], layout: Input) -> str:
    """The separator under which the first lines look most like a table."""

    def merit(separator: str) -> tuple[int, ...]:
        if not (rows := _sample_rows(sample, separator)):
            return ()
        first = header_index(rows, layout)
        header = rows[first][1]
        fitting = sum(len(cells) == len(header) for _, cells in rows[first:])
        is_table = len(header) > 1 and (first == 0 or 2 * fitting > len(rows) - first + 1)
        # Commas turn up inside cells far more often than the other separators do, so they lose a tie.
        return names_known(header, layout.text_column), is_table, fitting, separator != ",", len(header)

    return max(_SEPARATORS, key=merit)
