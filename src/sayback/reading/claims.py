"""Which words of a text no fact explains.

A word is explained if it belongs to the wording of a fact read near it, or if it is so common in the
training texts, with any facts, that it only holds sentences together. A name, a number, a
negator and a field's value are never that.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from sayback.records import ACT, Fact
from sayback.tokens.words import DIGITS, MARK, MASK, NEGATORS, Span, Word, is_initial, keys_of, sentences

NEAR = 4  # words
_FEWEST = 3  # sightings, below which a word has shown nothing
_COMMON = 0.004  # the share of texts
_TIED = 0.6  # the share of a word's sightings that are near one fact
_BOUND = 0.85  # the same for one field
_BOUND_TO_COPIED = 0.95  # such a field is seldom missed, and its neighbours are mostly just grammar
_NEGATIVE = 0.25  # the share of a fact's statements that are near a negator


class Statement(NamedTuple):
    fact: Fact
    at: int  # the word that stands for a copied value, or the middle of the window that words the fact
    copied: bool = False


class Scan(NamedTuple):
    """A text's words, with each copied value as one, and what they state."""

    words: list[Word]
    statements: list[Statement]
    doubts: list[int]  # places at which the reader could not make up its mind


@dataclass(frozen=True)
class Lexicon:
    """Facts are named by `label`, so that this is plain JSON."""

    common: list[str]
    wordings: dict[str, list[str]]  # for a word, the facts that it words
    cues: dict[str, list[str]]  # for a word, the fields that it is hardly ever seen without
    negative: list[str]  # the facts that are stated by denying something

    @cached_property
    def _common(self) -> frozenset[str]:
        return frozenset(self.common)

    @classmethod
    def learn(cls, scans: Sequence[Scan], worded: Iterable[Fact]) -> "Lexicon":
        texts = Counter(key for scan in scans for key in {word.key for word in scan.words})
        seen: Counter[str] = Counter()
        capitals: Counter[str] = Counter()
        inside: Counter[str] = Counter()
        with_fact: Counter[tuple[str, str]] = Counter()
        with_field: Counter[tuple[str, str]] = Counter()
        stated: Counter[str] = Counter()
        denied: Counter[str] = Counter()
        for words, statements, _ in scans:
            seen.update(word.key for word in words)
            for first, last in sentences(words):
                inside.update(word.key for word in words[first + 1 : last])
                capitals.update(word.key for word in words[first + 1 : last] if word.is_capitalised)
            places = [(s, index) for s in statements if s.fact.field != ACT for index in _around(s.at, words)]
            with_field.update((words[i].key, field) for field, i in {(s.fact.field, i) for s, i in places})
            with_fact.update(
                (words[i].key, name) for name, i in {(label(s.fact), i) for s, i in places if not s.copied}
            )
            for statement in statements:
                if not statement.copied:
                    stated[label(statement.fact)] += 1
                    denied[label(statement.fact)] += any(words[i].key in NEGATORS for i in _around(statement.at, words))

        copied = {statement.fact.field for scan in scans for statement in scan.statements if statement.copied}

        def tied(counts: Counter[tuple[str, str]], share: float) -> dict[str, list[str]]:
            found: dict[str, list[str]] = {}
            for (key, name), count in sorted(counts.items()):
                if count >= max(_FEWEST, (_BOUND_TO_COPIED if name in copied else share) * seen[key]):
                    found.setdefault(key, []).append(name)
            return found

        names = {key for key, count in capitals.items() if 2 * count > inside[key] and len(key) > 1}
        values = {keys[0] for fact in worded if len(keys := keys_of(fact.value)) == 1}
        common = [key for key, count in texts.items() if count >= max(_FEWEST, _COMMON * len(scans))]
        # Nearly every text states some fields, so a name that comes with one of those has shown no tie to it.
        fields = Counter(name for scan in scans for name in {statement.fact.field for statement in scan.statements})
        telling = {name for name, count in fields.items() if count < _BOUND * len(scans)} - copied
        return cls(
            sorted(key for key in common if key not in names and key not in values and not key.isdigit()),
            tied(with_fact, _TIED),
            {key: found for key, found in tied(with_field, _BOUND).items() if key not in names or telling >= {*found}},
            sorted(name for name, count in stated.items() if denied[name] >= _NEGATIVE * count),
        )

    def unexplained(self, scan: Scan) -> list[Span]:
        """A sentence that states nothing is unexplained as a whole, however common its words."""
        words, statements, doubts = scan
        flagged = set(doubts)
        has_act = any(statement.fact.field == ACT for statement in statements)
        for first, last in sentences(words):
            here = [s for s in statements if first <= s.at < last and s.fact.field != ACT]
            places = [index for index in range(first, last) if words[index].shape not in (MARK, MASK)]
            if not has_act and not here:
                flagged.update(places)
            flagged.update(index for index in places if not self._explains(words[index], index, here, has_act))
            flagged.update(index for index in places if is_initial(words, index))
        spans: list[Span] = []
        for index in sorted(flagged):
            joined = spans and all(word.key in "-.,'" for word in words[spans[-1].last : index])
            spans.append(Span(spans.pop().first if joined else index, index + 1))
        return spans

    def wording(self, scan: Scan, statement: Statement) -> Span:
        """The words around a statement that word its fact."""
        fact, at, _ = statement
        own = set(keys_of(fact.value))
        window = {index: scan.words[index].key for index in _around(at, scan.words, 2)}
        cued = [index for index, key in window.items() if fact.field in self.cues.get(key, ())]
        places = (
            [index for index, key in window.items() if key in own]
            or [index for index, key in window.items() if label(fact) in self.wordings.get(key, ())]
            or cued
        )
        first, last = min(places, default=at), max(places, default=at) + 1
        while first > 0 and scan.words[first - 1].key in own:
            first -= 1
        while last < len(scan.words) and scan.words[last].key in own:
            last += 1
        if label(fact) in self.negative:
            first = min([first, *(i for i in _around(at, scan.words) if scan.words[i].key in NEGATORS)])
            last = max([last, at + 1, *(index + 1 for index in cued)])
        return Span(first, last)

    def _explains(self, word: Word, index: int, statements: list[Statement], has_act: bool) -> bool:
        worded = [statement for statement in statements if not statement.copied]
        if any(word.key in keys_of(s.fact.value) and abs(s.at - index) <= 2 * NEAR for s in worded):
            return True
        near = [label(s.fact) for s in worded if abs(s.at - index) <= NEAR]
        if word.key in NEGATORS:  # a dialogue act brings its own: "Don't you like it?"
            return has_act or any(name in self.negative for name in near)
        if set(near) & set(self.wordings.get(word.key, ())):
            return True
        if word.shape == DIGITS:
            return False
        is_common = word.key in self._common
        if fields := self.cues.get(word.key):
            cued = any(statement.fact.field in fields for statement in statements)
            return cued and (is_common or word.key not in self.wordings)
        return is_common


def label(fact: Fact) -> str:
    return f"{fact.field}[{fact.value}]"


def _around(at: int, words: Sequence[Word], reach: int = NEAR) -> range:
    return range(max(0, at - reach), min(len(words), at + reach + 1))
