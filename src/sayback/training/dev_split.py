"""Holding out part of the data."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

from sayback.files.item import Pair
from sayback.records.record import RecordKey

T = TypeVar("T")

_FEWEST_TO_HOLD_OUT = 20


def with_dev(
    items: list[T], dev: list[T] | None, size: int, seed: int, say: Callable[[str], None]
) -> tuple[list[T], list[T]]:
    """The training items, and up to `size` development items: from `dev` if given, or else a tenth held out."""
    stream = random.Random(seed)
    if dev is not None:
        return items, stream.sample(dev, min(size, len(dev)))
    if len(items) < _FEWEST_TO_HOLD_OUT:
        say("There are too few items to hold any out, so the development loss is that of the training items.")
        return items, items[:size]
    shuffled, held = stream.sample(items, len(items)), min(size, len(items) // 10)
    say(f"Holding out {held:,} items for the development loss.")
    return shuffled[held:], shuffled[:held]


def hold_out(rows: Sequence[Pair], share: float, seed: int, fewest: int = 0) -> tuple[list[Pair], list[Pair]]:
    """Split rows into those kept and those held out, so that no record is on both sides.

    A `share` of the distinct records is held out, and at least `fewest`.
    """
    keys: list[RecordKey] = [row.record.key() for row in rows]
    distinct = sorted(set(keys))
    held = set(random.Random(seed).sample(distinct, max(fewest, int(share * len(distinct)))))
    return (
        [row for row, key in zip(rows, keys, strict=True) if key not in held],
        [row for row, key in zip(rows, keys, strict=True) if key in held],
    )
