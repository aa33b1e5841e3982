"""Writing a CSV or TSV table back with its own separator, line ends, titles and totals."""

import csv
import io
import re

from sayback.files.cells import guard, unguard
from sayback.files.delimited import find_dialect, split_rows
from sayback.files.input import Input
from sayback.files.revising.grid import Changed, place


def revise_table(text: str, ending: str, layout: Input, changed: Changed) -> str:
    """The table's text with the `changed` cells replaced. `ending` picks the separator for a one-column table.

    Any cell that a spreadsheet would run as a formula gets an apostrophe, whether or not it was changed.
    """
    lines = io.StringIO(text, newline="").readlines()
    (separator, skipped, header_line), rest = find_dialect(lines, layout)
    rows = list(split_rows(rest, separator, skipped))
    width = max((len(cells) for line, cells in rows if line >= header_line), default=0)
    if width == 1 and not (layout.separator or skipped):  # a lone column shows no separator
        separator = "," if ending == ".csv" else "\t"
    placed = place(changed, ((line, list(map(unguard, cells))) for line, cells in rows), header_line, width)
    width = max([width, *(at + 1 for at in placed.get(header_line, ()))])

    line_end = found[0] if (found := re.search(r"(?:\r\n?|\n)\Z", "".join(lines[:1]))) else "\r\n"
    written = [_skipped(line, separator, line_end) for line in lines[:skipped]]
    for line, cells in rows:
        cells = list(map(_as_text, cells))
        if cells and line >= header_line:
            cells += [""] * (width - len(cells))
        for at, cell in placed.get(line, {}).items():
            cells[at] = guard(cell)
        written.append(_joined(cells, separator) + line_end)
    return "".join(written)


def _as_text(cell: str) -> str:
    return cell if cell.startswith("'") else guard(cell)


def _skipped(line: str, separator: str, line_end: str) -> str:
    """A skipped line, unchanged unless it has a formula to escape. It need not be a well-formed row."""
    cells = next(csv.reader([line], delimiter=separator), [])
    guarded = list(map(_as_text, cells))
    return line if guarded == cells else _joined(guarded, separator) + line_end


def _joined(cells: list[str], separator: str) -> str:
    """One row, without a line end. `csv` quotes only the line breaks in its terminator, so that is set to CR LF."""
    csv.writer(row := io.StringIO(), delimiter=separator, lineterminator="\r\n").writerow(cells)
    return row.getvalue().removesuffix("\r\n")
