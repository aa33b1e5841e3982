"""Finding the position of each changed cell in a table."""

from collections.abc import Iterable, Mapping
from typing import Any

from sayback.files.cells import format_values
from sayback.files.headers import Row
from sayback.files.revising.changes import spread

Changed = Mapping[int, Mapping[str, Any]]  # by line, then by column's name
Placed = dict[int, dict[int, str]]  # by line, then by column's index


def place(changed: Changed, rows: Iterable[Row], header_line: int, width: int) -> Placed:
    """The text of each changed cell, by line and column index.

    A column that the header lacks is added after the first `width` columns, and is named in each repeat of the header.
    """
    header: list[str] = []
    header_lines = []
    for line, cells in rows:
        if line == header_line:
            header = cells
        if line >= header_line and cells == header and line not in changed:
            header_lines.append(line)
    places: dict[str, list[int]] = {}
    for at, name in enumerate(header):
        places.setdefault(name, []).append(at)
    added = dict(enumerate(_new_columns(changed, header), width))
    places |= {name: [at] for at, name in added.items()}
    placed: Placed = {line: dict(added) for line in header_lines}
    for line, values in changed.items():
        for name, value in values.items():
            parts = spread(value if isinstance(value, list) else [value], len(places[name]))
            placed.setdefault(line, {}).update(zip(places[name], map(_cell, parts), strict=True))
    return placed


def _new_columns(changed: Changed, header: list[str]) -> list[str]:
    """The changed columns that the header lacks, in the order of the row with the most changes.

    That puts a text's column before the notes, even if the first row has no new text.
    """
    rows = sorted(changed.values(), key=len, reverse=True)
    return [name for name in dict.fromkeys(name for row in rows for name in row) if name not in header]


def _cell(value: Any) -> str:
    if isinstance(value, list):
        return format_values(list(map(str, value))) if value else ""
    return "" if value is None else str(value)
