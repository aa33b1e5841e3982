"""Comparing an amount in a text with the record's amounts."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from enum import IntEnum

from sayback.checking.exact.known import Known, KnownValues
from sayback.checking.exact.mentions import Amount
from sayback.text.language import ENGLISH, Language
from sayback.text.units import is_same_unit, kinds_of, ratios, spellings
from sayback.text.values import Measure

_ROUGH = 0.06  # how far "about" may be off, as a share of the amount
_RATES = frozenset({"per", "each", "unit", "way"})  # in a key
_LARGE = 10_000  # from which an amount may be rounded to its last digit that is not 0, with no "about"
_LOOSE_BOUND = 0.5  # how far beyond its bound an amount may be for the bound to be about it
# A key may count in thousands or millions, and a text may have a word for a scale that is not known here.
_LARGE_FACTORS = 1e3, 1e6, 1e9, 1e-5, 1e-6, 1e-7, 1e-9
# Hundredths, the metric prefixes, the ratios of units of time, and that of units of memory.
_USUAL_FACTORS = 100, 0.01, 1e3, 1e-3, 1e-6, 1e-9, 60, 1 / 60, 1 / 3600, 1 / 24, 1 / 12, 1 / 7, 1 / 1024


class Match(IntEnum):
    """How an amount in a text stands to one in the record, the closest last."""

    DIFFERS = 0
    DISTORTS = 1  # the same number, with a unit, a bound or a scale that makes it false
    MAY_BE = 2  # rounded, or in a unit that is not known
    CONVERTS = 3
    EQUALS = 4


def compare(amount: Amount, said: Measure, known: Known, values: KnownValues) -> Match:
    """`said` is one reading of `amount`."""
    held, language = known.measure, values.language
    if held.upper is not None or held.bound or (held.out_of and said.out_of) or said.upper is not None:
        return _compare_shapes(amount, said, known, language)
    is_same_number = abs(said.amount) == abs(held.amount)
    if is_same_number and said.amount and _has_other_unit(amount, said, known, language):
        return Match.DISTORTS
    if known.in_cents and said.amount and said.amount in (10 * held.amount, 100 * held.amount):
        return Match.DISTORTS if "money" in kinds_of(said.unit, language) else Match.MAY_BE
    best = Match.DIFFERS
    for number, match in in_unit(known, said.unit, language):
        if abs(abs(number) - abs(float(said.amount))) <= 2e-15 * abs(number):
            is_negated = said.amount < 0 < number and not kinds_of(said.unit, language) & {"money", "concentr"}
            fits = _bound_fits(said, values.key_words(known.path), language) if said.bound else True
            if is_negated or fits is False:
                return Match.DISTORTS
            best = max(best, match if fits and said.amount * held.amount >= 0 else min(match, Match.MAY_BE))
        elif is_near(amount, said, number):
            best = max(best, min(match, Match.CONVERTS if amount.is_rough or said.bound else Match.MAY_BE))
    return best


def in_unit(known: Known, unit: str, language: Language) -> Iterator[tuple[float, Match]]:
    """The known amount as a text could give it in `unit`, and how sure each such reading is."""
    number, own = known.number, known.measure.unit
    kinds, own_kinds = kinds_of(unit, language), kinds_of(own, language)
    if not (known.is_sure or kinds & own_kinds):
        own, own_kinds = "", set()
    if not (unit and own) or is_same_unit(unit, own, language):
        yield number, Match.CONVERTS if known.in_cents else Match.EQUALS
    else:
        yield number, Match.MAY_BE if not known.has_own_unit or unit.endswith(f" {own}") else Match.DIFFERS  # "fl oz"
        exact = ratios(own, unit, language)
        yield from ((number * float(ratio), Match.CONVERTS) for ratio in exact)
        if "temperature" in kinds & own_kinds:
            yield (
                number * 1.8 + 32 if "temperature-celsius" in spellings(language)[own] else (number - 32) / 1.8,
                Match.CONVERTS,
            )
        if "digital" in kinds & own_kinds:
            yield from ((number * base**power, Match.MAY_BE) for base in (1000, 1024) for power in (-2, -1, 1))
    if (
        "concentr" in kinds
        and not known.has_own_unit
        and (abs(number) <= 1 or (not own and number % 1 and abs(number) < 10))
    ):
        yield 100 * number, Match.MAY_BE if own else Match.CONVERTS  # a key that says percent may mean it
    if not (known.has_own_unit and unit) and not known.in_cents:
        yield from ((number * factor, Match.MAY_BE) for factor in _other_scales(kinds, own_kinds, language))


def _other_scales(kinds: set[str], own_kinds: set[str], language: Language) -> Sequence[float]:
    """The factors by which a text's amount may differ if the unit of one side is not known."""
    if not kinds:
        return _USUAL_FACTORS if own_kinds or language is not ENGLISH else (100, *_LARGE_FACTORS)
    if "money" in kinds:
        return _LARGE_FACTORS if own_kinds else (0.01, *_LARGE_FACTORS)
    return () if own_kinds else (0.01,) if "concentr" in kinds else _USUAL_FACTORS[2:]


def is_near(amount: Amount, said: Measure, number: float) -> bool:
    """Whether the text's amount is `number` rounded, or is a bound that it is a little beyond."""
    low, high = reach(amount, said)
    return low <= abs(number) <= high


def reach(amount: Amount, said: Measure) -> tuple[float, float]:
    """The least and the greatest magnitude that the text's amount could stand for."""
    size, step = abs(float(said.amount)), precision(said.amount)
    if said.bound in ("<", "≤", ">", "≥"):
        is_above = (said.bound in ">≥") == (said.amount >= 0)
        return (
            (size * (1 + 1e-9), size * (1 + _LOOSE_BOUND) + 1)
            if is_above
            else (size * (1 - _LOOSE_BOUND) - 1, size * (1 - 1e-9))
        )
    slack = max(step / 2, _ROUGH * size) if amount.is_rough else min(step, 1 if size < _LARGE else size / 5) / 2
    return size - slack, size + slack


def precision(amount: Decimal) -> float:
    """The value of the last digit that counts: 100 for 1,200, and 0.01 for 84.50."""
    exponent = amount.as_tuple().exponent
    return 10.0 ** int(exponent if int(exponent) < 0 and amount < 10**5 else amount.normalize().as_tuple().exponent)


def _has_other_unit(amount: Amount, said: Measure, known: Known, language: Language) -> bool:
    unit, own = said.unit, known.measure.unit
    if known.in_cents and not own:
        return bool(kinds_of(unit, language)) and "money" not in kinds_of(unit, language)
    if (
        not (kinds_of(unit, language) and kinds_of(own, language))
        or is_same_unit(unit.split()[-1], own, language)
        or is_same_unit(unit, own, language)
    ):
        return False
    is_ambiguous = not known.is_sure and not kinds_of(unit, language) & kinds_of(own, language)
    return not (is_ambiguous or (amount.is_rate and "speed" in kinds_of(own, language)))


def _bound_fits(said: Measure, key: Sequence[str], language: Language) -> bool | None:
    """Whether a bound at the very amount is true of it. That depends on whether its key makes it a limit."""
    is_lower, is_upper = (not limits.isdisjoint(key) for limits in (ENGLISH.lower_limits, ENGLISH.upper_limits))
    if said.bound == "rate":
        return None if "money" in kinds_of(said.unit, language) or not _RATES.isdisjoint(key) else False
    if not ENGLISH.limits.isdisjoint(key):
        return None
    if is_lower or is_upper:
        fits = is_lower if said.bound in ">≥" else is_upper
        return None if not fits and said.bound in "<>" else fits  # "under 16" may tell of those below a minimum
    is_span = said.bound == ">" and (not said.unit or "duration" in kinds_of(said.unit, language))  # "over 3 years"
    return None if is_span or said.bound == "≤" or language is not ENGLISH else False


def _compare_shapes(amount: Amount, said: Measure, known: Known, language: Language) -> Match:
    """Compare where a range, a scale or the record's own bound is involved."""
    held = known.measure
    said_ends, held_ends = ({each.amount, each.upper} - {None} for each in (said, held))
    if said_ends.isdisjoint(held_ends):
        return Match.DIFFERS
    if _has_other_unit(amount, said, known, language):
        return Match.DISTORTS
    is_same = (said.amount, said.upper, said.out_of or held.out_of) == (held.amount, held.upper, held.out_of)
    if is_same and (said.bound == held.bound or held.upper is not None):
        return Match.EQUALS
    if held.upper is not None:  # a text may give either end by itself: "from £20"
        is_end = said.upper is None and (said.bound, said.amount) in (("≥", held.amount), ("≤", held.upper))
        return Match.MAY_BE if is_end or not (known.has_own_unit and known.is_whole) else Match.DISTORTS
    is_alike = said.bound + held.bound in ("≤<", "≥>", "<≤", ">≥") or (held.bound, said.bound) == ("≤", "")
    return Match.MAY_BE if is_alike or not known.is_whole or not (held.bound or held.out_of) else Match.DISTORTS
