"""The names of columns and JSON keys that are not fields. They match in any letter case."""

from collections.abc import Iterable
from typing import Any

TEXT = "text"
RECORD = "record"
SLOTS = "mr"
TEXT_BESIDE_SLOTS = ("ref", "output")
RESULT_KEYS = ("verified", "problems", "evidence", "kept", "variants")


def plain(name: object) -> str:
    return str(name).strip().casefold()


def gather(cells: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A row in which a name that repeats lists its values, where a plain dict would keep only the last."""
    row: dict[str, Any] = {}
    repeated = set()
    for name, value in cells:
        if row.get(name) in (None, ""):
            row[name] = value
        elif value not in (None, ""):
            if name not in repeated:
                row[name] = list(_as_list(row[name]))
                repeated.add(name)
            row[name] += _as_list(value)
    return row


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]
