"""Checking that values are attributed to the right element of an array.

Each element is its own subject: one variant's price does not state another's, nor that of the whole product.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sayback.checking.mentions import Mention
from sayback.checking.problems import Problem
from sayback.checking.untrained.claims import Claim
from sayback.checking.untrained.record_index import RecordIndex
from sayback.records import Fact
from sayback.records.nested import element_of
from sayback.text.language import ENGLISH


class Cell(NamedTuple):
    """A mention of a value that only the elements of one array have."""

    mention: Mention
    field: str
    holders: frozenset[str]  # the paths of the elements that have the value


class Elements:
    def __init__(self, index: RecordIndex, text: str) -> None:
        self._index, self._text = index, text
        self._holders: dict[Fact, frozenset[str]] = {}  # keyed by a value's first fact, as it may have thousands
        self._named: dict[str, list[Cell]] = {}  # by array: the last claim's cells, if they are of one element
        self._members: dict[tuple[str | None, str], Fact] = {
            (element_of(fact.path), fact.field): fact for fact in (*index.unknown, *index.facts)
        }

    def cells(self, claim: Claim) -> list[Cell]:
        found = (Cell(each, each.facts[0].field, self._holders_of(each)) for each in claim.mentions if each.facts)
        return [cell for cell in found if cell.holders]

    def check(self, claim: Claim) -> Iterator[Problem]:
        """Find values that the claim attributes to the wrong element, or to the whole record."""
        by_array: dict[str, list[Cell]] = {}
        for cell in self.cells(claim):
            by_array.setdefault(next(iter(cell.holders)).rpartition("/")[0], []).append(cell)
        earlier, self._named = self._named if _goes_on(claim) else {}, {}
        for array, cells in by_array.items():
            named = earlier.get(array, [])
            told = [*named, *cells] if {each.field for each in named}.isdisjoint(c.field for c in cells) else cells
            if len({cell.field for cell in told}) == len(told):
                self._named[array] = told
            for row in _rows(told):
                yield from self._mixed(row)
            if len(cells) == 1:
                yield from self._given_to_the_whole(claim, cells[0])

    def _holders_of(self, mention: Mention) -> frozenset[str]:
        if (first := mention.facts[0]) not in self._holders:
            holders = frozenset(element_of(fact.path) or "" for fact in mention.facts)
            is_one_array = "" not in holders and len({each.rpartition("/")[0] for each in holders}) == 1
            self._holders[first] = holders if is_one_array and self._index.is_member(first) else frozenset()
        return self._holders[first]

    def _mixed(self, row: list[Cell]) -> Iterator[Problem]:
        holders = row[0].holders
        for cell in row[1:]:
            if not holders.isdisjoint(cell.holders):
                holders &= cell.holders
            elif rival := self._members.get((min(holders), cell.field)):
                null = None if rival.value else f"The text has {{found}}, but there {rival.field} is null."
                yield Problem.at("unsupported" if null else "wrong", self._text, *cell.mention[:2], rival, null)

    def _given_to_the_whole(self, claim: Claim, cell: Cell) -> Iterator[Problem]:
        """Find an element's value attributed to the subject, which has its own: a review's stars as the shop's."""
        index, label = self._index, self._index.label(cell.mention.facts[0])
        stated = {each.facts[0] for each in claim.mentions if each.facts}
        if not (index.subject and claim.said.startswith(index.name)):
            return
        for fact in index.wholes:
            shared = label & index.label(fact)
            if shared and fact not in stated and cell.mention.facts[0] in index.literals:
                if (label - shared).isdisjoint(claim.terms) and not shared.isdisjoint(claim.terms):
                    yield Problem.at("wrong", self._text, *cell.mention[:2], fact)
                return


def _goes_on(claim: Claim) -> bool:
    """Whether the claim says more of what the last one named: "Size S is red. It costs $5.", but not "It also"."""
    keys = [word.key for word in claim.words]
    return keys[0] in ("it", "its") and ENGLISH.connectives.isdisjoint(keys)


def _rows(cells: list[Cell]) -> Iterator[list[Cell]]:
    """Group the cells into rows, each of which the claim attributes to one element.

    "S and M cost 10 and 12" is paired off in order. Otherwise a repeated field starts a new row. That row also takes
    the preceding cell, if the cell belongs to the new row's element: "in red, or for 12 in blue".
    """
    columns = [list(group) for _, group in groupby(cells, lambda cell: cell.field)]
    if any(column[1:] for column in columns) and len({len(column) for column in columns}) == 1:
        yield from map(list, zip(*columns, strict=True))
    if any(column[1:] for column in columns):
        return
    row: list[Cell] = []
    for cell in cells:
        if any(each.field == cell.field for each in row):
            is_next = row[1:] and row[0].holders.isdisjoint(row[-1].holders) and row[-1].holders & cell.holders
            moved = [row.pop()] if is_next and len(cells) % len(row) else []
            yield row
            row = moved
        row.append(cell)
    yield row
