"""Few-shot examples for an instruction model: the model-written pairs whose field names are nearest to a record's.

A small model follows only examples that are as short as its record. Shown longer ones, it invents facts to fill its
text, and shown other fields, it borrows their verbs. So a record of up to three fields gets a few short examples, whose
wordings would suit any values. Their file opens with the most general, for a field whose words no example has.
"""

import json
import math
import sys
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib import resources
from itertools import permutations
from typing import NamedTuple

from sayback.records import Record
from sayback.records.fields import field_words
from sayback.records.named_patterns import names_a_type
from sayback.records.schema import truth
from sayback.text.english import singular

SHOWN = 10
NEUTRAL_NAME = "Arden"  # of every short example

_SHORT = 3  # fields
_SHOWN_IF_SHORT = 3
_MARK = 0.5  # the worth of a like kind of value, which is less than that of any word but "name"
_WHOLE, _PARTS = "examples.jsonl", "short_examples.jsonl"


class _Example(NamedTuple):
    record: Mapping[str, object]
    text: str
    other: str = ""  # another wording


def examples_for(record: Record, columns: Iterable[str] = ()) -> list[tuple[Mapping[str, object], str]]:
    """The examples for a record, or for any record with these `columns`. The nearest is last, as it counts most.

    They depend on the fields' names alone, so a catalogue's prompts share a prefix.
    """
    if len(record.by_field()) <= _SHORT and record.nested is None and not record.has_subjects:
        return _for_short(record)
    names = {*columns} or {*(fact.field for fact in (*record, *record.unknown)), *(record.cells or ())}
    return [(each.record, each.text) for each in _nearest(_words(names), frozenset(), _WHOLE, SHOWN, sys.maxsize)]


def _for_short(record: Record) -> list[tuple[Mapping[str, object], str]]:
    """A hash of the values chooses between the last example's wordings, so that a catalogue's texts vary."""
    fields = {name: own if own[1:] else own[0] for name, own in record.by_field().items()}
    words = _words("name" if value == NEUTRAL_NAME else name for name, value in fields.items())
    *first, last = _nearest(words, _marks(fields), _PARTS, _SHOWN_IF_SHORT, max(2, len(fields)))
    if last.other and zlib.crc32(ascii(record.strings()).encode()) % 2:
        last = last._replace(text=last.other)
    return [(_renamed(each.record, fields), each.text) for each in (*first, last)]


def _renamed(example: Mapping[str, object], fields: Mapping[str, object]) -> dict[str, object]:
    """The example with the record's own names for its fields: "style" stands for "style outer" too."""

    def key(name: str, value: object, words: int | None = None) -> object:
        return _words(field_words(name).split()[:words]), _marks({name: value}) - {"list"}

    names = {key(name, value, 1): name for name, value in fields.items()}
    names |= {key("name", NEUTRAL_NAME): name for name, value in fields.items() if value == NEUTRAL_NAME}
    return {names.get(key(name, value), name): value for name, value in example.items()}


@lru_cache(maxsize=1 << 10)
def go_together(one: str, other: str) -> bool:
    """Whether an example has two such fields in one sentence, as with a type and its vendor."""
    wanted = _words([one]), _words([other])
    examples = ([_words([name]) for name in example.record][1:] for _, example in _read(_PARTS))
    return any(a & wanted[0] and b & wanted[1] for fields in examples for a, b in permutations(fields, 2))


@lru_cache(maxsize=256)
def _nearest(words: frozenset[str], marks: frozenset[str], file: str, count: int, most_fields: int) -> list[_Example]:
    """Choose greedily by the cosine of the words, weighted by rarity. A word counts half each time that it is shown."""
    examples = [each for each in _read(file) if len(each[1].record) <= most_fields]
    bonus = [_MARK * len(marks & _marks(example.record)) if marks else 0 for _, example in examples]
    counts = Counter(word for own, _ in examples for word in own)
    weights = {word: math.log(1 + len(examples) / counts[word]) for word in words if counts[word]}

    def nearness(at: int) -> float:
        own = examples[at][0]
        return math.fsum(weights.get(word, 0) for word in own) / math.sqrt(len(own)) + bonus[at]

    chosen = list[int]()
    for _ in range(count):
        chosen.append(max((at for at in range(len(examples)) if at not in chosen), key=nearness))
        weights |= {word: weights[word] / 2 for word in examples[chosen[-1]][0] if word in weights}
    return [examples[at][1] for at in reversed(chosen)]


@cache
def _read(file: str) -> list[tuple[frozenset[str], _Example]]:
    lines = (resources.files("sayback.writing") / file).read_bytes().splitlines()
    examples = (_Example(**json.loads(line)) for line in lines)
    return [(_words(each.record), each) for each in examples]


def _marks(fields: Mapping[str, object]) -> frozenset[str]:
    """The kinds of value that are worded in a way of their own."""
    tests = {
        "list": any(isinstance(value, list) for value in fields.values()),
        "amount": any(str(value)[:1].isdigit() for value in fields.values()),
        "flag": any(truth(str(value)) is not None and str(value)[1:] for value in fields.values()),
        "choice": any(name.casefold().endswith("options") for name in fields),
    }
    return frozenset(mark for mark, holds in tests.items() if holds)


def _words(names: Iterable[str]) -> frozenset[str]:
    """Their words in the singular, with British and American spellings alike, but for those that add nothing."""
    return frozenset(
        singular(word).replace("our", "or")
        for name in names
        for word in field_words(name).casefold().split()
        if word != "options" and (word != "type" or names_a_type(name))
    )
