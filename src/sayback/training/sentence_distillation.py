"""Making pairs a sentence at a time, for a writer that is too weak to describe whole records.

The writer is asked about parts of records: the subject, and one field or two that go together. The subject has a
neutral name, since a real one lends its words to the text. The wordings that recur for different values are then joined
into a text for each record. A part's shape is its fields, and what kind of value each has.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, permutations
from statistics import fmean
from typing import NamedTuple

from sayback.checking.usable import is_filler
from sayback.files.item import Pair, Place
from sayback.records import Fact, Record
from sayback.records.fields import field_words
from sayback.records.named_patterns import IS_A, NAME, VALUE, flag_meaning, names_a_type, patterns_from_name
from sayback.records.statements import opening_pronoun
from sayback.records.templates import Slot, Style, Template, fill
from sayback.text.language import ENGLISH, Language
from sayback.text.noun_phrases import head_of
from sayback.text.words import keys_of
from sayback.training.delexicalising import copied_fields, general_template
from sayback.training.relexicalising import MOST_COPIES, PAIRS, DistilledPairs
from sayback.writing.examples import NEUTRAL_NAME, go_together

Shape = tuple[tuple[str, str], ...]  # for each field but the subject: "several", or its one value's flag meaning
_Wording = tuple[tuple[str, ...], tuple[Slot, ...]]  # a hashable template
_Counted = dict[Shape, list[tuple[Template, int]]]  # wordings, and how often each came

_LONGEST_LIST = 3  # a longer one is worded alike, and a small writer drops some of its items
_MOST_ASKED = 10  # parts of one shape
_MERGED = 0.7  # the chance that two sentences of one field each become one
_MODIFIER = re.compile(r" is (?:from|made|[a-z]+ed) ")  # can follow a type without its verb
_SORT = re.compile(r"(?i)\b(?:style|type|kind|form|category|class|family|group)\b")
_ENDS_NAME = 2 / 3  # the share of a field's lone values that must end the subject's name for it to be a type
_PARTIAL = 0.15  # the share of texts for only some of a record's fields, so that `generate` can write one in parts
_DRAFTS = 4  # texts drafted for a record
_MEANINGS = {"True": True, "False": False}
_DETERMINERS = ENGLISH.articles | {"its"}
_VERB = re.compile(r"(?:The|It) +((?:is |does |can )?\w+)")


class _Draft(NamedTuple):
    sentences: list[str]
    fields: list[str]
    verbs: list[str]  # of its clauses


def _merit(draft: _Draft) -> tuple[int, ...]:
    """The best draft has the most facts, then the fewest repeated verbs, and then the fewest sentences."""
    return len(draft.fields), len(set(draft.verbs)) - len(draft.verbs), -len(draft.sentences)


class SentenceDistiller:
    """Call `next_parts` and `add_answer` in turn, and then `distilled`. The field `subject` names each record."""

    def __init__(self, records: Sequence[Record], subject: str, seed: int) -> None:
        self._subject, self._stream = subject, random.Random(seed)
        order, self._type = _usual_places(records), _type_field(records, subject)
        facts = ((fact for fact in each if fact.value and not is_filler(fact.value)) for each in records)
        usable = (Record(tuple(sorted(each, key=lambda f: (f.field != self._type, order[f.field])))) for each in facts)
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
        if (template := general_template(part, text, language)) and not _qualifies(template, language):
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
        if language is ENGLISH and any(self._recurring.values()):
            self._recurring |= {shape: [(template, 1)] for shape, template in self._own_wordings()}
        counts = Counter(map(self._shape, self._records))
        weights = [counts[self._shape(record)] ** -0.5 for record in self._records]
        size, pairs = min(PAIRS, MOST_COPIES * len(self._records)), dict[str, Pair]()
        for record in self._stream.choices(self._records, weights, k=size) if size else ():
            if (names := [name for name, _ in self._shape(record)]) and self._stream.random() < _PARTIAL:
                start = self._stream.randrange(len(names))
                record = self._with(record, names[start : self._stream.randint(start + 1, len(names))])
            best = max((self._draft(record, language) for _ in range(_DRAFTS)), key=_merit)
            if best.fields:
                text = " ".join(best.sentences)
                pairs.setdefault(text, Pair(self._with(record, best.fields), text, place))
        return DistilledPairs(
            [*pairs.values()], frozenset(name for pair in pairs.values() for name in copied_fields(pair.record))
        )

    def _own_wordings(self) -> Iterator[tuple[Shape, Template]]:
        """The plain statement of each field for which the writer gave no wording, and "is a" for a type."""
        for shape in (shape for shape in self._due if not shape[1:]):
            ((name, kind),) = shape
            is_type = (name, kind) == (self._type, "None")
            pattern = IS_A if is_type else patterns_from_name(name, _MEANINGS.get(kind), ENGLISH)[0]
            if NAME in pattern and (not self._recurring.get(shape) or (is_type and not names_a_type(name))):
                parts = re.split(f"({NAME}|{VALUE})", re.sub(f"^{NAME}", f"The {NAME}", pattern))
                yield shape, Template(parts[::2], [self._subject if slot == NAME else name for slot in parts[1::2]])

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

    def _draft(self, record: Record, language: Language) -> _Draft:
        """Fill sampled wordings, and merge some neighbours into one sentence."""
        draft, before = _Draft([], [], []), Shape()  # the shape of the last sentence, if another may join it
        for shape, template in self._sentences(record, language):
            sentence, wording = fill(template, record, Style.of(language)), "".join(template.literals)
            verb = found[1] if (found := _VERB.match(wording)) else wording
            is_simple = not (shape[1:] or wording.startswith("Its ") or any(mark in wording[:-1] for mark in ".:,"))
            rest = sentence.removeprefix("It") if before and sentence.startswith("It ") else ""
            joiner = ", and" if draft.sentences and " and " in draft.sentences[-1] else " and"
            is_same = rest and is_simple and draft.verbs[-1] == verb and " " not in verb
            if before == ((self._type, "None"),) and _MODIFIER.match(rest):
                ending = rest.removeprefix(" is")  # is a stool made of oak
            elif is_same:
                ending = joiner + rest.removeprefix(f" {verb}")  # comes in red and in size 4
            else:
                ending = joiner + rest if rest and is_simple and self._stream.random() < _MERGED else ""
            draft.sentences.append(draft.sentences.pop().removesuffix(".") + ending if ending else sentence)
            draft.fields.extend(name for name, _ in shape)
            draft.verbs.extend([] if is_same else [verb])
            before = shape if is_simple and not ending else ()
        return draft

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
        return Record((Fact(self._subject, NEUTRAL_NAME), *facts))

    def _with(self, record: Record, names: Sequence[str]) -> Record:
        """The record with only its subject and these fields."""
        return Record(tuple(fact for name in (self._subject, *names) for fact in record if fact.field == name))

    def _shape(self, record: Record) -> Shape:
        return tuple(
            (name, "several" if values[1:] else str(flag_meaning(Fact(name, values[0]))))
            for name, values in record.by_field().items()
            if name != self._subject
        )


def _qualifies(template: Template, language: Language) -> bool:
    """Whether a word of the writer's own qualifies a field's name, as "primary" does in "its primary protein source".

    The judge often lets such a small claim by.
    """
    labels = language.content_stems(key for name in template.slots[1:] for key in keys_of(field_words(str(name))))
    keys = [key for literal in template.literals for key in (*keys_of(literal), ",")]
    is_own = (bool(language.content_stems([key]) - labels) and key.isalpha() for key in keys)
    return language is ENGLISH and any(
        own and before in _DETERMINERS and language.stem(after) in labels
        for own, before, after in zip(is_own, ["", *keys], keys[1:], strict=False)
    )


def _type_field(records: Sequence[Record], subject: str) -> str | None:
    """The field that says what the subject is, with which a text opens.

    Its name need not say so: the style of the Layla Tee is Tee. Under a neutral name, a writer could not know that.
    """
    ends: dict[str, list[bool]] = {}
    for fields in map(Record.by_field, records):
        for name, (value, *others) in fields.items():
            if name != subject and not others and _SORT.search(field_words(name)):
                ends.setdefault(name, []).append(head_of(value) == head_of(fields.get(subject, [""])[0]) != "")
    ending = (name for name, own in ends.items() if own[1:] and fmean(own) >= _ENDS_NAME)
    return next(filter(names_a_type, ends), None) or next(ending, None)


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
