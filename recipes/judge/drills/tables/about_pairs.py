"""Statements about two values that are read together: a change, a target, a range, or what is left of a whole."""

from random import Random

from recipes.judge.drills.tables.columns import NumberColumn, sign_of
from recipes.judge.drills.tables.english import Slots
from recipes.judge.drills.tables.statements import (
    Cells,
    Proposal,
    Statement,
    Telling,
    contrast,
    near_numbers,
    number_tag,
)
from recipes.judge.drills.tables.table import Table
from recipes.judge.drills.tables.words import choices

_MEASURE_OF_ROW = ("{a}'s {noun}", "the {noun} {of} {a}")


def change_in_row(table: Table, rng: Random) -> Proposal:
    """Propose "A's price rose", from a row's previous and current values."""
    assert table.measure
    row = rng.choice(table.rows)
    old, new = (column.values[row] for column in table.paired)
    slots: Slots = {**table.slots(row), "what": _MEASURE_OF_ROW, "when": ""}
    actual, imagined = _tell_change(table.measure, old, new, _draw_detail(old, new, rng), slots)
    return contrast(actual, imagined, Cells([row], table.paired[::-1]), of_row=True)


def change_in_series(table: Table, rng: Random) -> Proposal:
    """Propose "revenue fell from March to April", from two consecutive rows."""
    column, row = rng.choice(table.numbers), rng.randrange(1, table.size)
    old, new = column.values[row - 1 : row + 1]
    detail = _draw_detail(old, new, rng)
    when = " between {a} and {b}" if detail == "_to" else (" between {a} and {b}", " from {a} to {b}")
    slots: Slots = {**table.slots(row - 1, row), "what": "the {noun}", "when": when}
    actual, imagined = _tell_change(column, old, new, detail, slots)
    return contrast(actual, imagined, Cells([row, row - 1], [column]))


def _draw_detail(old: int, new: int, rng: Random) -> str:
    """The ending of a change's form: none for its direction alone, "_by" for its size, "_to" for both values."""
    return rng.choice(("", "", "_by", "_to") if abs(new - old) <= 25 else ("", "_to"))


def _tell_change(column: NumberColumn, old: int, new: int, detail: str, slots: Slots) -> tuple[Telling, list[Telling]]:
    """The actual change, and near ones."""

    def tell(before: int, after: int) -> Telling:
        sign = sign_of(after - before)
        form = f"moved{detail}" if sign else "stayed_at" if detail == "_to" else "stayed"
        all_slots = column.direction_slots(sign or 1) | slots | column.difference_slots(abs(after - before))
        all_slots |= {"x": column.figure(before), "y": column.figure(after)}
        meaning = {"": sign, "_by": after - before, "_to": (before, after)}[detail]
        return Telling(meaning, Statement(form, all_slots, sign))

    near_values = [old, old + column.draw_nudge(), old - column.draw_nudge(), new + 1, new - 1]
    imagined = [(new, old), *((old, near) for near in near_values)]
    if old == new:
        imagined += [(old + 1, old + 1), (old - 1, old - 1)]
    return tell(old, new), [tell(*values) for values in imagined if 0 < min(values) <= max(values) <= column.ceiling]


def against_goal(table: Table, rng: Random) -> Proposal:
    """Propose "A beat its target", or "A went $200 over budget"."""
    assert table.measure
    column, kind = table.measure, table.pairing
    row, with_gap = rng.choice(table.rows), rng.random() < 0.45
    goal, actual = (paired.values[row] for paired in table.paired)

    def tell(gap: int) -> Telling:
        sign = sign_of(gap)
        slots = column.direction_slots(sign or 1) | table.slots(row) | column.difference_slots(abs(gap))
        slots |= {"goal": kind, "passed": f"{{{kind}}}", "t": column.figure(goal)}
        form = "on_goal" if not sign else "goal_by" if with_gap else "goal"
        return Telling(gap if with_gap else sign, Statement(form, slots, (kind, sign)))

    gap = actual - goal
    near_gaps = (-gap, 0, gap + 1, gap - 1, column.draw_nudge(), -column.draw_nudge())
    cells = Cells([row], table.paired[::-1])
    return contrast(tell(gap), [tell(near) for near in near_gaps if goal + near > 0], cells, of_row=True)


def in_range(table: Table, rng: Random) -> Proposal:
    """Propose "A's pressure is within range", "is out of range" or "is above the maximum"."""
    assert table.measure
    column = table.measure
    row, names_limit = rng.choice(table.rows), rng.random() < 0.5
    low, high, reading = (paired.values[row] for paired in table.paired)
    slots: Slots = {**table.slots(row), "what": _MEASURE_OF_ROW, "x": column.figure(low), "y": column.figure(high)}
    limit_slots: dict[int, Slots] = {
        1: {"limit": ("maximum", "upper limit"), "high": "high", "t": "{y}"},
        -1: {"limit": ("minimum", "lower limit"), "high": "low", "t": "{x}"},
    }

    def tell(sign: int) -> Telling:
        if sign and names_limit:
            return Telling(sign, Statement("beyond", column.direction_slots(sign) | slots | limit_slots[sign], sign))
        form = "outside" if sign else "inside"
        return Telling(form, Statement(form, column.slots | slots))

    actual = tell((reading > high) - (reading < low))
    return contrast(actual, map(tell, (-1, 0, 1)), Cells([row], table.paired[::-1]), of_row=True)


def remainder(table: Table, rng: Random) -> Proposal | None:
    """Propose "A has 20 GB left", or "A is $15 off"."""
    row, (parts, wholes) = rng.choice(table.rows), table.paired
    part, whole = parts.values[row], wholes.values[row]
    if part == whole:
        return None
    slots: Slots = {**table.slots(row), "left": choices(wholes.spec.get("left", "")), "t": wholes.figure(whole)}

    def tell(left: int) -> Telling:
        form = "left" if table.pairing == "quota" else "saving"
        return Telling(left, Statement(form, slots | wholes.difference_slots(left), (table.pairing, number_tag(left))))

    mistakes = [*near_numbers(whole - part), part]
    mistakes += [wholes.values[other] - parts.values[other] for other in table.draw_other_rows(rng, row)]
    imagined = [tell(mistake) for mistake in mistakes if 0 < mistake < whole and mistake <= 12]
    return contrast(tell(whole - part), imagined, Cells([row], table.paired), of_row=True)
