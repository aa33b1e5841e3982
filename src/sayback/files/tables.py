"""Turning a table's cells into a dict for each record. Titles and totals are skipped, and unclear rows are refused."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.cells import parse_row
from sayback.files.headers import SAMPLE, Row
from sayback.files.input import Input
from sayback.files.item import Warn
from sayback.files.summary_rows import Totals, is_amount, is_units
from sayback.option_names import layout_option

_INDEX = re.compile(r"(?:Unnamed: 0)?")  # what pandas, or R, calls its rows' numbers
_RULE = re.compile(r"`{3,}|={3,}|_{3,}")


class Table:
    """Reads one table, from delimited text or from a workbook."""

    def __init__(self, layout: Input, warn: Warn, *, has_separator: bool = True) -> None:
        self._layout, self._warn, self._has_separator = layout, warn, has_separator
        self.header: list[str] = []  # empty until it is reached

    def read(self, rows: Iterable[Row], start: int) -> Iterator[tuple[int, dict[str, object]]]:
        """Each row below the header, which is on line `start`, with its line."""
        self._start, body = start, self._below_header(rows, start)
        sample = list(islice(body, SAMPLE))
        self._has_slots = columns.SLOTS in map(columns.plain, self.header)
        self._same_name_columns = _same_name_columns(self.header, self._layout)
        self._has_index = bool(
            self.header[1:] and _INDEX.fullmatch(self.header[0]) and sample and sample[0][1][0].isdecimal()
        )
        if self._has_index:
            self._warn(start, "the first column has no name and holds the rows' numbers, so it is not read")
        if sample:
            self._require_one_header(*sample[0])
        has_no_totals = self._layout.all_rows or self._layout.layout
        kept = chain(sample, body) if has_no_totals else self._records(sample, body)
        yield from ((line, self._by_column(cells, line)) for line, cells in kept)

    def _below_header(self, rows: Iterable[Row], start: int) -> Iterator[Row]:
        for line, cells in rows:
            if not any(cells) and not len(cells) == len(self.header) == 1:  # in a lone column, "" is an item
                continue
            if line < start:
                remedy = f"If it is none, give {layout_option('skip_rows')}."
                self._warn(line, f"skipped as a title: {excerpt(' '.join(cells).strip())}. {remedy}")
            elif not self.header:
                self.header = cells
            elif cells == self.header and len(cells) > 1 and not self._layout.all_rows:
                self._warn(line, f"skipped as a repeat of the header. To read it, give {_all_rows()}.")
            elif self.header[1:] and _RULE.fullmatch("".join(cells)) and not self._layout.all_rows:
                self._warn(line, f"skipped as a rule or a fence. To read it, give {_all_rows()}.")
            else:
                yield line, cells

    def _require_one_header(self, line: int, cells: list[str]) -> None:
        """Refuse a first row of names, of which one is under the blank cell that follows a heading for several."""
        names = self.header if self._has_separator else self.header + [""] * len(cells)
        is_names = not any(map(is_amount, cells)) and not (self._has_separator and any(cells[len(names) :]))
        for at, (name, cell) in enumerate(zip(names, cells, strict=False)):
            if is_names and cell and not name and any(names[:at]):
                cause = f"column {at + 1} holds {excerpt(cell)} but has no name, so the header may take two rows"
                raise two_row_header(cause, self._start)

    def _records(self, sample: list[Row], rest: Iterable[Row]) -> Iterator[Row]:
        """The rows without any totals. A row that looks like units or like an unconfirmed total is refused."""
        doubt = f"Remove the row, or give {_all_rows()} to read it as a record."
        if sample and is_units(sample[0][1], [cells for _, cells in sample[1:]]):
            remedy = f"Put each unit in its column's cells or name. {doubt}"
            raise SaybackError("the row seems to hold the columns' units", remedy, line=sample[0][0])
        totals = Totals(self._has_index)
        for line, cells in chain(sample, rest):
            verdict = totals.see(cells)
            if verdict == "total":
                self._warn(line, f"skipped as the total of the rows above. To read it, give {_all_rows()}.")
            elif verdict == "doubtful":
                raise SaybackError(
                    f"the row {excerpt(next(filter(None, cells)))} seems to be a total", doubt, line=line
                )
            else:
                yield line, cells

    def _by_column(self, cells: list[str], line: int) -> dict[str, object]:
        header = self.header
        if not self._has_separator:
            header = header + [""] * (len(cells) - len(header))
        if any(cells[len(header) :]):
            options = f"{layout_option('separator')} or {layout_option('skip_rows')}"
            raise SaybackError(
                f"the row has {len(cells)} cells, but the header on line {self._start} has {len(header)}",
                f"Quote any cell that holds the separator. If the separator or the header is another, give {options}.",
                line=line,
            )
        if self._has_slots and all(len(cell) > 1 and cell[0] == cell[-1] == "'" for cell in cells):
            cells = [cell[1:-1] for cell in cells]  # slot notation never ends in a quote, so these wrap the cells
        cells = cells + [""] * (len(header) - len(cells))
        for places in self._same_name_columns:
            self._require_list(places, cells, line)
        named: list[tuple[str, object]] = []
        for at, (column, cell) in enumerate(zip(header, cells, strict=False)):
            if not at and self._has_index and (cell.isdecimal() or not cell):
                continue
            if column:
                named.append((column, cell))
            elif cell:
                raise SaybackError(
                    f"column {at + 1} holds {excerpt(cell)} but has no name on line {self._start}",
                    f"Name the column or remove it. If that line is not the header, give {layout_option('skip_rows')}.",
                    line=line,
                )
        return columns.gather(named) if self._has_slots else parse_row(named)

    def _require_list(self, places: list[int], cells: list[str], line: int) -> None:
        """Refuse differing cells under one column name, unless they can be a list: adjacent, and not amounts."""
        values, name = {cells[at] for at in places} - {""}, self.header[places[0]]
        remedy = f"Rename one, or give {layout_option('list_columns', name)} if they are one list."
        if len(values) > 1 and (places[-1] - places[0] >= len(places) or any(map(is_amount, values))):
            raise SaybackError(f"there are {len(places)} columns {name!r}, and they differ", remedy, line=line)
        if len(values) > 1:
            self._warn(self._start, f"the columns {name!r} are read as one list. If they are none, rename one.")


def two_row_header(cause: str, line: int) -> SaybackError:
    """The error for a header that starts on `line`, and goes on in the next row."""
    remedy = f"Name every column in one row. If the lower row does, skip the upper with {layout_option('skip_rows')}."
    return SaybackError(cause, remedy, line=line)


def _same_name_columns(header: list[str], layout: Input) -> list[list[int]]:
    places: dict[str, list[int]] = {}
    for at, name in enumerate(header):
        if name and not layout.may_repeat(name):
            places.setdefault(columns.plain(name), []).append(at)
    return [each for each in places.values() if len(each) > 1]


def _all_rows() -> str:
    return layout_option("all_rows", True)
