"""The option `columns`, with which a user names the only columns that are facts."""

from collections.abc import Mapping
from typing import Any

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.input import Input
from sayback.option_names import layout_option


class Choice:
    """Says whether each column is chosen, and remembers which of the user's names have matched a column."""

    def __init__(self, given: Input) -> None:
        self._given = given
        self._met: set[str] = set()
        self._offered: dict[str, None] = {}

    def has(self, name: str, *other_names: str) -> bool:
        """Whether the user chose this column under any of its names. Messages list it as `name`."""
        self._offered[name] = None
        named = self._given.chosen.intersection(map(columns.plain, (name, *other_names)))
        self._met |= named
        return bool(named)

    def of_row(self, row: Mapping[Any, Any]) -> dict[Any, Any]:
        """The row without the fields that were not chosen."""
        if columns.SLOTS in map(columns.plain, row):
            return dict(row)
        return {
            key: self.of_row(cell) if columns.plain(key) == columns.RECORD and isinstance(cell, Mapping) else cell
            for key, cell in row.items()
            if _is_no_field(key) or self.has(str(key)) or self._given.asks_for(str(key))
        }

    def doubt(self) -> str | None:
        """A warning about the user's names that matched no column, if any. If none matched, this raises an error."""
        missing = self._given.unmatched(self._met)
        if not missing:
            return None
        cause = f"{layout_option('columns')} names what is not there: {', '.join(missing)}"
        remedy = f"Choose from {excerpt(', '.join(self._offered), 1000)}." if self._offered else "It is for tables."
        if not self._met:
            raise SaybackError(cause, remedy)
        return f"{cause}. {remedy}"


def _is_no_field(key: object) -> bool:
    return columns.is_reserved(str(key)) and columns.plain(key) != "variants"  # a nested product may have that field
