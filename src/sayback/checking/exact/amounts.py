"""Ruling on an amount."""

import math
import re
from collections.abc import Sequence

from sayback.checking.exact.arithmetic import Derivation, derive
from sayback.checking.exact.known import Known, squeezed
from sayback.checking.exact.linked import LinkedValue
from sayback.checking.exact.matching import Match, compare, in_unit, precision, reach
from sayback.checking.exact.mentions import Amount
from sayback.checking.ruling import Ruling
from sayback.text.language import ENGLISH, UNKNOWN
from sayback.text.numbers import NUMERAL
from sayback.text.phrases import occurrences
from sayback.text.units import kinds_of
from sayback.text.values import Measure

# Tuned on the development sets of prose.
_RARE, _LIKELY = 0.1, 0.5  # chances that a derivation is a coincidence
_FEW, _FEW_ELSEWHERE = 3, 10  # up to which a bare number may be an idiom's ("two reasons"), in English and outside it
_ALIKE = 3  # the factor up to which a wrong amount is taken for the linked one, and not for a result
_NEAR = 1.3  # the factor up to which it is taken for a result that was worked out wrongly

_MOST_COMPARED = 100  # amounts of one leaf, or of one size
_UNDERIVED = "{found} is not in the record, and does not follow from its numbers."
# Signs that a number is one part of a value that was not read whole: 5'11", 30 x 40 cm, 48 in, per 100 km.
_JOINT = r"(?:[^\w,;.\n(]{1,3}|\s?[x×]\s?| [a-z]{2} )"
_PART_BEFORE, _PART_AFTER = re.compile(rf"(?:[0-9]{_JOINT}|\bper )$"), re.compile(rf"{_JOINT}[0-9]")
_AND_BEFORE = re.compile(r"[0-9] [a-z]+ and $")  # "4 dollars and 50 cents"


def rule_on_amount(amount: Amount, value: LinkedValue) -> list[Ruling | None]:
    """A range that the record does not hold as one is two amounts, as in "from 40 to 50" or a score of "3-1"."""
    leaves, digits = value.values.tree.leaves, re.findall(NUMERAL, value.spelling)
    is_copied = any(number in re.findall(NUMERAL, str(leaves[path].value)) for number in digits for path in value.paths)
    if not is_copied and value.values.language not in (UNKNOWN, ENGLISH):  # the language says what 1.200 is
        amount = amount._replace(readings=amount.readings[:1])
    whole = _Amount(amount, value)
    if whole.said.upper is None or whole.match in (Match.EQUALS, Match.DISTORTS):
        return [whole.ruling()]
    ends = [
        (Measure(each.amount, each.unit), Measure(each.upper or each.amount, each.unit)) for each in amount.readings
    ]
    return [_Amount(amount._replace(readings=readings), value).ruling() for readings in zip(*ends, strict=True)]


class _Amount:
    def __init__(self, amount: Amount, value: LinkedValue) -> None:
        self._amount, self._value, self._values = amount, value, value.values
        self.said, self._language = amount.readings[0], value.values.language
        self._kinds = kinds_of(self.said.unit, self._language)
        self._linked = [known for path in value.paths for known in self._values.amounts.get(path, ())]
        self.match, self._closest = self._compare(self._linked)

    def ruling(self) -> Ruling | None:
        value = self._value
        if self._closest and self.match >= Match.CONVERTS:
            return self._on_equal(self._closest)
        elsewhere = self._compare(self._others())[0]
        is_meant = self._closest and self._closest.path == value.meant
        if self.match == Match.DISTORTS and is_meant and (elsewhere < Match.EQUALS or value.is_sure(value.meant)):
            return value.ruling("wrong")
        if self.match == Match.MAY_BE or elsewhere == Match.EQUALS or self._is_part():
            return None
        way = min(filter(None, map(self._derivation, self._amount.readings)), default=None)
        way = None if way and self._is_slip() else way
        if way and way.chance <= (_LIKELY if way.steps < 3 else _RARE):
            value.operands.add_result(float(self.said.amount), self.said.unit, value.paths)
            return value.ruling("follows" if way.chance <= _RARE else "agrees")
        if (elsewhere == Match.CONVERTS and not self._linked) or self._is_count():
            return None
        return value.ruling("doubted") if way or self._is_vague() else self._on_unexplained()

    def _on_equal(self, known: Known) -> Ruling | None:
        """The judge is poor at an amount in another form than the record's, so there agreement counts for more."""
        readings = {other.measure for other in self._linked if other.is_whole and other.path == known.path}
        if len(readings) > 1 or (self._amount.readings[1:] and self._language is not ENGLISH):
            return None
        lacks_unit = known.has_own_unit and known.is_whole and not self.said.unit and self._language is ENGLISH
        if lacks_unit and self._value.text[self._value.end :][:2].strip() == ".":  # "a walk of 8."
            return self._value.ruling("doubted")
        is_scaled = not (self._amount.is_spelled or str(abs(int(self.said.amount))) in squeezed(self._value.spelling))
        is_reworded = self.match == Match.CONVERTS or is_scaled
        return self._value.agreement(known.path, "follows" if is_reworded and not self.said.bound else "agrees")

    def _on_unexplained(self) -> Ruling:
        """An amount of a like size and kind stands for the linked one. Any other may be a result, or about no fact."""
        value, size = self._value, abs(float(self.said.amount))
        ruling = value.unexplained(self._is_plain_number)
        if ruling.outcome != "wrong":
            return ruling
        if "concentr" in self._kinds and not value.is_sure(value.meant):  # any numbers could be meant by a percentage
            return value.ruling("unsupported")
        held = [known for known in self._linked if known.path == value.meant]
        sizes = [
            abs(number)
            for known in held
            for number, match in in_unit(known, self.said.unit, self._language)
            if match >= Match.CONVERTS
        ]
        is_unlike = any(
            self._kinds and known.measure.unit and not self._kinds & kinds_of(known.measure.unit, ENGLISH)
            for known in held
        )
        is_alike = not value.pool[1:] or any(size / _ALIKE <= other <= size * _ALIKE for other in sizes)
        is_same_kind = any(self._kinds & kinds_of(known.measure.unit, self._language) for known in held)
        if sizes and (is_alike or is_same_kind) and not (is_unlike or any(map(self._is_said_too, held))):
            return ruling if is_alike else value.ruling("wrong", _UNDERIVED)
        near = self._way_to(size / _NEAR, size * _NEAR, self.said)
        return value.ruling("wrong", _UNDERIVED) if near and near.steps == 1 else value.ruling("unsupported")

    def _is_plain_number(self, path: str) -> bool:
        """Whether a leaf is one amount, or a date or a time that a span may end at."""
        is_amount = any(known.is_whole for known in self._values.amounts.get(path, ()))
        is_span = "duration" in self._kinds and path in self._values.times
        return is_amount or is_span or any(day.day for day in self._values.days.get(path, ()))

    def _is_said_too(self, known: Known) -> bool:
        """Whether the text has the leaf's own value as well, so that this amount is about something else."""
        return bool(occurrences(str(self._values.tree.leaves[known.path].value), self._value.text))

    def _is_slip(self) -> bool:
        """Whether the amount is the linked one with a zero more or less, and the record has no 10 to explain that."""
        size, amounts = abs(float(self.said.amount)), self._values.amounts
        meant = amounts.get(self._value.meant or "", ()) if self._value.is_sure(self._value.meant) else ()
        has_ten = any(known.number in (10, 0.1) for path in self._value.pool for known in amounts.get(path, ()))
        return not has_ten and any(math.isclose(size, known.number * shift) for known in meant for shift in (10, 0.1))

    def _is_part(self) -> bool:
        """Whether the number is one from inside a name, a key, a date or a time, or is the pronoun "one"."""
        said, runs = self.said, self._values.digit_runs
        if said.amount == 1 and self._amount.is_spelled and not said.unit:
            return True
        is_moment = any(path in self._values.days or path in self._values.times for path in self._value.paths)
        if said.unit and said.amount < 10**9 and not (is_moment and self._language is not ENGLISH):
            return False
        parts = {*map(int, re.findall("[0-9]{1,18}", self._value.spelling))} if is_moment or said.out_of else set()
        return abs(said.amount) in runs or bool(parts and parts <= runs)

    def _is_count(self) -> bool:
        """Whether the number is that of a linked array's elements, or of those that share a linked value."""
        counts = set[int]()
        for path in self._value.paths:
            own, rows = self._values.tree.leaves[path].value, self._value.operands.tally(path)
            counts |= {len(self._value.operands.column(path)), len(rows), rows[own], len(re.split("[,;]", str(own)))}
        return not self.said.unit and self.said.amount in counts

    def _is_vague(self) -> bool:
        """Whether the number may be true for a reason that arithmetic cannot see."""
        said, value = self.said, self._value
        rows = max((len(value.operands.column(path)) for path in value.paths), default=0)
        may_count = not said.unit and said.amount <= max(rows, _FEW if self._language is ENGLISH else _FEW_ELSEWHERE)
        is_all = said.amount == 100 and "concentr" in self._kinds
        is_always = said.amount in (7, 24) and bool(said.out_of or "duration" in self._kinds)
        is_in_words = self._amount.is_spelled and (self._language is not ENGLISH or not said.unit)
        is_fragment = _PART_BEFORE.search(value.text, max(0, value.start - 20), value.start) or _PART_AFTER.match(
            value.text, value.end
        )
        is_remainder = not said.unit and _AND_BEFORE.search(value.text, max(0, value.start - 20), value.start)
        may_be_inches = (
            not said.unit
            and value.text.startswith(" in ", value.end)
            and any("length" in kinds_of(known.measure.unit, ENGLISH) for known in self._linked)
        )
        return any(
            (
                may_count,
                is_all,
                is_always,
                is_in_words,
                is_fragment,
                is_remainder,
                may_be_inches,
                said.bound,
                not said.amount,
            )
        )

    def _derivation(self, said: Measure) -> Derivation | None:
        """The simplest way to the amount itself, or else to one that it rounds."""
        (low, high), size = reach(self._amount, said), abs(float(said.amount))
        exact = None if said.bound in ("<", ">") else self._way_to(size - 1e-6, size + 1e-6, said)
        return exact or self._way_to(low, high, said)

    def _way_to(self, low: float, high: float, said: Measure) -> Derivation | None:
        least, most = reach(self._amount, said)
        step = max(min(precision(said.amount), max(1.0, 10 ** math.floor(math.log10(most + 1) - 1.5))), most - least)
        operands = list(self._value.operands.find(self._value.pool, self._value.paths, said.unit))
        return derive(low, high, step, operands, self._value.paths, is_share="concentr" in self._kinds)

    def _compare(self, among: Sequence[Known]) -> tuple[Match, Known | None]:
        amount = self._amount
        matches = ((compare(amount, said, known, self._values), known) for known in among for said in amount.readings)
        return max(matches, key=lambda found: found[0], default=(Match.DIFFERS, None))

    def _others(self) -> list[Known]:
        """The record's other amounts that this one could be: those near a sure link, or else any of its size."""
        others = [known for path in self._value.pool for known in self._values.amounts.get(path, ())[:_MOST_COMPARED]]
        if not (self._linked and self._value.is_sure(self._value.meant)):
            sizes = (abs(said.amount) for said in self._amount.readings)
            others += [known for size in sizes for known in self._values.by_size.get(size, ())[:_MOST_COMPARED]]
        # An amount with a unit is no bare number inside a name.
        return [known for known in others if known.is_whole or known.measure.unit or not self.said.unit]
