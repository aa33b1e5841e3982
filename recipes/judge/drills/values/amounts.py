"""Clauses about amounts: exact, converted, or rounded under a hedge such as "just over"."""

from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from random import Random
from typing import Any

from recipes.judge.drills.values.english import with_article
from recipes.judge.drills.values.marks import SUBJECT, Marker, Statement, Style, Truth, truth
from recipes.judge.drills.values.quantities import (
    CURRENCIES,
    MILLION,
    Quantity,
    QuantityStore,
    draw_near_numbers,
    draw_number,
    plain,
)
from recipes.judge.drills.values.ranges import range_clause, rating_clause
from recipes.judge.drills.values.record import DraftRecord
from recipes.judge.drills.values.words import vocabulary

# "About" is true of a number that is within the first share of the value, and wrong beyond the second.
_CLOSE, _FAR = Decimal("0.05"), Decimal("0.25")
_MILLIONS_OF_DOLLARS = "musd"


@dataclass
class _Field:
    """An amount that the record has."""

    noun: str
    quantity: Quantity
    paths: list[str]
    units: str  # those that its entry in words.toml allows
    least: Decimal
    step: Decimal
    predicates: list[str]


def amount_clauses(record: DraftRecord, wanted: int, marker: Marker) -> list[str]:
    """Store amounts in the record, and write up to `wanted` clauses about them."""
    rng = marker.rng
    parents = [rng.choice(vocabulary()["amounts"]["groups"])] if rng.random() < 0.25 else []
    entries = rng.sample(record.domain["amounts"], min(wanted + rng.randint(1, 3), 8))
    needs_dollars = any(units == _MILLIONS_OF_DOLLARS for _, units, *_ in entries)
    currency = "usd" if needs_dollars else rng.choice(("usd", *CURRENCIES))
    manner = rng.choice(("key", "key", "scaled", "scaled", "value", "sibling", "object"))
    store = QuantityStore(record, parents, manner, currency)
    fields = [_draw_field(entry, store, rng) for entry in entries]

    clauses = [range_clause(store, marker)] if rng.random() < 0.35 else []
    if len(clauses) < wanted and "numbered" not in record.domain and rng.random() < 0.2:
        clauses.append(rating_clause(store, marker))
    for field in fields[: wanted - len(clauses)]:
        others = [other.quantity for other in fields if other is not field]
        told = [(quantity, "exact") for quantity in _draw_exact(field, others, currency, rng)]
        if field.least > 0 and rng.random() < 0.5:
            told += _draw_hedged(field, rng)
        statements = [_says(field, quantity, hedge) for quantity, hedge in told if _is_tidy(quantity.number)]
        clauses.append(marker.clause(field.paths, statements))
    rng.shuffle(clauses)
    return clauses


def _draw_field(entry: list[Any], store: QuantityStore, rng: Random) -> _Field:
    noun, units, *_ = entry
    least, most, step = map(Decimal, entry[2:5])
    unit = store.draw_unit(units, rng)
    number = draw_number(least, most, step, rng)
    if unit == _MILLIONS_OF_DOLLARS:
        paths = [store.put(f"{noun} {unit}", value=plain(number))]
        return _Field(noun, Quantity(number * MILLION, "usd"), paths, units, least, step * MILLION, entry[5:])
    quantity = Quantity(number, unit)
    return _Field(noun, quantity, store.store(noun, quantity), units, least, step, entry[5:])


def _is_tidy(number: Decimal) -> bool:
    """True if the number is not zero, and has at most two decimals."""
    return number != 0 and number * 100 % 1 == 0


def _draw_exact(field: _Field, others: list[Quantity], currency: str, rng: Random) -> list[Quantity]:
    """Quantities that a writer might give for the field: its own, conversions of it, and the usual mistakes."""
    number, unit = field.quantity
    unit_spec, can_be_negative = vocabulary()["units"][unit], field.least < 0
    quantities = [field.quantity] * 2 + [Quantity(near, unit) for near in draw_near_numbers(number, field.step, rng)]
    of_like_size = [other for other in others if 0.02 < abs((other.converted(unit) or 0) / number) < 50]
    quantities += [other for other in of_like_size if other.number > 0 or can_be_negative] * 2
    for other_unit in unit_spec.get("told", ()):
        converted = field.quantity.converted(other_unit)
        if converted and _is_tidy(converted) and Decimal("0.5") <= converted < 5000:
            miscalculated = rng.choice((converted * 10, converted + 1, converted * 2))
            quantities += [Quantity(converted, other_unit), Quantity(miscalculated, other_unit)]
    quantities += [Quantity(number, other_unit) for other_unit in unit_spec.get("mistaken", ())]
    if unit in CURRENCIES:
        scales = ("1000", "0.001", "10") if field.units == _MILLIONS_OF_DOLLARS else ("100", "0.01")
        quantities += [Quantity(number * Decimal(scale), unit) for scale in scales]
        if "pct" in field.units:
            quantities.append(Quantity(number, "pct"))
    if unit == "pct":
        quantities.append(Quantity(number / rng.choice((10, 100)), unit))
        if "money" in field.units:
            quantities.append(Quantity(number, currency))
    if can_be_negative:
        quantities += [Quantity(-number, unit)] * 3
    return quantities


def _draw_hedged(field: _Field, rng: Random) -> list[tuple[Quantity, str]]:
    """Round numbers near the field's, and one far from it, each under three hedges."""
    number, unit = field.quantity
    far_roundings = _roundings(number * Decimal(rng.choice(("0.6", "1.5"))))
    roundings = [*_roundings(number), rng.choice(far_roundings[: 4 if number > 200 else 2])]
    if field.step >= 1 or number >= 10:
        roundings = [rounded for rounded in roundings if rounded % 1 == 0]
    if unit == "count":
        roundings = [rounded for rounded in roundings if rounded > 1]
    hedges = rng.sample([hedge for hedge in vocabulary()["amounts"]["hedges"] if hedge != "exact"], 3)
    return [(Quantity(rounded, unit), hedge) for hedge in hedges for rounded in roundings]


def _roundings(number: Decimal) -> list[Decimal]:
    """The number rounded down and up to one significant digit, then to two."""
    steps = [Decimal(10) ** (number.adjusted() - digits) for digits in (0, 1)]
    return [(number / step).to_integral_value(way) * step for step in steps for way in (ROUND_FLOOR, ROUND_CEILING)]


def _says(field: _Field, told: Quantity, hedge: str) -> Statement:
    words = vocabulary()["amounts"]

    def slots(style: Style) -> dict[str, str]:
        amount = style.choose("hedge", words["hedges"][hedge]).format(told.in_words(style))
        if told.unit == "count":
            amount = amount.replace("less than", "fewer than")
        return {"amount": amount, "noun": field.noun, "a_noun": with_article(field.noun)}

    significant_digits = None if hedge == "exact" else len(told.number.normalize().as_tuple().digits)
    thousands = max(told.number.adjusted(), 0) // 3
    tags = (("hedge", hedge, significant_digits), ("size", told.unit, told.number < 0, thousands))
    predicates = [f"{SUBJECT} {predicate.format('{amount}')}" for predicate in field.predicates]
    label = _truth_of_amount(field.quantity.converted(told.unit), hedge, told.number)
    return Statement(label, tags, words["phrasings"] + predicates * 5, slots)


def _truth_of_amount(value: Decimal | None, hedge: str, told: Decimal) -> Truth:
    """Whether the value is exactly `told`, about `told`, and so on. The value is None if the units do not convert."""
    if hedge == "exact":
        return truth(value == told)
    if value is None or value == told:
        return Truth.DOUBTFUL
    is_close, is_far = abs(value - told) <= told * _CLOSE, abs(value - told) >= max(value, told) * _FAR
    if hedge == "about":
        return truth(is_close, is_clearly_false=is_far)
    is_on_right_side = (value > told) == hedge.endswith("over")
    if hedge.startswith("just"):
        return truth(is_on_right_side and is_close, is_clearly_false=is_far or not is_on_right_side)
    return truth(is_on_right_side)
