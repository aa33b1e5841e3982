"""Shopify's translations file: a row for each text of the shop in each language, with a cell for its translation.

    Type     Identification  Field      Locale  Market  Status  Default content  Translated content
    PRODUCT  '81             handle     de                      orlo
    PRODUCT  '81             body_html  de                      <p>A bag.</p>    <p>Eine Tasche.</p>

It identifies a product by a number that the export of products lacks, so only its own rows can be filled and imported.
"""

import json
import sqlite3
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from sayback.errors import SaybackError, excerpt
from sayback.files.exports.descriptions import gist
from sayback.files.exports.layout import Row
from sayback.files.exports.products import as_table
from sayback.files.input import Input, Wanted
from sayback.files.item import Place
from sayback.files.reading import read_rows
from sayback.option_names import option

TRANSLATED = "translated content"
_ID, _DEFAULT = "identification", "default content"
_NEEDED = ("type", _ID, "field", "locale", _DEFAULT, TRANSLATED)
_EXPORT_AGAIN = "In Shopify, export the products' translations under Settings > Languages, with every status."
_TABLES = """
    CREATE TABLE rows (id, field, locale, content, row); CREATE INDEX ids ON rows (id, field);
    CREATE INDEX contents ON rows (field, content)
"""
_BY_HANDLE = "SELECT DISTINCT id FROM rows WHERE field = 'handle' AND content = ?"
_BY_TITLE = """
    SELECT DISTINCT id FROM rows AS titles WHERE field = 'title' AND content = ?
    AND NOT EXISTS (SELECT 1 FROM rows WHERE id = titles.id AND field = 'handle')
"""


class Translations:
    """The products' rows for one `field` and the wanted language, which are stored in `database`."""

    def __init__(self, path: Path, field: str, wanted: Wanted, database: sqlite3.Connection) -> None:
        self._field, self._database = field, database
        rows = as_table(read_rows(Input(path, all_rows=True, hidden=True)))
        first = next(rows, Row(Place(str(path)), {}))
        self.header = {name.strip().casefold(): name for name in first.cells}
        if lacking := [name for name in _NEEDED if name not in self.header]:
            cause = f"this is no translations file with rows, as it lacks the column {lacking[0].capitalize()}"
            raise SaybackError(cause, _EXPORT_AGAIN, path)
        self._store(chain([first], rows))
        locales = [locale for (locale,) in database.execute("SELECT DISTINCT locale FROM rows")]
        if len(found := wanted.among(locales)) != 1:
            cause = f"it has {'several' if found else 'no'} translations of products into {wanted.language!r}"
            choice = f"Give {option('language')} with one of {excerpt(', '.join(locales), 200)}. " if locales else ""
            raise SaybackError(cause, choice + ("" if found else _EXPORT_AGAIN), path)
        self.locale: str = found[0]

    def rows_of(self, handle: str, title: str, text: str) -> list[Row]:
        """A product's row, if there is one. Where the file has no handle, its title and its text must both match."""
        by_handle = self._database.execute(_BY_HANDLE, [handle]).fetchall()
        query = "SELECT row FROM rows WHERE id = ? AND field = ? AND locale = ?"
        rows = [
            Row(Place(*place), cells)
            for (number,) in by_handle or self._database.execute(_BY_TITLE, [title]).fetchall()
            for (stored,) in self._database.execute(query, [number, self._field, self.locale])
            for place, cells in [json.loads(stored)]
        ]
        rows = [row for row in rows if by_handle or gist(row.get(_DEFAULT)) == gist(text)]
        return [] if rows[1:] else rows

    def _store(self, rows: Iterable[Row]) -> None:
        self._database.executescript(_TABLES)
        for row in rows:
            field = row.get("field").casefold()
            # A row with a market adapts the text for that market alone.
            if row.get("type").casefold() == "product" and not row.get("market"):
                content = row.get(_DEFAULT) if field in ("handle", "title") else ""
                stored = json.dumps([row.place, row.cells]) if field == self._field else ""
                values = [row.get(_ID), field, row.get("locale"), content, stored]
                self._database.execute("INSERT INTO rows VALUES (?, ?, ?, ?, ?)", values)
