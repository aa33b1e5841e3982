"""Grouping a product's rows, wherever they are in the table, through a temporary database rather than in memory."""

import json
import sqlite3
from collections.abc import Iterable, Iterator

from sayback.files.exports.layout import Layout, Row
from sayback.files.item import Place

_TABLES = """
    CREATE TABLE rows (number INTEGER PRIMARY KEY, key, row); CREATE INDEX keys ON rows (key);
    CREATE TABLE claims (key PRIMARY KEY, claimer)
"""
_UNCLAIMED = """
    SELECT number, row FROM rows LEFT JOIN claims USING (key) WHERE claimer IS NULL OR claimer = number ORDER BY number
"""


class Families:
    """A table's rows by product. Iterating gives each product's main row, in order, with its other rows.

    A row belongs to the first row whose `Layout.claims` include its `Layout.key`. Any other row is a main row.
    """

    def __init__(self, layout: Layout) -> None:
        self._layout, self._database = layout, sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_TABLES)

    def store(self, rows: Iterable[Row]) -> None:
        for number, row in enumerate(rows):
            stored = json.dumps([row.place, row.cells])
            self._database.execute("INSERT INTO rows VALUES (?, ?, ?)", [number, ascii(self._layout.key(row)), stored])
            claims = ((key, number) for key in _claims(row, self._layout))
            self._database.executemany("INSERT OR IGNORE INTO claims VALUES (?, ?)", claims)

    def __iter__(self) -> Iterator[tuple[Row, list[Row]]]:
        for number, stored in self._database.execute(_UNCLAIMED):
            first, query = _row(stored), "SELECT row FROM rows WHERE key = ? AND number != ? ORDER BY number"
            if not self._layout.skips(first):
                keys = _claims(first, self._layout)
                yield first, [_row(row) for key in keys for (row,) in self._database.execute(query, [key, number])]

    def rows(self) -> Iterator[Row]:
        """Every row, in the table's order."""
        return (_row(stored) for (stored,) in self._database.execute("SELECT row FROM rows ORDER BY number"))

    def close(self) -> None:
        self._database.close()


def _claims(row: Row, layout: Layout) -> list[str]:
    return [ascii(key) for key in layout.claims(row) if key]


def _row(stored: str) -> Row:
    place, cells = json.loads(stored)
    return Row(Place(*place), cells)
