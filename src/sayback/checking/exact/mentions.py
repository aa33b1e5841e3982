"""The dates, times, amounts and codes that a string spells out. Each character belongs to at most one."""

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

import regex

from sayback.text.dates import LINK, ORDINAL, month_numbers
from sayback.text.language import ENGLISH, Language
from sayback.text.numbers import parse_amount, spelled_number
from sayback.text.times import Time, find_times
from sayback.text.units import kinds_of, ratios
from sayback.text.values import FoundValue, Measure, blank, find_values


class Day(NamedTuple):
    """A date, of which the year or the day may be left out."""

    year: int | None
    month: int
    day: int | None


class DateMention(NamedTuple):
    readings: tuple[Day, ...]  # 03/04/2001 has two
    start: int
    end: int


class Amount(NamedTuple):
    readings: tuple[Measure, ...]  # 1.200 has two, unless the language settles it
    start: int
    end: int
    is_rough: bool = False  # "about 40"
    is_spelled: bool = False  # "forty"
    is_rate: bool = False  # "40 km per hour", so that its unit is only a part of the real one


class Code(NamedTuple):
    """Letters with digits, or digits that are no amount: "A-5521", "2.1.4", "0044"."""

    spelling: str
    start: int
    end: int


Mention = DateMention | Time | Amount | Code

_WIDE = str.maketrans("０１２３４５６７８９％：￥", "0123456789%:¥")
_UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}ー]")  # scripts that put no space around a number
_MYRIADS = {"千": 10**3, "천": 10**3, "万": 10**4, "萬": 10**4, "만": 10**4, "億": 10**8, "亿": 10**8, "억": 10**8}
_MYRIAD_PART = re.compile(rf"([0-9][0-9,.]{{0,20}})([{''.join(_MYRIADS)}]{{0,2}})")
_IN_MYRIADS = re.compile(
    rf"(?:[0-9][0-9,.]{{0,20}}[{''.join(_MYRIADS)}]{{1,2}} ?){{1,4}}(?:[0-9][0-9,]{{0,4}})?(?![克米瓦卡])"
)
_OTHER_CLOCKS = re.compile(  # "14h30", "14.30 Uhr", "14時30分"
    r"(?<![0-9:.,])([01]?[0-9]|2[0-3])(?: ?[h時时点點시] ?|\.(?=[0-9]{2} (?:Uhr|uur)))([0-5]?[0-9])(?![0-9]| ?min)"
)
_ZONE = re.compile(r"(?<=T[0-9]{2}:[0-9]{2})(?::[0-9]{2}(?:\.[0-9]+)?)?(?:Z|[+-][0-9]{2}:?[0-9]{2})?")
_MARKER = re.compile(r"\[\^?[0-9, ]{1,12}\]|(?:^|(?<=\n)|(?<=[.:!?] ))[0-9]{1,2}[.)](?= ?[^\W\d_])")  # "[1]", "2. It"
_CODE = re.compile(
    r"(?<![\w.])(?:[A-Za-z]{1,12}[0-9]|[A-Z]{1,12}[-_][0-9]|#[0-9]|0[0-9]{2}|[0-9]+\.[0-9]{1,2}\.[0-9]"
    r"|[0-9]+-[0-9]+-[0-9])(?:[A-Za-z0-9]|[-_.](?=[A-Z0-9]))*"
)
_HALF = re.compile(r"\b(\w{1,12})[ -]and[ -]a[ -]half\b")
_AN_HOUR = re.compile(
    r"\b[Aa]n?(?= [a-z]{3,6}(?: and)? (?:[0-9]+|[a-z-]+) (?:minutes|hours|days|months)\b)(?= (?:hour|day|week|year))"
)
_GROUP_MARK = regex.compile(
    r"(?<=(?<![0-9.,])[0-9]{1,3}(?:[ \u00a0\u202f'’][0-9]{3})*)[ \u00a0\u202f'’](?=[0-9]{3}(?![0-9]))"
)
_SHORT_SCALE, _SCALES = re.compile(r"(?<=[0-9])[MB]\b"), {"M": 10**6, "B": 10**9}
_TELEPHONE = re.compile(r"(?<![\w.,$£€-])(?:\+|\()?[0-9]{1,5}(?:(?:\) ?|[ -]\(?)[0-9]{2,8}){2,6}(?![\w%]|[.,][0-9])")
_RATE = re.compile(r"\s?/|\s(?:per|an?|each|every|pro|par|por)\b")
_NEXT_PART = re.compile(r",? ?(?:[^\W\d_]{1,3} )?")
_TOO_LONG = re.compile(r"(?<![0-9.,])(?:(?=[0-9]{16})|(?=[0-9.,]{26}))[0-9][0-9.,]*[0-9]")
_FEWEST_IN_A_TELEPHONE = 9  # digits
_FEW_WORDS = 20  # characters before an amount, in which an approximator is looked for


@lru_cache(maxsize=1 << 12)
def find_mentions(text: str, language: Language) -> tuple[Mention, ...]:
    """
    >>> [type(found).__name__ for found in find_mentions("Bus A7 leaves on 3 May at 9:15 and costs $4.", ENGLISH)]
    ['Code', 'DateMention', 'Time', 'Amount']
    """
    text, mentions = text.translate(_WIDE), list[Mention]()
    finders: list[Callable[[str, Language], Iterator[Mention]]] = [
        _dates,
        _times,
        _in_myriads,
        _long_numbers,
        _telephone_numbers,
        _codes,
        _amounts,
    ]
    for find in finders:
        found = sorted(find(text, language), key=lambda mention: mention.start)
        mentions += found
        text = blank(text, [(mention.start, mention.end) for mention in found])
        if find is _dates:
            text = _ZONE.sub(lambda zone: "\0" * len(zone[0]), text).replace("\0T", "\0\0")
        if find is _in_myriads:
            text = _UNSPACED.sub(" ", _MARKER.sub(lambda marker: "\0" * len(marker[0]), text))
    return tuple(sorted(mentions, key=lambda mention: mention.start))


def _dates(text: str, language: Language) -> Iterator[DateMention]:
    months = month_numbers(language)
    for found in _date_pattern(language).finditer(text):
        parts = {name.rstrip("_"): value for name, value in found.groupdict().items() if value}
        if "name" in parts and language is ENGLISH and parts["name"].islower() and "year" not in parts:
            continue  # "5 may be"
        year = int(parts["year"]) if "year" in parts else None
        month = months.get(parts["name"].casefold(), 0) if "name" in parts else int(parts["month"])
        days = [int(parts[name]) for name in ("day", "until") if name in parts]
        readings = [Day(year, month, days[0] if days else None)]
        if parts.get("mark", ".") != "." and language is ENGLISH:
            readings.append(Day(year, days[0], month))
        if not (valid := tuple(dict.fromkeys(day for day in readings if 0 < day.month <= 12 and (day.day or 0) <= 31))):
            continue
        middle = next((found.start(name) for name in ("until", "until_") if found[name]), found.end())
        yield DateMention(valid, found.start(), middle)
        if days[1:]:
            yield DateMention((Day(year, month, days[1]),), middle, found.end())


@cache
def _date_pattern(language: Language) -> re.Pattern[str]:
    """A group's name may end with underscores, because each has to differ."""
    month, day = "|".join(sorted(month_numbers(language), key=len, reverse=True)), "[0-3]?[0-9]"
    until = r"(?: ?[-–] ?| (?:to|and|through|or) )"
    ends = r"(?![0-9]|[:.,][0-9]| ?(?:%|[ap]\.?m\b))"
    return re.compile(
        r"(?<![0-9A-Za-z])(?:(?P<year>[12][0-9]{3})[./-](?P<month>[01][0-9])(?:[./-](?P<day>[0-3][0-9])|(?![./-]))"
        rf"|(?P<day_>{day})(?P<mark>[./-]) ?(?P<month_>{day})(?P=mark) ?(?P<year_>[12][0-9]{{3}})"
        rf"|(?:(?P<year__>[12][0-9]{{3}})[年년] ?)?(?P<month__>[01]?[0-9])[月월] ?(?P<day__>{day})[日일号]"
        rf"|(?<![:.,$£€])(?P<day___>{day}){ORDINAL}(?:{until}(?P<until>{day}){ORDINAL})?{LINK}(?P<name>{month})\b"
        rf"(?:\.?,?{LINK}(?P<year___>[12][0-9]{{3}}))?"
        rf"|(?P<name_>{month})\.?{LINK}(?P<year____>[12][0-9]{{3}})"
        + (
            rf"|(?P<name__>{month})\.?{LINK}(?P<day____>{day}){ends}(?:st|nd|rd|th)?\b"
            rf"(?:{until}(?P<until_>{day}){ends}(?:st|nd|rd|th)?\b)?(?:,? (?P<year_____>[12][0-9]{{3}}))?"
            if language is ENGLISH
            else rf"|(?P<day____>{day})\.(?P<month___>[01][0-9])\.(?= [a-z0-9])(?P<until_>(?!))?"
        )
        + r")(?![0-9])",
        re.IGNORECASE,
    )


def _times(text: str, language: Language) -> Iterator[Time]:
    spaced = _UNSPACED.sub(" ", text)
    yield from find_times(spaced)
    for found in _OTHER_CLOCKS.finditer(text) if language is not ENGLISH else ():
        minutes = 60 * int(found[1]) + int(found[2])
        yield Time((minutes, (minutes + 12 * 60) % (24 * 60)), *found.span())


def _in_myriads(text: str, _: Language) -> Iterator[Amount]:
    """Amounts such as 1万2000, which is 12,000."""
    for found in _IN_MYRIADS.finditer(text):
        total = Decimal(0)
        for digits, scales in _MYRIAD_PART.findall(found[0]):
            part = parse_amount(digits.rstrip(".,"), ".") or Decimal(0)
            for scale in scales:
                part *= _MYRIADS[scale]
            total += part
        yield Amount((Measure(total),), *found.span())


def _long_numbers(text: str, _: Language) -> Iterator[Code]:
    """Numbers with more digits than a float holds. Such a one is compared by its spelling."""
    return (Code(found[0], *found.span()) for found in _TOO_LONG.finditer(text))


def _telephone_numbers(text: str, _: Language) -> Iterator[Code]:
    for found in _TELEPHONE.finditer(text):
        groups = re.findall("[0-9]+", found[0])
        is_thousands = found[0][0].isdigit() and all(len(group) == 3 for group in groups[1:])
        if len("".join(groups)) >= _FEWEST_IN_A_TELEPHONE and not is_thousands:
            yield Code(found[0], *found.span())


def _codes(text: str, _: Language) -> Iterator[Code]:
    for found in _CODE.finditer(text):
        is_group = found[0].isdigit() and re.search(
            r"[0-9][ ,\u00a0\u202f]$", text[max(0, found.start() - 2) : found.start()]
        )
        if not (is_group or re.match("[A-Z]{3}[0-9]+[.,]", found[0])):  # "1,050", "USD15.00"
            yield Code(found[0], *found.span())


def _amounts(text: str, language: Language) -> Iterator[Amount]:
    """Each rewriting here keeps the text's length."""
    scales = {found.start(): _SCALES[found[0]] for found in _SHORT_SCALE.finditer(text)}
    grouped = {found.start() for found in _GROUP_MARK.finditer(text)}
    text = _GROUP_MARK.sub("," if language is ENGLISH else ".", _SHORT_SCALE.sub("\0", text))
    text = _AN_HOUR.sub(lambda found: "1".zfill(len(found[0])), text)
    text = _HALF.sub(lambda found: _with_half(found, language), text).replace("\n", "\0")
    first, *others = (find_values(text, language, (), mark) for mark in ("." if language is ENGLISH else ",."))
    other_readings = {
        found.span: found.value for own in others for found in own if grouped.isdisjoint(range(*found.span))
    }
    amounts: list[Amount] = []
    for found in (found for found in first if isinstance(found.value, Measure)):
        amount = _amount(text, found, other_readings.get(found.span), language)
        if scale := scales.get(amount.end):  # with no currency, "4B" may be a name
            said = amount.readings[0]
            scaled = said._replace(amount=said.amount * scale, upper=said.upper and said.upper * scale)
            amount = amount._replace(readings=(scaled,) if said.unit else (scaled, said), end=amount.end + 1)
        if amounts and (whole := _compound(text, amounts[-1], amount, language)):
            amounts[-1] = whole
        else:
            amounts.append(amount)
    yield from amounts


def _with_half(found: re.Match[str], language: Language) -> str:
    """Write "three and a half" as 3.5, padded with zeros to the same length."""
    whole = found[1] if found[1].isdigit() else spelled_number(found[1].casefold(), language)
    return found[0] if whole is None else f"{whole}.5".zfill(len(found[0]))


def _amount(text: str, found: FoundValue, other: object, language: Language) -> Amount:
    start, end = found.span
    readings = tuple(dict.fromkeys(each for each in (found.value, other) if isinstance(each, Measure)))
    before = re.findall(r"~|≈|\w+", text[max(0, start - _FEW_WORDS) : start].casefold())[-2:]
    is_rough = not (language.approximators | {"~", "≈"}).isdisjoint(before)
    is_spelled = not re.search("[0-9]", text[start:end])
    return Amount(readings, start, end, is_rough, is_spelled, bool(_RATE.match(text, end)))


def _compound(text: str, first: Amount, second: Amount, language: Language) -> Amount | None:
    """Join "2 hours" and "15 minutes" into 135 minutes."""
    large, small = first.readings[0], second.readings[0]
    is_next = _NEXT_PART.fullmatch(text, first.end, second.start) and not (large.upper or small.upper or small.bound)
    if not (is_next and kinds_of(large.unit, language) & kinds_of(small.unit, language)):
        return None
    for ratio in ratios(large.unit, small.unit, language):
        if ratio.denominator == 1 and small.amount < ratio:
            whole = small._replace(amount=large.amount * ratio.numerator + small.amount, bound=large.bound)
            return first._replace(readings=(whole,), end=second.end)
    return None
