"""Values that can be compared exactly, however they are written: dates, and measures.

A measure is a quantity with whatever changes its meaning:

    less than £20     a bound
    £20-25            a range
    3 out of 5        a scale
"""

import re
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal
from functools import cache, lru_cache
from typing import Generic, NamedTuple, TypeVar

from sayback.text.dates import Date, find_dates
from sayback.text.language import ENGLISH, Language
from sayback.text.numbers import FoundQuantity, find_quantities, own_units
from sayback.text.units import converted, is_same_amount, is_same_unit, kinds_of

T = TypeVar("T")

_SYMBOLS = {"<": "<", "≤": "<", ">": ">", "≥": ">"}
_DASHES = ("-", "–", "—", "−")
_LONGEST_BOUND = 24  # characters
_BRACKETED = re.compile(
    r"(?<=[0-9] )\(([^()]+)\)$"
)  # "60 (kilometres)". One such as "(kilometrePerSeconds)" is no word


class Measure(NamedTuple):
    amount: Decimal
    unit: str = ""
    bound: str = ""  # "<", ">", or "rate" as in "8 km each way". Whether it takes in the amount itself is not held
    upper: Decimal | None = None  # of a range
    out_of: Decimal | None = None


Value = Measure | Date


class FoundValue(NamedTuple):
    value: Value
    span: tuple[int, int]
    amount_span: tuple[int, int]  # of a plain quantity, without its unit; otherwise the whole span


def find_values(
    text: str, language: Language = ENGLISH, units: Collection[str] = (), decimal_mark: str = "."
) -> list[FoundValue]:
    """Each date and measure in a text, in order. `units` are words to take for units, besides the usual ones."""
    dates = [FoundValue(date, span, span) for span, date in find_dates(text, language)]
    text = blank(text, [date.span for date in dates])
    quantities = list(find_quantities(text, units, decimal_mark, language))
    measures = [_with_bound(text, found, language) for found in _joined(text, quantities, language)]
    return sorted(dates + measures, key=lambda found: found.span)


@lru_cache(maxsize=1 << 14)
def parse_value(value: str, language: Language = ENGLISH, decimal_mark: str = ".") -> Value | None:
    """The date or the measure, if that is all that a record's value holds.

    >>> parse_value("under 2 kg"), parse_value("Route 66")
    (Measure(amount=Decimal('2'), unit='kg', bound='<', upper=None, out_of=None), None)
    """
    value = _BRACKETED.sub(lambda unit: unit[1] if unit[1].islower() else "", value.strip()).strip()
    if not re.search("[0-9]", value) or re.match("0[0-9]+$", value):  # 00420 is a code
        return None
    for each in dict.fromkeys((language, ENGLISH)):  # records are often in English where their texts are not
        found = find_values(value, each, own_units(value), decimal_mark)
        if len(found) == 1 and found[0].span == (0, len(value)):
            return found[0].value
    return None


def states(found: Value, wanted: Value, language: Language = ENGLISH, implied: Collection[str] = ()) -> bool:
    """Whether a text's value is the record's. A text may not leave out the record's unit.

    A record may leave its unit unsaid. The text may then have none, or one of `implied`, or any if that is empty.

    >>> states(parse_value("1,200 g"), parse_value("1.2 kg")), states(parse_value("over £20"), parse_value("£20"))
    (True, False)
    """
    if isinstance(found, Date) or isinstance(wanted, Date):
        both = isinstance(found, Date) and isinstance(wanted, Date)
        return both and not set(found[0]).isdisjoint(wanted[0])  # type: ignore[arg-type]
    if found.bound != wanted.bound or (found.upper is None) != (wanted.upper is None):
        return False
    if found.out_of not in (None, wanted.out_of) and wanted.out_of is not None:
        return False
    ends = [(found.amount, wanted.amount), (found.upper or Decimal(0), wanted.upper or Decimal(0))]
    if wanted.unit:
        return all(is_same_amount(one, found.unit, other, wanted.unit, language) for one, other in ends)
    is_usual = not (found.unit and implied) or any(is_same_unit(found.unit, unit, language) for unit in implied)
    return is_usual and all(one == other for one, other in ends)


class ValueIndex(Generic[T]):
    """Finds the few of a record's values that a text's may state, without comparing it with them all."""

    def __init__(self, values: Mapping[T, Value], language: Language) -> None:
        self._language, self._places = language, {key: place for place, key in enumerate(values)}
        self._by_amount: dict[object, list[T]] = {}
        for key, value in values.items():
            for amount in value.readings if isinstance(value, Date) else [value.amount]:
                self._by_amount.setdefault(amount, []).append(key)
        units = {value.unit for value in values.values() if isinstance(value, Measure)}
        self._units = [unit for unit in units if kinds_of(unit, language)]

    def candidates(self, found: Value) -> list[T]:
        """In the order given. `states` has the last word."""
        if isinstance(found, Date):
            amounts: list[object] = list(found.readings)
        else:
            others = (unit for unit in self._units if unit != found.unit)
            amounts = [
                found.amount,
                *(a for u in others for a in converted(found.amount, found.unit, u, self._language)),
            ]
        keys = {key for amount in amounts for key in self._by_amount.get(amount, ())}
        return sorted(keys, key=self._places.__getitem__)


def blank(text: str, spans: Collection[tuple[int, int]]) -> str:
    """The text, as long as before, with nothing to find in these spans. They are in order and do not overlap."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], "\0" * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def _joined(text: str, quantities: list[FoundQuantity], language: Language) -> Iterator[FoundValue]:
    """Two neighbours may make one range, or an amount and its scale."""
    index = 0
    while index < len(quantities):
        first, *rest = quantities[index : index + 2]
        joined = _join(text, first, rest[0], language) if rest else None
        yield joined or FoundValue(Measure(*first.quantity), first.span, first.amount_span)
        index += 2 if joined else 1


def _join(text: str, first: FoundQuantity, second: FoundQuantity, language: Language) -> FoundValue | None:
    (low, low_unit), (high, high_unit) = first.quantity, second.quantity
    (start, middle), end = first.span, second.span[1]
    link = text[middle : second.span[0]].strip().casefold()
    if (link == "/" or link in language.out_of) and not (low_unit or high_unit):
        return FoundValue(Measure(low, out_of=high), (start, end), (start, end))
    before = text[max(0, start - _LONGEST_BOUND) : start].casefold()
    opener = next((f"{word} " for word in language.range_starts if before.endswith(f"{word} ")), "")
    is_link = link in _DASHES or (link in language.range_joins and (opener or link != language.conjunction))
    if not is_link or (low_unit and high_unit and not is_same_unit(low_unit, high_unit, language)):
        return None
    span = start - len(opener), end
    return FoundValue(Measure(low, low_unit or high_unit, upper=high), span, span)


def _with_bound(text: str, found: FoundValue, language: Language) -> FoundValue:
    (start, end), (before, after, bounds) = found.span, _bounds(language)
    if match := before.search(text, max(0, start - _LONGEST_BOUND), start):
        start = match.start()
    elif match := after.match(text, end):
        end = match.end()
    if not (match and isinstance(found.value, Measure)):
        return found
    bound = bounds.get(" ".join(match[0].casefold().split()), "")
    return FoundValue(found.value._replace(bound=bound), (start, end), (start, end))


@cache
def _bounds(language: Language) -> tuple[re.Pattern[str], re.Pattern[str], dict[str, str]]:
    """What finds a bound before an amount, and after one, and what each wording means."""
    before, after = (
        {phrase: bound for bound, phrases in table.items() for phrase in phrases}
        for table in (language.before_amount, language.after_amount)
    )

    def any_of(phrases: Collection[str]) -> str:
        longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
        return "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in longest_first) or "(?!)"

    return (
        re.compile(rf"(?:\b(?:{any_of(before)})\s+|[{''.join(_SYMBOLS)}]\s?)$", re.IGNORECASE),
        re.compile(rf"\+|\s+(?:{any_of(after)})\b(?=\s*(?:[^\w\s]|$)|\s+(?:{any_of(language.clause_ends)})\b)"),
        before | after | _SYMBOLS | {"+": ">"},
    )
