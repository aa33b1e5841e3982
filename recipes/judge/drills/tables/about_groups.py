"""Statements about which rows something holds of, and of how many: states, lists, counts and quantifiers."""

from random import Random

from recipes.judge.drills.tables.columns import sign_of
from recipes.judge.drills.tables.english import LARGEST_SPELLED, Slots, fill, plural_predicate
from recipes.judge.drills.tables.statements import Cells, Ledger, Proposal, Statement, near_numbers
from recipes.judge.drills.tables.table import Group, Table

_MOST_SURPLUS = 4  # a quantifier that has been true this much more often than false waits for the ledger to level


def size(table: Table, rng: Random) -> Proposal:
    """Propose "there are four plans"."""

    def has_rows(count: int) -> Statement:
        return Statement("size", table.slots() | {"n": table.row_count(count)}, count)

    false = [has_rows(near) for near in near_numbers(table.size, least=2) if near <= LARGEST_SPELLED]
    return Proposal([has_rows(table.size)], false)


def member(table: Table, rng: Random) -> Proposal | None:
    """Propose "A comes in red", for an item of a row's list."""
    if not (column := table.lists):
        return None

    def has(row: int, item: str) -> Statement:
        predicates = tuple(predicate.replace("#", item) for predicate in column.predicates)
        return Statement("is", table.slots(row) | {"p": predicates}, item)

    row, lists = rng.choice(table.rows), column.values
    index = rng.randrange(len(lists[row]))
    item = lists[row][index]
    items_elsewhere = [other_item for other in table.draw_other_rows(rng, row) for other_item in lists[other]]
    false = [has(row, other_item) for other_item in items_elsewhere if other_item not in lists[row]]
    false += [has(other, item) for other in table.draw_other_rows(rng, row) if item not in lists[other]]
    return Proposal([has(row, item)], false, Cells([row], [column], item=index), of_row=True)


def state(table: Table, rng: Random) -> Proposal | None:
    """Propose "A is in stock"."""

    def is_in(row: int, group: Group) -> Statement:
        return Statement("is", table.slots(row) | {"p": group.predicates}, group.name)

    row = rng.choice(table.rows)
    group = next((group for group in table.groups if row in group.rows), None)
    if not group:
        return None
    false = [is_in(row, other_group) for other_group in table.groups if row not in other_group.rows]
    false += [is_in(other, group) for other in table.draw_other_rows(rng, row) if other not in group.rows]
    return Proposal([is_in(row, group)], false, Cells([row], group.columns, quoted=False), of_row=True)


def count(table: Table, rng: Random) -> Proposal | None:
    """Propose "two of the plans are in stock"."""
    group = _draw_group(table, rng)
    if not group or not 0 < len(group.rows) < table.size or table.size < 3:
        return None
    slots = table.slots() | _predicate_slots(group)

    def holds_of(number: int) -> Statement:
        noun, predicate = ("{row}", "{p}") if number == 1 else ("{rows}", "{ps}")
        return Statement("count", slots | {"n": table.row_count(number), "n_rows": noun, "n_p": predicate}, number)

    number = len(group.rows)
    mistakes = [*near_numbers(number), table.size - number]
    return Proposal([holds_of(number)], [holds_of(other) for other in mistakes if number != other < table.size])


def quantify(table: Table, rng: Random, ledger: Ledger) -> Proposal | None:
    """Propose "all", "none", "some", "only A", "all but A", "both", "neither" or "A, unlike B"."""
    if not (group := _draw_group(table, rng)):
        return None
    every_row = set(table.rows)
    candidates: list[tuple[str, tuple[int, ...]]]
    if table.size == 2 or rng.random() < 0.3:
        a, b = rng.sample(table.rows, 2)
        candidates = [("both", (a, b)), ("neither", (a, b)), ("unlike", (a, b)), ("unlike", (b, a))]
        cells = Cells([a, b], group.columns, quoted=False)
    else:
        candidates = [(form, ()) for form in ("all", "none", "some")]
        candidates += [(form, (row,)) for form in ("only", "except") for row in table.rows]
        cells = Cells()

    # A false statement is kept if it would hold were the predicate reversed, or were a row or two otherwise.
    near_groups = [every_row - group.rows, group.rows ^ set(rng.sample(table.rows, 2))]
    near_groups += [group.rows ^ {row} for row in table.rows]
    true, false = [], []
    for form, rows in candidates:
        statement = Statement(form, _predicate_slots(group) | table.slots(*rows), group.name)
        if _holds(form, rows, group.rows, every_row):
            true.append(statement)
        elif any(_holds(form, rows, members, every_row) for members in near_groups):
            false.append(statement)
    chosen = min(true, key=lambda statement: ledger[statement.sort] + rng.random())
    return Proposal([chosen], false, cells) if ledger[chosen.sort] < _MOST_SURPLUS else None


def _holds(quantifier: str, rows: tuple[int, ...], members: set[int], every_row: set[int]) -> bool:
    """True if the quantifier, said of the rows, holds of a group with these members."""
    named = set(rows)
    return {
        "all": members == every_row,
        "none": not members,
        "some": bool(members),
        "only": members == named,
        "except": members == every_row - named,
        "both": named <= members,
        "neither": not named & members,
        "unlike": [row in members for row in rows] == [True, False],
    }[quantifier]


def _draw_group(table: Table, rng: Random) -> Group | None:
    """One of the table's groups, or the rows that are beyond some limit."""
    if table.groups and (not table.numbers or rng.random() < 0.8):
        return rng.choice(table.groups)
    if not table.numbers:
        return None
    column, sign = rng.choice(table.numbers), rng.choice((1, -1))
    value = rng.choice((min(column.values), max(column.values), rng.choice(column.values)))
    limit = rng.choice(column.draw_limits(value))
    if limit in column.values or not 2 <= limit <= column.ceiling or column.origin:
        return None
    predicate = fill("{says}", column.limit_slots(sign, limit), rng)
    rows = {row for row in table.rows if sign_of(column.values[row] - limit) == sign}
    return Group(f"limit {sign}", (predicate,), rows, [column])


def _predicate_slots(group: Group) -> Slots:
    """The group's predicates in the singular and the plural. Denials are left out: "none is not" is unclear."""
    singular = tuple(predicate for predicate in group.predicates if " not " not in predicate)
    return {"p": singular, "ps": tuple(map(plural_predicate, singular))}
