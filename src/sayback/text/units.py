"""Units and currencies: their spellings in a language, from Babel, and exact conversions, from Pint.

A unit is held as it was written, in lower case. One spelling may mean several units, as "pounds" does.
"""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import cache, lru_cache
from typing import Any

from babel import Locale
from babel.numbers import get_currency_name, get_currency_symbol
from babel.units import format_unit

from sayback.text.language import Language

# Units by dimension, under their names in Unicode's CLDR.
_UNITS = {
    "length": "millimeter centimeter meter kilometer inch foot yard mile",
    "area": "square-centimeter square-meter square-kilometer square-inch square-foot square-mile hectare acre",
    "volume": "milliliter centiliter liter cubic-centimeter cubic-meter cubic-inch gallon fluid-ounce",
    "mass": "microgram milligram gram kilogram tonne ounce pound",
    "duration": "millisecond second minute hour day week month year",
    "speed": "kilometer-per-hour mile-per-hour meter-per-second",
    "digital": "kilobyte megabyte gigabyte terabyte",
    "frequency": "hertz kilohertz megahertz gigahertz",
    "power": "watt kilowatt horsepower",
    "energy": "kilocalorie kilojoule kilowatt-hour",
    "electric": "volt ampere milliampere",
    "temperature": "celsius fahrenheit",
    "concentr": "percent",
}
# Never converted: a gigabyte is 1,000 or 1,024 megabytes, and the other two have no fixed ratio.
_INEXACT = ("digital", "temperature", "money")
CURRENCY_SIGNS = {"$": "USD CAD AUD NZD MXN", "£": "GBP", "€": "EUR", "¥": "JPY CNY", "₹": "INR"}
CURRENCIES = "USD CAD AUD NZD MXN GBP EUR JPY CNY INR CHF CZK PLN SEK NOK DKK".split()  # noqa: SIM905
_INFORMAL = {"lbs": "mass-pound", "kilo": "mass-kilogram", "kilos": "mass-kilogram", "kph": "speed-kilometer-per-hour"}
_INFORMAL |= {"kgs": "mass-kilogram", "kms": "length-kilometer"}
_INFORMAL |= {"h": "duration-hour", "m2": "area-square-meter", '"': "length-inch"}
_INFORMAL |= {"sqm": "area-square-meter", "sqft": "area-square-foot", "pct": "concentr-percent"}
_INFORMAL |= {"µg".casefold(): "mass-microgram", "mcg": "mass-microgram"}
_INFORMAL |= {"kmh": "speed-kilometer-per-hour", "s": "duration-second", "hrs": "duration-hour"}
_INFORMAL |= {"mins": "duration-minute", "secs": "duration-second", "percentage": "concentr-percent"}


@cache
def spellings(language: Language) -> dict[str, frozenset[str]]:
    """Map each spelling, in this language or in English, to the units that it may mean."""
    found: dict[str, set[str]] = {}
    for code in dict.fromkeys(filter(None, ("en", "en_GB", language.code))):
        for spelling, unit in _spelled(Locale.parse(code)):
            found.setdefault(" ".join(spelling.casefold().split()).rstrip("."), set()).add(unit)
    return {spelling: frozenset(units) for spelling, units in found.items() if spelling}


def _spelled(locale: Locale) -> Iterator[tuple[str, str]]:
    yield from _INFORMAL.items()
    for sign, codes in CURRENCY_SIGNS.items():
        yield from ((sign, f"money-{code}") for code in codes.split())
    for count in (1, 2, 5):  # some languages have several plurals
        for kind, names in _UNITS.items():
            for unit in (f"{kind}-{name}" for name in names.split()):
                for length in ("long", "short"):
                    written = format_unit(count, unit, length, locale=locale)
                    if str(count) in written:
                        yield written.replace(str(count), "", 1), unit
        for code in CURRENCIES:
            name = get_currency_name(code, count, locale)
            for spelling in (code, name, name.split()[-1], get_currency_symbol(code, locale)):
                yield spelling, f"money-{code}"


def is_same_unit(first: str, second: str, language: Language) -> bool:
    """Whether two spellings may mean the same unit. Unknown units, such as "pockets", are compared by stem."""
    if first == second:
        return True
    known = spellings(language)
    if first in known and second in known:
        return not known[first].isdisjoint(known[second])
    return language.stem(first) == language.stem(second)


def kinds_of(unit: str, language: Language) -> set[str]:
    """The dimensions that a unit may measure, such as "length". Empty for an unknown unit."""
    return {meaning.partition("-")[0] for meaning in spellings(language).get(unit, ())}


def is_same_amount(first: Decimal, first_unit: str, second: Decimal, second_unit: str, language: Language) -> bool:
    """Whether the two amounts are equal, after any exact conversion of units."""
    if is_same_unit(first_unit, second_unit, language):
        return first == second
    return Fraction(second) in converted(first, first_unit, second_unit, language)


def converted(amount: Decimal, unit: str, other_unit: str, language: Language) -> set[Fraction]:
    """Convert `amount` from `unit` to `other_unit`, once for each exact conversion that the two spellings allow."""
    return {Fraction(amount) * ratio for ratio in ratios(unit, other_unit, language)}


def ratios(unit: str, other_unit: str, language: Language) -> set[Fraction]:
    """How many of `other_unit` make one `unit`, for each exact conversion that the two spellings allow."""
    known = spellings(language)
    pairs = ((one, other) for one in known.get(unit, ()) for other in known.get(other_unit, ()) if one != other)
    return {ratio for pair in pairs if (ratio := _ratio(*pair))}


@lru_cache(maxsize=1 << 10)
def _ratio(first: str, second: str) -> Fraction | None:
    (kind, _, first), (other_kind, _, second) = first.partition("-"), second.partition("-")
    if kind != other_kind or kind in _INEXACT:
        return None
    one, other = (_registry().Quantity(Fraction(1), _in_pint(name)) for name in (first, second))
    return Fraction(one.to(other.units).magnitude) if one.is_compatible_with(other) else None


def _in_pint(name: str) -> str:
    return name.replace("-per-", "/").replace("square-", "square ").replace("cubic-", "cubic ").replace("-", "_")


@cache
def _registry() -> Any:
    import pint  # it takes a second to start, and few texts convert anything

    return pint.UnitRegistry(non_int_type=Fraction)
