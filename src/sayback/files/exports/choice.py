"""The columns that a user names as the only facts."""

from collections.abc import Mapping
from typing import Any

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.input import Input
from sayback.terms import layout_option


class Choice:
    """It is asked about each column in turn, and then knows which of the user's names were never met."""

    def __init__(self, given: Input) -> None:
        self._given = given
        self._met: set[str] = set()
        self._offered: dict[str, None] = {}

    def has(self, name: str, *other_names: str) -> bool:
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
        """What to say of names that match nothing. It is an error if none matches."""
        missing = self._given.unmatched(self._met)
        if not missing:
            return None
        cause = f"{layout_option('columns')} names what is not there: {', '.join(missing)}"
        remedy = f"Choose from {excerpt(', '.join(self._offered), 1000)}." if self._offered else "It is for tables."
        if not self._met:
            raise SaybackError(cause, remedy)
        return f"{cause}. {remedy}"


def _is_no_field(key: object) -> bool:
    return columns.is_reserved(str(key)) and columns.plain(key) != "variants"  # which a nested product may have
