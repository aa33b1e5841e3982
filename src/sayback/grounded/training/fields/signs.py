"""Signs: unigrams and bigrams, negated or not, that may indicate a fact."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sayback.records import Fact, Record
from sayback.text.words import MARK, MASK, NEGATORS, Span, Word, negation


class Sign(NamedTuple):
    keys: tuple[str, ...]
    denied: bool


class Seen(NamedTuple):
    """A training text, and what is known of it so far."""

    words: list[Word]
    unanchored: list[Word]  # the same words, with anchors and names masked
    stated: set[Fact]
    record: Record | None  # None for an unpaired text


def find_signs(words: Sequence[Word]) -> Iterator[tuple[Span, Sign]]:
    """Each bigram, hyphenated or not, and each unigram. Punctuation, masked words and negators are skipped."""
    denied = negation(words)
    places = [index for index, word in enumerate(words) if word.key != "-"]
    usable = [word.shape not in (MARK, MASK) and word.key not in NEGATORS for word in words]
    for index, following in zip(places, [*places[1:], None], strict=False):
        if usable[index]:
            if following is not None and usable[following]:
                yield Span(index, following + 1), Sign((words[index].key, words[following].key), denied[index] > 0)
            yield Span(index, index + 1), Sign((words[index].key,), denied[index] > 0)
