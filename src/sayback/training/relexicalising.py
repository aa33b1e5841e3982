"""Many pairs from a writer's few: each text is delexicalised, and filled with the values of other records.

The Orlo comes in red and blue.   ->   The <name> comes in <colour>.   ->   The Venka comes in teal, sand and black.
"""

import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sayback.checking.usable import is_filler
from sayback.files.item import Pair
from sayback.records import Record
from sayback.records.templates import Style, fill
from sayback.text.language import Language
from sayback.training.delexicalising import delexicalise, slotted

PAIRS = 1500  # the number to make in all, roughly
MOST_COPIES = 40  # of one text

_COPIED = 0.25  # a field is copied if this share of its texts have a slot for it. Its other texts are dropped


class DistilledPairs(NamedTuple):
    pairs: list[Pair]
    copied: frozenset[str] = frozenset()  # the fields whose values these texts always spell out


def relexicalise(pairs: Sequence[Pair], records: Sequence[Record], language: Language, seed: int) -> DistilledPairs:
    """Delexicalise each pair, and refill it with values from `records`.

    A list is replaced only by a list, and a single value only by a single value.
    """
    found = [(pair, template) for pair in pairs if (template := delexicalise(pair.record, pair.text, language))]
    having = Counter(name for pair in pairs for name in pair.record.by_field())
    slots = Counter(name for _, template in found for name in slotted(template))
    copied = frozenset(name for name, count in slots.items() if count >= _COPIED * having[name])
    found = [(pair, each) for pair, each in found if slotted(each) == copied.intersection(pair.record.by_field())]
    if not (copied and found):
        return DistilledPairs(list(pairs))
    donors, stream, made = _Donors(records, copied), random.Random(seed), []
    for pair, template in found:
        fitting = donors.like(pair.record) or [pair.record]
        for donor in stream.sample(fitting, min(len(fitting), MOST_COPIES, 1 + PAIRS // len(found))):
            own = (fact for fact in pair.record if fact.field not in copied)
            record = Record((*(fact for fact in donor if fact.field in slotted(template)), *own))
            made.append(Pair(record, fill(template, record, Style.of(language)), pair.place))
    return DistilledPairs(made, copied)


class _Donors:
    """Records by their shape: which copied fields they have, and which of those have several values."""

    def __init__(self, records: Sequence[Record], copied: frozenset[str]) -> None:
        self._copied, self._by_shape = copied, dict[frozenset[tuple[str, bool]], list[Record]]()
        for record in dict.fromkeys(records):
            if all(fact.value and not is_filler(fact.value) for fact in record if fact.field in copied):
                self._by_shape.setdefault(self._shape(record), []).append(record)

    def like(self, record: Record) -> list[Record]:
        """The records that have all of this record's copied fields, with lists in the same ones."""
        wanted = self._shape(record)
        return [each for shape, own in self._by_shape.items() if shape >= wanted for each in own]

    def _shape(self, record: Record) -> frozenset[tuple[str, bool]]:
        return frozenset((name, len(own) > 1) for name, own in record.by_field().items() if name in self._copied)
