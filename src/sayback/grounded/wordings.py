"""Wordings: sentences with slots, and their facts. The judge is asked about each just once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from sayback.checking.stand_ins import stand_in
from sayback.records import Fact
from sayback.records.fields import field_words
from sayback.records.statements import Statements
from sayback.records.templates import Slot, Template
from sayback.text.language import ENGLISH
from sayback.text.words import keys_of

SLOT = "\0"

_BETWEEN_SENTENCES = re.compile(r"(?<=[.!?]) +")


class Wording(NamedTuple):
    """The slots of "X is a Thai pub for families." are "name" and food[Thai]. Its worded fact is family[yes]."""

    text: str  # with `SLOT` for each value that is spelled out
    slots: tuple[Slot, ...]
    worded: tuple[Fact, ...]  # facts that it states in other words


@lru_cache(maxsize=1 << 14)
def is_fragment(wording: Wording, statements: Statements) -> bool:
    """Whether it lacks a subject, or says no more than its values and their fields' names: "The X from Y"."""
    language, names = statements.language, (slot if isinstance(slot, str) else slot.field for slot in wording.slots)
    idle = (
        {language.conjunction, *keys_of(" ".join(map(field_words, names)))} | language.articles | language.prepositions
    )
    keys = keys_of(wording.text)
    lacks_subject = language is ENGLISH and not language.copulas.isdisjoint(keys[:1])
    return lacks_subject or all(key in idle or not key.isalpha() for key in keys)


def split_wordings(template: Template) -> Iterator[Wording]:
    text, slots, worded = "", list[Slot](), list[Fact]()
    for slot, literal in zip([None, *template.slots], template.literals, strict=True):
        if isinstance(slot, Fact) and not _begins_with(literal, slot.value):
            worded.append(slot)
        elif slot is not None:
            slots.append(slot)
            text, literal = text + SLOT, literal if isinstance(slot, str) else literal[len(slot.value) :]
        first, *others = _BETWEEN_SENTENCES.split(literal)
        text += first
        for other in others:
            yield Wording(text, tuple(slots), tuple(worded))
            text, slots, worded = other, [], []
    if text:
        yield Wording(text, tuple(slots), tuple(worded))


def _begins_with(literal: str, value: str) -> bool:
    return (
        bool(value) and literal[: len(value)].casefold() == value.casefold() and not literal[len(value) :][:1].isalnum()
    )


@dataclass
class Wordings:
    """Those that the judge passed in training. Search prefers them, as their answers are stored with the model."""

    passed: set[str] = field(default_factory=set)

    def add(self, template: Template, statements: Statements) -> None:
        self.passed.update(_keys(template, statements))

    def unjudged(self, template: Template, statements: Statements) -> int:
        return sum(key not in self.passed for key in _keys(template, statements)) if self.passed else 0


def _keys(template: Template, statements: Statements) -> Iterator[str]:
    """Two sentences have one key if the judge would see them alike."""
    return (_key(wording, statements) for wording in split_wordings(template))


@lru_cache(maxsize=1 << 14)
def _key(wording: Wording, statements: Statements) -> str:
    text = re.sub(f"\\b([Aa])n {SLOT}", f"\\1 {SLOT}", wording.text)
    for slot in wording.slots:
        name = slot if isinstance(slot, str) else f"{slot.field}[{stand_in(slot, statements) or slot.value}]"
        text = text.replace(SLOT, f"<{name}>", 1)
    return " ".join([text, *(f"{fact.field}[{fact.value}]" for fact in wording.worded)])
