"""Getting a text within a number of characters, where it may leave facts out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sayback.files.input import TITLE_CHARS
from sayback.records import Record
from sayback.records.untrained import naming_fact
from sayback.text.passages import stems
from sayback.text.phrases import occurrences
from sayback.text.sentences import sentence_spans
from sayback.writing.instruction import INSTRUCTION
from sayback.writing.loop import Attempt, Writer
from sayback.writing.plain import PLAIN

_PART_OF_A_TITLE = re.compile(r" [|–—-] |: ")
_WRAPPED = re.compile(
    r"""(?i)(?:\**(?:(?:seo|meta) )?(?:title|description)\**:\** *)?(?:["“„«]([^"“”«»]+)["”“»]|(.*))""", re.DOTALL
)
_SELF_EXPLAINING = ("type", "category", "vendor", "brand", "manufacturer")  # the layouts' fields that need no label


@dataclass(frozen=True)
class Unwrapping:
    """A `Writer` that gives another's short texts without the label or the quotation marks that a chat model adds."""

    writer: Writer

    @property
    def name(self) -> str:
        return self.writer.name

    @property
    def tries(self) -> int:
        return self.writer.tries

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        unwrapped = ([_WRAPPED.sub(r"\1\2", text, 1) for text in own] for own in self.writer.propose(records, attempts))
        return [list(filter(None, own)) for own in unwrapped]


@dataclass(frozen=True)
class Cutter:
    """A `Writer` that proposes the longest start of each earlier text that fits. It never cuts within a sentence."""

    most: int
    name: str = INSTRUCTION
    tries: int = 1

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        return [
            [start for attempt in own if (start := self._start(attempt.text)) and self._names(start, record)]
            for record, own in zip(records, attempts, strict=True)
        ]

    def _start(self, text: str) -> str:
        ends = [*(end for _, end in sentence_spans(text)), *(part.start() for part in _PART_OF_A_TITLE.finditer(text))]
        return text[: max((end for end in ends if end <= self.most), default=0)]

    def _names(self, text: str, record: Record) -> bool:
        """A title must have some of the product's name: "Keep dry." is true, but no title."""
        name = naming_fact(record) if self.most <= TITLE_CHARS else None
        return not name or not set(stems(name.value)).isdisjoint(stems(text))


@dataclass(frozen=True)
class TitleWriter:
    """A `Writer` of titles that need no model and no language, such as "Orlo | Bag | Venka"."""

    most: int
    name: str = PLAIN
    tries: int = 1

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        return list(map(self._titles, records))

    def _titles(self, record: Record) -> list[str]:
        if not (name := naming_fact(record)) or record.nested is not None or self.most > TITLE_CHARS:
            return []
        titles, values = [name.value], {field.casefold(): own for field, own in record.by_field().items()}
        for value in (values[field][0] for field in _SELF_EXPLAINING if field in values):
            if len(longer := f"{titles[0]} | {value}") <= self.most and not occurrences(value, titles[0]):
                titles.insert(0, longer)
        return titles if titles[1:] else []


def with_fewer_facts(record: Record) -> Record | None:
    """The record without its last field but the name. None if nothing can go."""
    name = naming_fact(record)
    fields = [field for field in record.by_field() if not name or field != name.field]
    return record.without(fields[-1:]) if fields[bool(not name) :] else None
