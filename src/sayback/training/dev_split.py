"""Holding out part of the data."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

from sayback.files.item import Pair
from sayback.records.record import RecordKey

T = TypeVar("T")

DEV_SHARE = 0.1
FEWEST_TO_HOLD_OUT = 20


def with_dev(
    items: list[T], dev: list[T] | None, size: int, seed: int, say: Callable[[str], None]
) -> tuple[list[T], list[T]]:
    """The training items, and up to `size` development items: from `dev` if given, or else a tenth held out."""
    if dev is not None:
        return items, random.Random(seed).sample(dev, min(size, len(dev)))
    if len(items) < FEWEST_TO_HOLD_OUT:
        say("There are too few items to hold any out, so the development loss is that of the training items.")
        return items, items[:size]
    kept, held_out = hold_out_items(items, DEV_SHARE, size, seed)
    say(f"Holding out {len(held_out):,} items for the development loss.")
    return kept, held_out


def hold_out_items(items: Sequence[T], share: float, most: int, seed: int) -> tuple[list[T], list[T]]:
    """Shuffle the items, and split them as `hold_out_first` does."""
    return hold_out_first(random.Random(seed).sample(items, len(items)), share, most)


def hold_out_first(items: list[T], share: float, most: int) -> tuple[list[T], list[T]]:
    """Split items into those kept and those held out, which are the first `share` of them, up to `most`.

    >>> hold_out_first([1, 2, 3, 4, 5], 0.5, most=10)
    ([3, 4, 5], [1, 2])
    """
    count = min(most, int(share * len(items)))
    return items[count:], items[:count]


def held_out_keys(distinct: Sequence[T], share: float, seed: int, fewest: int = 0) -> set[T]:
    """Choose a random `share` of the `distinct` keys, and at least `fewest`. Their rows are to be held out together."""
    return set(random.Random(seed).sample(distinct, max(fewest, int(share * len(distinct)))))


def hold_out(rows: Sequence[Pair], share: float, seed: int, fewest: int = 0) -> tuple[list[Pair], list[Pair]]:
    """Split rows into those kept and those held out, so that no record is on both sides.

    A `share` of the distinct records is held out, and at least `fewest`.
    """
    keys: list[RecordKey] = [row.record.key() for row in rows]
    held_out = held_out_keys(sorted(set(keys)), share, seed, fewest)
    return (
        [row for row, key in zip(rows, keys, strict=True) if key not in held_out],
        [row for row, key in zip(rows, keys, strict=True) if key in held_out],
    )
