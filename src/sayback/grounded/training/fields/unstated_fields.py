"""Finding the fields that the pairs' texts hardly ever state, and the flags that they state only when true."""

from collections.abc import Sequence
from typing import NamedTuple

from sayback.grounded.fields.numbers import find_numbers
from sayback.grounded.training.fields.anchors import Anchors
from sayback.records import ACT, Fact, Record
from sayback.records.schema import Schema, fold, truth
from sayback.text.numbers import parse_quantity
from sayback.text.words import split_words

_MOST_PAIRS = 1000
_FEWEST = 5  # pairs with a field, below which nothing is concluded about it
_SILENT = 0.1  # a field is unstated if at most this share of its pairs seem to state it


class UnstatedFields(NamedTuple):
    fields: list[str]
    false_flags: list[str]


def find_unstated(schema: Schema, pairs: Sequence[tuple[Record, str]]) -> UnstatedFields:
    pairs = pairs[:: 1 + len(pairs) // _MOST_PAIRS]
    split = [(record, split_words(text)) for record, text in pairs]
    anchors = Anchors(schema, split, [words for _, words in split])
    said: dict[Fact, list[bool]] = {}  # for a flag by its value, and otherwise for the whole field
    for (record, words), (_, text) in zip(split, pairs, strict=True):
        anchored = {fact.field for _, fact in anchors.find(words)}
        amounts = {found.quantity.amount for _, found in find_numbers(text, words, schema)}
        folded = fold(text)
        for fact in record:
            field = schema[fact.field]
            if quantity := field.kind == "number" and parse_quantity(fact.value, field.decimal_mark):
                is_said = quantity.amount in amounts
            else:
                is_said = fold(fact.value) in folded if field.is_copied else fact.field in anchored
            said.setdefault(Fact(fact.field, str(truth(fact.value)) if field.kind == "flag" else ""), []).append(
                is_said
            )

    def share(name: str, value: object = "") -> float | None:
        found = said.get(Fact(name, str(value)), [])
        return sum(found) / len(found) if len(found) >= _FEWEST else None

    def is_silent(name: str, value: object = "") -> bool:
        return (found := share(name, value)) is not None and found <= _SILENT

    return UnstatedFields(
        [name for name in schema if name != ACT and schema[name].stated == "required" and is_silent(name)],
        [name for name in schema if is_silent(name, False) and (share(name, True) or 0) >= 0.5],
    )
