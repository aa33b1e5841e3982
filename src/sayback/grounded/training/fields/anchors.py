"""Distant labels for the window scorer: which worded facts an unpaired text states.

An anchor is a span that reliably indicates a fact: the value itself in any inflection, or a learned sign of it. Fields
that share a value are rivals. A value that several fields could mean, like "high", is an anchor only beside words that
go with its field.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations

from sayback.grounded.training.fields.paraphrases import Paraphrases
from sayback.grounded.training.fields.signs import Seen, Sign, find_signs
from sayback.records import ACT, Fact, Record
from sayback.records.schema import Schema, truth, worded_facts
from sayback.text.numbers import spelled_number
from sayback.text.phrases import Phrases
from sayback.text.words import MARK, MASK, Span, Word, keys_of, negation

Anchor = tuple[Span, Fact]
Labels = dict[Fact, int | None]  # a stated fact's word index, or None if not stated. A missing key is unlabelled

_STEM = 4  # the shortest prefix that two forms of a word share
_ENDING = 4  # the most letters by which one form is longer than the other
_PRECISION = 0.85  # the share of a word's pairs that must hold the fact
_AGREE = 0.75  # the same, for a flag's sign that is inferred from the sign of its opposite
_CHANCE = 0.002  # the highest probability that a word and a fact co-occur that often by luck
_DENIED = 3  # words between a negator and a value that it denies, at most
_CONTEXT = 3  # words on each side
_LEAD = 4  # a word belongs to a field if it is this many times commoner beside its values than beside a rival's,
_LEAST_AFFINITY = 0.12  # and if this share of its occurrences are there
_BORROWED = 0.05  # a value needs supporting context if over this share of its occurrences have a rival's context
_CUE = 0.8  # a word is a field's cue if this share of its occurrences are beside that field's anchors


class Anchors:
    """Finds anchors. It learns from `pairs`, and from `texts`, which has the words of all the training texts."""

    def __init__(self, schema: Schema, pairs: Sequence[tuple[Record, list[Word]]], texts: Sequence[list[Word]]) -> None:
        self._schema = schema
        self._facts = [fact for fact in worded_facts(schema) if fact.field != ACT]
        self._seen = Counter(word.key for words in texts for word in words)
        spelled: dict[tuple[str, ...], list[Fact]] = {}
        for fact in self._facts:
            if fact.value and schema[fact.field].kind != "flag":
                spelled.setdefault(_content(fact.value), []).append(fact)
        for fact in [fact for facts in spelled.values() for fact in facts]:  # "driving/racing", "T (for Teen)"
            for part in map(_content, re.split(r"[/()]", fact.value)):
                if len("".join(part)) > 2 and not "".join(part).isdigit():
                    spelled.setdefault(part, [fact])
        self._rivals = {name: {name} for name in schema}
        for first, second in (pair for facts in spelled.values() for pair in permutations(facts, 2)):
            self._rivals[first.field].add(second.field)
        self._lookalikes = _lookalikes({key for phrase in spelled for key in phrase}, self._seen)
        self._spelled = Phrases(spelled)
        self._learn_fields_of_values(pairs, texts)
        self._learned: dict[Sign, Fact] = {}
        self._hints: dict[Sign, set[str]] = {}
        self._learn_words(pairs)

    def refine(self, records: Sequence[Record], texts: Sequence[Seen]) -> None:
        """Add and remove signs on the evidence of the unpaired texts. Call this before `labels`."""
        if facts := [fact for fact in self._facts if fact.value]:
            paraphrases = Paraphrases(self._schema, facts, records, texts, self._lookalikes)
            forms = {Sign((key,), False): fact for key, fact in self._forms().items()}
            for sign in paraphrases.refuted(forms | self._learned):
                if not self._learned.pop(sign, None):  # "platform" only looks like "platformer"
                    del self._lookalikes[sign.keys[0]]
            learned, self._hints = paraphrases.learn()
            self._learned = learned | self._learned
        self._cues = self._learn_cues([text.words for text in texts])
        pairs = [(text.record, text.words) for text in texts if text.record]
        counts = Counter(name for record, _ in pairs for name in record.by_field())
        anchored = Counter(name for _, words in pairs for name in {fact.field for _, fact in self.find(words)})
        self._often_unanchored = {name for name, count in counts.items() if anchored[name] < count / 2}

    def find(self, words: list[Word]) -> list[Anchor]:
        """The anchors in a text: values that are not negated, then learned signs of the remaining fields."""
        denied = negation(words)
        anchors = [
            (span, fact)
            for span, facts in self._values(words)
            if (fact := self._choose(words, span, facts)) and not 0 < denied[span.first] <= self._reach(words, span)
        ]
        spelled = {fact.field for _, fact in anchors if not self._schema[fact.field].is_list}
        taken = {index for span, _ in anchors for index in range(*span)}
        for span, sign in find_signs(words):
            if (fact := self._learned.get(sign)) and fact.field not in spelled and taken.isdisjoint(range(*span)):
                anchors.append((span, fact))
                taken.update(range(*span))
        return anchors

    def labels(self, words: list[Word]) -> Labels:
        """Label a text. A field with no anchor is labelled as not stated, unless some word hints at that field."""
        anchors = self.find(words)
        stated = {fact: (first + last - 1) // 2 for (first, last), fact in anchors}
        unsure = {field for word in words for field in self._cues.get(word.key, ())}
        unsure.update(field for _, sign in find_signs(words) for field in self._hints.get(sign, ()))
        unsure |= self._often_unanchored  # these are mostly stated without an anchor, so its absence says nothing
        unsure -= {fact.field for fact in stated}
        denied = negation(words)
        for span, facts in self._values(words):
            if stated.keys().isdisjoint(facts) and denied[span.first] != 1:
                unsure.update(fact.field for fact in facts if self._may_mean(words, span, fact))
        return {fact: stated.get(fact) for fact in self._facts if fact in stated or fact.field not in unsure}

    def indicator_words(self) -> dict[str, list[str]]:
        """Map each one-word sign, hint or inflected value to the fields that it indicates."""
        learned = {keys[0]: [f.field] for (keys, denied), f in self._learned.items() if len(keys) == 1 and not denied}
        hints = {keys[0]: sorted(f) for (keys, denied), f in self._hints.items() if len(keys) == 1 and not denied}
        forms = {key: [fact.field] for key, fact in self._forms().items()}
        return hints | forms | {key: learned[stem] for key, stem in _lookalikes(set(learned), self._seen).items()}

    def _forms(self) -> dict[str, Fact]:
        """The other inflections of each value that is one word."""
        values = {keys[0]: fact for fact in self._facts if len(keys := _content(fact.value)) == 1}
        return {key: values[stem] for key, stem in self._lookalikes.items() if stem in values and key != stem}

    def _reach(self, words: list[Word], span: Span) -> int:
        """How far before a span a negator still applies: 0 if a sign uses it, as in "not dog friendly woodland"."""
        before = words[max(0, span.first - _DENIED) : span.first]
        return 0 if any(Sign((word.key,), True) in self._learned for word in before) else _DENIED

    def _values(self, words: list[Word]) -> Iterator[tuple[Span, list[Fact]]]:
        places = [index for index, word in enumerate(words) if word.shape != MARK]
        keys = [self._lookalikes.get(words[index].key, words[index].key) for index in places]
        for (first, last), facts in self._spelled.find(keys):
            yield Span(places[first], places[last - 1] + 1), facts

    def _learn_fields_of_values(self, pairs: Sequence[tuple[Record, list[Word]]], texts: Sequence[list[Word]]) -> None:
        """Learn each field's context words from its unambiguous values: multi-word ones, and those a pair confirms."""
        found = [(words, span, facts) for words in texts for span, facts in self._values(words)]
        sure = [(words, span, facts) for words, span, facts in found if span.last - span.first > 1]
        for record, words in pairs:
            sure += [(words, span, [f for f in facts if f in record.facts]) for span, facts in self._values(words)]
        beside: dict[str, Counter[str]] = {name: Counter() for name in self._schema}
        for words, span, facts in sure:
            if len(facts) == 1:
                beside[facts[0].field].update(key[:_STEM] for key, _ in _context(words, span))
        seen: Counter[str] = Counter()
        for key, count in self._seen.items():
            seen[key[:_STEM]] += count
        self._affinity: dict[tuple[str, str], float] = {}
        for name, counts in beside.items():
            for stem, count in counts.items():
                rival = max((beside[other][stem] for other in self._rivals[name] - {name}), default=0)
                if count > _LEAD * rival and count >= max(2, _LEAST_AFFINITY * seen[stem]):
                    self._affinity[stem, name] = count / (count + rival + 1)

        met = Counter(facts[0] for _, _, facts in found)
        claimed = Counter(facts[0] for words, span, facts in found if self._is_claimed(words, span, facts[0].field))
        self._borrowed = {fact for fact, count in claimed.items() if count > _BORROWED * met[fact]}

    def _score(self, words: list[Word], span: Span, field: str) -> float:
        """How strongly the words around a span indicate this field. Nearer words count for more."""
        return sum(self._affinity.get((key[:_STEM], field), 0) / distance**2 for key, distance in _context(words, span))

    def _is_claimed(self, words: list[Word], span: Span, field: str, margin: float = 0.5) -> bool:
        """Whether the words around a span favour a rival over this field, by more than `margin`."""
        rivals = self._rivals[field] - {field}
        return any(self._score(words, span, rival) > self._score(words, span, field) + margin for rival in rivals)

    def _may_mean(self, words: list[Word], span: Span, fact: Fact) -> bool:
        if self._is_claimed(words, span, fact.field, 0.1):
            return False
        return fact not in self._borrowed or self._score(words, span, fact.field) > 0

    def _choose(self, words: list[Word], span: Span, facts: list[Fact]) -> Fact | None:
        """Which of `facts` a matched value means, going by its context, or None if a rival field may be meant.

        Rivals share a scale, so even a one-word value that only one of them has may refer to the other.
        """
        if len(facts) == 1 and (span.last - span.first > 1 or facts[0] not in self._borrowed):
            return None if span.last - span.first == 1 and self._is_claimed(words, span, facts[0].field) else facts[0]
        best = max(facts, key=lambda fact: self._score(words, span, fact.field))
        return None if self._is_claimed(words, span, best.field, -0.05) else best

    def _learn_words(self, pairs: Sequence[tuple[Record, list[Word]]]) -> None:
        """Learn each fact's signs: a greedy set cover of the pairs that have the fact without spelling it out."""
        signs = [{sign for _, sign in find_signs(words) if len(sign.keys) == 1} for _, words in pairs]
        everywhere = Counter(sign for found in signs for sign in found)
        spelled = [{fact for _, facts in self._values(words) for fact in facts} for _, words in pairs]
        claims = []
        for fact in self._facts:
            holders = [number for number, (record, _) in enumerate(pairs) if fact in record.facts]
            hits = Counter(sign for number in holders for sign in signs[number])
            left = [number for number in holders if fact not in spelled[number]]
            prior = len(holders) / max(1, len(pairs))
            good = {
                sign
                for sign, count in hits.items()
                if count >= _PRECISION * everywhere[sign] and sign.keys[0] not in self._lookalikes
            }
            while covering := Counter(sign for number in left for sign in signs[number] & good):
                rarest_first = sorted(covering, key=lambda sign: (self._seen[sign.keys[0]], sign))
                sign = max(rarest_first, key=lambda sign: 2 * covering[sign] - everywhere[sign] + hits[sign])
                if covering[sign] < 2 or prior ** covering[sign] > _CHANCE:
                    break
                claims.append((hits[sign] * -math.log(prior), sign, fact))
                left = [number for number in left if sign not in signs[number]]
        for _, sign, fact in sorted(claims, key=lambda claim: claim[:2], reverse=True):
            self._learned.setdefault(sign, fact)
        for (keys, denied), fact in list(self._learned.items()):  # denying a flag's wording states its opposite
            if self._schema[fact.field].kind == "flag" and (meaning := truth(fact.value)) is not None:
                for value in self._schema[fact.field].values:
                    sign, opposite = Sign(keys, not denied), Fact(fact.field, value)
                    having = [record for (record, _), found in zip(pairs, signs, strict=True) if sign in found]
                    agreeing = sum(opposite in record.facts for record in having)
                    if truth(value) is (not meaning) and (meaning or denied) and agreeing + 1 >= _AGREE * len(having):
                        self._learned.setdefault(sign, opposite)

    def _learn_cues(self, texts: Sequence[list[Word]]) -> dict[str, list[str]]:
        beside: Counter[tuple[str, str]] = Counter()
        for words in texts:
            beside.update({(key, fact.field) for span, fact in self.find(words) for key, _ in _context(words, span, 2)})
        cues: dict[str, list[str]] = {}
        for (key, field), count in beside.items():
            if count >= max(3, _CUE * self._seen[key]):
                cues.setdefault(key, []).append(field)
        return cues


def _content(value: str) -> tuple[str, ...]:
    return tuple(key for key in keys_of(value) if key[0].isalnum())


def _context(words: list[Word], span: Span, reach: int = _CONTEXT) -> Iterator[tuple[str, int]]:
    """The words on each side within the clause, each with its distance."""
    before, after = words[max(0, span.first - 2 * reach) : span.first], words[span.last : span.last + 2 * reach]
    for side in (before[::-1], after):
        content = (word for word in side if word.key != "-")
        for distance, word in zip(range(1, reach + 1), content, strict=False):
            if word.shape in (MARK, MASK):
                break
            yield word.key, distance


def _lookalikes(own: set[str], seen: Counter[str]) -> dict[str, str]:
    """Map each word in `seen` that is spelled much like a word in `own` to that word: "highly", "center".

    A stemmer finds neither of those, and many languages have none. `refine` drops the pairs that the texts refute.
    """
    stems = {key: key for key in own} | {key: str(n) for key in seen if str(n := spelled_number(key)) in own}
    for key in seen.keys() - own:
        for stem in sorted(own):
            short, long = sorted((key, stem), key=len)
            inflected = len(short) >= _STEM and long.startswith(short) and len(long) - len(short) <= _ENDING
            inflected |= len(stem) == _STEM - 1 and key.startswith(stem) and len(key) - len(stem) <= _ENDING // 2
            respelled = len(short) > _STEM + 1 and short[:-2] == long[: len(short) - 2] and len(long) - len(short) < 2
            if key.isalpha() and (inflected or respelled):
                stems.setdefault(key, stem)
    return stems
