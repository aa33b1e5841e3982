"""Making pairs a sentence at a time, for a writer that is too weak to describe whole records.

The writer is asked about parts of records: the subject, and one field or two that go together. The subject has a
neutral name, since a real one lends its words to the text. The wordings that recur for different values are then joined
into a text for each record. A part's shape is its fields, and what kind of value each has.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations
from statistics import fmean

from sayback.checking.usable import is_filler
from sayback.files.item import Pair, Place
from sayback.records import Fact, Record
from sayback.records.named_patterns import NAME, flag_meaning
from sayback.records.statements import opening_pronoun
from sayback.records.templates import Slot, Style, Template, fill
from sayback.text.language import ENGLISH, Language
from sayback.text.words import keys_of
from sayback.training.delexicalising import copied_fields, general_template
from sayback.training.relexicalising import MOST_COPIES, PAIRS, DistilledPairs
from sayback.writing.examples import go_together

Shape = tuple[tuple[str, str], ...]  # for each field but the subject: "several", or its one value's flag meaning
_Wording = tuple[tuple[str, ...], tuple[Slot, ...]]  # a hashable template
_Counted = dict[Shape, list[tuple[Template, int]]]  # wordings, and how often each came

_LONGEST_LIST = 3  # a longer one is worded alike, and a small writer drops some of its items
_NEUTRAL_NAME = "Arden"
_MOST_ASKED = 10  # parts of one shape
_MERGED = 0.7  # the chance that two sentences of one field each become one
_DRAFTS = 4  # texts drafted for a record; the one with the most facts in the fewest sentences is kept


class SentenceDistiller:
    """Call `next_parts` and `add_answer` in turn, and then `distilled`. The field `subject` names each record."""

    def __init__(self, records: Sequence[Record], subject: str, seed: int) -> None:
        self._subject, self._stream = subject, random.Random(seed)
        order = _usual_places(records)
        facts = ((fact for fact in each if fact.value and not is_filler(fact.value)) for each in records)
        usable = (Record(tuple(sorted(each, key=lambda fact: order[fact.field]))) for each in facts)
        self._records = [each for each in usable if len(each.by_field().get(subject, ())) == 1]
        parts = list(dict.fromkeys(self._to_ask(part) for each in self._records for part in self._parts(each)))
        self._stream.shuffle(parts)
        self._due: dict[Shape, list[Record]] = {}
        for part in sorted(parts, key=_overlaps, reverse=True):
            self._due.setdefault(self._shape(part), []).append(part)
        self._due = {shape: due[-_MOST_ASKED:] for shape, due in self._due.items()}
        counts = Counter(self._shape(part) for each in self._records for part in dict.fromkeys(self._parts(each)))
        # Even a rare field needs a wording, but a rare pair of fields can do without.
        self._weights = {shape: (count / len(records)) ** (len(shape) / 2) for shape, count in counts.items()}
        self._asked, self._heard = Counter[Shape](), {shape: dict[_Wording, list[Record]]() for shape in self._due}
        self._varied = {shape: _varied(due) for shape, due in self._due.items()}
        self._recurring = _Counted()

    def next_parts(self, count: int) -> list[Record]:
        """Up to `count` parts to ask about, favouring shapes that are common, little asked and short of wordings."""
        needs = {shape: weight / (1 + len(self._recurring.get(shape, ()))) for shape, weight in self._weights.items()}
        parts = list[Record]()
        while len(parts) < count and (shapes := [shape for shape, due in self._due.items() if due]):
            shape = max(shapes, key=lambda shape: needs[shape] / (1 + self._asked[shape]))
            self._asked[shape] += 1
            parts.append(self._due[shape].pop())
        return parts

    def add_answer(self, part: Record, text: str, language: Language) -> None:
        """Record the writer's text for a part.

        A wording counts only once it has come with two values of each field that has two: "is made of" may hold just
        for the colour Linen. It must also have come half as often as the commonest.
        """
        if template := general_template(part, text, language):
            heard, due = self._heard[self._shape(part)], self._varied[self._shape(part)] & copied_fields(part)
            heard.setdefault((tuple(template.literals), tuple(template.slots)), []).append(part)
            counts = {wording: len(parts) for wording, parts in heard.items() if due <= _varied(parts)}
            self._recurring[self._shape(part)] = [
                (Template(list(literals), list(slots)), count)
                for (literals, slots), count in counts.items()
                if 2 * count >= max(counts.values())
            ]

    def distilled(self, language: Language, place: Place) -> DistilledPairs:
        """Build pairs from the recurring wordings. `place` is the source location that they are given."""
        counts = Counter(map(self._shape, self._records))
        weights = [counts[self._shape(record)] ** -0.5 for record in self._records]
        size, pairs = min(PAIRS, MOST_COPIES * len(self._records)), dict[str, Pair]()
        for record in self._stream.choices(self._records, weights, k=size) if size else ():
            drafts = (list(self._sentences(record, language)) for _ in range(_DRAFTS))
            if best := max(drafts, key=lambda draft: (sum(len(shape) for shape, _ in draft), -len(draft))):
                stated = self._with(record, [name for shape, _ in best for name, _ in shape])
                text = self._joined([(shape, fill(each, stated, Style.of(language))) for shape, each in best])
                pairs.setdefault(text, Pair(stated, text, place))
        return DistilledPairs(
            [*pairs.values()], frozenset(name for pair in pairs.values() for name in copied_fields(pair.record))
        )

    def _sentences(self, record: Record, language: Language) -> Iterator[tuple[Shape, Template]]:
        """Sample wordings that cover the record's fields in order. A field that has no wording is left out."""
        rest, is_first = self._shape(record), True
        while rest:
            options = [
                ((shape, template), count)
                for shape in dict.fromkeys(rest[:width] for width in (1, 2))
                for each, count in self._recurring.get(shape, ())
                if (template := each if is_first or language is not ENGLISH else self._with_pronoun(each))
            ]
            if options:
                (chosen,) = self._stream.choices([each for each, _ in options], [count**2 for _, count in options])
                yield chosen
            rest, is_first = rest[len(chosen[0]) if options else 1 :], is_first and not options

    def _joined(self, sentences: Sequence[tuple[Shape, str]]) -> str:
        """Join the sentences, and merge some neighbours: "It is made of oak and has a matte finish."."""
        done, is_open = list[str](), False
        for shape, sentence in sentences:
            is_simple = not (shape[1:] or any(mark in sentence[:-1] for mark in (". ", ":")))
            if is_open and is_simple and sentence.startswith("It ") and self._stream.random() < _MERGED:
                joiner = ", and" if " and " in done[-1] else " and"
                done[-1], is_open = done[-1].removesuffix(".") + joiner + sentence.removeprefix("It"), False
            else:
                done, is_open = [*done, sentence], is_simple and not sentence.startswith("Its ")
        return " ".join(done)

    def _with_pronoun(self, template: Template) -> Template | None:
        if template.slots[0] != self._subject or self._subject in template.slots[1:]:
            return None
        opening = opening_pronoun(NAME.join(template.literals[:2]))
        return None if NAME in opening else Template([opening, *template.literals[2:]], template.slots[1:])

    def _parts(self, record: Record) -> Iterator[Record]:
        names = [name for name, _ in self._shape(record)]
        chosen = [*zip(names), *(pair for pair in pairwise(names) if go_together(*pair))]
        return (self._with(record, each) for each in chosen)

    def _to_ask(self, part: Record) -> Record:
        _, *others = part.by_field().items()
        facts = (Fact(name, value) for name, values in others for value in values[:_LONGEST_LIST])
        return Record((Fact(self._subject, _NEUTRAL_NAME), *facts))

    def _with(self, record: Record, names: Sequence[str]) -> Record:
        """The record with only its subject and these fields."""
        return Record(tuple(fact for name in (self._subject, *names) for fact in record if fact.field == name))

    def _shape(self, record: Record) -> Shape:
        return tuple(
            (name, "several" if values[1:] else str(flag_meaning(Fact(name, values[0]))))
            for name, values in record.by_field().items()
            if name != self._subject
        )


def _usual_places(records: Sequence[Record]) -> dict[str, tuple[float, str]]:
    """A sort key for each field, by its mean position. With one field order, there are fewer shapes to ask about."""
    places: dict[str, list[int]] = {}
    for record in records:
        for at, name in enumerate(record.by_field()):
            places.setdefault(name, []).append(at)
    return {name: (fmean(own), name) for name, own in places.items()}


def _varied(records: Sequence[Record]) -> set[str]:
    """The fields that have more than one value across the records."""
    distinct = {(name, tuple(values)) for record in records for name, values in record.by_field().items()}
    return {name for name, count in Counter(name for name, _ in distinct).items() if count > 1}


def _overlaps(record: Record) -> bool:
    """Whether one value is within another, so that a text may say it just once."""
    values = [f" {' '.join(keys_of(fact.value))} " for fact in record]
    return any(one in other for one, other in permutations(values, 2))
