"""The lexicon, which finds the words of a text that no fact explains.

A word is explained if it expresses a fact detected near it, or if it is common in the training texts whatever their
facts. Names, numbers, negators and fields' values never count as common.
"""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sayback.checking.verdict import Evidence
from sayback.records import ACT, Fact
from sayback.text.names import is_initial
from sayback.text.sentences import sentences
from sayback.text.words import DIGITS, MARK, MASK, NAME, NEGATORS, Span, Word, clauses, keys_of, negation

NEAR = 4  # words
_DENIES = 2  # this many words after a negator are surely in its scope
_WITHIN_A_CLAIM = (*"-.,'", "'s")


class Detection(NamedTuple):
    fact: Fact
    at: int  # a word index: of the masked copied value, or of the middle of the window that expresses the fact
    copied: bool = False
    score: float = 1.0  # the probability that the networks give it


class Scan(NamedTuple):
    """A text's words, with each copied value collapsed into one, and the facts detected in them."""

    words: list[Word]
    detections: list[Detection]
    doubts: list[int]  # word indices at which the window scorer was unsure

    def overruled(self, text: str, fields: Collection[str], values: Sequence[Evidence]) -> "Scan":
        """Put another parser's `values` in place of the detections of `fields`. Those that it left out are doubted."""
        words, facts = list(self.words), {value.fact for value in values}
        covering = {place: value.fact for value in values for place in range(value.start, value.end)}
        kept = [s for s in self.detections if s.fact.field not in fields or (not s.copied and s.fact in facts)]
        doubts = {*self.doubts, *(each.at for each in set(self.detections).difference(kept))}
        for at, word in enumerate(self.words):
            places = [place for place in range(word.start, word.end) if text[place].isalnum()] or [word.start]
            if all(place in covering for place in places):
                words[at] = word._replace(key=NAME, shape=MASK)
                kept.append(Detection(covering[places[0]], at, copied=True))
                doubts.discard(at)
        return Scan(words, sorted(kept, key=lambda each: each.at), sorted(doubts))

    def stating(self) -> "Scan":
        """Drop the sentences with no detection, such as sales talk. A text with a dialogue act keeps them all."""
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
    """Word lists learned from the training texts. Facts are named by `label`, so that it is plain JSON."""

    common: list[str] = field(default_factory=list)  # words that need no fact to explain them
    grammar: list[str] = field(default_factory=list)  # the commonest of those
    wordings: dict[str, list[str]] = field(default_factory=dict)  # for a word, the facts that it expresses
    cues: dict[str, list[str]] = field(default_factory=dict)  # for a word, the fields that it nearly always occurs with
    negative: list[str] = field(default_factory=list)  # facts that are expressed with a negator
    undenied: list[str] = field(default_factory=list)  # words for a flag that are almost never negated: "closed"
    idle: list[str] = field(default_factory=list)  # facts that texts often state without meaning them
    uncleared: list[str] = field(default_factory=list)  # words of the lists above that vetting did not clear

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
            if key in self._uncleared:
                continue
            for name in names:
                words.setdefault(name, set()).add(key)
        return words

    def without_refuted(self, scan: Scan) -> Scan:
        """Drop the detections of worded facts whose only support is an `uncleared` word."""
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
        """The spans of the scan that no detection explains.

        A sentence with no detection is unexplained as a whole, however common its words. A clause with none may have
        only `grammar` words. Neither rule applies to a text with a dialogue act. `wordings` has the result of `wording`
        for each detection, if the caller has already computed it.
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
        """The span that expresses a detection's fact, including the negator of a `negative` fact."""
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
        """The span of the words near a detection that are most specific to its fact."""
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
            distance = abs(at - index)
            is_near = not copied and distance <= 2 * NEAR
            if is_near and (key in keys_of(fact.value) or (distance <= NEAR and label(fact) in names)):
                return True
        if key in NEGATORS:  # a dialogue act can explain a negator: "Don't you like it?"
            return has_act
        if word.shape == DIGITS:
            return False
        is_common = self.is_common(word.key)
        if fields := self.cues.get(word.key):
            cued = any(detection.fact.field in fields for detection in detections)
            return cued and (is_common or word.key not in self.wordings)
        return is_common


def surely_denied(words: Sequence[Word]) -> list[int]:
    """The indices of the words that closely follow a negator."""
    return [index for index, back in enumerate(negation(words)) if 0 < back <= _DENIES]


def _may_claim(word: Word) -> bool:
    """Whether a word needs explaining. Punctuation and masked values do not, but a symbol such as + or > does."""
    return word.shape not in (MARK, MASK) or (word.shape == MARK and unicodedata.category(word.key[0])[0] == "S")


def label(fact: Fact) -> str:
    return f"{fact.field}[{fact.value}]"


def around(at: int, words: Sequence[Word], reach: int = NEAR) -> range:
    return range(max(0, at - reach), min(len(words), at + reach + 1))
