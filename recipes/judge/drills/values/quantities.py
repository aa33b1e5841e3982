"""A quantity is a number and a unit. Draw one, convert it, put it into words, and store it in a record."""

import re
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import NamedTuple

from recipes.judge.drills.values.english import spelled
from recipes.judge.drills.values.marks import Style
from recipes.judge.drills.values.record import DraftRecord
from recipes.judge.drills.values.words import vocabulary

CURRENCIES = ("usd", "eur", "gbp")
MILLION, _BILLION = 10**6, 10**9


class Quantity(NamedTuple):
    number: Decimal
    unit: str  # a key of [units]

    def converted(self, unit: str) -> Decimal | None:
        """The number in another unit, or None if there is no exact conversion."""
        source, target = vocabulary()["units"][self.unit], vocabulary()["units"][unit]
        if source.get("base", self.unit) != target.get("base", unit):
            return None
        return self.number * Decimal(source.get("size", 1)) / Decimal(target.get("size", 1))

    def in_words(self, style: Style) -> str:
        forms, size = vocabulary()["units"][self.unit]["forms"], abs(self.number)
        form = style.choose("unit", forms)
        is_round_millions = size >= MILLION and size % 10_000 == 0
        if is_round_millions and (size >= 100 * MILLION or style.sometimes("million", 3, out_of=4)):
            number = f"{plain(size / _BILLION)} billion" if size >= _BILLION else f"{plain(size / MILLION)} million"
        elif (words := spelled(self.number)) and style.sometimes("words", 1, out_of=6):
            number, form = words, forms[-1]
        elif self.unit in CURRENCIES and size % 1:
            number = f"{size:,.2f}"
        else:
            has_commas = style.sometimes("commas", 3, out_of=4) or size >= 10_000
            number = format(plain(size), "," if has_commas else "")
        return ("-" if self.number < 0 else "") + _inflected(form, size).format(number)


def _inflected(form: str, number: Decimal) -> str:
    return re.sub(r"\((e?s)\)", "" if number == 1 else r"\1", form)


def plain(number: Decimal) -> int | float:
    """The number as JSON holds it."""
    return int(number) if number == int(number) else float(number)


def draw_number(low: Decimal, high: Decimal, step: Decimal, rng: Random) -> Decimal:
    """A multiple of the step, other than zero."""
    return step * rng.randint(int(low / step), int(high / step)) or step


def draw_near_numbers(number: Decimal, step: Decimal, rng: Random) -> list[Decimal]:
    """Other numbers of the same sign: a step or two away, several steps away, and one off in the first digit."""
    candidates = [
        number + step * rng.choice((-2, -1, 1, 2)),
        number + step * rng.choice((-10, -5, 5, 10)),
        number + Decimal(10) ** number.adjusted() * rng.choice((-1, 1)),
    ]
    return [near for near in candidates if near * number > 0 and near % step == 0] or [number * 2]


@dataclass
class QuantityStore:
    """Writes quantities into a record, all in one manner.

    | Manner | Example |
    |---|---|
    | key | `"fee_usd": 12` |
    | scaled | `"fee_cents": 1200, "currency": "USD"` |
    | value | `"fee": "$12"` |
    | sibling | `"weight": 3, "weight_unit": "kg"` |
    | object | `"weight": {"value": 3, "unit": "kg"}` |
    """

    record: DraftRecord
    parents: list[str]
    manner: str
    currency: str

    def put(self, *keys: str, value: object) -> str:
        return self.record.put(*self.parents, *keys, value=value)

    def draw_unit(self, units: str, rng: Random) -> str:
        """One of the units of an entry in words.toml, where "money" is the record's currency."""
        return rng.choice(units.replace("money", self.currency).split())

    def store(self, key: str, quantity: Quantity) -> list[str]:
        """Store a quantity, and return the paths of its number and of its unit."""
        (number, unit), manner, put = quantity, self.manner, self.put
        is_money = unit in CURRENCIES
        name = unit.upper() if is_money or unit in ("mb", "gb", "tb") else "percent" if unit == "pct" else unit
        if unit == "count":
            return [put(key, value=plain(number))]
        if manner == "scaled" and unit == "pct":
            return [put(key if key.endswith("rate") and number > 30 else f"{key} fraction", value=plain(number / 100))]
        if manner == "scaled" and is_money:
            coins = "pence" if unit == "gbp" else "cents"
            return [put(f"{key} {coins}", value=plain(number * 100)), put("currency", value=name)]
        if manner == "value":
            form = _inflected(vocabulary()["units"][unit]["forms"][0], number)
            return [put(key, value=form.format(f"{number:.2f}" if is_money and number % 1 else plain(number)))]
        if manner == "object":
            return [put(key, "value", value=plain(number)), put(key, "currency" if is_money else "unit", value=name)]
        if manner == "sibling":
            return [put(key, value=plain(number)), put("currency" if is_money else f"{key} unit", value=name)]
        return [put(f"{key} {unit}", value=plain(number))]
