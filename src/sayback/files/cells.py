"""How a value is spelled in a table's cell, so that it comes back the same and never runs as a formula."""

import json
import re
from collections.abc import Iterable
from typing import TypeGuard

from sayback.files import columns

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?[0-9]+([.,][0-9]+)*")


def guard(cell: str) -> str:
    """Put an apostrophe, a spreadsheet's mark of text, before what it would take for a formula."""
    return f"'{cell}" if _looks_like_formula(cell) else cell


def unguard(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _looks_like_formula(cell[1:]) else cell


def format_values(values: list[str]) -> str:
    """One value as it is; several, or one that a bare cell would change, as a JSON array."""
    if len(values) == 1 and values[0] and parse_values(values[0].strip()) == values[0]:
        return values[0]
    return json.dumps(values, ensure_ascii=False)


def parse_values(cell: str) -> str | list[str]:
    if not re.match(r'\[\s*["\]]', cell):
        return cell
    try:
        values = json.loads(cell)
    except (ValueError, RecursionError):
        return cell
    return list(values) if all(isinstance(value, str) for value in values) else cell


def parse_row(cells: Iterable[tuple[str, object]]) -> dict[str, object]:
    """A row by column, with the lists in its fields' cells parsed."""
    return columns.gather((column, parse_values(cell) if _may_list(cell, column) else cell) for column, cell in cells)


def _may_list(cell: object, column: str) -> TypeGuard[str]:
    return isinstance(cell, str) and cell[:1] == "[" and not columns.is_reserved(column)


def _looks_like_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)
