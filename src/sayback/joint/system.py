"""The paper's system: two sequence-to-sequence networks that share a tokenizer and no weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sayback.checking.problems import Problem
from sayback.checking.verdict import Verdict
from sayback.joint.parser import Direction, SequenceParser
from sayback.networks.catalogue import network_kind
from sayback.networks.search.slot_constraints import SlotConstraints
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.search.targets import Bounds
from sayback.records import Record
from sayback.system import System, Written


@dataclass(kw_only=True)
class SequenceSystem(System):
    longest_record: int

    def __post_init__(self) -> None:
        super().__post_init__()
        self.parser = network_kind(self.network).make(len(self.tokenizer), self.config.network, {})
        self.networks["parser"] = self.parser
        self.text_bounds = Bounds(self.longest_text, self.tokenizer.never_in_text)
        self.record_bounds = Bounds(self.longest_record, self.tokenizer.never_in_record)

    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> list[Written]:
        tokenizers = [self.tokenizer.for_item(record.strings()) for record in records]
        sources = [own.encode_record(own.arrange(record)) for own, record in zip(tokenizers, records, strict=True)]
        stand_ins = self.tokenizer.stand_ins
        generator = SlotConstraints(self.generator, stand_ins, stand_ins) if stand_ins else self.generator
        direction = Direction(generator, self.text_bounds, search, self.config.tokens.max_length)
        written = []
        for own, (ids, problems) in zip(tokenizers, direction.run(sources, batch_size), strict=True):
            text = own.decode_text(ids)
            written.append(Written(text, Verdict([*problems, *([_unchecked(text)] if ids else [])]), "model"))
        return written

    def samples(self, records: Sequence[Record]) -> list[str]:
        return [written.text for written in self.write(records, SearchSettings(beam=1), len(records) or 1, 1)]

    def text_parser(self, search: SearchSettings) -> SequenceParser:
        direction = Direction(self.parser, self.record_bounds, search, self.config.tokens.max_length)
        return SequenceParser(direction, self.tokenizer)

    def check(self, records: Sequence[Record], texts: Sequence[str], batch_size: int) -> list[Verdict]:
        """This parser guesses, so it is no judge."""
        return [Verdict([_unchecked(text)]) for text in texts]

    def particulars(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        return {"longest_record": self.longest_record}, {}


def _unchecked(text: str) -> Problem:
    return Problem(kind="unchecked" if text.strip() else "empty")
