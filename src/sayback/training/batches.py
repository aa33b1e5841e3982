"""Length-bucketed batches, in an order that depends on the seed alone."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Generic, TypeVar

E = TypeVar("E")

# Examples are sorted by their tuples of lengths. The first length is bucketed, so that the others affect the order.
_BUCKET_WIDTH = 3


@dataclass(frozen=True)
class Batches(Generic[E]):
    """Groups examples of similar length into batches.

    Args:
        examples: The examples, of any type.
        lengths: Gives the lengths of an example's sequences, such as its source and its target.
        size: The most examples in a batch.
        tokens: The most padded tokens in a batch, so that one of long examples is smaller.
    """

    examples: Sequence[E]
    lengths: Callable[[E], tuple[int, ...]]
    size: int
    tokens: int

    def epoch(self, seed: str) -> list[list[E]]:
        """Shuffled batches that hold every example once."""
        stream = random.Random(seed)
        shuffled = stream.sample(self.examples, len(self.examples))
        batches: list[list[E]] = []
        longest = 0
        for example in sorted(shuffled, key=self._bucket):
            length = max(self.lengths(example))
            longest = max(longest, length)
            if not batches or len(batches[-1]) >= min(self.size, self.tokens // longest):
                batches.append([])
                longest = length
            batches[-1].append(example)
        stream.shuffle(batches)
        return batches

    def mean_size(self) -> int:
        return round(len(self.examples) / len(self.epoch("count")))

    def forever(self, seed: str) -> Iterator[list[E]]:
        for epoch in count():
            yield from self.epoch(f"{seed} {epoch}")

    def _bucket(self, example: E) -> tuple[int, ...]:
        first, *others = self.lengths(example)
        return first // _BUCKET_WIDTH, *others
