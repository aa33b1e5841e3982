"""`Fact` and `Record`, which every notation is parsed into."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any

from sayback.records.history import messages_in
from sayback.text.words import normalised

ACT = "@act"  # the field that holds a dialogue act

FactKey = tuple[str, str, str]
RecordKey = tuple[FactKey, ...]


@dataclass(frozen=True, slots=True)
class Fact:
    """A field and its value. The value is empty if the record asks about the field. A triple also has a subject.

    In a nested record, a fact has a `path`, which is a JSON Pointer.
    """

    field: str
    value: str
    subject: str | None = None
    path: str | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Workers are sent many facts, and a frozen dataclass's own pickling is slow."""
        return Fact, (self.field, self.value, self.subject, self.path)

    def key(self) -> FactKey:
        """A key for comparing facts, which ignores the path and whether accents are composed."""
        return normalised(self.subject or ""), normalised(self.field), normalised(self.value)


@dataclass(frozen=True, slots=True)
class Record:
    """Facts in order. A field may repeat."""

    facts: tuple[Fact, ...] = ()
    unknown: tuple[Fact, ...] = field(default=(), compare=False, repr=False)  # fields that are there, but null
    nested: Any = field(default=None, compare=False, repr=False)  # the JSON itself, if it is nested
    cells: Any = field(default=None, compare=False, repr=False)  # a flat object itself, with its nulls and empty arrays

    def __reduce__(self) -> tuple[Any, ...]:
        return Record, (self.facts, self.unknown, self.nested, self.cells)

    def without(self, fields: Container[str]) -> "Record":
        """A copy of a flat record without the facts of these fields."""
        return Record(tuple(fact for fact in self if fact.field not in fields), self.unknown)

    def __iter__(self) -> Iterator[Fact]:
        return iter(self.facts)

    def __len__(self) -> int:
        return len(self.facts)

    def key(self) -> RecordKey:
        """A key for comparing records, which ignores the order of their facts."""
        return tuple(sorted(fact.key() for fact in self.facts))

    @property
    def has_subjects(self) -> bool:
        return any(fact.subject is not None for fact in self.facts)

    @property
    def is_history(self) -> bool:
        """Whether the record is the sources in a chat history."""
        return self.nested is not None and messages_in(self.nested) is not None

    def strings(self) -> list[str]:
        """Each subject and value."""
        return [part for fact in self.facts for part in (fact.subject, fact.value) if part]

    def by_field(self) -> dict[str, list[str]]:
        """Each field's values, in order."""
        values: dict[str, list[str]] = {}
        for fact in self.facts:
            values.setdefault(fact.field, []).append(fact.value)
        return values
