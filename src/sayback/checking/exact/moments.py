"""Ruling on a date or a time of day."""

import math
import re
from collections.abc import Iterable

from babel.dates import get_day_names

from sayback.checking.exact.calendar import as_lengths, later_days, later_times
from sayback.checking.exact.known import as_date
from sayback.checking.exact.linked import LinkedValue
from sayback.checking.exact.mentions import DateMention, Day
from sayback.checking.ruling import Ruling
from sayback.text.language import ENGLISH
from sayback.text.times import Time

_ZONE = r"\(?\b(local|Pacific|Eastern|Central|Mountain|UTC|[A-Z]{1,3}T|[A-Z]\w+(?= [Tt]ime))\b"
_ZONE_AFTER, _TIME_IN_A_ZONE = re.compile(rf"\.? ?{_ZONE}"), re.compile(rf"(?:[0-9]|[ap]\.?m\.?) {_ZONE}")
_IN_UTC = re.compile(r"(?:Z|\+00:?00|UTC|GMT)$")
_ZONE_STEP = 15  # minutes, by a multiple of which any two zones differ
_WEEKDAY_BEFORE = re.compile(r"\b([A-Z][a-z]+day),? (?:the )?$")
_WEEKDAYS = {name: number for number, name in get_day_names("wide", locale="en").items()}


def rule_on_date(mention: DateMention, value: LinkedValue) -> Ruling | None:
    days = value.values.days
    meant = days.get(value.meant or "", [])

    def is_among(held: Iterable[Day]) -> bool:
        return any(_is_same_day(said, day) for day in held for said in mention.readings)

    if value.meant and is_among(meant):
        if (mention.readings[1:] or meant[1:]) and mention.readings != tuple(meant):
            return None  # one of the two has another reading
        return _wrong_weekday(mention, meant[0], value) or value.agreement(value.meant)
    if is_among(value.values.all_days):
        return None
    if is_among(later_days(value.values, _terms(value))):
        return value.ruling("follows")
    may_be_elsewhere = value.meant in value.values.times and (
        value.values.has_zone or _TIME_IN_A_ZONE.search(value.text)
    )
    if may_be_elsewhere and is_among(day._replace(day=(day.day or 0) + step) for day in meant for step in (1, -1)):
        return None
    return value.unexplained(days.__contains__)


def rule_on_time(time: Time, value: LinkedValue) -> Ruling | None:
    times, readings = value.values.times, set(time.readings)
    meant = times.get(value.meant or "", [])
    if value.meant and any(held.readings[0] in readings for held in meant):
        return value.agreement(value.meant)
    is_vague = value.spelling.isalpha() or (value.values.language is not ENGLISH and value.spelling[-1].isalpha())
    if readings & value.values.all_times or is_vague:  # "noon"; and in German "4 am" is no time
        return None
    if _may_be_in_another_zone(value) and any(
        (time.readings[0] - held.readings[0]) % _ZONE_STEP == 0 for held in meant
    ):
        return None
    length = time.readings[0] + time.seconds / 60
    is_length = any(math.isclose(length, held, abs_tol=0.01) for held in as_lengths(value.values, value.pool))
    if is_length or not readings.isdisjoint(later_times(value.values, _terms(value))):
        return value.ruling("follows")
    return value.unexplained(times.__contains__)


def _terms(value: LinkedValue) -> list[str]:
    """The leaves from which a date or a time may have been worked out.

    A number without a unit, which may as well count parcels, is a duration only if the value rests on it.
    """
    amounts = value.values.amounts
    bare = {path for path in value.pool if amounts.get(path) and not any(k.measure.unit for k in amounts[path])}
    moments = {*value.values.days, *value.values.times, *value.paths}
    return [path for path in value.pool if path in moments or path not in bare]


def _is_same_day(said: Day, held: Day) -> bool:
    """Whether two dates agree in all the parts that both have."""
    return all(one == other or None in (one, other) for one, other in zip(said, held, strict=True))


def _wrong_weekday(mention: DateMention, held: Day, value: LinkedValue) -> Ruling | None:
    named = _WEEKDAY_BEFORE.search(value.text, max(0, value.start - 20), value.start)
    if (
        named
        and mention.readings[0].day
        and (date := as_date(held))
        and _WEEKDAYS.get(named[1], date.weekday()) != date.weekday()
    ):
        return Ruling("wrong", named.start(), value.end, message=f"{{found}} has the wrong weekday for {date}.")
    return None


def _may_be_in_another_zone(value: LinkedValue) -> bool:
    held = str(value.values.tree.leaves[value.meant].value) if value.meant else ""
    if zone := _ZONE_AFTER.match(value.text, value.end):
        return not (zone[1] in held or (_IN_UTC.match(zone[1]) and _IN_UTC.search(held)))
    return value.values.has_zone
