"""The exact check of a text's numbers, against a record whose values may be amounts or may only contain numbers."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from sayback.checking.mentions import Mention, are_alike, implied_units
from sayback.checking.problems import Problem
from sayback.checking.untrained.record_index import RecordIndex, parent_of
from sayback.records import Fact
from sayback.records.nested import UNIT_KEY
from sayback.text.dates import Date
from sayback.text.numbers import NUMERAL, decimal_mark_of
from sayback.text.terms import find_terms, may_abbreviate, term_of
from sayback.text.units import is_same_amount, kinds_of
from sayback.text.values import FoundValue, Measure, Value, ValueIndex, ambiguity, blank, find_values, states
from sayback.text.words import SENTENCE_ENDS

_NUMBER = re.compile(rf"(?P<number>{NUMERAL})(?:[ -]?(?P<word>[^\W\d_]+|%))?")
_NEAR = 60  # characters around a number, in which its field may be named
_MOST_COUNTED = 12  # a number in words up to this may count things that the record lists, so it is left to the judge


class Stray(NamedTuple):
    """A number in the text that matches nothing in the record."""

    start: int
    end: int
    value: Value | None
    word: str  # the term that follows the number


class Amounts:
    def __init__(self, index: RecordIndex) -> None:
        self._index, language = index, index.language
        self.literals = index.literals
        self._units: dict[str, list[Fact]] = {}
        for fact in index.facts:
            if UNIT_KEY.fullmatch(fact.field):
                self._units.setdefault(parent_of(fact), []).append(fact)
        self._values = ValueIndex(self.literals, language)
        holders = [fact for fact in index.facts if not isinstance(self.literals.get(fact), Measure)]
        strings = [
            *(fact.value for fact in holders),
            *{each for f in index.facts for each in (f.field, f.subject or "")},
        ]
        self._inner = {term for each in strings for number in re.findall(NUMERAL, each) for term in self._terms(number)}
        inner = [
            each.value
            for fact in holders
            if re.search("[0-9]", fact.value)
            for each in find_values(fact.value, language, (), index.decimal_mark)
        ]
        self._inner_values = ValueIndex({value: value for value in inner}, language)
        self._by_word = {
            term_of(found["word"], language): fact
            for fact in reversed(holders)
            if fact not in index.prose
            for found in _NUMBER.finditer(fact.value)
            if found["word"]
        }

    def check(self, text: str, blanked: str) -> tuple[list[Mention], list[Problem]]:
        """Return the mentions of the record's amounts and dates, and a problem for each number that it lacks.

        `blanked` is the text with the spans that other checks cover blanked out.
        """
        index, mentions, strays = self._index, list[Mention](), list[Stray]()
        units = {value.unit for value in self.literals.values() if isinstance(value, Measure) and value.unit}
        mark = decimal_mark_of(blanked, index.language, (fact.value for fact in index.facts), index.decimal_mark)
        values = find_values(blanked, index.language, units, mark)
        stating = cache(self._stated_by)
        for found, earlier in zip(values, [None, *values], strict=False):
            if mention := stating(tuple(_readings(found, earlier, text))):
                mentions.append(Mention(*found.span, *mention))
            elif not (self._is_held(found, text) or self._is_true(found, self._values.candidates(found.value), text)):
                following = _NUMBER.search(text, *(found.span[0], found.span[1] + _NEAR))
                word = term_of(following["word"], index.language) if following and following["word"] else ""
                strays.append(Stray(*found.span, found.value, word))
        for number in _NUMBER.finditer(blank(blanked, [found.span for found in values])):
            term = term_of(number["number"], index.language)
            if not (
                term in index.by_term
                or self._inner.issuperset(re.split("[.,]", number["number"]))
                or term in self._inner
            ):
                strays.append(
                    Stray(*number.span(), None, term_of(number["word"], index.language) if number["word"] else "")
                )
        stated = {fact for facts in {each.facts[0]: each.facts for each in mentions}.values() for fact in facts}
        return mentions, list(self._problems(text, strays, {f: v for f, v in self.literals.items() if f not in stated}))

    def _stated_by(self, readings: tuple[Value, ...]) -> tuple[str, tuple[Fact, ...]] | None:
        """The record's spelling of a text's value, and the facts that have it."""
        near = self._values.candidates(readings[0])
        if not (own := [fact for fact in near if any(self._states(each, fact) for each in readings)]):
            return None
        given = self._unit_facts(readings[0], own[0])
        return " ".join(fact.value for fact in (own[0], *given[:1])), (*own, *given)

    def _terms(self, number: str) -> list[str]:
        """The terms that a run of digits may stand for: "1,3" may be one number or two."""
        number, language = number.rstrip(".,"), self._index.language
        return [term_of(each, language) for each in (number, *number.split(",")) if each[:1].isdigit()]

    def _states(self, found: Value, fact: Fact) -> bool:
        implied = implied_units(fact, self._index.statements, False) or [
            each.value.casefold() for each in self._unit_facts(found, fact)
        ]
        return states(found, self.literals[fact], self._index.language, implied)

    def _unit_facts(self, found: Value, fact: Fact) -> list[Fact]:
        """The sibling facts, such as a column "currency", that give `fact` a unit of the same kind as `found` has."""
        language = self._index.language
        kinds = kinds_of(found.unit, language) if isinstance(found, Measure) and found.unit else set()
        return [
            each for each in self._units.get(parent_of(fact), ()) if kinds & kinds_of(each.value.casefold(), language)
        ]

    def _is_true(self, found: FoundValue, near: list[Fact], text: str) -> bool:
        """Whether the text's value may be true of one of the `near` facts, without exactly stating it.

        "Up to 200" is true of 200. "8 megapixels" is true of "8 MP", if neither is a known unit.
        """
        value, language = found.value, self._index.language
        if not isinstance(value, Measure):
            return False
        if text[slice(*found.span)].casefold().startswith(tuple(language.ceilings)):
            return any(self._states(value._replace(bound=""), fact) for fact in near)
        units = [each.unit for fact in near if isinstance(each := self.literals[fact], Measure)]
        following = _NUMBER.match(text, found.span[0])
        word = following["word"] or "" if following and value == Measure(value.amount) else ""
        return any(may_abbreviate(unit, word) and not kinds_of(unit, language) for unit in units)

    def _is_held(self, found: FoundValue, text: str) -> bool:
        """Whether the text's value occurs inside one of the record's longer values, and not in another unit there."""
        value, language = found.value, self._index.language
        near = self._inner_values.candidates(value)
        numbers = [term for term, _, _ in find_terms(text[slice(*found.span)], language) if term[0].isdigit()]
        if isinstance(value, Date):
            return value in near or (self._inner.issuperset(numbers) and Date not in map(type, self.literals.values()))
        measures = [each for each in near if isinstance(each, Measure)]
        if any(is_same_amount(value.amount, value.unit, each.amount, each.unit, language) for each in measures):
            return value.upper is None or self._inner.issuperset(numbers)
        if not numbers:
            return (
                value.amount <= _MOST_COUNTED
                and not self._values.candidates(value)
                and not (value.unit and self.literals)
            )
        is_other_unit = (
            kinds_of(value.unit, language) and measures and all(kinds_of(each.unit, language) for each in measures)
        )
        return not is_other_unit and self._inner.issuperset(numbers[:1] if value.out_of else numbers)

    def _problems(self, text: str, strays: list[Stray], absent: dict[Fact, Value]) -> Iterator[Problem]:
        """Report each stray number: `wrong` if the fact that it replaces can be identified, else `unsupported`."""
        index = self._index
        by_label: dict[str, list[Fact]] = {}
        for fact in absent:
            for term in index.label(fact):
                by_label.setdefault(term, []).append(fact)
        by_unit = {(type(value), getattr(value, "unit", "")): fact for fact, value in reversed(absent.items())}
        for start, end, value, word in strays:
            around = sorted(index.terms(text[max(0, start - _NEAR) : end + _NEAR]))
            named = [fact for term in around for fact in by_label.get(term, ())[:_MOST_COUNTED]]
            same = [fact for fact in self._values.candidates(value) if fact in absent][:1] if value else []
            has_unit = isinstance(value, Measure) and value.unit
            others = [fact for (_, unit), fact in by_unit.items() if index.is_short and (unit or not has_unit)]
            rivals = (*named, *same, *others)
            alike = (
                fact for fact in rivals if fact in same or (value and are_alike(value, absent[fact], index.language))
            )
            holder = self._by_word.get(word)
            is_named = holder and (index.is_short or not index.label(holder).isdisjoint(around))
            rival = next(alike, None) or (holder if is_named else None)
            message = ambiguity(value, absent.get(rival)) if rival else None
            yield Problem.at("wrong" if rival else "unsupported", text, start, end, rival, message)


def _readings(found: FoundValue, earlier: FoundValue | None, text: str) -> Iterator[Value]:
    """The value as written, and with any bound carried over: "up to 300 hours on standby and 6 hours of calls"."""
    yield found.value
    if earlier and isinstance(found.value, Measure) and isinstance(earlier.value, Measure) and not found.value.bound:
        between = text[earlier.span[1] : found.span[0]]
        if len(between) < _NEAR and set(between).isdisjoint(SENTENCE_ENDS):
            yield found.value._replace(bound=earlier.value.bound)
