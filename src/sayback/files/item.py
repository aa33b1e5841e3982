"""The types that reading produces: items, pairs, and their places in the input."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sayback.records import Record

Warn = Callable[[int | None, str], None]  # takes a line number, if there is one, and a warning


class Place(NamedTuple):
    """Where an item is in the input, for messages."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file


Rows = Iterator[tuple[Place, object]]


def numbered(rows: Iterable[object], name: str) -> Rows:
    """Give each row the place "NAME, item N", for sources that have no line numbers."""
    return ((Place(f"{name}, item {number}"), row) for number, row in enumerate(rows, 1))


@dataclass(frozen=True, slots=True)
class Item:
    """One parsed row. `record` or `text` is None if the input has no column for it, and empty if that is blank."""

    record: Record | None
    text: str | None
    place: Place
    kept: dict[str, str] = field(default_factory=dict)
    notices: tuple[str, ...] = ()  # a shop's sentences that stand in most of its texts, and are not checked


class Pair(NamedTuple):
    record: Record
    text: str
    place: Place


def content(item: Item | Pair) -> bytes:
    """An item's record and text as bytes, for a checksum."""
    return ascii(([(fact.subject, fact.field, fact.value) for fact in item.record or ()], item.text)).encode()
