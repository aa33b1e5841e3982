"""Getting a text within a number of characters, where it may leave facts out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sayback.records import Record
from sayback.records.untrained import untrained_statements
from sayback.text.language import ENGLISH
from sayback.text.sentences import sentence_spans
from sayback.writing.instruction import INSTRUCTION
from sayback.writing.loop import Attempt

_PART_OF_A_TITLE = re.compile(r" [|–—-] |: ")


@dataclass(frozen=True)
class Cutter:
    """A `Writer` that proposes the longest start of each earlier text that fits. It never cuts within a sentence."""

    most: int
    name: str = INSTRUCTION
    tries: int = 1

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        return [[start for attempt in own if (start := self._start(attempt.text))] for own in attempts]

    def _start(self, text: str) -> str:
        ends = [*(end for _, end in sentence_spans(text)), *(part.start() for part in _PART_OF_A_TITLE.finditer(text))]
        return text[: max((end for end in ends if end <= self.most), default=0)]


def with_fewer_facts(record: Record) -> Record | None:
    """The record without its last field but the name. None if nothing can go."""
    name = untrained_statements(record, ENGLISH, {}).subject_of(record)
    fields = [field for field in record.by_field() if not name or field != name.field]
    return record.without(fields[-1:]) if fields[bool(not name) :] else None
