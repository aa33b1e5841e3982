"""Batching texts of like length, so that little of a batch is padding."""

import sys
from collections.abc import Iterator, Sequence


def by_length(lengths: Sequence[int], most_tokens: int, size: int = sys.maxsize) -> Iterator[list[int]]:
    """Batch the indices of the non-zero `lengths`, shortest first: `size` at a time, or fewer if they are long."""
    batch: list[int] = []
    for number in sorted(filter(lengths.__getitem__, range(len(lengths))), key=lengths.__getitem__):
        if batch and len(batch) >= min(size, most_tokens // lengths[number]):
            yield batch
            batch = []
        batch.append(number)
    if batch:
        yield batch
