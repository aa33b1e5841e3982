"""Statements about columns of numbers: values, limits, comparisons, ranks and sums.

Each function returns None if the values that it drew do not suit it.
"""

from random import Random

from recipes.judge.drills.tables.columns import NumberColumn, sign_of
from recipes.judge.drills.tables.english import ordinal
from recipes.judge.drills.tables.statements import Cells, Proposal, Statement, near_numbers, number_tag
from recipes.judge.drills.tables.table import Table


def lookup(table: Table, column: NumberColumn, rng: Random) -> Proposal:
    """Propose "A costs $20". The false values come from other rows, and from like columns of the same row."""

    def says(row: int, value: int) -> Statement:
        return Statement("value", column.slots | table.slots(row) | column.value_slots(value))

    def could_be_mistaken(other: NumberColumn) -> bool:
        if (other.step, other.origin, other.is_money) != (column.step, column.origin, column.is_money):
            return False
        return (other in table.paired and column in table.paired) or column.low <= other.values[row] <= column.high

    row = rng.choice(table.rows)
    value = column.values[row]
    mistakes = [column.values[other] for other in table.draw_other_rows(rng, row)]
    mistakes += [other.values[row] for other in table.paired + table.numbers if could_be_mistaken(other)]
    false = [says(row, mistake) for mistake in mistakes if mistake != value]
    false += [says(other, value) for other in table.draw_other_rows(rng, row, most=1) if column.values[other] != value]
    return Proposal([says(row, value)], false, Cells([row], [column]), of_row=True)


def paired_lookup(table: Table, rng: Random) -> Proposal:
    return lookup(table, rng.choice(table.paired), rng)


def bound(table: Table, column: NumberColumn, rng: Random) -> Proposal | None:
    """Propose "A costs under $25", or "A costs between $15 and $25"."""
    row = rng.choice(table.rows)
    below, above = column.draw_limits(column.values[row])
    width, cells = above - below, Cells([row], [column])
    if below - width < 1 or column.origin or above + width > column.ceiling:
        return None

    def between(low: int) -> Statement:
        limits = {"x": column.figure(low), "y": column.figure(low + width)}
        return Statement("between", {**column.slots, **table.slots(row), **limits})

    def beyond(sign: int, limit: int) -> Statement:
        return Statement("bound", column.limit_slots(sign, limit) | table.slots(row), sign)

    if rng.random() < 0.3:
        return Proposal([between(below)], [between(above), between(below - width)], cells, of_row=True)
    true = beyond(1, below) if rng.random() < 0.5 else beyond(-1, above)
    return Proposal([true], [beyond(1, above), beyond(-1, below)], cells, of_row=True)


def compare_rows(table: Table, column: NumberColumn, rng: Random) -> Proposal | None:
    """Propose "A is cheaper than B", or "A costs $5 less than B" where the subtraction is easy."""

    def differs(first: int, second: int, sign: int) -> Statement:
        return Statement("compare", column.direction_slots(sign) | table.slots(first, second), sign)

    def differs_by(first: int, second: int, sign: int, gap: int) -> Statement:
        slots = column.direction_slots(sign) | table.slots(first, second) | column.difference_slots(gap)
        return Statement("gap", slots, (sign, number_tag(gap)))

    a, b = rng.sample(table.rows, 2)
    difference = column.values[a] - column.values[b]
    if not difference:
        return None
    sign, gap = sign_of(difference), abs(difference)
    is_easy = column.are_round(gap) and (gap <= 10 or column.are_round(column.values[a], column.values[b]))
    if rng.random() < 0.55 and gap <= 25 and is_easy:
        false = [differs_by(a, b, -sign, gap), differs_by(b, a, sign, gap)]
        false += [differs_by(a, b, sign, near) for near in near_numbers(gap)]
        true = [differs_by(a, b, sign, gap), differs_by(b, a, -sign, gap)]
        return Proposal(true, false, Cells([a, b], [column]), of_row=True)
    true = [differs(a, b, sign), differs(b, a, -sign)]
    false = [differs(a, b, -sign), differs(b, a, sign)]
    return Proposal(true, false, Cells([a, b], [column], quoted=False), of_row=True)


def compare_columns(table: Table, rng: Random) -> Proposal | None:
    """Propose "A had more wins than losses"."""
    comparable = [column for column in table.numbers if "family" in column.spec]
    if len(comparable) < 2:
        return None
    row = rng.choice(table.rows)
    x, y = rng.sample(comparable, 2)
    sign = sign_of(x.values[row] - y.values[row])
    if not sign:
        return None

    def differs(first: NumberColumn, second: NumberColumn, sign: int) -> Statement:
        second_slots = {f"{slot}2": second.slots[slot] for slot in ("noun", "things") if slot in second.slots}
        return Statement("columns", first.direction_slots(sign) | table.slots(row) | second_slots, sign)

    true = [differs(x, y, sign), differs(y, x, -sign)]
    false = [differs(x, y, -sign), differs(y, x, sign)]
    return Proposal(true, false, Cells([row], [x, y]), of_row=True)


def rank(table: Table, column: NumberColumn, rng: Random) -> Proposal | None:
    """Propose "the lowest price is $20", "A is the cheapest" or "B is the second cheapest"."""
    if table.size < 3 or len(set(column.values)) < table.size:
        return None

    def extreme(sign: int, row: int) -> Statement:
        slots = column.direction_slots(sign) | table.slots() | column.value_slots(column.values[row])
        return Statement("extreme", slots, sign)

    def ranks(row: int, sign: int, place: int) -> Statement:
        slots = column.direction_slots(sign) | table.slots(row) | {"nth": ordinal(place)}
        return Statement("nth" if place else "top", slots, (sign, place))

    sign = rng.choice((1, -1))
    order = sorted(table.rows, key=column.values.__getitem__, reverse=sign > 0)
    if rng.random() < 0.2:
        true = extreme(sign, order[0])
        false = [extreme(sign, order[1]), extreme(sign, rng.choice(order[1:])), extreme(-sign, order[0])]
        return Proposal([true], false, Cells(columns=[column]))
    places = range(3 if table.size > 4 else 2)
    place = 0 if rng.random() < 0.7 else rng.choice(places[1:])
    row = order[place]
    false = [ranks(other, sign, place) for other in (order[place + 1], *table.draw_other_rows(rng, row, most=2))]
    other_place = rng.choice(places)
    if order[-1 - place] != row:
        false.append(ranks(row, -sign, place))
    if other_place != place:
        false.append(ranks(row, sign, other_place))
    return Proposal([ranks(row, sign, place)], false)


def placing(table: Table, rng: Random) -> Proposal | None:
    """Propose "A won the race", "A came third" or "A finished ahead of B"."""
    if len(set(table.numbers[0].values)) < table.size:
        return None
    order, event = table.ranking(), {"event": table.schema["ranked"]}
    if rng.random() < 0.3:
        a, b = sorted(rng.sample(table.rows, 2), key=order.index)
        ahead, behind = Statement("ahead", table.slots(a, b) | event), Statement("ahead", table.slots(b, a) | event)
        return Proposal([ahead], [behind], Cells([a, b], table.numbers[:1]))
    named_places = {table.size - 1: "last", 1: "second", 0: "first"}

    def came(row: int, place: int) -> Statement:
        slots = table.slots(row) | event | {"nth": ordinal(place)}
        return Statement(named_places[place], slots) if place in named_places else Statement("place", slots, place)

    place = rng.choice((0, 0, 1, table.size - 1, rng.choice(table.rows)))
    row = order[place]
    false = [came(other, place) for other in table.draw_other_rows(rng, row)]
    false += [came(row, near) for near in near_numbers(place, least=0) if near < table.size]
    return Proposal([came(row, place)], false)


def total(table: Table, column: NumberColumn, rng: Random) -> Proposal | None:
    """Propose the sum of two rows, or of all the rows of a short table, where the addition is easy."""
    rows = [] if 2 < table.size < 5 and rng.random() < 0.5 else rng.sample(table.rows, 2)
    values = [column.values[row] for row in rows or table.rows]
    true_sum = sum(values)
    if not column.adds_up or not column.are_round(*values) or true_sum > 60:
        return None

    def comes_to(value: int) -> Statement:
        return Statement("sum" if rows else "total", column.slots | table.slots(*rows) | column.value_slots(value))

    mistakes = [*near_numbers(true_sum, least=2), true_sum + rng.choice((-10, -5, 5, 10))]
    mistakes += [values[0] + column.values[other] for other in table.draw_other_rows(rng, *rows, most=2) if rows]
    false = [comes_to(mistake) for mistake in mistakes if mistake > 1 and mistake != true_sum]
    return Proposal([comes_to(true_sum)], false, Cells(rows, [column]))
