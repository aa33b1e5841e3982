"""Writing a CSV or TSV table back, with every cell that was not changed exactly as it was written."""

import io
import re

from sayback.files.cells import guard, unguard
from sayback.files.delimited import find_dialect, split_rows
from sayback.files.input import Input
from sayback.files.revising.grid import Changed, place


def revise_table(text: str, ending: str, layout: Input, changed: Changed) -> str:
    """The table's text with the `changed` cells replaced. `ending` picks the separator for a one-column table."""
    lines = io.StringIO(text, newline="").readlines()
    (separator, skipped, header_line), rest = find_dialect(lines, layout)
    rows = list(split_rows(rest, separator, skipped))
    width = max((len(cells) for line, cells in rows if line >= header_line), default=0)
    placed = place(changed, ((line, list(map(unguard, cells))) for line, cells in rows), header_line, width)
    is_lone = width == 1 and not (layout.separator or skipped)  # a lone column shows no separator
    new_separator = ("," if ending == ".csv" else "\t") if is_lone else separator
    new_width = max([width, *(at + 1 for at in placed.get(header_line, ()))])

    written = lines[:skipped]
    ends = [*(line - 1 for line, _ in rows[1:]), len(lines)]
    for (line, cells), end in zip(rows, ends, strict=False):
        row = "".join(lines[line - 1 : end])
        new = {at: cell for at, cell in placed.get(line, {}).items() if [cell] != [*map(unguard, cells[at : at + 1])]}
        if new or (cells and line >= header_line and new_width > width):
            body = row.rstrip("\r\n")
            sources = _as_written(body, separator)
            if is_lone and new_separator in body:
                sources = [_quoted(cells[0], new_separator)]
            sources += [""] * (new_width - len(sources))
            for at, cell in new.items():
                sources[at] = _quoted(_guarded(cell, "".join(cells[at : at + 1])), new_separator)
            row = (new_separator.join(sources) or '""') + row[len(body) :]  # a blank line would be no row
        written.append(row)
    return "".join(written)


def _as_written(row: str, separator: str) -> list[str]:
    """A row's cells with their own quotes and spaces, which `csv` does not give.

    >>> _as_written('a, "b,""c",', ",")
    ['a', ' "b,""c"', '']
    """
    mark, indent = re.escape(separator), "" if separator == " " else " *"
    return re.findall(rf'({indent}"(?:[^"]|"")*+"|[^{mark}]*){mark}', row + separator)


def _guarded(cell: str, old: str) -> str:
    """Keep a new cell from running as a formula, unless the file has its sign bare there, as in -20 °C or +44 20."""
    return cell if cell[:1] in "+-" and cell[:1] == old[:1] else guard(cell)


def _quoted(cell: str, separator: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if any(mark in cell for mark in (separator, '"', "\r", "\n")) else cell
