"""Pairs from two files: records in one, texts in the other, and a column that both have."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.item import Item, Place
from sayback.records import Record


def join(
    records: Iterable[Item], texts: Iterable[Item], column: str, warn: Callable[[Place, str], None]
) -> Iterator[Item]:
    """Yield each record with each of its texts, or with an empty text; then the texts that match no record.

    Both sides must have `column` among their kept columns. The texts are held in a temporary database, not in memory.
    """
    with closing(sqlite3.connect("")) as database:
        database.executescript(
            "CREATE TABLE texts (id, item); CREATE INDEX ids ON texts (id);CREATE TABLE records (id PRIMARY KEY, place)"
        )
        rows = ((_id(item, column), json.dumps([item.text, item.place, item.kept])) for item in texts)
        database.executemany("INSERT INTO texts VALUES (?, ?)", rows)
        matched, example = False, None
        for item in records:
            if item.text and not example:
                warn(item.place, "the records' own texts are not used, as the texts are joined to them")
            example = example or item
            found = []
            if key := _id(item, column):
                if earlier := database.execute("SELECT place FROM records WHERE id = ?", [key]).fetchone():
                    cause = f"{column} {excerpt(key)} is also in {earlier[0]}, so its texts could be of either record"
                    raise SaybackError(cause, "Join on a column that tells the records apart.", *item.place)
                database.execute("INSERT INTO records VALUES (?, ?)", [key, str(item.place)])
                found = database.execute("SELECT item FROM texts WHERE id = ? ORDER BY rowid", [key]).fetchall()
            matched |= bool(found)
            for text in [_item(row) for (row,) in found] or [replace(item, text="")]:
                own = set(map(columns.plain, item.kept))
                more = {name: cell for name, cell in text.kept.items() if columns.plain(name) not in own}
                yield replace(item, text=text.text, kept=item.kept | more)

        left = database.execute("SELECT item FROM texts WHERE id NOT IN (SELECT id FROM records) ORDER BY rowid")
        for number, text in enumerate(_item(row) for (row,) in left):
            if example and not matched:
                ids = f"A record has {excerpt(_id(example, column))} and a text {excerpt(_id(text, column))}"
                raise SaybackError(f"no text has the {column} of a record", f"{ids}. Spell them alike.", *text.place)
            if not number:
                warn(text.place, f"no record has this text's {column}, and later texts may lack one too")
            yield text


def _id(item: Item, column: str) -> str:
    for name, cell in item.kept.items():
        if columns.plain(name) == columns.plain(column):
            return cell.strip()
    raise SaybackError(f"there is no column {column!r} to join on", "Name a column that both files have.", *item.place)


def _item(row: str) -> Item:
    text, place, kept = json.loads(row)
    return Item(Record(), text, Place(*place), kept)
