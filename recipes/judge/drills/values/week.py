"""Draw a week of opening hours, and store it in a record in one of several formats."""

from collections.abc import Callable, Iterable
from random import Random
from typing import NamedTuple

from recipes.judge.drills.values.days import (
    DAY_NAMES,
    EVERY_DAY,
    FRIDAY,
    MONDAY,
    SATURDAY,
    SUNDAY,
    TUESDAY,
    WEDNESDAY,
    WEEKEND,
    Days,
    grouped,
)
from recipes.judge.drills.values.english import clock
from recipes.judge.drills.values.marks import Style
from recipes.judge.drills.values.record import DraftRecord
from recipes.judge.drills.values.words import Spec, vocabulary

_SHORTEST_DAY = 180  # minutes
_END_KEYS = (("open", "close"), ("opens", "closes"), ("from", "to"), ("start", "end"))


class Hours(NamedTuple):
    """Minutes from the start of the day. Closing may be after midnight."""

    opening: int
    closing: int


Week = dict[int, Hours]  # the days that are open, in order


class DayPaths(NamedTuple):
    """Where a record tells a day's hours. If one string has both times, or says "closed", both paths lead to it."""

    opening: str
    closing: str
    name: str | None = None


def draw_week(limits: Spec, rng: Random) -> Week:
    usual = Hours(*(rng.randint(*limits[end]) * 60 + rng.choice((0, 0, 30)) for end in ("open", "close")))
    week = dict.fromkeys(EVERY_DAY, usual)

    def shift(days: Iterable[int], opening_shifts: tuple[int, ...], closing_shifts: tuple[int, ...]) -> None:
        hours = Hours(usual.opening + rng.choice(opening_shifts), usual.closing + rng.choice(closing_shifts))
        if hours.closing - hours.opening >= _SHORTEST_DAY:
            week.update(dict.fromkeys(days, hours))

    if rng.random() < 0.45:
        shorter, longer = ((0, 60, 60, 120), (0, -60, -120, -180)), ((0, 0, -60), (30, 60, 120))
        weekends: list[list[Days]] = [[WEEKEND], [WEEKEND], [(SUNDAY,)], [(SATURDAY,), (SUNDAY,)]]
        for days in rng.choice(weekends):
            shift(days, *rng.choice((shorter, longer)))
    if rng.random() < 0.3:
        shift(rng.choice(([FRIDAY], [FRIDAY, SATURDAY])), (0,), (30, 60, 60, 120, 120, -60, -120))
    if rng.random() < 0.2:
        shift([rng.randrange(7)], (0, 30, 60, -60), (-60, -30, 0, 60))
    closures: list[Days] = [()] * 8
    closures += [(SUNDAY,), (SUNDAY,), (MONDAY,), (MONDAY,), WEEKEND, WEEKEND, (MONDAY, TUESDAY), (MONDAY, SUNDAY)]
    closures += [(rng.randrange(7),), tuple(rng.sample(EVERY_DAY, 2)), (MONDAY, TUESDAY, WEDNESDAY)]
    for day in rng.choice(closures):
        del week[day]
    return week


def store_week(record: DraftRecord, week: Week, rng: Random) -> tuple[str, dict[int, DayPaths]]:
    """Store the week. Returns its path, and the paths of each day that the record has."""
    names = [name[:3] for name in DAY_NAMES] if rng.random() < 0.35 else DAY_NAMES
    time, dash = _draw_time_format(rng)
    closed = rng.choice(("closed", "Closed", None))  # with None, a closed day is left out
    end_keys = [record.key(key) for key in rng.choice(_END_KEYS)]
    layout = rng.choice(("text", "text", "text", "text", "pairs", "pairs", "rows", "lines", "groups"))
    days, key = [day for day in EVERY_DAY if day in week or closed], record.key

    def as_text(day: int) -> str | None:
        return dash.join(map(time, week[day])) if day in week else closed

    def as_fields(day: int) -> dict[str, str | None]:
        return dict(zip(end_keys, map(time, week[day]), strict=True)) if day in week else {key("status"): closed}

    value: object
    steps = {day: str(index) for index, day in enumerate(days)}  # from the week's path to each day's
    if layout == "rows":
        value = [{key("day"): names[day], **as_fields(day)} for day in days]
    elif layout == "lines":
        value = [f"{names[day]}: {as_text(day)}" for day in days]
    elif layout == "groups":
        groups = grouped(days, as_text)
        value = [{key("days"): [names[day] for day in group], key("hours"): as_text(group[0])} for group in groups]
        steps = {day: str(index) for index, group in enumerate(groups) for day in group}
    else:
        steps = {day: key(names[day].lower()) for day in days}
        value = {steps[day]: as_fields(day) if layout == "pairs" and day in week else as_text(day) for day in days}
    parents = ["info"] if rng.random() < 0.12 else []
    week_path = record.put(*parents, rng.choice(vocabulary()["hours"]["keys"]), value=value)

    def paths_of(day: int) -> DayPaths:
        path = f"{week_path}/{steps[day]}"
        if layout not in ("pairs", "rows") or day not in week:
            return DayPaths(path, path)
        name_path = f"{path}/{key('day')}" if layout == "rows" else None
        return DayPaths(f"{path}/{end_keys[0]}", f"{path}/{end_keys[1]}", name_path)

    return week_path, {day: paths_of(day) for day in days}


def _draw_time_format(rng: Random) -> tuple[Callable[[int], str], str]:
    """How a record writes a time, and what it puts between two times."""
    style = Style(rng).never("noon")

    def padded(minutes: int) -> str:
        return f"{minutes // 60 % 24:02}:{minutes % 60:02}"

    def unpadded(minutes: int) -> str:
        return f"{minutes // 60 % 24}:{minutes % 60}"  # "9:0", as some exports have it

    formats: list[tuple[Callable[[int], str], str]] = [
        (padded, "-"),
        (padded, rng.choice((" - ", "–", " to "))),
        (unpadded, "-"),
        (unpadded, "-"),
        (lambda minutes: padded(minutes).replace(":", ""), "-"),
        (lambda minutes: clock(minutes, style), " - "),
    ]
    return rng.choice(formats)
