"""Tables as people save them: any usual separator, blank rows, a title above the header."""

import csv
import logging
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice, pairwise

from sayback import limits
from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.cells import parse_row, unguard

_SEPARATORS = ",\t;|"
_SAMPLE_LINES = 100
_NAMED = {columns.TEXT, columns.RECORD, columns.SLOTS}
_SWALLOWED = re.compile(r"\n[^\s<][^\t\n]*\t")
_DATE = re.compile(r"\d\d?[./]\d\d?[./]\d{4}|\d{4}-\d\d-\d\d")

_log = logging.getLogger(__name__)

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


def read_table(
    lines: Iterable[str], name: str, text_column: str | None = None
) -> Iterator[tuple[int, dict[str, object]]]:
    """Each row that is not blank, by column, with its line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LINE))
    lines = iter(lines)
    sample = list(islice(lines, _SAMPLE_LINES))
    separator, start = _layout(sample, text_column)
    return _below_header(_rows(chain(sample, lines), separator), start, name, ragged=False)


def read_grid(rows: Iterable[Row], name: str) -> Iterator[tuple[int, dict[str, object]]]:
    """The same for a sheet, whose rows end at their last filled cell, and whose table may start in any column."""
    rows = (row for row in rows if any(row[1]))
    sample = list(islice(rows, _SAMPLE_LINES))
    margin = min((next(index for index, cell in enumerate(cells) if cell) for _, cells in sample), default=0)
    start = sample[_header_index([(line, cells[margin:]) for line, cells in sample])][0] if sample else 1
    return _below_header(chain(sample, rows), start, name, ragged=True)


def looks_like_header(line: str) -> bool:
    """Whether a line names a known column, or is bare names between separators, as prose never is."""
    line = line.strip().replace('"', "")
    bare_names = re.fullmatch(r"[^\W\d][\w -]*(?:[,;\t|][^\W\d][\w -]*)+", line, re.ASCII)
    return bool(bare_names) or any(_names_known(line.split(separator)) for separator in _SEPARATORS)


def _below_header(rows: Iterable[Row], start: int, name: str, ragged: bool) -> Iterator[tuple[int, dict[str, object]]]:
    header: list[str] = []
    first_short = short = 0
    for line, cells in rows:
        if not any(cells) and not len(cells) == len(header) == 1:  # in a lone column, "" is an item
            continue
        if line < start:
            _log.warning("%s, line %d: skipped as a title: %s", name, line, excerpt(" ".join(cells).strip()))
        elif not header:
            header = cells
        elif cells == header and len(header) > 1:
            _log.warning("%s, line %d: skipped as a repeat of the header", name, line)
        else:
            if not ragged and any(header[len(cells) :]):
                first_short, short = first_short or line, short + 1
            if not ragged and any(_SWALLOWED.search(cell) for cell in cells if "\t" in cell):
                _log.warning('%s, line %d: a quoted cell seems to hold further rows. Look for a stray ".', name, line)
            yield line, _by_column(header, start, cells, line)
    if short:
        message = "%s, line %d: the row is shorter than the header, so its last cells are taken as empty (%d such rows)"
        _log.warning(message, name, first_short, short)


def _rows(lines: Iterable[str], separator: str) -> Iterator[Row]:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, [unguard(cell) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        remedy = 'Close each quoted cell just before its separator, and double any " inside it.'
        raise SaybackError(f"the row cannot be read ({error})", remedy, line=line) from error


def _layout(sample: list[str], text_column: str | None) -> tuple[str, int]:
    """The separator that best explains the first lines, and the header's line."""
    ranked = []
    for separator in _SEPARATORS:
        rows: list[Row] = []
        with suppress(SaybackError):  # a wrong separator, or a sample that ends inside a cell
            for row in _rows(sample, separator):
                if any(row[1]):
                    rows.append(row)
        if rows:
            first = _header_index(rows, text_column)
            line, header = rows[first]
            fitting = sum(len(cells) == len(header) for _, cells in rows[first:])
            is_table = len(header) > 1 and (first == 0 or 2 * fitting > len(rows) - first + 1)
            # Commas turn up inside cells far more often than the other separators do, so they lose a tie.
            rank = _names_known(header, text_column), is_table, fitting, separator != ",", len(header)
            ranked.append((rank, separator, line))
    _, separator, line = max(ranked, key=lambda layout: layout[0], default=((), ",", 1))
    return separator, line


def _header_index(rows: list[Row], text_column: str | None = None) -> int:
    """A title is a lone cell, a short row set off by a blank one, or a dated row above one of plain names."""
    for index, ((line, cells), (next_line, next_cells)) in enumerate(pairwise([*rows, (0, [])])):
        filled = sum(map(bool, cells))
        set_off = next_line > line + 1 and filled < sum(map(bool, next_cells))
        comment = cells[0].startswith("# ") and len(cells) != len(next_cells)
        dated = any(map(_DATE.search, cells)) and all(next_cells) and re.fullmatch(r"\D+", "".join(next_cells))
        if _names_known(cells, text_column) or not ((filled == 1 and cells[0]) or set_off or comment or dated):
            return index
    return 0


def _names_known(cells: list[str], text_column: str | None = None) -> bool:
    return not {*_NAMED, columns.plain(text_column or columns.TEXT)}.isdisjoint(map(columns.plain, cells))


def _by_column(header: list[str], header_line: int, cells: list[str], line: int) -> dict[str, object]:
    if any(cells[len(header) :]):
        raise SaybackError(
            f"the row has {len(cells)} cells, but the header on line {header_line} has {len(header)}",
            "Quote any cell that holds the separator, and remove any title above the header.",
            line=line,
        )
    slots = columns.SLOTS in map(columns.plain, header)
    if slots and all(len(cell) > 1 and cell[0] == cell[-1] == "'" for cell in cells):
        cells = [cell[1:-1] for cell in cells]  # slot notation never ends in a quote, so these wrap the cells
    named: list[tuple[str, object]] = []
    for number, (column, cell) in enumerate(zip(header, cells + [""] * len(header), strict=False), 1):
        if column:
            named.append((column, cell))
        elif cell:
            raise SaybackError(
                f"column {number} holds {excerpt(cell)} but has no name on line {header_line}",
                "Name the column or remove it, or remove any title above the header.",
                line=line,
            )
    return columns.gather(named) if slots else parse_row(named)
