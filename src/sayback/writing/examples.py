"""Few-shot examples for an instruction model: the model-written pairs whose field names are nearest to a record's.

A small model follows only examples that are as short as its record. Shown longer ones, it invents facts to fill its
text. So a record of up to three fields has examples of its own, with wordings that would suit any values. Their
file opens with the most general, which a field gets if no example has its words.
"""

import json
import math
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from importlib import resources
from itertools import permutations
from typing import NamedTuple

from sayback.records import Record
from sayback.records.fields import field_words
from sayback.text.english import singular

SHOWN = 10

_SHORT = 3  # fields
_WHOLE, _PARTS = "examples.jsonl", "short_examples.jsonl"


class _Example(NamedTuple):
    record: Mapping[str, object]
    text: str
    other: str = ""  # another wording


def examples_for(record: Record, columns: Iterable[str] = ()) -> list[tuple[Mapping[str, object], str]]:
    """The examples for a record, or for any record with these `columns`. The nearest is last, as it counts most.

    They depend on the fields' names alone, so a catalogue's prompts share a prefix. For a short record, the last is the
    nearest to its own fields, and a hash of its values chooses between two wordings, so that a catalogue's texts vary.
    """
    names = {*columns} or {*(fact.field for fact in (*record, *record.unknown)), *(record.cells or ())}
    fields = record.by_field()
    if len(fields) > _SHORT or record.nested is not None or record.has_subjects:
        return [(each.record, each.text) for each in _nearest(_words(names), _WHOLE)]
    _, *first = _nearest(_words(names), _PARTS)
    marks = _marks({name: own if own[1:] else own[0] for name, own in fields.items()})
    last = _nearest(_words(fields) | marks, _PARTS)[-1]
    is_other = zlib.crc32(ascii(record.strings()).encode()) % 2
    return [*((each.record, each.text) for each in first), (last.record, (is_other and last.other) or last.text)]


@lru_cache(maxsize=1 << 10)
def go_together(one: str, other: str) -> bool:
    """Whether an example has two such fields in one sentence, as with a type and its vendor."""
    wanted = _words([one]), _words([other])
    examples = ([_words([name]) for name in example.record][1:] for _, example in _read(_PARTS))
    return any(a & wanted[0] and b & wanted[1] for fields in examples for a, b in permutations(fields, 2))


@lru_cache(maxsize=256)
def _nearest(words: frozenset[str], file: str) -> list[_Example]:
    """Choose greedily by the cosine of the words, weighted by rarity. A word counts half each time that it is shown."""
    examples = _read(file)
    counts = Counter(word for own, _ in examples for word in own)
    weights = {word: math.log(1 + len(examples) / counts[word]) for word in words if counts[word]}

    def nearness(at: int) -> float:
        return math.fsum(weights.get(word, 0) for word in examples[at][0]) / math.sqrt(len(examples[at][0]))

    chosen = list[int]()
    for _ in range(SHOWN):
        chosen.append(max((at for at in range(len(examples)) if at not in chosen), key=nearness))
        weights |= {word: weights[word] / 2 for word in examples[chosen[-1]][0] if word in weights}
    return [examples[at][1] for at in reversed(chosen)]


@cache
def _read(file: str) -> list[tuple[frozenset[str], _Example]]:
    lines = (resources.files("sayback.writing") / file).read_bytes().splitlines()
    examples = (_Example(**json.loads(line)) for line in lines)
    return [(_words(each.record) | _marks(each.record if file == _PARTS else {}), each) for each in examples]


def _marks(fields: Mapping[str, object]) -> frozenset[str]:
    """Further words, for what is worded in a way of its own: an amount, any list, and a list by each of its words."""
    listed = _words(name for name, value in fields.items() if isinstance(value, list))
    has_amount = any(str(value)[:1].isdigit() for value in fields.values())
    return frozenset([*(f"[{word}]" for word in listed), *["[]"] * bool(listed), *["0"] * has_amount])


def _words(names: Iterable[str]) -> frozenset[str]:
    """Their words in the singular, with British and American spellings alike. A list of options is a list."""
    words = (word for name in names for word in field_words(name).casefold().split())
    return frozenset(singular(word).replace("our", "or") for word in words if word != "options")
