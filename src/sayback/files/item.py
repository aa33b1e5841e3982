"""What an input is made of."""

from dataclasses import dataclass, field
from typing import NamedTuple

from sayback.files.rows import Place
from sayback.records import Record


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
