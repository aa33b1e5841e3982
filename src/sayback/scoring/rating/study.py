"""A study in one SQLite file: its texts, who was shown what, and the ratings."""

import json
import random
import secrets
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from sayback.errors import SaybackError
from sayback.files.atomic import replacing
from sayback.records.objects import format_json
from sayback.scoring.rating.design import QUESTIONS, SCALE, Sample

FORMAT = 1
_APPLICATION = int.from_bytes(b"sayb")
_LOCK_TIMEOUT = 30  # seconds to wait for another writer
_TABLES = f"""
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {FORMAT};
CREATE TABLE study (id TEXT NOT NULL, per_rater INTEGER NOT NULL);
CREATE TABLE items (item INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE texts (item INTEGER REFERENCES items, system TEXT, text TEXT NOT NULL, PRIMARY KEY (item, system));
CREATE TABLE raters (rater INTEGER PRIMARY KEY, token TEXT NOT NULL UNIQUE);
CREATE TABLE pages (
    rater INTEGER REFERENCES raters, item INTEGER REFERENCES items,
    systems TEXT NOT NULL, -- a JSON array, in the order shown
    shown TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP, rated TEXT,
    PRIMARY KEY (rater, item)
);
CREATE INDEX pages_by_item ON pages (item);
CREATE TABLE ratings (
    rater INTEGER, item INTEGER, system TEXT, question TEXT, score INTEGER NOT NULL,
    PRIMARY KEY (rater, item, system, question)
);
"""
# The item with the fewest rated or open pages that this rater has not seen. An open page counts for only 30 minutes,
# so that an abandoned one does not keep its item from other raters.
_LEAST_RATED = """
SELECT item FROM items WHERE item NOT IN (SELECT item FROM pages WHERE rater = ?)
ORDER BY (
    SELECT count(*) FROM pages
    WHERE pages.item = items.item AND (rated IS NOT NULL OR shown > datetime('now', '-30 minutes'))
), random() LIMIT 1
"""


class Rating(NamedTuple):
    rater: int
    item: int
    system: str
    question: str
    score: int


class UnknownRater(SaybackError):
    pass


def create_study(path: Path, samples: Sequence[Sample], per_rater: int) -> None:
    """Write a new study of these samples, in which each rater is asked to rate up to `per_rater` items."""
    if path.exists():
        raise SaybackError("this exists already, and may hold ratings", "Name a new file.", path)
    with replacing(path) as temporary, _connected(temporary) as database:
        database.executescript(_TABLES)
        database.execute("INSERT INTO study VALUES (?, ?)", [secrets.token_hex(8), min(per_rater, len(samples))])
        for item, (record, texts) in enumerate(samples, 1):
            database.execute("INSERT INTO items VALUES (?, ?)", [item, json.dumps(format_json(record))])
            database.executemany("INSERT INTO texts VALUES (?, ?, ?)", [(item, *each) for each in texts.items()])


class Study:
    """An existing study. Each call is one transaction on its own connection, so threads and processes can share it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise SaybackError("there is no such study", "Make one with sayback rate create.", path)
        with _connected(path) as database:
            if database.execute("PRAGMA application_id").fetchone() != (_APPLICATION,):
                raise SaybackError("this is no study", "Give the file that sayback rate create wrote.", path)
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
                raise SaybackError(f"the study has format {version}", "Upgrade sayback.", path)
            self.id, self.per_rater = database.execute("SELECT id, per_rater FROM study").fetchone()
            self.systems = [
                name for (name,) in database.execute("SELECT system FROM texts WHERE item = 1 ORDER BY rowid")
            ]

    def join(self) -> str:
        """Register an anonymous rater, and return the token that identifies them."""
        with _connected(self.path) as database:
            database.execute("INSERT INTO raters (token) VALUES (?)", [token := secrets.token_hex(16)])
        return token

    def page(self, token: str) -> dict[str, Any]:
        """The number of pages that the rater has done and, unless they have finished, their open page.

        A new page is assigned if none is open. It names no system.
        """
        with self._as_rater(token) as (database, rater):
            (done,) = database.execute("SELECT count(rated) FROM pages WHERE rater = ?", [rater]).fetchone()
            if done >= self.per_rater:
                return {"done": done}
            found = database.execute("SELECT item, systems FROM pages WHERE rater = ? AND rated IS NULL", [rater])
            if not (page := found.fetchone()):
                (item,) = database.execute(_LEAST_RATED, [rater]).fetchone()
                page = item, json.dumps(random.sample(self.systems, len(self.systems)))
                database.execute("INSERT INTO pages (rater, item, systems) VALUES (?, ?, ?)", [rater, *page])
            item, systems = page
            (record,) = database.execute("SELECT record FROM items WHERE item = ?", [item]).fetchone()
            texts = dict(database.execute("SELECT system, text FROM texts WHERE item = ?", [item]))
        return {
            "done": done,
            "item": item,
            "record": json.loads(record),
            "texts": [texts[s] for s in json.loads(systems)],
        }

    def rate(self, token: str, item: int, answers: Sequence[Mapping[str, int]]) -> bool:
        """Store a page's answers: for each text in the order shown, a score by question.

        A page is saved whole, and only once. If it was saved before, nothing changes, and the result says whether these
        answers equal the stored ones. Otherwise the result is True.
        """
        is_whole = all(each.keys() == QUESTIONS.keys() and set(each.values()) <= set(SCALE) for each in answers)
        if len(answers) != len(self.systems) or not is_whole:
            raise SaybackError("the answers are incomplete", "Answer each question for each text, from 1 to 5.")
        with self._as_rater(token) as (database, rater):
            found = database.execute("SELECT systems, rated FROM pages WHERE rater = ? AND item = ?", [rater, item])
            if not (page := found.fetchone()):
                raise SaybackError("this record was not shown to you", "Load the page again.")
            by_system = zip(json.loads(page[0]), answers, strict=True)
            rows = [(rater, item, system, *answer) for system, own in by_system for answer in own.items()]
            if page[1] is not None:
                stored = database.execute("SELECT * FROM ratings WHERE rater = ? AND item = ?", [rater, item])
                return set(stored) == set(rows)
            database.executemany("INSERT INTO ratings VALUES (?, ?, ?, ?, ?)", rows)
            database.execute("UPDATE pages SET rated = CURRENT_TIMESTAMP WHERE rater = ? AND item = ?", [rater, item])
        return True

    def ratings(self) -> list[Rating]:
        with _connected(self.path) as database:
            return list(map(Rating._make, database.execute("SELECT * FROM ratings ORDER BY rowid")))

    def rows(self) -> list[dict[str, Any]]:
        """The ratings as a table: a row for each rater and text, with a column for each question."""
        rows: dict[tuple[int, int, str], dict[str, Any]] = {}
        query = (
            "SELECT ratings.*, record, text FROM ratings NATURAL JOIN texts NATURAL JOIN items ORDER BY ratings.rowid"
        )
        with _connected(self.path) as database:
            for rater, item, system, question, score, record, text in database.execute(query):
                about = {"rater": rater, "item": item, "system": system, "facts": json.loads(record), "text": text}
                rows.setdefault((rater, item, system), about | dict.fromkeys(QUESTIONS))[question] = score
        return list(rows.values())

    @contextmanager
    def _as_rater(self, token: str) -> Iterator[tuple[sqlite3.Connection, int]]:
        with _connected(self.path) as database:
            database.execute("BEGIN IMMEDIATE")  # or two raters could both be given the least rated item
            if not (found := database.execute("SELECT rater FROM raters WHERE token = ?", [token]).fetchone()):
                raise UnknownRater("this study does not know you", "Load the page again.")
            yield database, found[0]


@contextmanager
def _connected(path: Path) -> Iterator[sqlite3.Connection]:
    """Connect to an existing file, never creating one, and commit unless the block fails."""
    try:
        with (
            closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=rw", timeout=_LOCK_TIMEOUT, uri=True)) as database,
            database,
        ):
            yield database
    except sqlite3.Error as error:
        raise SaybackError(
            f"the study cannot be used ({error})", "Check that it is a study's file, and its disk.", path
        ) from error
