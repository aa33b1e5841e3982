"""The tagger's tokens. They are split a little more finely than the reader's words, and keep their spelling."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import regex

from sayback.text.words import SHAPES, Span, split_words

FORMS = 2 * SHAPES
# As scraping leaves it: "Hard DrivePart number", "G4Part number", "Hard DriveIn a tray".
LOST_SPACE = regex.compile(r"(?:(?<=[\p{L}\d])(?=\p{Lu}\p{Ll}{2})|(?<=\p{Ll}{3})(?=\p{Lu}\p{Ll}))")


class Token(NamedTuple):
    spelling: str
    shape: int
    is_attached: bool  # to the token before it
    start: int
    end: int

    @property
    def form(self) -> int:
        """An id for the token's shape and spacing, which an uncased encoder would not see."""
        return 2 * self.shape + self.is_attached


def split_tokens(text: str) -> list[Token]:
    """Split a text into tokens, also where a space was lost before a capitalised word.

    >>> [token.spelling for token in split_tokens("A 36-GB driveGenuine")]
    ['A', '36', '-', 'GB', 'drive', 'Genuine']
    """
    tokens: list[Token] = []
    for begin, stop in pairwise([0, *(lost.start() for lost in LOST_SPACE.finditer(text)), len(text)]):
        for word in split_words(text[begin:stop]):
            start, end = begin + word.start, begin + word.end
            tokens.append(Token(text[start:end], word.shape, bool(tokens) and tokens[-1].end == start, start, end))
    return tokens


def windows(sizes: Sequence[int], most: int) -> Iterator[tuple[Span, Span]]:
    """Cover the tokens with overlapping windows whose `sizes` add up to at most `most`.

    Each comes with the inner span to be tagged. Those spans cover the text exactly once, with context on both sides.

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
