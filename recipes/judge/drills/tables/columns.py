"""The columns of a table, and the words for their values."""

import math
import re
from dataclasses import dataclass
from random import Random

from recipes.judge.drills.tables.english import Slots, plural, plural_predicate, words_or_digits
from recipes.judge.drills.tables.words import Spec, choices, direction_words, pick, section

_PRESENT = {"is": "is", "has": "has", "have": "have", "stands": "stands"}
_PAST = {"is": "was", "has": "had", "have": "had", "stands": "stood"}


def sign_of(number: int) -> int:
    return (number > 0) - (number < 0)


class NumberColumn:
    """A column of numbers. Each value is held as a whole number of steps above an origin, so arithmetic is exact.

    A column of prices from 299 in steps of 10 has the origin 9, and holds 299 as 29.
    """

    def __init__(self, spec: Spec, key: str, currency_sign: str, preposition: str, rng: Random) -> None:
        self.spec, self.key, self._rng = spec, key, rng
        self.values: list[int] = []
        lowest, highest, step = spec["range"]
        self.step: float = step
        self.low, self.high = int(lowest / step + 1e-6), int(highest / step + 1e-6)
        self.origin: float = round(lowest - self.low * step, 2)
        self.counted: str | None = spec.get("counts")  # what it counts, if it has no unit
        self.unit: str = spec.get("unit", "#").replace("¤", currency_sign)
        self.is_money = "¤" in spec.get("unit", "")
        self.adds_up = bool(spec.get("sums", self.counted)) and not self.origin
        self.ceiling = self.high + 1 if spec.get("unit") in ("#", "#%") else math.inf  # of ratings, marks and shares
        self.slots = self._constant_slots(preposition)

    def _constant_slots(self, preposition: str) -> Slots:
        spec, noun = self.spec, self.spec["noun"]
        verbs = choices(spec["verbs"]) if "verbs" in spec else ()
        if "says" in spec:
            predicates = tuple(predicate.replace("#", "{v}") for predicate in choices(spec["says"]))
        else:
            predicates = tuple(f"{verb} {{v}}" for verb in verbs)
        is_present = re.match(r"(now |normally )?(?!was )\w+s ", predicates[0])
        slots: Slots = {
            "noun": noun,
            "says": predicates,
            "say": tuple(map(plural_predicate, predicates)),
            "of": "for" if self.counted else preposition,
            **(_PRESENT if is_present else _PAST),
        }
        if not spec.get("bare"):
            slots |= {"a_noun": noun, "an": ""} if spec.get("mass") else {"a_noun": f"a/an {noun}", "an": "a "}
        if verbs and self.counted:
            slots |= {"verb": verbs, "things": plural(self.counted)}
        return slots

    def draw_values(self, count: int) -> list[int]:
        """Values in the column's range, which are distinct if the range allows it."""
        span = range(self.low, self.high + 1)
        return self._rng.sample(span, count) if count <= len(span) else self._rng.choices(span, k=count)

    def draw_nudge(self) -> int:
        """A small or round number of steps."""
        options = max(3, (self.high - self.low) // 5)
        return self._rng.choice((1, 2, 3, 4, 5, 6, 8, 10)[:options])

    def draw_next(self, value: int, unchanged: float = 0.2) -> int:
        """A value near the given one. `unchanged` is the probability that it is the same."""
        if self._rng.random() < unchanged:
            return value
        move = self._rng.choice((-1, 1)) * self.draw_nudge()
        return value + move if self.low <= value + move <= self.high else max(1, value - move)

    def draw_limits(self, value: int) -> tuple[int, int]:
        """Round limits just below and just above a value."""
        grain = 5 if self.high - self.low > 40 and self.step != 5 else 1
        below = (value - 1) // grain - self._rng.randrange(2)
        above = value // grain + 1 + self._rng.randrange(2)
        return below * grain, above * grain

    def number(self, steps: int, is_difference: bool = False) -> float:
        number = round(steps * self.step + (0 if is_difference else self.origin), 2)
        return number if isinstance(self.step, float) else int(number)

    def are_round(self, *values: int) -> bool:
        """True if the values are easy to add in the head: two significant digits, or a small multiple of five."""
        return all(
            len(str(round(self.number(steps, is_difference=True) * 10)).rstrip("0")) <= 2
            or (self.step == 5 and steps < 40)
            for steps in values
        )

    def figure(self, steps: int, is_difference: bool = False) -> str:
        """A value as it follows the column's noun: "$25" in "a price of $25", or "4" in "a seat count of 4"."""
        number = self.number(steps, is_difference)
        if self.counted:
            return f"{number:,}"
        digits = f"{number:,.2f}" if self.is_money and number % 1 else f"{number:,g}"
        unit = self.unit
        if is_difference:
            unit = self.spec.get("gap", "# percentage point(s)" if unit == "#%" else unit)
        return unit.replace("#", digits).replace("(s)", "" if number == 1 else "s")

    def amount(self, steps: int, is_difference: bool = False) -> str:
        """A value as it stands alone: "$25", or "four seats"."""
        if not self.counted:
            return self.figure(steps, is_difference)
        count = int(self.number(steps, is_difference))
        return f"{words_or_digits(count, self._rng)} {self.counted if count == 1 else plural(self.counted)}"

    def value_slots(self, steps: int) -> Slots:
        return {"v": lambda: self.amount(steps), "q": self.figure(steps)}

    def difference_slots(self, steps: int) -> Slots:
        slots: Slots = {"d": lambda: self.amount(steps, True), "dq": self.figure(steps, True)}
        if self.counted:
            count = int(self.number(steps, is_difference=True))
            slots["n"] = lambda: words_or_digits(count, self._rng)
            slots["n_things"] = self.counted if count == 1 else plural(self.counted)
        return slots

    def direction_slots(self, sign: int) -> Slots:
        """The column's slots, with its words for more (1) or for less (-1)."""
        slots: Slots = {**self.slots, **direction_words(sign)}
        if scale := self.spec.get("scale"):
            degrees = choices(section("words")[scale])
            slots["higher"], slots["highest"] = degrees[:2] if sign > 0 else degrees[2:]
        if adjectives := self.spec.get("high" if sign > 0 else "low"):
            slots["adj"], slots["er"], slots["est"] = pick(adjectives, self._rng).split("/")
        return slots

    def limit_slots(self, sign: int, limit: int) -> Slots:
        """The slots for a value that is over (1) or under (-1) a limit."""
        bounds = ("fewer than", "under") if self.counted and sign < 0 else direction_words(sign)["over"]
        slots = self.direction_slots(sign)
        slots["t"] = self.figure(limit)
        slots["v"] = lambda: f"{self._rng.choice(bounds)} {self.amount(limit)}"
        return slots


@dataclass
class LabelColumn:
    """A column of flags, statuses or names."""

    key: str
    values: list[str | int]


@dataclass
class ListColumn:
    """A column whose cells are lists, such as the colours that each item comes in."""

    key: str
    values: list[list[str]]
    predicates: tuple[str, ...]  # "#" stands for an item


Column = NumberColumn | LabelColumn | ListColumn
