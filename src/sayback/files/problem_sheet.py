"""A table with a row for each problem, in the order for review: the most confident contradictions first."""

import json
import sqlite3
from collections.abc import Iterator

from sayback.files import columns
from sayback.files.atomic import in_temporary_folder
from sayback.files.writing import Row

COLUMNS = "item", "kind", "score", "message", "field", "path", "value", "found", "start", "end", "text"
_ORDER = "wrong", "added", "unsupported", "missing", "repeated", "opinion"  # any other kind comes before the last three


class ProblemSheet:
    """Collects the problems of results in a temporary database, not in memory. Iterating gives the sorted rows."""

    def __init__(self) -> None:
        self._database, self._items = sqlite3.connect(""), 0
        self._database.executescript(
            "CREATE TABLE problems (rank, score, item, details); CREATE TABLE items (item PRIMARY KEY, details)"
        )

    @in_temporary_folder(sqlite3.OperationalError)
    def add(self, result: Row) -> None:
        """Add a result. Call this for every result, even one with no problem, since it also numbers the items."""
        self._items += 1
        if result["problems"]:
            shared = {key: result[key] for key in (columns.TEXT, columns.KEPT) if key in result}
            self._database.execute("INSERT INTO items VALUES (?, ?)", [self._items, json.dumps(shared)])
        for problem in result["problems"]:
            rank = _ORDER.index(problem["kind"]) if problem["kind"] in _ORDER else 2.5
            row = [rank, problem["score"], self._items, json.dumps(problem)]
            self._database.execute("INSERT INTO problems VALUES (?, ?, ?, ?)", row)

    def __iter__(self) -> Iterator[Row]:
        query = "SELECT item, problems.details, items.details FROM problems JOIN items USING (item)"
        with in_temporary_folder(sqlite3.OperationalError):
            in_order = self._database.execute(f"{query} ORDER BY rank, score DESC, problems.rowid")
        for item, problem, shared in in_order:
            row = {"item": item, **json.loads(problem), **json.loads(shared)}
            yield {key: row[key] for key in (*COLUMNS, "subject", columns.KEPT) if key in row}

    def close(self) -> None:
        self._database.close()
