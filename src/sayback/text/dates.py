"""Dates, with their month's name or in digits."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from babel.dates import get_month_names

from sayback.text.language import ENGLISH, Language

ORDINAL, LINK = r"(?:st|nd|rd|th|er|\.)?", r"\s(?:(?:of|de|the)\s)?"  # after a day's number, and before the next part


class Date(NamedTuple):
    readings: tuple[str, ...]  # the dates that it may mean, in ISO form; in English, 03/04/2001 has two


def find_dates(text: str, language: Language = ENGLISH) -> Iterator[tuple[tuple[int, int], Date]]:
    """Each full date, with its span.

    >>> list(find_dates("Out on March 14th, 2001."))
    [((7, 23), Date(readings=('2001-03-14',)))]
    """
    if not re.search(r"[0-9]{4}", text):
        return
    months, pattern = _pattern(language)
    for found in pattern.finditer(text):
        if found["iso"]:
            yield found.span(), Date((re.sub("[./]", "-", found["iso"]),))
            continue
        if found["first"]:
            first, second = int(found["first"]), int(found["second"])
            may_be_american = language is ENGLISH and found["mark"] != "."
            orders = [(second, first), (first, second)] if may_be_american else [(second, first)]
        else:
            name = (found["month"] or found["earlier_month"]).casefold()
            orders = [(months.get(name, 0), int(found["day"] or found["later_day"]))]
        readings = (f"{found['year']}-{month:02}-{day:02}" for month, day in orders if 0 < month <= 12 and day <= 31)
        if distinct := tuple(dict.fromkeys(readings)):
            yield found.span(), Date(distinct)


@cache
def month_numbers(language: Language) -> dict[str, int]:
    """From each month's name in lower case, in English or this language, to its number."""
    months = {"sept": 9}
    for code in ("en", language.code or "en"):
        for width in ("wide", "abbreviated"):
            names = get_month_names(width, locale=code)
            months |= {name.casefold().rstrip("."): number for number, name in names.items()}
    return months


@cache
def _pattern(language: Language) -> tuple[dict[str, int], re.Pattern[str]]:
    months = month_numbers(language)
    month, ordinal, link = "|".join(months), ORDINAL, LINK
    return months, re.compile(
        rf"\b(?:(?P<iso>[0-9]{{4}}[./-][0-9][0-9][./-][0-9][0-9])"
        rf"|(?:(?P<day>[0-9][0-9]?){ordinal}{link}(?P<month>{month})\.?,?{link}"
        rf"|(?P<earlier_month>{month})\.?{link}(?P<later_day>[0-9][0-9]?){ordinal},?\s"
        rf"|(?P<first>[0-9][0-9]?)(?P<mark>[./-])\s?(?P<second>[0-9][0-9]?)(?P=mark)\s?)(?P<year>[0-9]{{4}}))\b",
        re.IGNORECASE,
    )
