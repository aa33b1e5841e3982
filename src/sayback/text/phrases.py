"""Finding known phrases, and numbers, among a text's words."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Generic, TypeVar

from sayback.text.words import DIGITS, Span, Word

T = TypeVar("T")


class Phrases(Generic[T]):
    def __init__(self, phrases: Mapping[tuple[str, ...], T]) -> None:
        self._phrases = phrases
        lengths: dict[str, set[int]] = {}
        for phrase in filter(None, phrases):
            lengths.setdefault(phrase[0], set()).add(len(phrase))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def find(self, keys: Sequence[str]) -> Iterator[tuple[Span, T]]:
        """From left to right, the longest phrase at each place. None overlap."""
        free = 0
        for first, key in enumerate(keys):
            for length in self._lengths.get(key, ()) if first >= free else ():
                if first + length <= len(keys) and (phrase := tuple(keys[first : first + length])) in self._phrases:
                    free = first + length
                    yield Span(first, free), self._phrases[phrase]
                    break


def is_mention(words: Sequence[Word], span: Span, value: str) -> bool:
    """Whether words with a value's keys can be that value. Letter case matters to a code: "A" is not "a"."""
    return span.last - span.first > 1 or len(value) > 2 or not value.isupper() or words[span.first].is_capitalised


def stands_alone(words: Sequence[Word], span: Span) -> bool:
    """Whether these words are shaped like a name, and are no part of a longer one."""
    beside = [*words[max(0, span.first - 1) : span.first], *words[span.last : span.last + 1]]
    return any(word.is_capitalised for word in words[span.first + 1 : span.last]) and not any(
        word.is_capitalised or word.shape == DIGITS or word.key in ":&-" for word in beside
    )
