"""Keeping evidence and problems on their words when a text changes."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TypeVar

from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence

Placed = TypeVar("Placed", Evidence, Problem)


def moved(found: Iterable[Placed], span: Callable[[int, int], tuple[int, int]]) -> list[Placed]:
    """Each with the new `span` for its old one, if it has one."""

    def move(each: Placed) -> Placed:
        if each.start is None or each.end is None:
            return each
        start, end = span(each.start, each.end)
        return replace(each, start=start, end=end)

    return list(map(move, found))
