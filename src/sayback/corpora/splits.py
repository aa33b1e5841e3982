"""Dividing a corpus into pairs, unpaired records, unpaired texts, and held-out pairs."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from sayback.errors import SaybackError
from sayback.files.item import Pair
from sayback.records import Record
from sayback.settings import require_choice
from sayback.training.dev_split import hold_out

SPLITS = ("disjoint", "paper")
HELD_OUT_SHARE = 0.2  # of the distinct records: half for development and half for test, as in the paper


@dataclass(frozen=True)
class Split:
    pairs: list[Pair]
    records: list[Record]
    texts: list[str]


def split(rows: Sequence[Pair], pairs: int, kind: str, seed: int, *, similar: bool = False) -> Split:
    """Keep `pairs` rows as pairs, and unpair the rest.

    The pairs are drawn at random or, with `similar`, are those whose text is most like their values. If `kind` is
    "paper", every remaining row gives both its record and its text. If it is "disjoint", the distinct records are
    halved: one half gives records and the other texts, so that no text describes any of the unpaired records.
    """
    require_choice("split", kind, SPLITS)
    if not 0 < pairs <= len(rows):
        raise SaybackError(
            f"{pairs:,} pairs cannot be drawn from {len(rows):,} training rows",
            f"Give --pairs a number from 1 to {len(rows)}.",
        )
    stream = random.Random(seed)
    shuffled = stream.sample(rows, len(rows))
    if similar:
        shuffled.sort(key=_similarity, reverse=True)
    rest = shuffled[pairs:]
    with_record, with_text = (rest, rest) if kind == "paper" else hold_out(rest, 0.5, seed)
    texts = [row.text for row in with_text]
    stream.shuffle(texts)  # or line n of the texts would describe line n of the records
    return Split(shuffled[:pairs], [row.record for row in with_record], texts)


def three_ways(rows: Sequence[Pair], seed: int) -> list[list[Pair]]:
    """Split rows into training, development and test, with no record in more than one part."""
    train, held_out = hold_out(rows, HELD_OUT_SHARE, seed)
    return [train, *hold_out(held_out, 0.5, seed)]


def _similarity(pair: Pair) -> float:
    values = " ".join(fact.value for fact in pair.record)
    first, second = (re.findall(r"\w+", string.casefold()) for string in (values, pair.text))
    return SequenceMatcher(None, first, second).ratio()
