"""Times of day."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_HALF = r"[ap]\.?m\b\.?"
_TIME = re.compile(
    rf"(?i)(?<![\w:.])(?P<hour>[01]?[0-9]|2[0-4])"
    rf"(?:(?::(?P<minute>[0-5]?[0-9])(?::(?P<second>[0-5][0-9]))?(?![0-9:])) ?(?P<half>{_HALF})?"
    rf"|(?:\.(?P<dotted>[0-5][0-9]))? ?(?P<bare_half>{_HALF})"
    rf"|(?= ?(?:[-–]|to) ?[0-9]{{1,2}}(?::[0-9][0-9])? ?{_HALF}))"
    r"|\b(?P<word>noon|midnight)\b"
)
_DAY, _NOON = 24 * 60, 12 * 60


class Time(NamedTuple):
    readings: tuple[int, ...]  # minutes after midnight. "5:30" has two readings, the 24-hour one first
    start: int
    end: int
    seconds: int = 0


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
