"""The `Parser` protocol, for anything that turns texts into records."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence
from sayback.records import Record


@dataclass(frozen=True)
class Reading:
    """The result of parsing one text."""

    record: Record
    problems: tuple[Problem, ...] = ()
    evidence: tuple[Evidence, ...] = ()
    list_fields: frozenset[str] = frozenset()  # fields written as JSON arrays, even with one value


class Parser(Protocol):
    def read(self, texts: Sequence[str], batch_size: int) -> list[Reading]:
        """One reading for each text, in order."""
