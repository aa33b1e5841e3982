"""Sets of days of the week, and their names. Monday is 0."""

from collections.abc import Callable, Hashable, Iterable

from recipes.judge.drills.values.english import joined
from recipes.judge.drills.values.marks import Style

Days = tuple[int, ...]

DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
MONDAY, TUESDAY, WEDNESDAY, THURSDAY, FRIDAY, SATURDAY, SUNDAY = range(7)
EVERY_DAY: Days = tuple(range(7))
WEEKDAYS, WEEKEND, MIDWEEK = EVERY_DAY[:SATURDAY], EVERY_DAY[SATURDAY:], EVERY_DAY[:FRIDAY]


def other_days(days: Days) -> Days:
    return tuple(day for day in EVERY_DAY if day not in days)


def grouped(days: Iterable[int], key: Callable[[int], Hashable]) -> list[Days]:
    groups: dict[Hashable, list[int]] = {}
    for day in days:
        groups.setdefault(key(day), []).append(day)
    return [tuple(group) for group in groups.values()]


def run_ends(days: Days) -> tuple[int, int] | None:
    """The first and the last of days that follow one another, perhaps across Sunday. None if they do not."""
    firsts = [day for day in days if (day - 1) % 7 not in days]
    return (firsts[0], (firsts[0] + len(days) - 1) % 7) if len(firsts) == 1 else None


def days_in_words(days: Days, style: Style, form: str, by_exception: bool) -> str:
    """The days as they fit a phrasing of the given form: "on weekdays", or by exception "every day but Sunday"."""
    ending = style.choose("plural", ("s", "s", ""))

    def listed(named: Days) -> str:
        return joined([DAY_NAMES[day] + ending for day in (named[::-1] if named == (MONDAY, SUNDAY) else named)])

    if by_exception:
        start = style.choose("except", ("every day except", "daily except", "every day but", "every day apart from"))
        return f"{start} {listed(other_days(days))}"
    if days == EVERY_DAY:
        return style.choose("all", ("every day", "daily", "seven days a week", "every day of the week"))
    if days == WEEKEND and (form in ("longer", "shorter") or style.sometimes("named", 2, out_of=3)):
        return style.choose("weekend", ("on weekends", "at weekends", "on the weekend"))
    if days == WEEKDAYS and form != "open" and style.sometimes("named", 1, out_of=2):
        return style.choose("weekdays", ("on weekdays", "on weekdays", "every weekday"))
    if len(days) > 2 and (ends := run_ends(days)):
        start = "" if form in ("span", "entry") else style.choose("from", ("from ", ""))
        return start + style.choose("run", (" to ", " through ")).join(DAY_NAMES[day] for day in ends)
    return f"on {listed(days)}"
