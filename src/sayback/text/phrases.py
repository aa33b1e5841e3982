"""Finding known phrases among a text's words."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Generic, TypeVar

from sayback.text.words import DIGITS, Span, Word

T = TypeVar("T")

_LONGEST_VALUE = 120  # characters


class Phrases(Generic[T]):
    """A longest-match phrase table. `phrases` maps each phrase, as word keys, to what `find` returns for it."""

    def __init__(self, phrases: Mapping[tuple[str, ...], T]) -> None:
        self._phrases = phrases
        lengths: dict[str, set[int]] = {}
        for phrase in filter(None, phrases):
            lengths.setdefault(phrase[0], set()).add(len(phrase))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def find(self, keys: Sequence[str]) -> Iterator[tuple[Span, T]]:
        """Match from left to right, taking the longest phrase at each position. Matches do not overlap."""
        free = 0
        for first, key in enumerate(keys):
            if first < free:
                continue
            for length in self._lengths.get(key, ()):
                if first + length <= len(keys) and (phrase := tuple(keys[first : first + length])) in self._phrases:
                    free = first + length
                    yield Span(first, free), self._phrases[phrase]
                    break


def is_mention(words: Sequence[Word], span: Span, value: str) -> bool:
    """Whether a span that matches `value` apart from case is a mention of it. For a short code, "a" is not "A"."""
    return span.last - span.first > 1 or len(value) > 2 or not value.isupper() or words[span.first].is_capitalised


def stands_alone(words: Sequence[Word], span: Span) -> bool:
    """Whether the span is capitalised like a name of several words, and is not part of a longer name."""
    beside = [*words[max(0, span.first - 1) : span.first], *words[span.last : span.last + 1]]
    return any(word.is_capitalised for word in words[span.first + 1 : span.last]) and not any(
        word.is_capitalised or word.shape == DIGITS or word.key in ":&-" for word in beside
    )


def occurrences(value: str, text: str) -> list[tuple[int, int]]:
    """Where the text has a short value as whole words, in any letter case.

    >>> occurrences("8", "Size 8, not 18 or 8.5.")
    [(5, 6)]
    """
    if not (0 < len(value) < _LONGEST_VALUE and value.casefold() in _folded(text)):
        return []
    return [found.span() for found in re.finditer(rf"(?<![\w.,]){re.escape(value)}(?!\w|[.,]\d)", text, re.IGNORECASE)]


_folded = lru_cache(8)(str.casefold)
