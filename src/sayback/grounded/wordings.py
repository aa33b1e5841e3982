"""Wordings: delexicalised sentences with their facts. The judge is asked about each wording only once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from sayback.grounded.stand_ins import stand_in
from sayback.records import Fact
from sayback.records.fields import field_words
from sayback.records.statements import Statements
from sayback.records.templates import Slot, Template
from sayback.text.language import ENGLISH
from sayback.text.sentences import split_at_gaps
from sayback.text.words import SLOT, keys_of


class Wording(NamedTuple):
    """One sentence of a template.

    "X is a Thai pub for families." has the slots "name" and food[Thai], and the worded fact family[yes].
    """

    text: str  # with `SLOT` for each value that is spelled out
    slots: tuple[Slot, ...]
    worded: tuple[Fact, ...]  # facts that it states in other words


@lru_cache(maxsize=1 << 14)
def is_fragment(wording: Wording, statements: Statements) -> bool:
    """Whether a wording lacks a subject, or has only values, field names and linking words: "The X from Y"."""
    language, names = statements.language, (slot if isinstance(slot, str) else slot.field for slot in wording.slots)
    idle = (
        {language.conjunction, *keys_of(" ".join(map(field_words, names)))} | language.articles | language.prepositions
    )
    keys = keys_of(wording.text)
    lacks_subject = language is ENGLISH and not language.copulas.isdisjoint(keys[:1])
    return lacks_subject or all(key in idle or not key.isalpha() for key in keys)


def split_template(template: Template) -> Iterator[Template]:
    """Split a template into sentences."""
    literals, slots = list[str](), list[Slot]()
    for slot, literal in zip([None, *template.slots], template.literals, strict=True):
        spelled = len(slot.value) if isinstance(slot, Fact) and begins_with(literal, slot.value) else 0
        parts = list(split_at_gaps(SLOT + literal[spelled:] + SLOT))  # as between two slots
        parts[0] = parts[0].removeprefix(SLOT)
        first, *others = *parts[:-1], parts[-1].removesuffix(SLOT)
        literals.append(literal[:spelled] + first)
        if slot is not None:
            slots.append(slot)
        for other in others:
            yield Template(literals, slots)
            literals, slots = [other], []
    if slots or literals[0]:
        yield Template(literals, slots)


def split_wordings(template: Template) -> Iterator[Wording]:
    """The wording of each sentence of a template."""
    for sentence in split_template(template):
        text, slots, worded = sentence.literals[0], list[Slot](), list[Fact]()
        for slot, literal in zip(sentence.slots, sentence.literals[1:], strict=True):
            if isinstance(slot, Fact) and not begins_with(literal, slot.value):
                worded.append(slot)
                text += literal
            else:
                slots.append(slot)
                text += SLOT + (literal if isinstance(slot, str) else literal[len(slot.value) :])
        if text:
            yield Wording(text, tuple(slots), tuple(worded))


def begins_with(literal: str, value: str) -> bool:
    """Whether the literal after a fact's slot spells out its value, in any letter case."""
    return (
        bool(value) and literal[: len(value)].casefold() == value.casefold() and not literal[len(value) :][:1].isalnum()
    )


@dataclass
class Wordings:
    """The wordings that passed the judge in training. Search prefers them, as the model stores the judge's answers."""

    passed: set[str] = field(default_factory=set)

    def add(self, template: Template, statements: Statements) -> None:
        self.passed.update(wording_keys(template, statements))

    def unjudged(self, template: Template, statements: Statements) -> int:
        """How many of the template's wordings are not among them, or 0 if none were recorded at all."""
        return sum(key not in self.passed for key in wording_keys(template, statements)) if self.passed else 0


def wording_keys(template: Template, statements: Statements) -> Iterator[str]:
    """A key for each sentence. Two sentences share a key if they would give the judge the same questions."""
    return (_key(wording, statements) for wording in split_wordings(template))


@lru_cache(maxsize=1 << 14)
def _key(wording: Wording, statements: Statements) -> str:
    text = re.sub(f"\\b([Aa])n {SLOT}", f"\\1 {SLOT}", wording.text)
    for slot in wording.slots:
        name = slot if isinstance(slot, str) else f"{slot.field}[{stand_in(slot, statements) or slot.value}]"
        text = text.replace(SLOT, f"<{name}>", 1)
    return " ".join([text, *(f"{fact.field}[{fact.value}]" for fact in wording.worded)])
