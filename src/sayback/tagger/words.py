"""The words that the tagger tags. They are a little finer than the reader's, and keep their spelling."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from sayback.text.words import SHAPES, Span, split_words

FORMS = 2 * SHAPES
_LOST_SPACE = regex.compile(r"(?<=\p{L})(?=\p{Lu}\p{Ll}{2})")  # as scraping leaves it: "Hard DrivePart number"


class Token(NamedTuple):
    spelling: str
    shape: int
    is_attached: bool  # to the token before it
    start: int
    end: int

    @property
    def form(self) -> int:
        """What an uncased encoder would not see."""
        return 2 * self.shape + self.is_attached


def split_tokens(text: str) -> list[Token]:
    """
    >>> [token.spelling for token in split_tokens("A 36-GB driveGenuine")]
    ['A', '36', '-', 'GB', 'drive', 'Genuine']
    """
    tokens: list[Token] = []
    for begin, stop in pairwise([0, *(lost.start() for lost in _LOST_SPACE.finditer(text)), len(text)]):
        for word in split_words(text[begin:stop]):
            start, end = begin + word.start, begin + word.end
            tokens.append(Token(text[start:end], word.shape, bool(tokens) and tokens[-1].end == start, start, end))
    return tokens


def windows(sizes: Sequence[int], most: int) -> Iterator[tuple[Span, Span]]:
    """Runs of tokens whose sizes come to at most `most`, each with the part of it that is to be tagged.

    Those parts cover the text once, and have some context on both sides.

    >>> [(*whole, *part) for whole, part in windows([1] * 20, 16)]
    [(0, 16, 0, 14), (12, 20, 14, 20)]
    """
    first = done = 0
    while done < len(sizes):
        last, total = first + 1, sizes[first]
        while last < len(sizes) and (total := total + sizes[last]) <= most:
            last += 1
        margin = (last - first) // 8
        last = max(last, done + 1)
        until = last if last == len(sizes) else max(last - margin, done + 1)
        yield Span(first, last), Span(done, until)
        first, done = max(until - margin, 0), until
