"""Numbers, lists and times of day in words."""

import re
from collections.abc import Sequence
from decimal import Decimal

from recipes.judge.drills.values.marks import Style

_UNDER_TWENTY = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"),
    *("thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_HALVES_OF_DAY = ((" am", " pm"), ("am", "pm"), (" AM", " PM"), (" AM", " PM"), (" a.m.", " p.m."))


def spelled(number: Decimal | int) -> str | None:
    """A whole number in words, or None if nobody would spell it out."""
    whole = int(number)
    if whole != number or whole < 0:
        return None
    if whole < 20:
        return _UNDER_TWENTY[whole]
    if whole < 100:
        tens, units = divmod(whole, 10)
        return _TENS[tens - 2] + (f"-{_UNDER_TWENTY[units]}" if units else "")
    for size, name, most in ((1000, "thousand", 100), (100, "hundred", 10)):
        if whole % size == 0 and whole // size < most:
            return f"{spelled(whole // size)} {name}"
    return None


def with_article(noun: str) -> str:
    return f"{'an' if re.match(r'[aeio]|u(?!ni|s)|hour', noun) else 'a'} {noun}"


def joined(items: Sequence[str], conjunction: str = "and", serial_comma: bool = False) -> str:
    if len(items) == 1:
        return items[0]
    comma = "," if serial_comma and len(items) > 2 else ""
    return f"{', '.join(items[:-1])}{comma} {conjunction} {items[-1]}"


def clock(minutes: int, style: Style) -> str:
    """A time on the 12-hour clock, given in minutes after midnight."""
    hour, minute = divmod(minutes % (24 * 60), 60)
    if hour % 12 == minute == 0 and style.sometimes("noon", 2, out_of=3):
        return "noon" if hour else "midnight"
    shown_minutes = f":{minute:02}" if minute or style.sometimes("zeros", 1, out_of=3) else ""
    return f"{hour % 12 or 12}{shown_minutes}{style.choose('suffix', _HALVES_OF_DAY)[hour >= 12]}"
