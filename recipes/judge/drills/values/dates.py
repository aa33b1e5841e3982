"""Clauses about dates and times, and about how long lies between two of them.

A view is how much of a moment a statement tells: "month" is "March 2021", and "day time" is "3 March at 2 pm".
"""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timedelta
from random import Random
from typing import Any

from recipes.judge.drills.values.english import clock, spelled, with_article
from recipes.judge.drills.values.marks import SUBJECT, Marker, Statement, Style, Truth, only_wrong, truth
from recipes.judge.drills.values.record import DraftRecord
from recipes.judge.drills.values.words import Spec, vocabulary

_MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
_PARTS_OF_DAY = {"morning": range(6, 12), "afternoon": range(13, 17), "evening": range(18, 22)}  # the clear hours

# What each view commits to.
_VIEWS: dict[str, Callable[[datetime], object]] = {
    "date": lambda moment: moment.date(),
    "day": lambda moment: (moment.month, moment.day),
    "month": lambda moment: (moment.year, moment.month),
    "time": lambda moment: moment.time(),
    "date time": lambda moment: moment,
    "day time": lambda moment: (moment.month, moment.day, moment.time()),
    "day part": lambda moment: (moment.month, moment.day, _part_of_day(moment)),
}


def date_clauses(record: DraftRecord, wanted: int, marker: Marker) -> list[str]:
    """Store a series of moments in the record, and write up to `wanted` clauses about them."""
    rng = marker.rng
    series = rng.choice(record.domain["dates"])
    has_date = not series.get("clock")
    has_time = not has_date or ("hours" in series and rng.random() < 0.6)
    entries = list(series["moments"])
    if len(entries) == 3 and rng.random() < 0.5:
        del entries[1]
    moments = _draw_moments(series, len(entries), rng)
    paths = _store(record, [key for key, *_ in entries], moments, has_date, has_time, rng)

    tells_length = "length" in series and (series["unit"] == "night" or not has_time) and rng.random() < 0.7
    clauses = []
    for index in sorted(rng.sample(range(len(entries)), min(wanted - tells_length, len(entries)))):
        entry, moment = entries[index], moments[index]
        views = _draw_views(moment, has_date, has_time, rng)
        true = [_says(entry, moment, moment, view) for view in views]
        near = [
            _says(entry, moment, other, view)
            for view in views
            for other in _draw_near_moments(moment, has_time, rng) + moments
        ]
        clauses.append(marker.clause([paths[index]], true + only_wrong(near)))
    if tells_length:
        days = (moments[-1].date() - moments[0].date()).days
        statements = [_lasts(series, days, told) for told in range(max(1, days - 2), days + 3)]
        clauses.append(marker.clause([paths[-1], paths[0]], statements))
    return clauses


def _draw_moments(series: Spec, count: int, rng: Random) -> list[datetime]:
    earliest, latest = series.get("hours", (8, 20))
    minutes = range(60) if earliest == 0 else (0, 0, 0, 15, 30, 30, 45)

    def at_some_time(day: datetime) -> datetime:
        return day.replace(hour=rng.randint(earliest, latest), minute=rng.choice(minutes))

    year, month = rng.randint(2015, 2025), rng.randint(1, 12)
    last_day = rng.choice((12, 28))  # up to 12, the day can be mistaken for the month
    moments = [at_some_time(datetime(year, month, rng.randint(1, last_day)))]
    while len(moments) < count:
        gap = rng.randint(*series["gap"])
        if series.get("clock"):
            moments.append(moments[-1] + timedelta(minutes=gap // 15 * 15))
        else:
            moments.append(at_some_time(moments[-1] + timedelta(days=gap)))
    return moments


def _store(
    record: DraftRecord, keys: list[str], moments: list[datetime], has_date: bool, has_time: bool, rng: Random
) -> list[str]:
    if not has_date:
        formats = ["%H:%M", "%H:%M", "%H:%M:00"]
    else:
        formats = ["%Y-%m-%dT%H:%M:00", "%Y-%m-%dT%H:%M:00Z", "%Y-%m-%d %H:%M"] if has_time else ["%Y-%m-%d"]
    time_format = rng.choice(formats)
    parents = [rng.choice(vocabulary()["dates"]["groups"])] if rng.random() < 0.25 else []
    if has_date and rng.random() >= 0.4:
        after_verb, after_noun = ("at", "time") if has_time else ("on", "date")
        keys = [f"{key} {after_verb if key.endswith('ed') else after_noun}" for key in keys]
    values = [moment.strftime(time_format) for moment in moments]
    return [record.put(*parents, key, value=value) for key, value in zip(keys, values, strict=True)]


def _draw_views(moment: datetime, has_date: bool, has_time: bool, rng: Random) -> list[str]:
    views = ["date", "date", "day", "day", "month"] if has_date else []
    if has_date and has_time:
        views += ["date time", "day time", "day time", *(["day part"] if _part_of_day(moment) else [])]
    if has_time:
        views.append("time")
    return rng.sample(views, min(2, len(views)))


def _draw_near_moments(moment: datetime, has_time: bool, rng: Random) -> list[datetime]:
    """Moments that are a little off, or that confuse the day with the month, or am with pm."""
    near_month = (moment.month + rng.choice((-2, 0))) % 12 + 1
    shifts = [timedelta(days=rng.choice((-1, 1))), timedelta(days=rng.choice((-10, -7, -2, 2, 3, 10)))]
    changes: list[dict[str, Any]] = [
        {"month": near_month},
        {"year": moment.year + rng.choice((-1, 1))},
        {"month": moment.day, "day": moment.month},
    ]
    if has_time:
        shifts.append(timedelta(minutes=rng.choice((-60, -30, -15, 15, 30, 60))))
        shifts.append(timedelta(hours=rng.choice((-6, -2, 2, 6))))
        changes += [{"hour": (moment.hour + 12) % 24}] * 2
    moments = [moment + shift for shift in shifts]
    for change in changes:
        with suppress(ValueError):  # there is no such day
            moments.append(moment.replace(**change))
    return moments


def _part_of_day(moment: datetime) -> str | None:
    return next((part for part, hours in _PARTS_OF_DAY.items() if moment.hour in hours), None)


def _says(entry: list[str], actual: datetime, told: datetime, view: str) -> Statement:
    _, noun, *predicates = entry
    if view.endswith(("time", "part")):
        noun = noun.replace("date", "time")

    def slots(style: Style) -> dict[str, str]:
        with_preposition, bare = _in_words(told, view, style)
        return {"on": with_preposition, "bare": bare, "noun": noun, "a_noun": with_article(noun)}

    is_unclear = view == "day part" and not _part_of_day(told)
    label = Truth.DOUBTFUL if is_unclear else truth(_VIEWS[view](told) == _VIEWS[view](actual))
    hour_tags = [("hour", told.hour)] if view.endswith("time") else []
    phrasings = [f"{SUBJECT} {predicate.replace('{}', '{on}')}" for predicate in predicates]
    return Statement(label, (("view", view), *hour_tags), vocabulary()["dates"]["phrasings"] + phrasings * 3, slots)


def _in_words(moment: datetime, view: str, style: Style) -> tuple[str, str]:
    """A moment with its preposition, and without."""
    month, time = _MONTHS[moment.month - 1], clock(moment.hour * 60 + moment.minute, style)
    if view == "month":
        return f"in {month} {moment.year}", f"{month} {moment.year}"
    if view == "time":
        return f"at {time}", time
    number = moment.day
    nth = f"{number}{'th' if 10 < number < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(number % 10, 'th')}"
    month_first = [f"{month} {number}", f"{month} {number}", f"{month} {nth}", f"{month[:3]} {number}"]
    day_first = [f"{number} {month}", f"{number} {month}", f"{nth} {month}", f"the {nth} of {month}"]
    day = style.choose("order", month_first + day_first)
    if view.startswith("date"):
        day += f", {moment.year}" if day in month_first else f" {moment.year}"
    if view == "day part":
        return f"on the {_part_of_day(moment)} of {day}", f"the {_part_of_day(moment)} of {day}"
    if view.endswith("time"):
        return style.choose("time first", (f"at {time} on {day}", f"on {day} at {time}")), f"{day} at {time}"
    return f"on {day}", day


def _lasts(series: Spec, actual_days: int, told_days: int) -> Statement:
    def slots(style: Style) -> dict[str, str]:
        number = spelled(told_days) if style.sometimes("words", 1, out_of=2) else told_days
        return {"length": f"{number} {series['unit']}{'' if told_days == 1 else 's'}"}

    return Statement(truth(told_days == actual_days), (("length", told_days),), series["length"], slots)
