"""The option `since`: telling the new and changed items from those that an earlier version of the data had."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path

from sayback.files import columns
from sayback.files.cells import parse_values
from sayback.files.exports import changes
from sayback.files.exports.descriptions import gist
from sayback.files.item import Item
from sayback.text.words import normalised

_KEPT, _CONTENT = "the kept columns", "content"  # what identifies an item, where no one column does
_TABLES = """
    CREATE TABLE items (kind, id, facts, text); CREATE INDEX ids ON items (kind, id);
    CREATE TABLE imported (key PRIMARY KEY)
"""


class Earlier:
    """The checksums of earlier items, in a temporary database, by each thing that might identify them.

    Args:
        ids: A layout's id columns. Without any, the first of `kept` that tells the earlier rows apart is the id.
        kept: The columns that the user keeps.
        has_texts: Whether another text is a change too.
        beside: Files in whose folders the sheets of earlier imports may be. A text that one of those set is no change.
    """

    def __init__(self, ids: Sequence[str], kept: Sequence[str], has_texts: bool, beside: Iterable[Path]) -> None:
        self._ids, self._kept, self._has_texts = list(map(_kind, ids)), list(map(_kind, kept)), has_texts
        self._kinds: list[str] = []  # what identifies an item, in the order in which they are tried
        self._counts = Counter[str]()
        self._database = sqlite3.connect("", check_same_thread=False)
        self._database.executescript(_TABLES)
        for sheet in changes.sheets_beside(beside) if has_texts and ids else ():
            keys = ([key] for key in changes.imported_texts(sheet))
            self._database.executemany("INSERT OR IGNORE INTO imported VALUES (?)", keys)

    def store(self, items: Iterable[Item]) -> None:
        """Hold these items, in place of any others."""
        self._database.execute("DELETE FROM items")
        self._database.executemany("INSERT INTO items VALUES (?, ?, ?, ?)", self._rows(items))
        query = "SELECT kind, COUNT(DISTINCT id) = COUNT(*) FROM items GROUP BY kind ORDER BY kind"
        is_unique = dict(self._database.execute(query))
        unique = [kind for kind in (*self._kept, *is_unique) if is_unique.get(kind) and kind not in (_KEPT, _CONTENT)]
        self._kinds = [kind for kind in (*(self._ids or unique[:1] or [_KEPT]), _CONTENT) if kind in is_unique]

    def lacks(self, item: Item) -> bool:
        """Whether an item is new or has changed. It is counted."""
        self._counts[state := self._state(item)] += 1
        return state in ("new", "changed")

    def summary(self, name: str) -> str:
        counts, imported = self._counts, self._counts["imported"]
        ours = f", {imported:,} of them but for a text that sayback imported" if imported else ""
        return (
            f"Since {name}, by {''.join(self._kinds[:1]) or _CONTENT}: {counts['new']:,} new, "
            f"{counts['changed']:,} changed, {counts['unchanged'] + imported:,} unchanged{ours}."
        )

    def close(self) -> None:
        self._database.close()

    def _state(self, item: Item) -> str:
        (facts, text), ids = self._checksums(item), _ids(item)
        ids[_CONTENT] = [facts]
        kind = next((kind for kind in self._kinds if ids.get(kind)), _CONTENT)
        query = "SELECT facts, text FROM items WHERE kind = ? AND id = ?"
        # A product has several ids where each of its variants has its own.
        earlier = [set(self._database.execute(query, [kind, each])) for each in ids[kind]]
        if not any(earlier):
            return "new"
        if all((facts, text) in versions for versions in earlier):
            return "unchanged"
        has_same_facts = all(any(old == facts for old, _ in versions) for versions in earlier)
        return "imported" if has_same_facts and self._was_imported(item, ids) else "changed"

    def _was_imported(self, item: Item, ids: dict[str, list[str]]) -> bool:
        keys = (changes.key_of(each, item.text or "") for kind in self._ids for each in ids.get(kind, ()))
        return any(self._database.execute("SELECT 1 FROM imported WHERE key = ?", [key]).fetchone() for key in keys)

    def _rows(self, items: Iterable[Item]) -> Iterator[tuple[str, str, str, str]]:
        for item in items:
            facts, text = self._checksums(item)
            for kind, ids in (_ids(item) | {_CONTENT: [facts]}).items():
                yield from ((kind, each, facts, text) for each in ids)

    def _checksums(self, item: Item) -> tuple[str, str]:
        """Those of the facts, in any order and whatever the letter case of their fields, and of the text."""
        facts = sorted(
            (fact.subject or "", columns.plain(fact.path or fact.field), " ".join(fact.value.split()))
            for fact in item.record or ()
        )
        stated = normalised(json.dumps(facts, ensure_ascii=False))
        return _checksum(stated), _checksum(gist(item.text or "")) if self._has_texts else ""


def _ids(item: Item) -> dict[str, list[str]]:
    """The values of each kept column that is filled, and of all those together."""
    cells = {_kind(column): parse_values(cell) for column, cell in item.kept.items() if cell}
    ids = {kind: [cell] if isinstance(cell, str) else cell for kind, cell in cells.items()}
    return ids | ({_KEPT: [_checksum(repr(sorted(ids.items())))]} if ids else {})


def _kind(column: str) -> str:
    return columns.plain(column).removeprefix("url ")  # Shopify has renamed "Handle" to "URL handle"


def _checksum(text: str) -> str:
    return blake2b(text.encode(), digest_size=16).hexdigest()
