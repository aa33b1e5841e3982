"""What the readers of fields and of triples share."""

from collections.abc import Iterator, Sequence

from sayback import limits
from sayback.checking.problems import Problem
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
    """Batch the indices of the non-zero `lengths`, shortest first: `size` at a time, or fewer if they are long."""
    batch: list[int] = []
    for number in sorted(filter(lengths.__getitem__, range(len(lengths))), key=lengths.__getitem__):
        if batch and len(batch) >= min(size, _BATCH_WORDS // lengths[number]):
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch
