"""The exact check of times of day, and of hours that a record gives for each day of the week."""

import re
from collections.abc import Iterator
from itertools import groupby

from sayback.checking.problems import Problem
from sayback.checking.untrained.record_index import RecordIndex
from sayback.checking.verdict import Evidence
from sayback.records import Fact
from sayback.text.times import Days, Time, find_days, find_times

_LINK = re.compile(r"(?i)\s*(?:[-–—]|to|until|till|and|through|bis)\s*|.{0,12}\bclos\w+ at ")
_EXCEPTED = re.compile(r"(?i)\b(?:closed?|except|excluding|exception|not)\b")
_OPEN = re.compile(r"(?i)\b(?:opens?|operates?)\b")
_NO_HOURS = "The record has no hours for a day of {found}."


class Hours:
    def __init__(self, index: RecordIndex) -> None:
        self._language = index.language
        timed = {fact: times for fact in index.facts if (times := list(find_times(fact.value)))}
        self._minutes = {minutes for times in timed.values() for time in times for minutes in time.readings}
        self._by_day: dict[int, tuple[Fact, int, int]] = {}
        for fact, times in timed.items():
            days = find_days(fact.field, index.language)
            if len(times) == 2 and len(days) == 1 and fact not in index.prose:
                self._by_day |= dict.fromkeys(days[0].numbers, (fact, times[0].readings[0], times[1].readings[0]))

    @property
    def facts(self) -> set[Fact]:
        return {fact for fact, _, _ in self._by_day.values()}

    def spans(self, text: str) -> list[tuple[int, int]]:
        """The spans that this check covers: the text's times and, if the record has hours by day, its days."""
        days = find_days(text, self._language) if self._by_day else []
        return sorted(each[1:] for each in (*(find_times(text) if self._minutes else ()), *days))

    def check(self, text: str, start: int, end: int) -> Iterator[Problem | Evidence]:
        """Check the times and days of the sentence `text[start:end]`."""
        sentence = text[start:end]
        times = list(find_times(sentence)) if self._minutes else []
        claimed = self._claimed(sentence, times) if self._by_day else {}
        reported: set[Time] = set()
        for day, (opening, closing) in claimed.items():
            span = start + opening.start, start + closing.end
            fact, *own = self._by_day.get(day, (None, 0, 0))
            if fact and own[0] in opening.readings and own[1] in closing.readings:
                yield Evidence.of(fact, *span)
            # Equal opening and closing times may mean closed, or always open.
            elif opening not in reported and not (fact and own[0] == own[1]):
                reported.update((opening, closing))
                yield (
                    Problem.at("wrong", text, *span, fact)
                    if fact
                    else Problem.at("unsupported", text, *span, None, _NO_HOURS)
                )
        if self._by_day and not times and _OPEN.search(sentence) and not _EXCEPTED.search(sentence):
            for days in find_days(sentence, self._language):
                if not days.numbers <= self._by_day.keys():
                    yield Problem.at("unsupported", text, start + days.start, start + days.end, None, _NO_HOURS)
        for time in times:
            if time not in reported and self._minutes.isdisjoint(time.readings):
                yield Problem.at("unsupported", text, start + time.start, start + time.end)

    def _claimed(self, sentence: str, times: list[Time]) -> dict[int, tuple[Time, Time]]:
        """The opening and closing time that the sentence gives each day.

        Days and hours must alternate, and a later pair overrides an earlier one.
        """
        ranges, rest = list[tuple[Time, Time]](), list(reversed(times))
        while len(rest) > 1:
            first = rest.pop()
            if _LINK.fullmatch(sentence, first.end, rest[-1].start):
                ranges.append((first, rest.pop()))
        parts: list[tuple[int, Days | tuple[Time, Time]]] = [(each[0].start, each) for each in ranges]
        days, excepted, last = find_days(sentence, self._language), set[int](), 0
        for each in days:
            last = max([last, *(closing.end for _, closing in ranges if closing.end <= each.start)])
            if _EXCEPTED.search(sentence, last, each.start):
                excepted |= each.numbers
            else:
                parts.append((each.start, each))
        turns = [
            [part for _, part in group]
            for _, group in groupby(sorted(parts, key=lambda part: part[0]), lambda part: isinstance(part[1], Days))
        ]
        if len(turns) % 2 and isinstance(turns[0][0], Days) and len(turns[0][0].numbers) == 7:
            turns = turns[1:]  # "open daily, from 9 to 5 on weekdays and ..."
        if len(turns) % 2:
            return {}
        claimed: dict[int, tuple[Time, Time]] = {}
        for one, other in zip(turns[::2], turns[1::2], strict=True):
            named, hours = (one, other) if isinstance(one[0], Days) else (other, one)
            if len(hours) == 1 and not isinstance(hours[0], Days):
                own = [each for each in named if isinstance(each, Days)]
                own = [each for each in own if len(each.numbers) < 7] or own
                claimed |= {day: hours[0] for each in own for day in each.numbers - excepted}
        return claimed
