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
from sayback.text.units import converted, is_same_amount, is_same_unit, kinds_of, spellings

T = TypeVar("T")

_SYMBOLS = {"<": "<", "≤": "≤", "<=": "≤", ">": ">", "≥": "≥", ">=": "≥"}
_DASHES = ("-", "–", "—", "−")
_LONGEST_BOUND = 24  # characters
# A unit in brackets: "60 (GB)". An unknown one with a capital, such as "(kilometrePerSeconds)", is dropped.
_BRACKETED = re.compile(r"(?<=[0-9] )\(([^()]+)\)$")


class Measure(NamedTuple):
    amount: Decimal
    unit: str = ""
    bound: str = ""  # "<", "≤", ">", "≥", or "rate" as in "8 km each way"
    upper: Decimal | None = None  # the upper end of a range
    out_of: Decimal | None = None


Value = Measure | Date


class FoundValue(NamedTuple):
    value: Value
    span: tuple[int, int]
    amount_span: tuple[int, int]  # a plain quantity without its unit; for other values, the same as `span`


def find_values(
    text: str, language: Language = ENGLISH, units: Collection[str] = (), decimal_mark: str = "."
) -> list[FoundValue]:
    """Each date and measure in a text, in order.

    `units` are words to accept as units, besides the standard ones. `decimal_mark` settles ambiguous amounts like
    1.299.
    """
    dates = [FoundValue(date, span, span) for span, date in find_dates(text, language)]
    text = blank(text, [date.span for date in dates])
    quantities = list(find_quantities(text, units, decimal_mark, language))
    measures = [_with_bound(text, found, language) for found in _joined(text, quantities, language)]
    return sorted(dates + measures, key=lambda found: found.span)


@lru_cache(maxsize=1 << 14)
def parse_value(value: str, language: Language = ENGLISH, decimal_mark: str = ".") -> Value | None:
    """Parse a record's value as one date or measure. Returns None if the value holds anything else.

    >>> parse_value("under 2 kg"), parse_value("Route 66")
    (Measure(amount=Decimal('2'), unit='kg', bound='<', upper=None, out_of=None), None)
    """
    value = _BRACKETED.sub(lambda unit: unit[1] if _is_unit(unit[1], language) else "", value.strip()).strip()
    if not re.search("[0-9]", value) or re.match("0[0-9]+$", value):  # 00420 is a code
        return None
    for each in dict.fromkeys((language, ENGLISH)):  # records are often in English where their texts are not
        found = find_values(value, each, own_units(value), decimal_mark)
        if len(found) == 1 and found[0].span == (0, len(value)):
            return found[0].value
    return None


def _is_unit(written: str, language: Language) -> bool:
    return written.islower() or written.casefold() in spellings(language)


def states(found: Value, wanted: Value, language: Language = ENGLISH, implied: Collection[str] = ()) -> bool:
    """Whether the value `found` in a text states the record's value `wanted`. The text may not omit the record's unit.

    If the record's value has no unit, the text may give none, or one of `implied`, or any unit if `implied` is empty.

    >>> states(parse_value("1,200 g"), parse_value("1.2 kg")), states(parse_value("over £20"), parse_value("£20"))
    (True, False)
    """
    if isinstance(found, Date) or isinstance(wanted, Date):
        return found == wanted  # so a date with two readings is stated only as it is written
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
    """An index of a record's values by amount or date, so that a text's value need not be compared with them all."""

    def __init__(self, values: Mapping[T, Value], language: Language) -> None:
        self._language, self._places = language, {key: place for place, key in enumerate(values)}
        self._by_amount: dict[object, list[T]] = {}
        for key, value in values.items():
            for amount in value.readings if isinstance(value, Date) else [value.amount]:
                self._by_amount.setdefault(amount, []).append(key)
        units = {value.unit for value in values.values() if isinstance(value, Measure)}
        self._units = [unit for unit in units if kinds_of(unit, language)]

    def candidates(self, found: Value) -> list[T]:
        """The keys of the values that `found` may state, in their original order. Confirm each with `states`."""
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
    """Overwrite the character spans with NULs, which keeps all offsets. The spans must be sorted and not overlap."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], "\0" * (end - start)]
        position = end
    return "".join([*pieces, text[position:]])


def _joined(text: str, quantities: list[FoundQuantity], language: Language) -> Iterator[FoundValue]:
    """The quantities as measures, with two neighbours merged where they form a range ("2-3") or a scale ("3/5")."""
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
    """The patterns for a bound before an amount and after one, and a map from each phrase to its bound."""
    before, after = (
        {phrase: bound for bound, phrases in table.items() for phrase in phrases}
        for table in (language.before_amount, language.after_amount)
    )

    def any_of(phrases: Collection[str]) -> str:
        longest_first = sorted(phrases, key=lambda phrase: (-len(phrase), phrase))
        return "|".join(r"\s+".join(map(re.escape, phrase.split())) for phrase in longest_first) or "(?!)"

    return (
        re.compile(rf"(?:\b(?:{any_of(before)})\s+|(?:{'|'.join(_SYMBOLS)})\s?)$", re.IGNORECASE),
        re.compile(rf"\+|\s+(?:{any_of(after)})\b(?=\s*(?:[^\w\s]|$)|\s+(?:{any_of(language.clause_ends)})\b)"),
        before | after | _SYMBOLS | {"+": "≥"},
    )
