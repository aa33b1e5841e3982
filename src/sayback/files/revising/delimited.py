"""A table in text, written back with its own separator, line ends, titles and totals."""

import csv
import io
import re

from sayback.files.cells import guard, unguard
from sayback.files.delimited import find_dialect, split_rows
from sayback.files.input import Input
from sayback.files.revising.grid import Changed, place


def revise_table(text: str, ending: str, layout: Input, changed: Changed) -> str:
    """What a spreadsheet would run as a formula gets an apostrophe, in changed cells and in others."""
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
    """It need not be a well-formed row, so it stays as it is unless it has a formula."""
    cells = next(csv.reader([line], delimiter=separator), [])
    guarded = list(map(_as_text, cells))
    return line if guarded == cells else _joined(guarded, separator) + line_end


def _joined(cells: list[str], separator: str) -> str:
    """The writer quotes only the line breaks that are in its own line end, so it is given both."""
    csv.writer(row := io.StringIO(), delimiter=separator, lineterminator="\r\n").writerow(cells)
    return row.getvalue().removesuffix("\r\n")
