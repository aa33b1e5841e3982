"""Choose what a text says about a table."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random
from typing import NamedTuple

from recipes.judge.drills.tables import about_groups, about_matches, about_numbers, about_pairs
from recipes.judge.drills.tables.columns import NumberColumn
from recipes.judge.drills.tables.layout import Layout
from recipes.judge.drills.tables.statements import Ledger, Proposal
from recipes.judge.drills.tables.table import Table

_AboutTable = Callable[[Table, Random], Proposal | None]


class _AboutColumn(NamedTuple):
    """A kind of statement that can be made of any column of numbers, even of one that the table lacks."""

    propose: Callable[[Table, NumberColumn, Random], Proposal | None]


_Kind = _AboutTable | _AboutColumn

_BY_PAIRING: dict[str, _AboutTable] = {
    "change": about_pairs.change_in_row,
    "target": about_pairs.against_goal,
    "budget": about_pairs.against_goal,
    "range": about_pairs.in_range,
    "quota": about_pairs.remainder,
    "sale": about_pairs.remainder,
}


def draw_proposals(table: Table, layout: Layout, ledger: Ledger, rng: Random) -> list[Proposal]:
    """Up to five proposals. No two are about the same cells, or of the same kind and about the whole table."""
    weights = _weights(table, ledger)
    wanted = rng.choice((1, 2, 2, 3, 3, 4, 5))
    proposals: dict[object, Proposal] = {}
    for kind in rng.choices(list(weights), list(weights.values()), k=3 * wanted + 6):
        if len(proposals) < wanted and (proposal := _propose(table, kind, rng)):
            proposals.setdefault(frozenset(layout.paths(proposal.cells)) if proposal.cells.rows else kind, proposal)
    return list(proposals.values())


def _weights(table: Table, ledger: Ledger) -> dict[_Kind, float]:
    """How likely each kind of statement is. One that does not suit the table has the weight 0."""
    has_rows = table.size > 1
    if table.is_matches:
        return {about_matches.match: 12, about_groups.size: has_rows}
    weights: dict[_Kind, float] = {
        about_groups.size: 0.6 * has_rows,
        about_groups.count: 2 * has_rows,
        partial(about_groups.quantify, ledger=ledger): 4 * has_rows,
        about_groups.state: 2 * bool(table.groups),
        about_groups.member: 3 * bool(table.lists),
    }
    if table.pairing:
        return {
            **weights,
            _BY_PAIRING[table.pairing]: 8,
            about_numbers.paired_lookup: 3,
            _AboutColumn(about_numbers.lookup): 0.5 * has_rows * bool(table.numbers),
        }
    return {
        **weights,
        _AboutColumn(about_numbers.lookup): 4,
        _AboutColumn(about_numbers.bound): 1,
        _AboutColumn(about_numbers.compare_rows): 4,
        _AboutColumn(about_numbers.rank): 5,
        _AboutColumn(about_numbers.total): 3,
        about_numbers.compare_columns: 4,
        about_numbers.placing: 12 * ("ranked" in table.schema),
        about_pairs.change_in_series: 10 * table.is_series,
    }


def _propose(table: Table, kind: _Kind, rng: Random) -> Proposal | None:
    """A proposal that has false alternatives. One in four may also get an unsupported one."""
    if isinstance(kind, _AboutColumn):
        proposal = kind.propose(table, rng.choice(table.numbers), rng)
    else:
        proposal = kind(table, rng)
    if not proposal or not proposal.false:
        return None
    if rng.random() > 0.25:
        proposal.unsupported = None
    elif isinstance(kind, _AboutColumn) and table.absent_column and rng.random() < 0.7:
        of_absent_column = kind.propose(table, table.absent_column, rng)
        proposal.unsupported = of_absent_column.true[0] if of_absent_column else None
    elif proposal.of_row and table.absent_subject:
        true = proposal.true[0]
        proposal.unsupported = replace(true, slots=true.slots | {"a": table.absent_subject})
    return proposal
