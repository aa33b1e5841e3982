"""Times of day, and days of the week."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from babel.dates import get_day_names

from sayback.text.language import Language

_HALF = r"[ap]\.?m\b\.?"
_TIME = re.compile(
    rf"(?i)(?<![\w:.])(?P<hour>[01]?[0-9]|2[0-4])"
    rf"(?:(?::(?P<minute>[0-5]?[0-9])(?::(?P<second>[0-5][0-9]))?(?![0-9:])) ?(?P<half>{_HALF})?"
    rf"|(?:\.(?P<dotted>[0-5][0-9]))? ?(?P<bare_half>{_HALF})"
    rf"|(?= ?(?:[-–]|to) ?[0-9]{{1,2}}(?::[0-9][0-9])? ?{_HALF}))"
    r"|\b(?P<word>noon|midnight)\b"
)
_DAY, _NOON = 24 * 60, 12 * 60
_THROUGH = re.compile(r"(?i)\s*(?:[-–—]|to|through|thru|until|till|bis|à|au|a)\s*")


class Time(NamedTuple):
    readings: tuple[int, ...]  # minutes after midnight. "5:30" has two readings, the 24-hour one first
    start: int
    end: int
    seconds: int = 0


class Days(NamedTuple):
    numbers: frozenset[int]  # from 0, which is Monday
    start: int
    end: int


def find_times(text: str) -> Iterator[Time]:
    """
    >>> [time.readings for time in find_times("from 5:30 pm to 23:0")]
    [(1050,), (1380,)]
    """
    for found in _TIME.finditer(text):
        if found["word"]:
            yield Time((_NOON if found["word"].casefold() == "noon" else 0,), *found.span())
            continue
        hour, half = int(found["hour"]), (found["half"] or found["bare_half"] or "")[:1].casefold()
        minutes = (60 * hour + int(found["minute"] or found["dotted"] or 0)) % _DAY
        if half and 0 < hour <= 12:
            readings = [minutes % _NOON + (_NOON if half == "p" else 0)]
        else:
            readings = [minutes] if hour > 12 or found["hour"][0] == "0" else [minutes, (minutes + _NOON) % _DAY]
        yield Time(tuple(readings), found.start(), found.start() + len(found[0].rstrip()), int(found["second"] or 0))


def find_days(text: str, language: Language) -> list[Days]:
    """Each mention of days of the week. "Monday to Friday" is one mention, and so is "weekends"."""
    meanings, pattern = _day_words(language)
    found: list[Days] = []
    for word in pattern.finditer(text):
        days = meanings[word[1].casefold()]
        if found and len(days) == len(found[-1].numbers) == 1 and _THROUGH.fullmatch(text, found[-1].end, word.start()):
            (first,), start, _ = found.pop()
            found.append(
                Days(frozenset((first + step) % 7 for step in range((min(days) - first) % 7 + 1)), start, word.end())
            )
        elif len(word[1]) > 4 or not word[1].islower():  # skips ordinary words such as "sat" and "sun"
            found.append(Days(days, *word.span()))
    return found


@cache
def _day_words(language: Language) -> tuple[dict[str, frozenset[int]], re.Pattern[str]]:
    meanings = {
        name.casefold().rstrip("."): frozenset([number])
        for code, width in (("en", "abbreviated"), ("en", "wide"), (language.code or "en", "wide"))
        for number, name in get_day_names(width, locale=code).items()  # type: ignore[arg-type]
    }
    for phrases, days in ((language.all_days, range(7)), (language.weekdays, range(5)), (language.weekend, (5, 6))):
        meanings |= dict.fromkeys(phrases, frozenset(days))
    words = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
    return meanings, re.compile(rf"(?ai)\b({words})s?\b")
