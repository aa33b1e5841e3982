"""What the readers of fields and of triples share."""

from collections.abc import Iterator, Sequence

from sayback import limits
from sayback.checking.problems import Problem
from sayback.text.batching import by_length
from sayback.text.words import (
    Word,
)

UNKNOWN = 1  # 0 is padding
_BATCH_WORDS = 10_000  # with their padding


def refuse(words: Sequence[Word]) -> Problem | None:
    """The problem that makes a text unreadable, if it is empty or too long."""
    if len(words) > limits.WORDS:
        return Problem(kind="too-long", length=len(words), limit=limits.WORDS)
    return None if words else Problem(kind="empty")


def batches(lengths: Sequence[int], size: int) -> Iterator[list[int]]:
    """The batches in which a reader takes texts of these lengths, in words."""
    return by_length(lengths, _BATCH_WORDS, size)
