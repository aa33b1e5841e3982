"""Splitting a sentence into claims: parts that are short enough for the judge, each of which can stand alone.

A claim's *novel* words are its content words that the record lacks.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from sayback.checking.mentions import Mention
from sayback.checking.sentences import Sentence
from sayback.checking.untrained.record_index import RecordIndex
from sayback.text import english
from sayback.text.language import ENGLISH, Language
from sayback.text.names import name_runs
from sayback.text.terms import find_terms, term_of
from sayback.text.values import parse_value
from sayback.text.words import MARK, Word

_LONG = 22  # words, above which a sentence is split
_FEWEST = 4  # words in a part
_LONGEST = 60  # words, after which a part ends even without a clause boundary
# Words that may start a part after a comma, each with its replacement in the claim.
_OPENERS = dict.fromkeys(["and", "but", "while", "although", "though"], "") | {
    "with": "It has",
    "including": "It includes",
}
_PRONOUN = re.compile(r"^(?:(?:It|He|She)\b(?!['’])|(?P<owner>Its|His|Her|Their)\b)")

_Span = tuple[int, int]


@dataclass
class Claim:
    span: _Span
    words: list[Word]
    mentions: list[Mention]
    said: str  # the claim as a standalone hypothesis for the judge
    terms: frozenset[str]
    novel: list[_Span]
    evaluative: list[_Span]  # words that the record lacks too, but that may be sales talk
    names: list[_Span]  # runs of capitalised words, each with a novel one
    topics: frozenset[str]  # the terms, without the record's values and `Language.light` words
    kind: str  # a noun that the record lacks, used only to refer to the subject: "a red *bag*", "this *device*"
    holders: frozenset[str] = frozenset()  # the paths of the elements that have the claim's values
    is_settled: bool = False  # whether the claim is known to be true


class ClaimSplitter:
    """Splits the sentences of one text into claims.

    `unchecked` is the text with the spans that the exact checks cover blanked out. With `has_kinds`, a noun that only
    refers to the subject ("this *bag*") is not novel, unless a field gives the subject's type.
    """

    def __init__(
        self, index: RecordIndex, text: str, unchecked: str, mentions: Sequence[Mention], *, has_kinds: bool
    ) -> None:
        self._has_kinds = has_kinds and not index.has_kind
        self._index, self._text, self._unchecked, self._language = index, text, unchecked, index.language
        subjects = {fact.subject for fact in index.facts}
        first = next((each.value for each in mentions if each.value in subjects), None)
        self._subject = index.name if index.subject else first

    def split(self, sentence: Sentence) -> Iterator[Claim]:
        starts = [0, *_breaks(sentence.words, self._language)]
        for first, last in zip(starts, [*starts[1:], len(sentence.words)], strict=True):
            kept = [at for at in range(first, last) if at not in sentence.set_aside]
            if any(sentence.words[at].shape != MARK for at in kept):
                yield self._claim(sentence, first, last, kept)

    def _claim(self, sentence: Sentence, first: int, last: int, kept: list[int]) -> Claim:
        text, index, words = self._text, self._index, sentence.words[first:last]
        start, end = words[0].start, words[-1].end
        light, evaluative = _stems(self._language)
        aside = {at for place in {*range(first, last)} - {*kept} for at in range(*sentence.words[place][2:4])}
        mentions = [sentence.mentions[at] for at in range(first, last) if at in sentence.mentions]
        terms = index.terms(" ".join([text[start:end], *(each.value for each in mentions)]))
        kind = self._kind(sentence, first, last) if self._has_kinds else None
        lacked = [
            (term, (start + a, start + b))
            for term, a, b in find_terms(self._unchecked[start:end], self._language)
            if not (term in light or term[0].isdigit() or len(term) < 2 or start + a in aside)
            and not self._is_known(term, start + a, start + b)
        ]
        is_kind = kind and any(span[0] == kind.start and term not in evaluative for term, span in lacked)
        lacked = [(term, span) for term, span in lacked if not (kind and is_kind and span[0] == kind.start)]
        novel = [span for term, span in lacked if term not in evaluative]
        return Claim(
            (start, end),
            words,
            mentions,
            self._standing_alone(_spelled(text, sentence, kept, self._language), is_later=bool(first)),
            terms,
            novel,
            [span for term, span in lacked if term in evaluative],
            list(self._names(words, novel, opens=not first)),
            frozenset(term for term, _, _ in find_terms(self._unchecked[start:end], self._language)) - light,
            kind.key if kind and is_kind else "",
        )

    def _names(self, words: list[Word], novel: list[_Span], *, opens: bool) -> Iterator[_Span]:
        """The runs of capitalised words that have a novel word. A sentence's first word alone does not count."""
        starts = {start for start, _ in novel}
        parts = (at for at, word in enumerate(words) if word.is_capitalised or word.key == "&")
        for first, last in () if self._language.capitalises_nouns else name_runs(words, parts):
            if (last > 1 or not opens) and not starts.isdisjoint(word.start for word in words[first:last]):
                yield words[first].start, words[last - 1].end

    def _is_known(self, term: str, start: int, end: int) -> bool:
        """Whether the record has this word. A name must match its spelling there, or expand an abbreviation there."""
        word, index = self._text[start:end], self._index
        if term in index.by_term or index.abbreviates(word):
            return True
        joined = (
            re.search(r"\w*-?$", self._text[max(0, start - 20) : start]),
            re.match(r"-?\w*", self._text[end : end + 20]),
        )
        whole = word.join(each[0] if each else "" for each in joined)
        if "-" in whole and not index.terms(whole.replace("-", "")).isdisjoint(index.by_term):
            return True
        return word[0].islower() and index.has(term)

    def _kind(self, sentence: Sentence, first: int, last: int) -> Word | None:
        """The noun for the subject in "The bag has ..." or "Orlo is a red bag", if the claim also states a fact."""
        words = sentence.words[first:last]
        keys, language = [word.key for word in words] + [""], self._language
        stating = (each for at, each in sentence.mentions.items() if first <= at < last)
        if language is not ENGLISH or (all(each.value == self._subject for each in stating) and self._index.is_short):
            return None
        for at in range(min(3, len(words) - 2)):
            opens = keys[at] in ("the", "this") and keys[at - 1] in ("", ",")
            is_noun = first + at + 1 not in sentence.mentions and not words[at + 1].is_capitalised
            if opens and is_noun and re.fullmatch("[a-z]+s|can|also", keys[at + 2]):
                return words[at + 1]
        for at in range(1, len(words) - 2):
            is_subject = first + at - 1 in sentence.mentions or keys[at - 1] == "it"
            if is_subject and keys[at] in ("is", "was") and keys[at + 1] in ("a", "an"):
                ends = (p for p in range(at + 3, len(keys)) if _ends_noun_phrase(keys[p], keys[p - 1]))
                head = words[next(ends) - 1]
                return None if head.is_capitalised else head
        return None

    def _standing_alone(self, said: str, *, is_later: bool) -> str:
        if self._language is not ENGLISH:
            return said
        first, _, rest = said.partition(" ")
        if is_later and first in _OPENERS:
            said = f"{_OPENERS[first]} {rest}".strip()
            first = said.partition(" ")[0]
            said = f"It {said}" if first.islower() and first.endswith("s") and first not in ("its", "this") else said
        elif is_later and first.endswith("ing"):
            said = f"It is {said}"
        said = said[:1].upper() + said[1:] if is_later else said
        if subject := self._subject:
            said = _PRONOUN.sub(lambda found: f"{subject}'s" if found["owner"] else subject, said)
        return said if said[-1:] in ".!?" else f"{said}."


def _ends_noun_phrase(key: str, before: str) -> bool:
    is_participle = key.endswith(("ed", "ing")) or key in ("made", "known", "built", "sold")
    return before != "-" and (key in ",.;:!(" or key in ENGLISH.function_words | ENGLISH.prepositions or is_participle)


@cache
def _stems(language: Language) -> tuple[frozenset[str], frozenset[str]]:
    def stems(words: frozenset[str]) -> frozenset[str]:
        return frozenset(term_of(part, language) for word in words for part in re.split("[- ]", word))

    return stems(language.light), stems(language.evaluative | language.praise)


def _breaks(words: Sequence[Word], language: Language) -> Iterator[int]:
    """The word indices at which a long sentence is split into claims."""
    if len(words) <= _LONG:
        return
    last = 0
    for at in range(1, len(words) - _FEWEST):
        before, key, after = (word.key for word in words[at - 1 : at + 2])
        is_participle = key.endswith("ing") and not words[at].is_capitalised and after in language.function_words
        has_verb = after in ("the", "it", "is", "has", "they") or (
            after.endswith("s") and term_of(after, language) in _stems(language)[0]
        )
        opens = has_verb if key == "and" else before == "," and (key in _OPENERS or is_participle)
        if at - last >= _LONGEST or (at - last >= _FEWEST and (before == ";" or (opens and language is ENGLISH))):
            last = at
            yield at


def _spelled(text: str, sentence: Sentence, kept: list[int], language: Language) -> str:
    """Join the `kept` words. Amounts take the record's spelling, since the exact check has compared them already."""
    pieces: list[str] = []
    for at in kept:
        word, mention = sentence.words[at], sentence.mentions.get(at)
        spelling = mention.value if mention and parse_value(mention.value, language) else text[word.start : word.end]
        follows_gap = at - 1 in sentence.set_aside
        if language is ENGLISH and follows_gap and pieces and pieces[-1].strip() in ("a", "an"):
            pieces[-1] = f" {english.article(spelling)}"
        is_apart = at and (word.start > sentence.words[at - 1].end or (follows_gap and word.shape != MARK))
        pieces.append(f" {spelling}" if is_apart else spelling)
    return re.sub(r"(?<=\ba)n?,|,(?=\s*[,.])", "", "".join(pieces)).strip(" ,;:")
