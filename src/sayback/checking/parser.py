"""The `Parser` protocol, for anything that turns texts into records."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence
from sayback.records import Record


@dataclass(frozen=True, kw_only=True)
class Quoted(Evidence):
    """The evidence for a cell. `value` is spelled as in the cell's column, and `found` is the text's own words."""

    found: str


@dataclass(frozen=True)
class Reading:
    """The result of parsing one text."""

    record: Record
    problems: tuple[Problem, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    list_fields: frozenset[str] = frozenset()  # fields written as JSON arrays, even with one value
    rivals: tuple[Evidence, ...] = ()  # of the values that lost to a likelier one of their field


class Parser(Protocol):
    def read(self, texts: Sequence[str], batch_size: int) -> list[Reading]:
        """One reading for each text, in order."""
