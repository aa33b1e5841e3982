"""What can be said of a table, before it is put into words."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from recipes.judge.drills.tables.columns import Column
from recipes.judge.drills.tables.english import LARGEST_SPELLED, Slots

Ledger = Counter[Hashable]  # for each sort of statement: times written as true, less times written as false


@dataclass
class Statement:
    form: str  # a key of [phrasings]
    slots: Slots
    tag: Hashable = None  # what else shows in the wording, and so must be as often true as false

    @property
    def sort(self) -> Hashable:
        return self.form, self.tag


@dataclass(frozen=True)
class Cells:
    """The cells that a statement rests on. With no rows, it rests on the whole table."""

    rows: Sequence[int] = ()
    columns: Sequence[Column] = ()
    quoted: bool = True  # the statement gives an amount, so it rests on the currency too
    item: int | None = None  # an index in the first cell, if that is a list


@dataclass
class Proposal:
    """A true statement with its alternatives, from which one mark is written."""

    true: list[Statement]  # ways to say the same thing
    false: list[Statement]
    cells: Cells = field(default_factory=Cells)
    of_row: bool = False  # said of a row that the table lacks, it would be unsupported
    unsupported: Statement | None = None


class Telling(NamedTuple):
    """A statement and what it means. Two statements with different meanings cannot both be true."""

    meaning: Hashable
    statement: Statement


def contrast(actual: Telling, imagined: Iterable[Telling], cells: Cells, of_row: bool = False) -> Proposal:
    """Propose what the actual values mean. Imagined values that mean something else give the false statements."""
    false = [telling.statement for telling in imagined if telling.meaning != actual.meaning]
    return Proposal([actual.statement], false, cells, of_row)


def near_numbers(number: int, least: int = 1) -> list[int]:
    return [near for near in (number - 2, number - 1, number + 1, number + 2) if near >= least]


def number_tag(number: int) -> int | None:
    """Small numbers recur, so the ledger balances each of them. Larger ones share a tag."""
    return number if number <= LARGEST_SPELLED else None
