"""Writing an amount in the unit and the notation of a column's other amounts, where that is exact and certain."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple, TypeVar

from sayback.records.fields import field_words
from sayback.records.schema import Field
from sayback.text.language import Language
from sayback.text.numbers import NUMERAL, parse_amount
from sayback.text.units import converted, is_same_unit, kinds_of, spellings
from sayback.text.values import Measure, parse_value

T = TypeVar("T")

_PARTS = re.compile(rf"(?P<before>[^\d.,−-]*)(?P<digits>[-−]?{NUMERAL})(?P<after>\D*(?:[²³]|(?<=m)2)?)")
# Units whose size depends on the country or the calendar, so that no conversion to another kind of unit is certain.
_VARYING = ({"gallon"}, {"fluid-ounce"}, {"acre"}, {"horsepower"}, {"month", "year"})
_PLAUSIBLE = 10  # an amount with no unit is in the column's only if it is within this factor of the column's range
_SYMBOL = 3  # letters. A longer unit is a word, which has a singular


class _Cell(NamedTuple):
    amount: Decimal
    unit: str
    before: str
    digits: str
    after: str  # with any scale, as in "10k"
    scale: Decimal


class Amounts:
    """The amounts of a column, whose `values` are counted. With none, the field's only unit is the column's.

    >>> from sayback.text.language import ENGLISH
    >>> amounts = Amounts("weight", Field("number"), {"640 g": 1, "1,100 g": 1}, ENGLISH)
    >>> amounts.write("1.2kg"), amounts.write("about 2 kg")
    ('1,200 g', None)
    """

    def __init__(self, name: str, field: Field, values: Mapping[str, int], language: Language) -> None:
        self._language, self._mark = language, _decimal_mark(values) or field.decimal_mark
        self._cells = Counter[_Cell]()
        for value, count in values.items():
            if cell := self._cell(value):
                self._cells[cell] += count
        self._has_range = bool(self._cells)
        if not values and len(field.units) == 1 and not field.implied_units:
            self._cells[_Cell(Decimal(0), field.units[0], "", "0", f" {field.units[0]}", Decimal(1))] = 1
        self.is_usual = 2 * self._cells.total() > sum(values.values())
        units = [cell.unit for cell in self._cells if cell.unit] or [*field.units, *filter(None, field.implied_units)]
        named = re.findall(r"(?<=\W)[^\W\d_]+(?=\W*$)", field_words(name).casefold())  # "weight (g)"
        units = units or [unit for unit in named if kinds_of(unit, language) and unit not in language.function_words]
        self._only = units[0] if units and all(is_same_unit(units[0], unit, language) for unit in units) else ""

    def write(self, value: str) -> str | None:
        """The value as the column would have it, or None if it is no plain amount or that is not certain."""
        if not (self._cells and (found := self._read(value))):
            return None
        unit = _commonest((cell.unit, count) for cell, count in self._cells.items())
        cells = {cell: count for cell, count in self._cells.items() if cell.unit == unit}
        if (amount := self._in_unit(found, unit or self._only, cells)) is None:
            return None
        if len(unit) > _SYMBOL:
            same = (cell for cell in self._cells if is_same_unit(cell.unit, unit, self._language))
            cells = {cell: self._cells[cell] for cell in same if (cell.amount == 1) == (amount == 1)}
        if not cells:
            return None
        before, after, scale = _commonest(((c.before, c.after, c.scale), count) for c, count in cells.items())
        if kinds_of(found.unit, self._language) == {"digital"} and re.search(r"[A-Z]b", value + after):
            return None  # bits and bytes differ only in their case
        digits = self._digits(amount / Fraction(scale), [cell for cell in cells if cell.scale == scale])
        return digits and before + digits + after

    def _cell(self, value: str) -> _Cell | None:
        parts, measure = _PARTS.fullmatch(value), _plain(parse_value(value, self._language, self._mark))
        if not (parts and measure) or (written := parse_amount(parts["digits"], self._mark)) is None:
            return None
        scale = measure.amount / written if written else Decimal(1)
        return _Cell(measure.amount, measure.unit, parts["before"], parts["digits"], parts["after"], scale)

    def _read(self, value: str) -> Measure | None:
        """A value such as 1.200 has two readings. It is certain only if the text's language groups digits so."""
        by_point, by_comma = (_plain(parse_value(value, self._language, mark)) for mark in ".,")
        if by_point == by_comma:
            return by_point
        if not (by_point and by_comma):
            return None
        mark = self._language.decimal_mark if self._language.code else self._mark
        usual, other = (by_point, by_comma) if mark == "." else (by_comma, by_point)
        return usual if abs(usual.amount) > abs(other.amount) else None

    def _in_unit(self, found: Measure, unit: str, cells: Iterable[_Cell]) -> Fraction | None:
        if found.unit == unit:
            return Fraction(found.amount)
        if not found.unit:  # "5k" is not 5000 km
            sizes = [abs(cell.amount) for cell in cells]
            is_plausible = min(sizes) / _PLAUSIBLE <= abs(found.amount) <= max(sizes) * _PLAUSIBLE
            return Fraction(found.amount) if self._only and self._has_range and is_plausible else None
        ours, theirs = (spellings(self._language).get(each, frozenset()) for each in (unit, found.unit))
        if kinds_of(unit, self._language) == {"money"}:
            return Fraction(found.amount) if ours == theirs else None  # a dollar may be any country's
        if unit and is_same_unit(found.unit, unit, self._language):
            return Fraction(found.amount)
        names = [{meaning.partition("-")[2] for meaning in meanings} for meanings in (ours, theirs)]
        if any(group.isdisjoint(names[0]) != group.isdisjoint(names[1]) for group in _VARYING):
            return None
        amounts = converted(found.amount, found.unit, unit, self._language)
        return amounts.pop() if len(amounts) == 1 else None

    def _digits(self, amount: Fraction, cells: list[_Cell]) -> str | None:
        """The amount with the cells' marks and decimal places, or None if no decimal is exactly that amount."""
        decimal = (Decimal(amount.numerator) / amount.denominator).normalize()
        if Fraction(decimal) != amount:
            return None
        grouping = "," if self._mark == "." else "."
        large = [(grouping in cell.digits, self._cells[cell]) for cell in cells if cell.amount >= 1000 * cell.scale]
        places = {len(cell.digits.partition(self._mark)[2]) for cell in cells}
        fewest = places.pop() if len(places) == 1 and any(cell.digits.endswith("0") for cell in cells) else 0
        places_needed = max(fewest, -int(decimal.as_tuple().exponent))
        is_grouped: bool = _commonest(large) if large else False
        written = f"{decimal:{',' if is_grouped else ''}.{places_needed}f}"
        return written.translate(str.maketrans(".,", self._mark + grouping))


def _plain(value: object) -> Measure | None:
    """The value if it is a quantity, and no bound, range or date."""
    return value if isinstance(value, Measure) and value == Measure(value.amount, value.unit) else None


def _decimal_mark(values: Iterable[str]) -> str | None:
    marks = {mark for value in values for mark in re.findall(r"(?<=\d)[.,](?=\d{1,2}(?![\d.,]))", value)}
    return marks.pop() if len(marks) == 1 else None


def _commonest(counted: Iterable[tuple[T, int]]) -> T:
    """Of those that are equally common, the first."""
    totals = Counter[T]()
    for thing, count in counted:
        totals[thing] += count
    return totals.most_common(1)[0][0]
