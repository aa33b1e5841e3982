"""Clauses about opening hours. A statement's form is a key of [hours] in words.toml, such as "opens" or "later"."""

from collections.abc import Iterable
from dataclasses import dataclass
from random import Random

from recipes.judge.drills.values.days import (
    EVERY_DAY,
    FRIDAY,
    MIDWEEK,
    MONDAY,
    SATURDAY,
    SUNDAY,
    TUESDAY,
    WEEKDAYS,
    WEEKEND,
    Days,
    days_in_words,
    grouped,
    other_days,
    run_ends,
)
from recipes.judge.drills.values.english import clock, joined, spelled
from recipes.judge.drills.values.marks import Marker, Statement, Style, Truth, only_wrong, truth
from recipes.judge.drills.values.record import DraftRecord
from recipes.judge.drills.values.week import DayPaths, Hours, Week, draw_week, store_week
from recipes.judge.drills.values.words import vocabulary

# The part of a day's hours that each form tells.
_TOLD = {"span": slice(2), "entry": slice(2), "opens": slice(1), "closes": slice(1, 2)}
_NO_HOURS = Hours(0, 0)

_Proposal = tuple[list[str], list[Statement]]  # the paths, and the statements of which one mark is written


def hours_clauses(record: DraftRecord, wanted: int, marker: Marker) -> list[str]:
    """Store a week in the record, and write up to `wanted` clauses about it. No day's times are told twice."""
    rng = marker.rng
    week = draw_week(record.domain["hours"], rng)
    schedule = _Schedule(week, *store_week(record, week, rng), rng)
    topics = ["span", "span", rng.choice(("opens", "closes")), "open days", "comparison", "one day"]
    rng.shuffle(topics)

    clauses = []
    groups = grouped(week, week.get)
    if 2 <= len(groups) <= 4 and rng.random() < 0.4:
        entries = [marker.mark(*schedule.times("entry", days)) for days in groups]
        clauses.append(rng.choice(vocabulary()["hours"]["schedule"]) + joined(entries, serial_comma=True))
        topics = [topic for topic in topics if topic in ("open days", "comparison")]

    timed_days: set[int] = set()
    has_told_open_days = False
    for topic in topics:
        if len(clauses) == wanted:
            break
        proposal = None
        if topic in _TOLD:
            days = schedule.draw_like_days(topic)
            if timed_days.isdisjoint(days):
                proposal = schedule.times(topic, days)
                timed_days.update(days)
        elif topic == "comparison":
            proposal = schedule.comparison()
        elif not has_told_open_days:
            proposal = schedule.open_days() if topic == "open days" else schedule.one_day()
            has_told_open_days = proposal is not None
        if proposal:
            clauses.append(marker.clause(*proposal))
    return clauses


@dataclass
class _Schedule:
    """A stored week, and what can be said of it."""

    week: Week
    path: str
    day_paths: dict[int, DayPaths]
    rng: Random

    def draw_like_days(self, form: str) -> Days:
        """Days that agree in the times that the form tells."""
        group = self.rng.choice(grouped(self.week, lambda day: self.week[day][_TOLD[form]]))
        named_parts = [part for part in (WEEKDAYS, WEEKEND, MIDWEEK) if set(part) <= set(group)]
        return self.rng.choice([*[group] * 4, *named_parts, (self.rng.choice(group),)])

    def times(self, form: str, days: Days) -> _Proposal:
        """Propose "opens at 9 on weekdays". The false ones have near times, or take in more days."""
        rng, opened, hours = self.rng, tuple(self.week), self.week[days[0]]
        shifts = (-60, -30, 30, 60)
        near_hours = [Hours(hours.opening + shift, hours.closing) for shift in rng.sample(shifts, 2)]
        near_hours += [Hours(hours.opening, hours.closing + shift) for shift in rng.sample(shifts, 2)]
        near_days = [(*days, (days[0] - 1) % 7), (*days, (days[-1] + 1) % 7)]
        if len(days) == 1:
            near_days += [(day,) for day in other_days(days)]
        for whole in (EVERY_DAY, opened, WEEKDAYS, WEEKEND):
            if 2 * len(set(whole) & set(days)) >= len(whole):
                near_days.append(whole)

        true = [self._says(form, days, hours)]
        near = [self._says(form, days, other) for other in (*near_hours, self.week[rng.choice(opened)])]
        near += [self._says(form, other, hours) for other in near_days] * 2
        if form == "span" and 5 <= len(opened) < 7 and len(days) > 3:
            near += [
                self._says(form, opened, hours, by_exception=True),
                self._says(form, opened, rng.choice(near_hours), by_exception=True),
                self._says(form, other_days((rng.choice(opened),)), hours, by_exception=True),
            ]
            if days == opened:
                true.append(self._says(form, days, hours, by_exception=True))
        return self._paths(days, form), true + only_wrong(near)

    def open_days(self) -> _Proposal:
        """Propose "is open six days a week", "is open Monday to Saturday" or "is closed on Sundays"."""
        rng, opened = self.rng, tuple(self.week)
        closed = other_days(opened)
        true = [self._counts(len(opened))]
        if run_ends(opened) or not closed:
            true.append(self._says("open", opened))
        if closed:
            true += [self._says("closed", closed)] * 2
        if len(closed) in (1, 2):
            true.append(self._says("open", opened, by_exception=True))

        closures: list[Days] = [(day,) for day in rng.sample(EVERY_DAY, 3)]
        closures += [WEEKEND, rng.choice(((MONDAY, TUESDAY), (MONDAY, SUNDAY))), (MONDAY,), (SUNDAY,)]
        near = [self._says("open", EVERY_DAY), *map(self._counts, range(4, 8))]
        near += [self._says("closed", days) for days in closures]
        near += [self._says("open", other_days(days), by_exception=rng.random() < 0.5) for days in closures]
        return [self.path], true + only_wrong(near)

    def one_day(self) -> _Proposal | None:
        """Propose "is open on Mondays" or "is closed on Mondays"."""
        rng, opened = self.rng, tuple(self.week)
        closed = other_days(opened)
        if not closed and rng.random() < 0.8:  # or else "open on Monday" would be mostly true
            return None
        days: Days = (rng.choice(closed if closed and rng.random() < 0.65 else opened),)
        if days[0] in WEEKEND and (SATURDAY in opened) == (SUNDAY in opened) and rng.random() < 0.5:
            days = WEEKEND
        return self._paths(days, "open"), [self._says("open", days), self._says("closed", days)]

    def comparison(self) -> _Proposal | None:
        """Propose "closes later on Fridays", or "keeps shorter hours at weekends"."""
        compared_days = ((FRIDAY,), (SATURDAY,), (SUNDAY,), (FRIDAY, SATURDAY), WEEKEND)
        statements = [self._says(form, days) for form in ("later", "earlier") for days in compared_days]
        statements += [self._says("longer", WEEKEND), self._says("shorter", WEEKEND)]
        true, false = [statement for statement in statements if statement.truth is Truth.TRUE], only_wrong(statements)
        return ([self.path], [self.rng.choice(true), *false]) if true and false else None

    def _says(self, form: str, days: Iterable[int], hours: Hours = _NO_HOURS, by_exception: bool = False) -> Statement:
        told_days = tuple(sorted(set(days)))

        def slots(style: Style) -> dict[str, str]:
            when = days_in_words(told_days, style, form, by_exception)
            return {"when": when, "open": clock(hours.opening, style), "close": clock(hours.closing, style)}

        if form == "closed":
            label = truth(self.week.keys().isdisjoint(told_days))
        elif form == "open" or form in _TOLD:
            label = _truth_of_hours(self.week, form, told_days, hours, by_exception)
        else:
            label = _truth_of_comparison(self.week, form, told_days)
        minute_tags = [("minute", time % 60) for time in list(hours)[_TOLD.get(form, slice(0))]]
        return Statement(label, ((form, told_days, by_exception), *minute_tags), vocabulary()["hours"][form], slots)

    def _counts(self, count: int) -> Statement:
        def slots(style: Style) -> dict[str, object]:
            return {"count": spelled(count) if style.sometimes("words", 2, out_of=3) else count}

        return Statement(truth(count == len(self.week)), (("count", count),), vocabulary()["hours"]["count"], slots)

    def _paths(self, days: Days, form: str) -> list[str]:
        if len(days) > 1 or days[0] not in self.day_paths:
            return [self.path]
        opening, closing, name = self.day_paths[days[0]]
        paths = [opening, closing][_TOLD.get(form, slice(2))]
        return list(dict.fromkeys([*paths, name] if name else paths))


def _truth_of_hours(week: Week, form: str, days: Days, hours: Hours, by_exception: bool) -> Truth:
    """Whether each of the days is open, at the times that the form tells."""
    told = _TOLD.get(form, slice(0))

    def fits(day: int) -> bool:
        return day in week and week[day][told] == hours[told]

    if not all(map(fits, days)):
        is_open_for_half_the_weekend = form == "open" and days == WEEKEND and any(map(fits, days))
        return Truth.DOUBTFUL if is_open_for_half_the_weekend else Truth.WRONG
    excepted = other_days(days) if by_exception else ()
    return truth(week.keys().isdisjoint(excepted), is_clearly_false=any(map(fits, excepted)))


def _truth_of_comparison(week: Week, form: str, days: Days) -> Truth:
    """Whether each of the days closes later or earlier, or is longer or shorter, than each ordinary day."""
    is_of_closing = form in ("later", "earlier")
    ordinary_days = [day for day in (MIDWEEK if is_of_closing else WEEKDAYS) if day in week]
    if not set(days) <= week.keys() or len(ordinary_days) < 3:
        return Truth.DOUBTFUL
    sign = 1 if form in ("later", "longer") else -1
    measures = {day: hours.closing - (0 if is_of_closing else hours.opening) for day, hours in week.items()}
    gaps = [sign * (measures[day] - measures[ordinary]) for day in days for ordinary in ordinary_days]
    return truth(min(gaps) > 0, is_clearly_false=max(gaps) <= 0)
