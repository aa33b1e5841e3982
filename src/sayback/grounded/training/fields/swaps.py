"""Data augmentation for the generator: copies of examples, with a closed value swapped for another of its field."""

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

_RARE = 25  # a value with fewer examples is topped up towards this many
_SPELLED_OUT = 0.6  # but only if texts spell out more than this share of its field's values


class _SwapSite(NamedTuple):
    slot: int
    fact: Fact
    spelling: str
    before: tuple[str, ...]
    after: tuple[str, ...]


def swap_values(examples: Sequence[Example], schema: Schema, seed: int) -> list[Example]:
    """New examples, to be added to the given ones."""
    places = [(example, list(_places(example.template))) for example in examples]
    stream = random.Random(seed)
    return [*_in_seen_company(places, stream), *_for_rare_values(places, schema, stream)]


def _in_seen_company(examples: list[tuple[Example, list[_SwapSite]]], stream: random.Random) -> Iterator[Example]:
    """Swap in a value only if it has been seen beside each of the two neighbouring words, in its spelling there."""
    if len(examples) >= PLENTY:
        return
    following: dict[tuple[str, tuple[str, ...]], list[_SwapSite]] = {}
    for place in (place for _, places in examples for place in places):
        following.setdefault((place.fact.field, place.before), []).append(place)
    preceding = {(place.fact, place.after) for _, places in examples for place in places}
    for example, places in examples:
        swapped = example
        for place in places:
            other = stream.choice(following[place.fact.field, place.before])
            if other.fact not in swapped.record.facts and (other.fact, place.after) in preceding:
                swapped = _swap(swapped, place, other.fact, other.spelling)
        if swapped is not example:
            yield swapped


def _for_rare_values(
    examples: list[tuple[Example, list[_SwapSite]]], schema: Schema, stream: random.Random
) -> Iterator[Example]:
    """Swap rare or unseen values into other values' places, for fields whose values texts mostly spell out."""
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


def _swap(example: Example, place: _SwapSite, fact: Fact, spelling: str) -> Example:
    literals, slots = list(example.template.literals), list(example.template.slots)
    slots[place.slot] = fact
    literals[place.slot + 1] = spelling + literals[place.slot + 1][len(place.spelling) :]
    return Example(
        Record(tuple(fact if old == place.fact else old for old in example.record)), Template(literals, slots)
    )


def _places(template: Template) -> Iterator[_SwapSite]:
    for number, fact in enumerate(template.slots):
        literal = template.literals[number + 1]
        if isinstance(fact, Fact) and fact.value:
            spelling, rest = literal[: len(fact.value)], literal[len(fact.value) :]
            if spelling.casefold() == fact.value.casefold() and not rest[:1].isalnum():
                yield _SwapSite(number, fact, spelling, keys_of(template.literals[number])[-1:], keys_of(rest)[:1])
