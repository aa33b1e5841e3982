"""Which words of a text no fact explains.

A word is explained if it belongs to the wording of a fact read near it, or if it is so common in the
training texts, with any facts, that it only holds sentences together. A name, a number, a
negator and a field's value are never that.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sayback.records import ACT, Fact, Record
from sayback.text.words import (
    DIGITS,
    MARK,
    MASK,
    NEGATORS,
    Span,
    Word,
    clauses,
    is_initial,
    keys_of,
    negation,
    sentences,
)

NEAR = 4  # words
_DENIES = 2  # words after a negator that it surely denies
_WITHIN_A_CLAIM = (*"-.,'", "'s")


class Detection(NamedTuple):
    fact: Fact
    at: int  # the word that stands for a copied value, or the middle of the window that words the fact
    copied: bool = False
    score: float = 1.0  # the networks' chance that it is right


class Scan(NamedTuple):
    """A text's words, with each copied value as one, and what they state."""

    words: list[Word]
    detections: list[Detection]
    doubts: list[int]  # places at which the reader could not make up its mind

    def stating(self) -> "Scan":
        """Without the sentences that state nothing, such as a shop's sales talk. An act is stated by them all."""
        if any(detection.fact.field == ACT for detection in self.detections):
            return self
        places = [detection.at for detection in self.detections]
        spans = [span for span in sentences(self.words) if any(span.first <= at < span.last for at in places)]
        moved = {old: new for new, old in enumerate(index for span in spans for index in range(*span))}
        if len(moved) == len(self.words):
            return self
        detections = [detection._replace(at=moved[detection.at]) for detection in self.detections]
        return Scan([self.words[old] for old in moved], detections, [moved[at] for at in self.doubts if at in moved])


@dataclass(frozen=True)
class Lexicon:
    """Facts are named by `label`, so that this is plain JSON."""

    common: list[str] = field(default_factory=list)
    grammar: list[str] = field(default_factory=list)  # the commonest of those
    wordings: dict[str, list[str]] = field(default_factory=dict)  # for a word, the facts that it words
    cues: dict[str, list[str]] = field(default_factory=dict)  # for a word, the fields that it hardly ever comes without
    negative: list[str] = field(default_factory=list)  # the facts that are stated by denying something
    undenied: list[str] = field(default_factory=list)  # words of a flag that are all but never denied: "closed"
    idle: list[str] = field(default_factory=list)  # the facts that texts mostly state without meaning them
    uncleared: list[str] = field(default_factory=list)  # words of the lists above that the judge did not bear out

    @cached_property
    def _common(self) -> frozenset[str]:
        return frozenset(self.common)

    @cached_property
    def _glue(self) -> frozenset[str]:
        """The words that are explained wherever they stand."""
        return self._common - self.cues.keys() - NEGATORS

    @cached_property
    def _uncleared(self) -> frozenset[str]:
        return frozenset(self.uncleared)

    @cached_property
    def _words_by_fact(self) -> dict[str, set[str]]:
        words: dict[str, set[str]] = {}
        for key, names in self.wordings.items():
            for name in names if key not in self._uncleared else ():
                words.setdefault(name, set()).add(key)
        return words

    def words_for(self, record: Record) -> set[str]:
        """The words with which the training texts express the record's facts."""
        return {key for fact in record for key in self._words_by_fact.get(label(fact), ())}

    def without_refuted(self, scan: Scan) -> Scan:
        """Without the detections that rest only on a word that was taken for a fact's wording, and not cleared."""
        if self._uncleared.isdisjoint([word.key for word in scan.words]):
            return scan

        def is_refuted(detection: Detection) -> bool:
            name, keys = label(detection.fact), {scan.words[index].key for index in around(detection.at, scan.words, 2)}
            is_suspect = any(name in self.wordings.get(key, ()) for key in keys & self._uncleared)
            return is_suspect and keys.isdisjoint([*keys_of(detection.fact.value), *self._words_by_fact.get(name, ())])

        return scan._replace(detections=[each for each in scan.detections if each.copied or not is_refuted(each)])

    def is_common(self, key: str) -> bool:
        return key in self._common

    def unexplained(self, scan: Scan, wordings: Sequence[Span] | None = None) -> list[Span]:
        """A sentence that states nothing is unexplained as a whole, however common its words.

        A clause that states nothing may have only the very commonest. A dialogue act is allowed both.
        `wordings` saves working out each detection's again.
        """
        words, detections, doubts = scan
        flagged, glue = set(doubts), self._glue
        flagged.update(index for index in surely_denied(words) if words[index].key in self.undenied)
        uncleared = self._uncleared
        flagged.update([index for index, word in enumerate(words) if word.key in uncleared])
        has_act = any(detection.fact.field == ACT for detection in detections)
        for first, last in sentences(words):
            here = [s for s in detections if first <= s.at < last and s.fact.field != ACT]
            for index, word in enumerate(words[first:last], first):
                if (has_act or here) and word.key in glue and len(word.key) > 1:
                    continue
                if _may_claim(word) and (
                    not (has_act or here) or is_initial(words, index) or not self._explains(word, index, here, has_act)
                ):
                    flagged.add(index)
        if not has_act:
            wordings = wordings or [self.wording(scan, detection) for detection in detections]
            stating = {index for span in wordings for index in range(*span)}
            for first, last in clauses(words):
                places = [index for index in range(first, last) if words[index].shape != MARK]
                if len(places) > 1 and stating.isdisjoint(places):
                    flagged.update(index for index in places if words[index].key not in self.grammar)
        spans: list[Span] = []
        for index in sorted(flagged):
            joined = spans and all(word.key in _WITHIN_A_CLAIM for word in words[spans[-1].last : index])
            spans.append(Span(spans.pop().first if joined else index, index + 1))
        return spans

    def wording(self, scan: Scan, detection: Detection) -> Span:
        """The words around a detection that word its fact, with the negator if it is stated by denying something."""
        fact, at, copied, _ = detection
        if copied:
            return Span(at, at + 1)
        first, last = self.core(scan, detection)
        if label(fact) in self.negative:
            first = min([first, *(i for i in around(at, scan.words) if scan.words[i].key in NEGATORS)])
            cued = (i + 1 for i in around(at, scan.words, 2) if fact.field in self.cues.get(scan.words[i].key, ()))
            last = max([last, at + 1, *cued])
        return Span(first, last)

    def core(self, scan: Scan, detection: Detection) -> Span:
        """The words that are most particular to a detection's fact."""
        fact, at, _, _ = detection
        own, name = keys_of(fact.value), label(fact)
        window = [(index, scan.words[index].key) for index in around(at, scan.words, 2)]
        places = (
            [index for index, key in window if key in own]
            or [index for index, key in window if name in self.wordings.get(key, ())]
            or [index for index, key in window if fact.field in self.cues.get(key, ())]
        )
        first, last = min(places, default=at), max(places, default=at) + 1
        while first > 0 and scan.words[first - 1].key in own:
            first -= 1
        while last < len(scan.words) and scan.words[last].key in own:
            last += 1
        return Span(first, last)

    def _explains(self, word: Word, index: int, detections: list[Detection], has_act: bool) -> bool:
        key = word.key
        names = self.negative if key in NEGATORS else self.wordings.get(key, ())
        for fact, at, copied, _ in detections:
            is_near = not copied and (distance := abs(at - index)) <= 2 * NEAR
            if is_near and (key in keys_of(fact.value) or (distance <= NEAR and label(fact) in names)):
                return True
        if key in NEGATORS:  # a dialogue act brings its own: "Don't you like it?"
            return has_act
        if word.shape == DIGITS:
            return False
        is_common = self.is_common(word.key)
        if fields := self.cues.get(word.key):
            cued = any(detection.fact.field in fields for detection in detections)
            return cued and (is_common or word.key not in self.wordings)
        return is_common


def surely_denied(words: Sequence[Word]) -> list[int]:
    return [index for index, back in enumerate(negation(words)) if 0 < back <= _DENIES]


def _may_claim(word: Word) -> bool:
    """Punctuation claims nothing, but a symbol such as + or > does."""
    return word.shape not in (MARK, MASK) or (word.shape == MARK and unicodedata.category(word.key[0])[0] == "S")


def label(fact: Fact) -> str:
    return f"{fact.field}[{fact.value}]"


def around(at: int, words: Sequence[Word], reach: int = NEAR) -> range:
    return range(max(0, at - reach), min(len(words), at + reach + 1))
