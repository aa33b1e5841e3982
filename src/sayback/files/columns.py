"""The names of columns and JSON keys that are not fields. They match in any letter case."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from sayback.records import Fact, Record

TEXT = "text"
RECORD = "record"
SLOTS = "mr"
TEXT_BESIDE_SLOTS = ("ref", "output")
KEPT = "kept"
KEPT_PREFIX = f"{KEPT}."  # of a kept column in a table of results
CHECKED_BY = "checked_by"
# With `TEXT` and `RECORD`, these two tuples are the fields of `Result`, which this package may not import.
RESULT_KEYS = ("verified", "problems", "evidence", KEPT, "variants")
# A user's fields may have these names too, so they count as keys of a result only in a row that has "checked_by".
VERDICT_KEYS = (CHECKED_BY, "score", "writer", "allowed", "attempts")
ACCEPTED, ALLOWED = "sayback accepted", "sayback allowed"
NOTES = "sayback verdict", "sayback problems", ACCEPTED, ALLOWED  # that the page adds to a file. They are always kept
UNCHOSEN = "sayback unchosen"  # a kept column that lists a shop's own attributes, if they were read without being named
RESERVED = frozenset({TEXT, RECORD, SLOTS, *RESULT_KEYS})


def plain(name: object) -> str:
    """A name in the form in which names are compared: stripped and case-folded."""
    return str(name).strip().casefold()


def is_reserved(name: str) -> bool:
    return plain(name) in RESERVED or plain(name).startswith(KEPT_PREFIX)


def respell(record: Record, spellings: Mapping[str, str]) -> Record:
    """The record with its fields renamed by `spellings`, which maps a `plain` name to its preferred spelling."""
    return Record(tuple(Fact(spellings.get(plain(f.field), f.field), f.value, f.subject) for f in record))


def unnumbered(record: Record) -> Record:
    """The record without the numbers at the ends of its fields' names, so that numbered fields become one list.

    >>> unnumbered(Record((Fact("name1", "Up"), Fact("cast_1", "Ed"), Fact("cast_2", "Jo")))).by_field()
    {'name': ['Up'], 'cast': ['Ed', 'Jo']}
    """
    facts = (replace(fact, field=fact.field.rstrip("0123456789").rstrip("_ ") or fact.field) for fact in record)
    return replace(record, facts=tuple(facts), cells=None)


def gather(cells: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A dict from (name, value) pairs. A repeated name gets a list of its non-empty values, not just the last."""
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
