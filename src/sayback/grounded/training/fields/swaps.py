"""More examples from few: the same sentence, with another value of a field spelled out in the same place."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayback.grounded.training.fields.examples import PLENTY
from sayback.grounded.training.generator import Example
from sayback.records import Fact, Record
from sayback.records.schema import Schema
from sayback.records.templates import Template
from sayback.text.words import keys_of

_RARE = 25  # examples
_SPELLED_OUT = 0.6


class _Place(NamedTuple):
    slot: int
    fact: Fact
    spelling: str
    before: tuple[str, ...]
    after: tuple[str, ...]


def swap_values(examples: Sequence[Example], schema: Schema, seed: int) -> list[Example]:
    places = [(example, list(_places(example.template))) for example in examples]
    stream = random.Random(seed)
    return [*_in_seen_company(places, stream), *_for_rare_values(places, schema, stream)]


def _in_seen_company(examples: list[tuple[Example, list[_Place]]], stream: random.Random) -> Iterator[Example]:
    """A value goes only between words that it has each been seen beside, and in the spelling that it had there."""
    following: dict[tuple[str, tuple[str, ...]], list[_Place]] = {}
    for place in (place for _, places in examples for place in places):
        following.setdefault((place.fact.field, place.before), []).append(place)
    preceding = {(place.fact, place.after) for _, places in examples for place in places}
    for example, places in examples if len(examples) < PLENTY else ():
        swapped = example
        for place in places:
            other = stream.choice(following[place.fact.field, place.before])
            if other.fact not in swapped.record.facts and (other.fact, place.after) in preceding:
                swapped = _swap(swapped, place, other.fact, other.spelling)
        if swapped is not example:
            yield swapped


def _for_rare_values(
    examples: list[tuple[Example, list[_Place]]], schema: Schema, stream: random.Random
) -> Iterator[Example]:
    """If texts mostly spell out a field's values, one that they seldom or never have goes wherever another does."""
    counts = Counter(fact for example, _ in examples for fact in example.record)
    for name, field in schema.items():
        donors = [(example, place) for example, places in examples for place in places if place.fact.field == name]
        facts = [Fact(name, value) for value in field.values if value]
        if len(donors) <= _SPELLED_OUT * sum(counts[fact] for fact in facts):
            continue
        lowered = 2 * sum(place.spelling.islower() for _, place in donors) > len(donors)
        for fact in facts:
            for example, place in stream.choices(donors, k=max(0, _RARE - counts[fact])):
                if fact not in example.record.facts:
                    yield _swap(
                        example, place, fact, fact.value.lower() if lowered and fact.value.istitle() else fact.value
                    )


def _swap(example: Example, place: _Place, fact: Fact, spelling: str) -> Example:
    literals, slots = list(example.template.literals), list(example.template.slots)
    slots[place.slot] = fact
    literals[place.slot + 1] = spelling + literals[place.slot + 1][len(place.spelling) :]
    return Example(
        Record(tuple(fact if old == place.fact else old for old in example.record)), Template(literals, slots)
    )


def _places(template: Template) -> Iterator[_Place]:
    for number, fact in enumerate(template.slots):
        literal = template.literals[number + 1]
        if isinstance(fact, Fact) and fact.value:
            spelling, rest = literal[: len(fact.value)], literal[len(fact.value) :]
            if spelling.casefold() == fact.value.casefold() and not rest[:1].isalnum():
                yield _Place(number, fact, spelling, keys_of(template.literals[number])[-1:], keys_of(rest)[:1])
