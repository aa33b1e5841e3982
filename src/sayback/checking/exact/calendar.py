"""What follows from a record's dates, times of day and durations."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import combinations, product

from sayback.checking.exact.known import KnownValues, as_date
from sayback.checking.exact.mentions import Day
from sayback.text.language import UNKNOWN
from sayback.text.units import spellings

MINUTES = {"second": 1 / 60, "minute": 1, "hour": 60, "day": 1440, "week": 10_080}
_MONTHS = {"month": 1, "year": 12}
_DAY = 24 * 60
_MOST_MOMENTS = 8  # of a record, between which spans are worked out


def later_days(values: KnownValues, paths: Sequence[str]) -> Iterator[Day]:
    """Each date at `paths`, plus or minus each duration there. A period may end on its last day, or on the next."""
    days = [whole for path in paths for day in values.days.get(path, ())[:2] if (whole := as_date(day))]
    for number, units in _durations(values, paths):
        for start in days[:_MOST_MOMENTS]:
            for unit in units or ("day",):
                for moved in filter(None, (_moved(start, number, unit), _moved(start, -number, unit))):
                    yield from (Day(*day.timetuple()[:3]) for day in (moved, moved - timedelta(1)))


def later_times(values: KnownValues, paths: Sequence[str]) -> Iterator[int]:
    """Each time at `paths`, in minutes after midnight, plus or minus each duration there or all of one kind."""
    lengths = [
        number * MINUTES[unit]
        for number, units in _durations(values, paths)
        for unit in units or ("minute",)
        if unit in MINUTES
    ]
    for start in (minutes for path in paths for time in values.times.get(path, ())[:2] for minutes in time.readings):
        for length in {*lengths, sum(lengths), *map(sum, combinations(lengths[:_MOST_MOMENTS], 2))}:
            yield from (round(start + sign * length) % _DAY for sign in (1, -1))


def as_lengths(values: KnownValues, paths: Sequence[str]) -> Iterator[float]:
    """Each duration at `paths` in minutes and in seconds, since a text may write one as a time: "3:34"."""
    for number, units in _durations(values, paths):
        yield from (number * MINUTES[unit] * scale for unit in units if unit in MINUTES for scale in (1, 60))


def spans_between(values: KnownValues, paths: Sequence[str], unit: str) -> Iterator[tuple[float, tuple[str, str]]]:
    """The time between each two moments at `paths`, with their paths: in `unit` if that is one of time."""
    units = (named := _duration_units(unit, values)) or ["minute", "hour", "day", "month", "year"]
    moments = [(path, moment) for path in paths if path in values.days and (moment := values.moment(path))]
    for (one, first), (other, second) in combinations(moments[:_MOST_MOMENTS], 2):
        if (first.tzinfo is None) != (second.tzinfo is None):
            first, second = first.replace(tzinfo=None), second.replace(tzinfo=None)
        first, second = sorted((first, second))
        days = (second.date() - first.date()).days
        months = 12 * (second.year - first.year) + second.month - first.month - (second.day < first.day - 1)
        spans = {name: [(second - first).total_seconds() / 60 / minutes] for name, minutes in MINUTES.items()}
        spans |= {"day": [days], "month": [months], "year": [months // 12]}
        if named or values.language is UNKNOWN:  # days may be counted with both ends, as nights are not
            spans["day"].append(days + 1)
        for name in units:
            if named or (name in ("second", "minute", "hour")) == (days < 2):
                yield from ((span, (one, other)) for span in dict.fromkeys(spans[name]) if span)
    clock = [
        (path, time.readings[0] + time.seconds / 60)
        for path in paths
        if path not in values.days
        for time in values.times.get(path, ())
    ]
    is_one_field = len({values.tree.leaves[path].keys for path, _ in clock}) == 1  # 3:34 may then be a length of time
    for (path, length), name in product(clock[:_MOST_MOMENTS], named if is_one_field else ()):
        yield from ((length / scale / MINUTES[name], (path, path)) for scale in (1, 60) if name in MINUTES)
    for (one, start), (other, end) in combinations(clock[:_MOST_MOMENTS], 2):
        for name in (name for name in units if name in ("second", "minute", "hour")):
            for minutes in {abs(end - start), (end - start) % _DAY, (start - end) % _DAY}:
                yield minutes / MINUTES[name], (one, other)
            if name == "second":  # 3:45 may be minutes and seconds
                yield abs(end - start), (one, other)
    years = [
        (path, known.number)
        for path in paths
        for known in values.amounts.get(path, ())[:1]
        if 1000 < known.number < 2200
    ]
    for (one, year), (other, moment) in product(years, moments) if "year" in units else ():
        yield from ((abs(moment.year - year) - is_early, (one, other)) for is_early in (0, 1))


def _durations(values: KnownValues, paths: Sequence[str]) -> Iterator[tuple[float, list[str]]]:
    for known in (known for path in paths for known in values.amounts.get(path, ())[:2]):
        units = _duration_units(known.measure.unit, values)
        if (units or not known.measure.unit) and abs(known.number) < 10**6:
            yield known.number, units


def _duration_units(unit: str, values: KnownValues) -> list[str]:
    meanings = spellings(values.language).get(unit, ())
    return [name for name in (*MINUTES, *_MONTHS) if f"duration-{name}" in meanings]


def _moved(start: date, number: float, unit: str) -> date | None:
    try:
        if unit in MINUTES:
            return start + timedelta(minutes=number * MINUTES[unit])
        year, month = divmod(12 * start.year + start.month - 1 + round(number * _MONTHS[unit]), 12)
        return date(year, month + 1, 1) + timedelta(start.day - 1)
    except (ValueError, OverflowError):
        return None
