"""What an input is made of."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from sayback.records import Record

Warn = Callable[[int | None, str], None]  # is told of a line, if any, and what is doubtful there


class Place(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file


Rows = Iterator[tuple[Place, object]]


def numbered(rows: Iterable[object], name: str) -> Rows:
    """For rows that are on no line."""
    return ((Place(f"{name}, item {number}"), row) for number, row in enumerate(rows, 1))


@dataclass(frozen=True, slots=True)
class Item:
    """A part is None where the input has no place for it, and empty where it leaves that place blank."""

    record: Record | None
    text: str | None
    place: Place
    kept: dict[str, str] = field(default_factory=dict)


class Pair(NamedTuple):
    record: Record
    text: str
    place: Place


def content(item: Item | Pair) -> bytes:
    """Its record and its text, for a checksum."""
    return ascii(([(fact.subject, fact.field, fact.value) for fact in item.record or ()], item.text)).encode()
