"""Encoding values in a table's cells, so that they read back unchanged and never run as formulas."""

import json
import re
from collections.abc import Iterable
from typing import TypeGuard

from sayback.files import columns
from sayback.text.numbers import NUMERAL

_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(f"[+-]?{NUMERAL}")


def guard(cell: str) -> str:
    """Prefix an apostrophe, which tells a spreadsheet that a cell is text, if the cell looks like a formula."""
    return f"'{cell}" if _looks_like_formula(cell) else cell


def unguard(cell: str) -> str:
    """Strip the cell, and undo `guard`."""
    cell = cell.strip()
    return cell[1:] if cell.startswith("'") and _looks_like_formula(cell[1:]) else cell


def format_values(values: list[str]) -> str:
    """The cell for a field's values: a single value as it is if it would read back unchanged, or else a JSON array."""
    if len(values) == 1 and values[0] and parse_values(values[0].strip()) == values[0]:
        return values[0]
    return json.dumps(values, ensure_ascii=False)


def parse_values(cell: str) -> str | list[str]:
    """The list in a cell that is a JSON array of strings, or else the cell itself."""
    if not re.match(r'\[\s*["\]]', cell):
        return cell
    try:
        values = json.loads(cell)
    except (ValueError, RecursionError):
        return cell
    return list(values) if all(isinstance(value, str) for value in values) else cell


def parse_row(cells: Iterable[tuple[str, object]]) -> dict[str, object]:
    """A dict from (column, cell) pairs, in which a field's cell that is a JSON array of strings becomes a list."""
    return columns.gather((column, parse_values(cell) if _may_list(cell, column) else cell) for column, cell in cells)


def _may_list(cell: object, column: str) -> TypeGuard[str]:
    return isinstance(cell, str) and cell[:1] == "[" and not columns.is_reserved(column)


def _looks_like_formula(cell: str) -> bool:
    return bool(_FORMULA.match(cell)) and not _NUMBER.fullmatch(cell)
