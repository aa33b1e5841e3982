"""Grouping a product's rows, wherever they are in the table, through a temporary database rather than in memory."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

from sayback.files.exports.layout import Layout, Row
from sayback.files.item import Place

_TABLES = """
    CREATE TABLE rows (number INTEGER PRIMARY KEY, key, row); CREATE INDEX keys ON rows (key);
    CREATE TABLE claims (key PRIMARY KEY, claimer)
"""
_UNCLAIMED = """
    SELECT number, row FROM rows LEFT JOIN claims USING (key) WHERE claimer IS NULL OR claimer = number ORDER BY number
"""


def families(rows: Iterable[Row], layout: Layout) -> Iterator[tuple[Row, list[Row]]]:
    """Yield each product's main row, in order, with its other rows.

    A row belongs to the first row whose `Layout.claims` include its `Layout.key`. Any other row is a main row.
    """
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.executescript(_TABLES)
        for number, row in enumerate(rows):
            stored = json.dumps([row.place, row.cells])
            database.execute("INSERT INTO rows VALUES (?, ?, ?)", [number, ascii(layout.key(row)), stored])
            claims = ((key, number) for key in _claims(row, layout))
            database.executemany("INSERT OR IGNORE INTO claims VALUES (?, ?)", claims)
        for number, stored in database.execute(_UNCLAIMED):
            first, query = _row(stored), "SELECT row FROM rows WHERE key = ? AND number != ? ORDER BY number"
            claimed = (each for key in _claims(first, layout) for (each,) in database.execute(query, [key, number]))
            yield first, list(map(_row, claimed))


def _claims(row: Row, layout: Layout) -> list[str]:
    return [ascii(key) for key in layout.claims(row) if key]


def _row(stored: str) -> Row:
    place, cells = json.loads(stored)
    return Row(Place(*place), cells)
