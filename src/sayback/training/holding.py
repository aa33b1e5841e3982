"""The items on which a run measures its development loss."""

import random
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

_FEWEST_TO_HOLD_OUT = 20


def with_dev(
    items: list[T], dev: list[T] | None, size: int, seed: int, say: Callable[[str], None]
) -> tuple[list[T], list[T]]:
    """Those to train on, and up to `size` others: from `dev`, or else a tenth of the items."""
    stream = random.Random(seed)
    if dev is not None:
        return items, stream.sample(dev, min(size, len(dev)))
    if len(items) < _FEWEST_TO_HOLD_OUT:
        say("There are too few items to hold any out, so the development loss is that of the training items.")
        return items, items[:size]
    shuffled, held = stream.sample(items, len(items)), min(size, len(items) // 10)
    say(f"Holding out {held:,} items for the development loss.")
    return shuffled[held:], shuffled[:held]
