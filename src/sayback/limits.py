"""How large an input may be. Each limit is well above what a catalogue holds, and is checked before any work."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from sayback.records import Record

VALUE = 10_000  # characters
RECORD = 5_000  # facts
TEXT = 200_000  # characters, markup included
WORDS = 5_000  # words and punctuation marks in a text, markup aside
LINE = 2_000_000  # characters in a line of a file, a cell of a table, or an item of a JSON array
NESTING = 32  # arrays and objects within each other
VARIANTS = 100  # the most texts that may be asked for one record
DOCUMENTS = 10_000_000  # characters in all the documents of a query
KNOWLEDGE = 200_000_000  # characters in a file of knowledge
SENTENCES = 2_000_000  # in a file of knowledge
TURN = 2_000  # characters in a turn of a conversation
TURNS = 1_000


class Excess(NamedTuple):
    """A part of an input that is over its limit."""

    what: str
    field: str | None
    length: int
    limit: int
    unit: str = "characters"

    def __str__(self) -> str:
        return f"{self.what} has {self.length:,} {self.unit}, and the limit is {self.limit:,}"


def excesses(record: "Record | None", text: str | None) -> Iterator[Excess]:
    """Each way in which a record or a text is over the limits `TEXT`, `RECORD` and `VALUE`."""
    if text and len(text) > TEXT:
        yield Excess("the text", None, len(text), TEXT)
    if record and len(record) > RECORD:
        yield Excess("the record", None, len(record), RECORD, "facts")
    for fact in record or ():
        for what, string in (("subject", fact.subject or ""), ("value", fact.value)):
            if len(string) > VALUE:
                yield Excess(f"the {what} of {fact.field!r}", fact.field, len(string), VALUE)
