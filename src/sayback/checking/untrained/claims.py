"""A sentence as claims: parts that are short enough for the judge, each of which can stand alone."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from sayback.checking.sentences import Sentence
from sayback.checking.untrained.known import Known
from sayback.text import english
from sayback.text.language import ENGLISH, Language
from sayback.text.terms import find_terms, term_of
from sayback.text.values import parse_value
from sayback.text.words import MARK, MASK, Word

_LONG = 22  # words, above which a sentence is split
_FEWEST = 4  # words in a part
_LONGEST = 60  # words, at which a part ends wherever it is
# What may open a part after a comma, and what takes its place in the claim.
_OPENERS = {
    "and": "",
    "but": "",
    "while": "",
    "although": "",
    "though": "",
    "with": "It has",
    "including": "It includes",
}


@dataclass
class Claim:
    sentence: Sentence
    first: int  # its words in the sentence
    last: int
    said: str  # as the judge reads it
    terms: frozenset[str]
    novel: list[tuple[int, int]]  # the spans of its content words that the record lacks
    evaluative: list[tuple[int, int]]  # and of those that may be sales talk
    content: int  # words, novel or not

    @property
    def span(self) -> tuple[int, int]:
        return self.sentence.words[self.first].start, self.sentence.words[self.last - 1].end


def split_claims(text: str, sentence: Sentence, known: Known, accounted: str) -> Iterator[Claim]:
    """`accounted` is the text without the words that the exact checks have answered for."""
    words, language = sentence.words, known.language
    starts = [0, *_breaks(words, language)]
    for first, last in zip(starts, [*starts[1:], len(words)], strict=True):
        kept = [at for at in range(first, last) if at not in sentence.set_aside]
        if not any(words[at].shape != MARK for at in kept):
            continue
        start, end = words[first].start, words[last - 1].end
        aside = {
            place
            for at in range(first, last)
            if at in sentence.set_aside
            for place in range(words[at].start, words[at].end)
        }
        light, evaluative = _stems(language)
        found = [
            (term, start + a, start + b)
            for term, a, b in find_terms(accounted[start:end], language)
            if start + a not in aside
        ]
        terms = known.terms(text[start:end])
        joined = {term for term in terms if term in known.index} - {term for term, _, _ in found}
        unknown = [
            each
            for each in found
            if not (each[0] in known.index or each[0] in light or each[0][0].isdigit() or len(each[0]) < 2)
            and not (
                "-" in text[each[1] - 1 : each[1]] + text[each[2] : each[2] + 1]
                and any(each[0][:4] in term for term in joined)
            )
        ]
        yield Claim(
            sentence,
            first,
            last,
            _standing_alone(_spelled(text, sentence, kept, language), bool(first), known),
            terms,
            [each[1:] for each in unknown if each[0] not in evaluative],
            [each[1:] for each in unknown if each[0] in evaluative],
            sum(term not in light for term, _, _ in find_terms(text[start:end], language)),
        )


@cache
def _stems(language: Language) -> tuple[frozenset[str], frozenset[str]]:
    def stems(words: frozenset[str]) -> frozenset[str]:
        return frozenset(term_of(part, language) for word in words for part in re.split("[- ]", word))

    return stems(language.light), stems(language.evaluative | language.praise)


def _breaks(words: Sequence[Word], language: Language) -> Iterator[int]:
    last, listing = 0, 0
    for at in range(1, len(words) - _FEWEST) if len(words) > _LONG else ():
        before, key = words[at - 1].key, words[at].key
        listing = at if before == "," and key not in _OPENERS else listing
        is_participle = (
            key.endswith("ing") and not words[at].is_capitalised and words[at + 1].key in language.function_words
        )
        has_verb = words[at + 1].key in (*language.articles - {"a", "an"}, "it", "is", "has", "they") or (
            words[at + 1].key.endswith("s") and term_of(words[at + 1].key, language) in _stems(language)[0]
        )
        is_clause = key in _OPENERS and (key != "and" or has_verb)
        opens = language is ENGLISH and (
            (before == "," and (is_clause or is_participle)) or (key == "and" and has_verb)
        )
        if at - last >= _LONGEST or (at - last >= _FEWEST and (before == ";" or opens)):
            last = at
            yield at


def _spelled(text: str, sentence: Sentence, kept: list[int], language: Language) -> str:
    """Amounts are spelled as the record does, since the exact check has compared them already."""
    pieces: list[str] = []
    for at in kept:
        word, mention = sentence.words[at], sentence.mentions.get(at)
        spelling = mention.value if mention and parse_value(mention.value, language) else text[word.start : word.end]
        if language is ENGLISH and at - 1 in sentence.set_aside and pieces and pieces[-1].strip() in ("a", "an"):
            pieces[-1] = f" {english.article(spelling)}"
        is_apart = at and (
            word.start > sentence.words[at - 1].end
            or (at - 1 in sentence.set_aside and word.shape in (MASK, *range(MARK)))
        )
        pieces.append(f" {spelling}" if is_apart else spelling)
    return re.sub(r"(?<=\ba)n?,|,(?=\s*[,.])", "", "".join(pieces)).strip(" ,;:")


def _standing_alone(said: str, is_later: bool, known: Known) -> str:
    if known.language is not ENGLISH:
        return said
    first, _, rest = said.partition(" ")
    if is_later and first in _OPENERS:
        said = f"{_OPENERS[first]} {rest}".strip()
        first = said.partition(" ")[0]
        said = f"It {said}" if first.islower() and first.endswith("s") and first not in ("its", "this") else said
    elif is_later and first.endswith("ing"):
        said = f"It is {said}"
    said = said[:1].upper() + said[1:] if is_later else said
    if known.subject:
        said = re.sub(r"^It\b(?!')", lambda _: known.name, said)
    return said if said[-1:] in ".!?" else f"{said}."
