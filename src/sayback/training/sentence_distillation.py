"""Making pairs a sentence at a time, for a writer that is too weak to describe whole records.

The writer is asked about parts of records: the subject, and one or two fields. The wordings that recur for different
values are then joined into a text for each record. A part's shape is its fields, and what kind of value each has.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations
from statistics import fmean

from sayback.checking.usable import is_filler
from sayback.files.item import Pair, Place
from sayback.records import Fact, Record
from sayback.records.fields import field_words
from sayback.records.statements import NAME, flag_meaning, opening_pronoun
from sayback.records.templates import Slot, Style, Template, fill
from sayback.text.language import ENGLISH, Language
from sayback.text.passages import stems
from sayback.text.words import keys_of
from sayback.training.delexicalising import copied_fields, general_template
from sayback.training.relexicalising import MOST_COPIES, PAIRS, DistilledPairs

Shape = tuple[tuple[str, str], ...]  # for each field but the subject: "several", or its one value's flag meaning
_Wording = tuple[tuple[str, ...], tuple[Slot, ...]]  # a hashable template
_Counted = dict[Shape, list[tuple[Template, int]]]  # wordings, and how often each came

_WIDTHS = (1, 2)  # fields in a part
_LONGEST_LIST = 3  # a longer one is worded alike, and a small writer drops some of its items
_OPENING = re.compile(r"It (?!is )[a-z]+ ")
_DRAFTS = 4  # texts drafted for a record; the one with the most facts in the fewest sentences is kept


class SentenceDistiller:
    """Call `next_parts` and `add_answer` in turn, and then `distilled`. The field `subject` names each record."""

    def __init__(self, records: Sequence[Record], subject: str, seed: int) -> None:
        self._subject, self._stream = subject, random.Random(seed)
        order = _usual_places(records)
        facts = ((fact for fact in each if fact.value and not is_filler(fact.value)) for each in records)
        usable = (Record(tuple(sorted(each, key=lambda fact: order[fact.field]))) for each in facts)
        self._records = [each for each in usable if len(each.by_field().get(subject, ())) == 1]
        parts = list(dict.fromkeys(_shortened(part) for each in self._records for part in self._parts(each)))
        self._stream.shuffle(parts)
        repeats, ranks = Counter[object](), {}
        for part in parts:  # values that have not come yet go first
            repeats[values := tuple(fact for fact in part if fact.field != subject)] += 1
            ranks[part] = _overlaps(part), repeats[values]
        self._due: dict[Shape, list[Record]] = {}
        for part in sorted(parts, key=ranks.__getitem__)[::-1]:
            self._due.setdefault(self._shape(part), []).append(part)
        # Even a rare field needs a wording, but a rare pair of fields can do without.
        self._weights = {shape: (len(due) / len(records)) ** (len(shape) / 2) for shape, due in self._due.items()}
        self._asked, self._heard = Counter[Shape](), {shape: dict[_Wording, list[Record]]() for shape in self._due}
        self._varied, self._recurring = _varied(self._records), _Counted()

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

        A wording counts only once it has come with two values of each field: "is made of" may hold just for the colour
        Linen.
        """
        if template := general_template(part, text, language):
            heard, due = self._heard[self._shape(part)], self._varied & copied_fields(part)
            heard.setdefault((tuple(template.literals), tuple(template.slots)), []).append(part)
            self._recurring[self._shape(part)] = [
                (Template(list(literals), list(slots)), len(parts))
                for (literals, slots), parts in heard.items()
                if due <= _varied(parts)
            ]

    def distilled(self, language: Language, place: Place) -> DistilledPairs:
        """Build pairs from the recurring wordings. `place` is the source location that they are given."""
        self._recurring = _unambiguous(_well_labelled(self._recurring, self._records))
        counts = Counter(map(self._shape, self._records))
        weights = [counts[self._shape(record)] ** -0.5 for record in self._records]
        size, pairs = min(PAIRS, MOST_COPIES * len(self._records)), dict[str, Pair]()
        for record in self._stream.choices(self._records, weights, k=size) if size else ():
            drafts = (list(self._sentences(record, language)) for _ in range(_DRAFTS))
            if best := max(drafts, key=lambda draft: (sum(len(shape) for shape, _ in draft), -len(draft))):
                stated = self._with(record, [name for shape, _ in best for name, _ in shape])
                text = _aggregated([fill(each, stated, Style.of(language)) for _, each in best])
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
                for shape in dict.fromkeys(rest[:width] for width in _WIDTHS)
                for each, count in self._recurring.get(shape, ())
                if (template := each if is_first or language is not ENGLISH else self._with_pronoun(each))
            ]
            if options:
                (chosen,) = self._stream.choices([each for each, _ in options], [count**2 for _, count in options])
                yield chosen
            rest, is_first = rest[len(chosen[0]) if options else 1 :], is_first and not options

    def _with_pronoun(self, template: Template) -> Template | None:
        if template.slots[0] != self._subject or self._subject in template.slots[1:]:
            return None
        opening = opening_pronoun(NAME.join(template.literals[:2]))
        return None if NAME in opening else Template([opening, *template.literals[2:]], template.slots[1:])

    def _parts(self, record: Record) -> Iterator[Record]:
        names = [name for name, _ in self._shape(record)]
        return (self._with(record, names[at : at + width]) for width in _WIDTHS for at in range(len(names)))

    def _with(self, record: Record, names: Sequence[str]) -> Record:
        """The record with only its subject and these fields."""
        return Record(tuple(fact for name in (self._subject, *names) for fact in record if fact.field == name))

    def _shape(self, record: Record) -> Shape:
        return tuple(
            (name, "several" if values[1:] else str(flag_meaning(Fact(name, values[0]))))
            for name, values in record.by_field().items()
            if name != self._subject
        )


def _well_labelled(wordings: _Counted, records: Sequence[Record]) -> _Counted:
    """Drop the wordings that put a value right before its field's name, if some values would read badly there.

    A list of numbers would read as a count ("4, 6 and 8 sizes"), and a value may include the name ("a Slim Fit fit"). A
    single field keeps such wordings if it has no others.
    """
    labels = {name: set(stems(field_words(name))) for record in records for name in record.by_field()}
    unfit = {
        (name, bool(values[1:]))
        for record in records
        for name, values in record.by_field().items()
        if (values[1:] and all(map(str.isdigit, values))) or labels[name].intersection(stems(values[-1])[-1:])
    }

    def fits(template: Template, shape: Shape) -> bool:
        following = (stems(literal.lstrip().partition(" ")[0]) for literal in template.literals[1:])
        return not any(
            (slot, dict(shape).get(slot) == "several") in unfit and labels[slot].intersection(words)
            for slot, words in zip(template.slots, following, strict=True)
            if isinstance(slot, str)
        )

    kept = {shape: [each for each in own if fits(each[0], shape)] for shape, own in wordings.items()}
    return {shape: own or ([] if shape[1:] else wordings[shape]) for shape, own in kept.items()}


def _unambiguous(wordings: _Counted) -> _Counted:
    """Drop a wording such as "comes in" from a shape that uses it far less than another, unless it has no other."""
    most = Counter[tuple[str, ...]]()
    for template, count in (each for own in wordings.values() for each in own):
        most[tuple(template.literals)] = max(count, most[tuple(template.literals)])
    return {
        shape: [(each, count) for each, count in own if 2 * count > most[tuple(each.literals)]] or own
        for shape, own in wordings.items()
    }


def _usual_places(records: Sequence[Record]) -> dict[str, tuple[float, str]]:
    """A sort key for each field, by its mean position. With one field order, there are fewer shapes to ask about."""
    places: dict[str, list[int]] = {}
    for record in records:
        for at, name in enumerate(record.by_field()):
            places.setdefault(name, []).append(at)
    return {name: (fmean(own), name) for name, own in places.items()}


def _aggregated(sentences: Sequence[str]) -> str:
    """Join sentences, merging two neighbours that begin with the same pronoun and verb.

    >>> _aggregated(["Orlo is a bag.", "It comes in red.", "It comes in sizes S and M."])
    'Orlo is a bag. It comes in red and in sizes S and M.'
    """
    done, is_open = list[str](), False
    for sentence in sentences:
        opening = _OPENING.match(sentence)
        if is_open and opening and done[-1].startswith(opening[0]):
            joiner = ", and " if " and " in done[-1] else " and "
            done[-1], is_open = done[-1].removesuffix(".") + joiner + sentence[opening.end() :], False
        else:
            done, is_open = [*done, sentence], ". " not in sentence
    return " ".join(done)


def _varied(records: Sequence[Record]) -> set[str]:
    """The fields that have more than one value across the records."""
    distinct = {(name, tuple(values)) for record in records for name, values in record.by_field().items()}
    return {name for name, count in Counter(name for name, _ in distinct).items() if count > 1}


def _overlaps(record: Record) -> bool:
    """Whether one value is within another, so that a text may say it just once."""
    values = [f" {' '.join(keys_of(fact.value))} " for fact in record]
    return any(one in other for one, other in permutations(values, 2))


def _shortened(record: Record) -> Record:
    kept = {name: values[:_LONGEST_LIST] for name, values in record.by_field().items()}
    return Record(tuple(fact for fact in record if fact.value in kept[fact.field]))
