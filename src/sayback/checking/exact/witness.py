"""Ruling on each value in a text."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import islice

from sayback.checking.exact.amounts import Match, compare, in_unit, precision, reach
from sayback.checking.exact.arithmetic import Derivation, derive
from sayback.checking.exact.known import Known, KnownValues, squeezed
from sayback.checking.exact.mentions import Amount, Code, DateMention, Day, Mention, find_mentions
from sayback.checking.exact.moments import as_lengths, is_same_day, later_days, later_times
from sayback.checking.exact.operands import Operand, Operands
from sayback.checking.ruling import Outcome, Ruling
from sayback.checking.tree import RecordTree
from sayback.text.language import ENGLISH, UNKNOWN, Language
from sayback.text.numbers import NUMERAL
from sayback.text.times import Time
from sayback.text.units import kinds_of
from sayback.text.values import Measure

Links = Callable[[int, int], dict[str, float]]  # from a span to the paths that it rests on, the likeliest first

# Probabilities of a link, and chances that a derivation is a coincidence. Tuned on the development sets of prose.
_LINKED, _MEANT, _SURE = 0.1, 0.5, 0.85
_RARE, _LIKELY = 0.1, 0.5
_AROUND = 60  # characters on each side of a value, whose facts may be its operands
_MOST_COMPARED = 100  # amounts of one leaf, or of one size
_FEW = 3  # up to which a number may count things of the text's own: "two reasons"
_ALIKE = 3  # the factor up to which a wrong amount is taken for the linked one, and not for a result
_UNDERIVED = "{found} is not in the record, and does not follow from its numbers."
_OTHER_ZONE = re.compile(r"\.? ?\(?(?:local\b|(?!UTC|GMT)[A-Z]{1,3}T\b|[A-Z]\w+ [Tt]ime\b)")


def rule_on_values(tree: RecordTree, text: str, language: Language, links: Links) -> list[Ruling]:
    if not (mentions := find_mentions(text, language)):
        return []
    values = KnownValues(tree, language)
    operands = Operands(values)
    return [ruling for mention in mentions for ruling in _Value(mention, text, values, operands, links).rulings()]


class _Value:
    """One value of a text, with the leaves that it is linked to."""

    def __init__(self, mention: Mention, text: str, values: KnownValues, operands: Operands, links: Links) -> None:
        self._mention, self._text, self._find_links = mention, text, links
        self._values, self._operands = values, operands
        self._links = links(mention.start, mention.end)
        self._linked = [path for path, chance in self._links.items() if chance >= _LINKED]
        self._meant = next((path for path, chance in self._links.items() if chance >= _MEANT), None)

    def rulings(self) -> Iterator[Ruling]:
        match self._mention:
            case Code():
                outcomes = [self._on_code(self._mention)]
            case DateMention():
                outcomes = [self._on_date(self._mention)]
            case Time():
                outcomes = [self._on_time(self._mention)]
            case Amount():
                outcomes = self._on_range(self._as_meant(self._mention))
        for outcome in dict.fromkeys(filter(None, outcomes)):
            is_about_one = outcome == "wrong" and self._links.get(self._meant or "", 0) >= _SURE
            if outcome == "wrong" and self._may_be_worked_out():
                yield Ruling(outcome, self._mention.start, self._mention.end, message=_UNDERIVED)
            else:
                fact = self._values.tree.fact_at(self._meant or "") if is_about_one else None
                yield Ruling(outcome, self._mention.start, self._mention.end, fact)

    def _may_be_worked_out(self) -> bool:
        """Whether the amount is too unlike the linked one to stand for it, where there are others to work with."""
        if not isinstance(amount := self._mention, Amount) or self._closest(amount, self._own)[0] == Match.DISTORTS:
            return False
        size = abs(float(amount.readings[0].amount))
        sizes = [
            abs(number)
            for known in self._own
            for number, match in in_unit(known, amount.readings[0].unit, self._values.language)
            if match != Match.MAY_BE
        ]
        return bool(self._pool[1:]) and not any(size / _ALIKE <= other <= size * _ALIKE for other in sizes)

    def _as_meant(self, amount: Amount) -> Amount:
        """In a known language 1.200 has one reading, unless the text copies it from the record."""
        digits = re.findall(NUMERAL, self._text[amount.start : amount.end])
        is_copied = any(each in str(self._values.tree.leaves[path].value) for each in digits for path in self._linked)
        return (
            amount if is_copied or self._values.language is UNKNOWN else amount._replace(readings=amount.readings[:1])
        )

    def _on_code(self, code: Code) -> Outcome | None:
        spelling, leaves = squeezed(code.spelling), self._values.tree.leaves
        if spelling.lstrip("0") in self._values.spelling:
            return None
        shape = _shape(spelling)
        return self._unexplained(lambda path: _shape(squeezed(str(leaves[path].value))) == shape)

    def _on_date(self, mention: DateMention) -> Outcome | None:
        days = self._values.days

        def is_among(held: Sequence[Day] | Iterator[Day]) -> bool:
            return any(is_same_day(said, day) for day in held for said in mention.readings)

        if self._meant and is_among(days.get(self._meant, ())):
            is_ambiguous = bool(mention.readings[1:] or days[self._meant][1:]) and mention.readings != tuple(
                days[self._meant]
            )
            return None if is_ambiguous else self._agreement(self._meant)
        if is_among(self._values.all_days):
            return None
        return "follows" if is_among(later_days(self._values, self._pool)) else self._unexplained(days.__contains__)

    def _on_time(self, time: Time) -> Outcome | None:
        times, readings = self._values.times, set(time.readings)
        if self._meant and any(held.readings[0] in readings for held in times.get(self._meant, ())):
            return self._agreement(self._meant)
        spelling, length = self._text[time.start : time.end], time.readings[0] + time.seconds / 60
        if readings & self._values.all_times or spelling.isalpha() or _OTHER_ZONE.match(self._text, time.end):
            return None
        is_length = any(math.isclose(length, held, abs_tol=0.01) for held in as_lengths(self._values, self._pool))
        if is_length or not readings.isdisjoint(later_times(self._values, self._pool)):
            return "follows"
        return self._unexplained(times.__contains__)

    def _on_range(self, amount: Amount) -> list[Outcome | None]:
        """A range that the record does not hold as one is two amounts, as in "from 40 to 50" or a score of "3-1"."""
        if amount.readings[0].upper is None or self._closest(amount, self._own)[0] in (Match.EQUALS, Match.DISTORTS):
            return [self._on_amount(amount)]
        ends = [
            (Measure(each.amount, each.unit), Measure(each.upper or each.amount, each.unit)) for each in amount.readings
        ]
        return [self._on_amount(amount._replace(readings=readings)) for readings in zip(*ends, strict=True)]

    def _on_amount(self, amount: Amount) -> Outcome | None:
        match, path = self._closest(amount, self._own)
        if match >= Match.CONVERTS:
            agreement, said = self._agreement(path), amount.readings[0]
            is_converted = match == Match.CONVERTS and not (amount.is_rough or said.bound)
            is_ambiguous = (
                amount.readings[1:]
                or len({known.measure for known in self._own if known.is_whole and known.path == path}) > 1
            )
            return None if is_ambiguous else "follows" if agreement and is_converted else agreement
        elsewhere = self._closest(amount, self._others(amount))[0]
        if match == Match.DISTORTS and path == self._meant and (elsewhere < Match.EQUALS or self._agreement(path)):
            return "wrong"
        if match == Match.MAY_BE or elsewhere == Match.EQUALS or self._is_part(amount):
            return None
        way = min(filter(None, (self._derivation(amount, said) for said in amount.readings)), default=None)
        if way and way.chance <= (_LIKELY if way.steps < 3 else _RARE):
            self._operands.add_result(float(amount.readings[0].amount), amount.readings[0].unit, self._linked)
            return "follows" if way.chance <= _RARE else "agrees"
        if (elsewhere == Match.CONVERTS and not self._own) or self._is_count(amount.readings[0]):
            return None
        return "doubted" if way or self._is_vague(amount) else self._unexplained(partial(self._measures_alike, amount))

    def _agreement(self, path: str) -> Outcome | None:
        return "agrees" if self._links.get(path, 0) >= _SURE else None

    def _unexplained(self, is_comparable: Callable[[str], bool]) -> Outcome:
        """A value that nothing explains is `wrong` if it stands for one of its own type."""
        if self._meant and is_comparable(self._meant):
            return "wrong"
        return "unsupported" if any(map(is_comparable, self._linked)) else "doubted"

    def _measures_alike(self, amount: Amount, path: str) -> bool:
        """Whether a leaf has a number that is not known to measure something else than the amount does."""
        kinds = partial(kinds_of, language=self._values.language)
        own, held = kinds(amount.readings[0].unit), self._values.amounts.get(path, ())
        is_unlike = (
            own
            and held
            and all(
                kinds(known.measure.unit) and known.is_sure and not own & kinds(known.measure.unit) for known in held
            )
        )
        return self._values.has_numbers(path) and not (is_unlike and not self._pool[1:])

    def _is_part(self, amount: Amount) -> bool:
        """Whether the number is one from inside a name, a key, a date or a time, or is the pronoun "one"."""
        said = amount.readings[0]
        if said.amount == 1 and amount.is_spelled and not said.unit:
            return True
        is_moment = any(path in self._values.days or path in self._values.times for path in self._linked)
        if said.unit and not (is_moment and self._values.language is not ENGLISH):
            return False
        runs = re.findall("[0-9]{1,18}", self._text[amount.start : amount.end]) if is_moment or said.out_of else []
        return abs(said.amount) in self._values.digit_runs or (
            bool(runs) and {*map(int, runs)} <= self._values.digit_runs
        )

    def _is_count(self, said: Measure) -> bool:
        """Whether the number is that of a linked array's elements, or of those that share a linked value."""
        leaves, counts = self._values.tree.leaves, set[int]()
        for path in self._linked:
            rows = Counter(leaves[row].value for row in self._operands.column(path))
            counts |= {
                rows.total(),
                len(rows),
                rows[leaves[path].value],
                len(re.split("[,;]", str(leaves[path].value))),
            }
        return not said.unit and said.amount in counts

    def _is_vague(self, amount: Amount) -> bool:
        """Whether the number may be true for a reason that arithmetic cannot see."""
        said, language = amount.readings[0], self._values.language
        rows = max((len(self._operands.column(path)) for path in self._linked), default=0)
        may_count = not said.unit and said.amount <= max(rows, _FEW if language is ENGLISH else 10)
        kinds = kinds_of(said.unit, language)
        is_whole = (said.amount == 100 and "concentr" in kinds) or (
            said.amount in (7, 24) and bool(said.out_of or "duration" in kinds)
        )
        is_in_words = amount.is_spelled and (language is not ENGLISH or not said.unit)
        return may_count or is_whole or is_in_words or bool(said.bound) or not said.amount

    def _derivation(self, amount: Amount, said: Measure) -> Derivation | None:
        """The simplest way to the amount itself, or else to one that it rounds."""
        (low, high), size = reach(amount, said), abs(float(said.amount))
        step = max(min(precision(said.amount), max(1.0, 10 ** math.floor(math.log10(high + 1) - 1.5))), high - low)
        operands: list[Operand] = list(self._operands.find(self._pool, self._linked, said.unit))
        is_share = "concentr" in kinds_of(said.unit, self._values.language)
        spans = [(low, high)] if said.bound in ("<", ">") else [(size - 1e-6, size + 1e-6), (low, high)]
        return next(
            filter(None, (derive(*span, step, operands, self._linked, is_share=is_share) for span in spans)), None
        )

    def _closest(self, amount: Amount, among: Sequence[Known]) -> tuple[Match, str]:
        matches = (
            (compare(amount, said, known, self._values), known.path) for known in among for said in amount.readings
        )
        return max(matches, key=lambda found: found[0], default=(Match.DIFFERS, ""))

    def _others(self, amount: Amount) -> list[Known]:
        """The record's other amounts that this one could be: those near a sure link, or else any of its size."""
        others = [known for path in self._pool for known in self._values.amounts.get(path, ())[:_MOST_COMPARED]]
        if not (self._own and self._agreement(self._meant or "")):
            sizes = (abs(said.amount) for said in amount.readings)
            others += [known for size in sizes for known in self._values.by_size.get(size, ())[:_MOST_COMPARED]]
        has_unit = amount.readings[0].unit  # and so is no bare number inside a name
        return [known for known in others if known.is_whole or known.measure.unit or not has_unit]

    @cached_property
    def _own(self) -> list[Known]:
        return [known for path in self._linked for known in self._values.amounts.get(path, ())]

    @cached_property
    def _pool(self) -> list[str]:
        near = self._find_links(max(0, self._mention.start - _AROUND), self._mention.end + _AROUND)
        return self._operands.pool([*self._linked, *islice(near, 12)])


def _shape(spelling: str) -> str:
    return re.sub("[0-9]", "0", re.sub("[^0-9]", "a", spelling))
