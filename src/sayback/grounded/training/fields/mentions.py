"""Distant labels for the reader's tagger: the spans that spell out an open value or a number from the records."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from sayback.grounded.fields.numbers import find_numbers, worded_with_digits
from sayback.grounded.training.fields.amounts import NumberCues
from sayback.records import Record
from sayback.records.schema import Schema, worded_facts
from sayback.text.dates import find_dates
from sayback.text.language import Language, detect_language
from sayback.text.names import capitalises_nouns, name_runs
from sayback.text.numbers import parse_quantity
from sayback.text.phrases import Phrases, is_mention
from sayback.text.sentences import passages, sentences
from sayback.text.words import LOWER, MARK, NAME, NUMBER, Span, Word, collapse, keys_of

_ARTICLES = 15  # a value that starts with one of this many commonest words is also found without it
_COMMON = 0.02  # a capitalised word in this share of the texts is not a rare name
_LITTLE_NOVELTY = 0.005  # if a smaller share of the records' open values occur just once, new values are not expected
_OVERUSED = 10  # a value that is this many times commoner in texts than in records is an ordinary word


class ValueMention(NamedTuple):
    span: Span
    mask: str  # NAME or NUMBER
    field: str | None  # None if it is not known; "" if it states no field


class Mentioned(NamedTuple):
    words: list[Word]
    mentions: list[ValueMention]  # in order, and none overlap

    def masked(self) -> list[Word]:
        return collapse(self.words, ((m.span, m.mask) for m in self.mentions if m.field))

    def passages(self) -> list["Mentioned"]:
        """Split a long text into sentences, but never inside a mention, so that "St. Anne" stays whole."""
        inside = {index for mention in self.mentions for index in range(mention.span.first + 1, mention.span.last)}
        ends = [0, *(last for _, last in passages(self.words) if last not in inside)]
        return [
            Mentioned(
                self.words[first:last],
                [
                    m._replace(span=Span(m.span.first - first, m.span.last - first))
                    for m in self.mentions
                    if first <= m.span.first < last
                ],
            )
            for first, last in pairwise(ends)
        ]


class Gazetteer:
    """Finds the records' open values and numbers in texts. `texts` gives the word frequencies that it uses."""

    def __init__(self, schema: Schema, records: Sequence[Record], texts: Sequence[list[Word]]) -> None:
        self._schema = schema
        in_texts = Counter(key for words in texts for key in {word.key for word in words})
        self._articles = {key for key, _ in in_texts.most_common(_ARTICLES)}
        self._common = {key for key, count in in_texts.items() if count >= max(3, _COMMON * len(texts))}
        self._worded = Phrases({keys_of(fact.value): None for fact in worded_facts(schema)})
        self._with_digits = worded_with_digits(schema)
        self._fields: dict[tuple[str, ...], set[str]] = {}
        self._amounts: dict[object, set[str]] = {}
        self._values: dict[tuple[str, ...], str] = {}
        counts: Counter[tuple[str, ...]] = Counter()
        for fact, count in Counter(fact for record in records for fact in record).most_common():
            field = schema[fact.field]
            if field.kind == "number" and (quantity := parse_quantity(fact.value, field.decimal_mark)):
                self._amounts.setdefault(quantity.amount, set()).add(fact.field)
            if field.kind == "open":
                for phrase in self._phrases(fact.value):
                    self._fields.setdefault(phrase, set()).add(fact.field)
                    self._values.setdefault(phrase, fact.value)
                    counts[phrase] += count
        self._language = detect_language(Counter(word.key for words in texts for word in words if word.shape != MARK))
        self._dated = _date_fields(schema, records, self._language)
        self._nouns = self._common - {key for keys in counts for key in keys} if capitalises_nouns(texts) else set()
        # If records hardly ever bring a new value, a name that none of them has is most likely no value.
        novelty = sum(count == 1 for count in counts.values()) / max(1, counts.total())
        self._stranger = "" if novelty < _LITTLE_NOVELTY else None
        everything = Phrases({phrase: phrase for phrase in self._fields})
        used = Counter(
            phrase
            for words in texts
            for span, phrase in everything.find([word.key for word in words])
            if is_mention(words, span, self._values[phrase])
        )
        allowance = _OVERUSED * len(texts) / len(records)
        self._known = Phrases({p: f for p, f in self._fields.items() if used[p] <= 3 + allowance * counts[p]})
        self.spellings = {p: value for p, value in self._values.items() if min(used[p], counts[p]) > 1}

    def in_pair(self, record: Record, text: str, words: list[Word]) -> Mentioned:
        """Label a pair's text.

        A name or a number that the record lacks is labelled as no field. A value of another record is left unlabelled.
        """
        phrases: dict[tuple[str, ...], set[str]] = {}
        amounts: dict[object, set[str]] = {}
        for fact in record:
            field = self._schema[fact.field]
            if field.kind == "open":
                for phrase in self._phrases(fact.value):
                    phrases.setdefault(phrase, set()).add(fact.field)
            if field.kind == "number" and (quantity := parse_quantity(fact.value, field.decimal_mark)):
                amounts.setdefault(quantity.amount, set()).add(fact.field)
        keys = [word.key for word in words]
        own = [ValueMention(span, NAME, _only(fields)) for span, fields in Phrases(phrases).find(keys)]
        others = [ValueMention(span, NAME, None) for span, _ in self._known.find(keys)]
        found = [
            m for m in (*own, *others) if is_mention(words, m.span, self._values.get(tuple(keys[slice(*m.span)]), ""))
        ]
        return self._settle(words, found, self._numbers(text, words, amounts, ""), "")

    def in_text(self, text: str, words: list[Word], cues: NumberCues) -> Mentioned:
        """Label an unpaired text with the values of all the records. `cues` decide the fields of its numbers."""
        names = self._names(words)
        found = [
            ValueMention(span, NAME, _only(fields))
            for span, fields in self._known.find([word.key for word in words])
            if not any(name != span and name.first <= span.first and span.last <= name.last for name in names)
            and (span.last - span.first > 1 or words[span.first].is_capitalised or self._is_lower(words[span.first]))
        ]
        numbers = [
            number if (cued := cues.field(words, number.span)) is None else number._replace(field=cued)
            for number in self._numbers(text, words, self._amounts, None)
        ]
        return self._settle(words, [*self._dates(text, words), *found], numbers, self._stranger)

    def with_everyday_names(self, text: Mentioned) -> Mentioned:
        """Leave capitalised phrases of common words unlabelled: in an unpaired text, "Oak House" may be a new value."""
        words, mentions = text.words, list(text.mentions)
        taken = {index for mention in mentions for index in range(*mention.span)}
        worded = {span for span, _ in self._worded.find([word.key for word in words])}
        for run in self._runs(words):
            own = [w for w in words[slice(*run)] if w.is_capitalised and w.key not in self._language.function_words]
            if len(own) > 1 and run not in worded and taken.isdisjoint(range(*run)):
                mentions.append(ValueMention(run, NAME, None))
        return Mentioned(words, sorted(mentions))

    def _dates(self, text: str, words: list[Word]) -> Iterator[ValueMention]:
        """Each date as one mention, even if no record has it, so that its day is not taken for a number."""
        if not self._dated:
            return
        for (start, end), _ in find_dates(text, self._language):
            places = [index for index, word in enumerate(words) if start <= word.start < end]
            yield ValueMention(Span(places[0], places[-1] + 1), NAME, _only(self._dated))

    def _is_lower(self, word: Word) -> bool:
        return word.shape == MARK or self.spellings.get((word.key,), "A").islower()

    def _phrases(self, value: str) -> list[tuple[str, ...]]:
        keys = keys_of(value)
        return [keys, keys[1:]] if len(keys) > 1 and keys[0] in self._articles else [keys]

    def _numbers(
        self, text: str, words: list[Word], fields: dict[object, set[str]], other: str | None
    ) -> list[ValueMention]:
        return [
            ValueMention(
                span, NUMBER, _only(fields[found.quantity.amount]) if found.quantity.amount in fields else other
            )
            for span, found in find_numbers(text, words, self._schema)
        ]

    def _names(self, words: list[Word]) -> list[Span]:
        """The capitalised runs that contain a rare word."""
        runs = self._runs(words)
        return [run for run in runs if any(w.key not in self._common and w.shape != MARK for w in words[slice(*run)])]

    def _runs(self, words: list[Word]) -> list[Span]:
        """The runs of capitalised words, including any short connecting words between them."""
        runs: list[Span] = []
        for first, last in sentences(words):
            parts = (at for at in range(first, last) if words[at].is_capitalised and words[at].key not in self._nouns)
            runs += name_runs(words, parts, _may_join_a_name)
        return runs

    def _settle(
        self, words: list[Word], values: list[ValueMention], numbers: list[ValueMention], other: str | None
    ) -> Mentioned:
        """Merge the mentions; on overlap, the one listed earlier wins. Unmatched names get the field `other`."""
        worded = [ValueMention(span, "", "") for span, _ in self._worded.find([word.key for word in words])]
        whole = [ValueMention(span, "", "") for span, _ in self._with_digits.find([word.key for word in words])]
        names = [ValueMention(span, NAME, other) for span in self._names(words)]
        taken: set[int] = set()
        kept = []
        for mention in (*values, *whole, *(n for n in numbers if n.field), *worded, *numbers, *names):
            if taken.isdisjoint(places := range(*mention.span)):
                taken.update(places)
                kept.append(mention)
        return Mentioned(words, sorted(mention for mention in kept if mention.mask))


def _date_fields(schema: Schema, records: Sequence[Record], language: Language) -> set[str]:
    """The open fields whose values are mostly dates."""
    balance = Counter[str]()
    for fact in {fact for record in records for fact in record if schema[fact.field].kind == "open"}:
        balance[fact.field] += (
            1 if any(span == (0, len(fact.value)) for span, _ in find_dates(fact.value, language)) else -1
        )
    return set(+balance)


def _only(fields: set[str]) -> str | None:
    return next(iter(fields)) if len(fields) == 1 else None


def _may_join_a_name(word: Word) -> bool:
    return word.key in (*"-.':&", "'s", "the") or (word.shape == LOWER and len(word.key) <= 2)
