"""The writer of last resort: a record's statements, one after another."""

from collections.abc import Sequence
from dataclasses import dataclass

from sayback.records import Record
from sayback.records.statements import Statements
from sayback.writing.loop import Attempt

PLAIN = "plain"


@dataclass(frozen=True)
class PlainWriter:
    statements: Statements
    name: str = PLAIN
    tries: int = 1

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        """Propose the plain text, unless the record has a verified text already: it would make a poor variant."""
        has_text = [any(not attempt.verdict.problems for attempt in own) for own in attempts]
        return [[] if done else [self.statements.plain(record)] for record, done in zip(records, has_text, strict=True)]
