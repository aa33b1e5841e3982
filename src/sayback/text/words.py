"""Tokenisation with character offsets, and the clauses and negation of the tokens."""

import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

import regex

from sayback.text.language import LANGUAGES

# Keys of masked words, which replace a whole value. The tokeniser never produces them.
NAME, NUMBER = "<name>", "<number>"
SLOT = "\0"  # stands for a value in a delexicalised string

# Word shapes. MARK is punctuation or a symbol, and MASK is a word that replaces a whole value.
LOWER, CAPITAL, UPPER, DIGITS, UNCASED, MARK, MASK = range(SHAPES := 7)
NEGATION_REACH = 8  # words

_LONGEST_CACHED = 500  # characters
# The trained reader is language-independent, so it uses the negators and conjunctions of all languages.
NEGATORS = frozenset(word for language in LANGUAGES.values() for word in language.negators)
SENTENCE_ENDS = frozenset(".!?。！？")
_ENDS_CLAUSE = SENTENCE_ENDS.union(",;:", *(language.clause_ends for language in LANGUAGES.values()))
# More combining marks than any letter has (Unicode's annex 15, "Stream-Safe Text").
_MANY_MARKS = regex.compile(r"(\p{M}{30})")
_WORD = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}]\p{M}*|\p{L}+(?=n['’]t\b)|n['’]t\b"
    r"|(?<=\w)['’](?:[sdm]|re|ve|ll)\b"
    r"|[[\p{L}\p{M}]--[\p{Han}\p{Hiragana}\p{Katakana}]]+|\d+|\S",
    regex.V1,
)


class Word(NamedTuple):
    key: str  # in lower case, with composed accents
    shape: int
    start: int
    end: int

    @property
    def is_capitalised(self) -> bool:
        return self.shape in (CAPITAL, UPPER)


class Span(NamedTuple):
    """Words `first` up to but not including `last`."""

    first: int
    last: int

    def spelling(self, text: str, words: Sequence[Word]) -> str:
        """The part of `text` that the span covers. `words` are the words of `text`."""
        return text[words[self.first].start : words[self.last - 1].end]


def normalised(text: str, form: Literal["NFC", "NFD"] = "NFC") -> str:
    """Unicode normalisation in linear time. `unicodedata` alone is quadratic in a run of combining marks."""
    if text.isascii():
        return text
    return "".join(unicodedata.normalize(form, part) for part in _MANY_MARKS.split(text))


def split_words(text: str) -> list[Word]:
    return list(_recent_words(text) if len(text) <= _LONGEST_CACHED else _split_words(text))


def _split_words(text: str) -> list[Word]:
    # For speed: `str.find` costs less than a match object per word, and `tuple.__new__` less than `Word.__new__`.
    words, end, new = [], 0, tuple.__new__
    for spelling in _WORD.findall(text):
        start = text.find(spelling, end)
        end = start + len(spelling)
        words.append(new(Word, (*_describe(spelling), start, end)))
    return words


_recent_words = lru_cache(maxsize=1 << 11)(_split_words)  # several checks split the same batch of texts


@lru_cache(maxsize=1 << 14)
def keys_of(text: str) -> tuple[str, ...]:
    """The key of each word in the text."""
    return tuple(_describe(word)[0] for word in _WORD.findall(text))


def collapse(words: Sequence[Word], masks: Iterable[tuple[Span, str]]) -> list[Word]:
    """Replace each span in `masks` with one masked word that has the given key. The spans must not overlap."""
    collapsed: list[Word] = []
    position = 0
    for (first, last), key in sorted(masks):
        collapsed += [*words[position:first], Word(key, MASK, words[first].start, words[last - 1].end)]
        position = last
    return [*collapsed, *words[position:]]


def negation(words: Sequence[Word]) -> list[int]:
    """For each word, the distance in words back to a negator in its clause, or 0 if none is within reach."""
    if NEGATORS.isdisjoint([word.key for word in words]):
        return [0] * len(words)
    distances, distance = [], 0
    for word in words:
        if word.key in _ENDS_CLAUSE or distance > NEGATION_REACH:
            distance = 0
        distances.append(distance)
        distance = 1 if word.key in NEGATORS else distance + (distance > 0 and word.shape != MARK)
    return distances


def clauses(words: Sequence[Word]) -> list[Span]:
    """The spans between the punctuation and conjunctions that end a clause."""
    ends = [-1, *(index for index, word in enumerate(words) if word.key in _ENDS_CLAUSE), len(words)]
    return [Span(before + 1, after) for before, after in pairwise(ends)]


@lru_cache(maxsize=1 << 16)
def _describe(word: str) -> tuple[str, int]:
    key = normalised(word).casefold().replace("’", "'")
    if not word[0].isalpha():
        return key, DIGITS if word[0].isdigit() else MARK
    if word[0].isupper():
        return key, UPPER if len(word) > 1 and word.isupper() else CAPITAL
    return key, LOWER if word[0].islower() else UNCASED
