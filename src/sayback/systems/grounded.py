"""The grounded system: a generator whose every text is read back by the evidence reader."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sayback.files import columns
from sayback.reading.claims import Lexicon
from sayback.reading.comparison import check_texts, sort_out
from sayback.reading.evidence import EvidenceReader
from sayback.reading.fluency import Fluency
from sayback.reading.problems import Problem
from sayback.reading.questions import Questions
from sayback.reading.writers import FieldWriter
from sayback.records import Fact, Record
from sayback.records.schema import Field, Schema, itemise, to_state
from sayback.search.strategy import SearchSettings
from sayback.systems.base import System, Written
from sayback.tokens.borrowed import BorrowedTokenizer
from sayback.tokens.marks import Marks
from sayback.tokens.templates import Style
from sayback.tokens.words import SHORT_TEXT


@dataclass(kw_only=True)
class GroundedSystem(System):
    reader: EvidenceReader
    style: Style
    fluency: Fluency
    pieces: list[int] | None  # the tokenizer's ids that the generator has learned to write

    def __post_init__(self) -> None:
        self.marks = Marks(self.tokenizer, self.reader.schema, self.pieces)
        super().__post_init__()
        self.networks["reader"] = self.reader.networks

    @property
    def vocabulary(self) -> int:
        return self.marks.vocabulary

    @property
    def schema(self) -> Schema:
        return self.reader.schema

    def accepts(self, fact: Fact) -> bool:
        return self.tokenizer.knows(fact.field)

    def origins(self, tokenizer: BorrowedTokenizer) -> list[list[int]]:
        return self.marks.origins(tokenizer)

    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> list[Written]:
        schema = self.reader.schema
        writer = FieldWriter(
            self.generator, self.longest_text, search, self.marks, self.style, self.fluency, batch_size, self.reader
        )
        sorted_out = [sort_out(record, schema) for record in records]
        drafts = writer.write([to_state(known, schema) for known, _ in sorted_out], wanted)
        return [Written.of(draft, unknown) for draft, (_, unknown) in zip(drafts, sorted_out, strict=True)]

    def text_parser(self, search: SearchSettings) -> EvidenceReader:
        return self.reader

    def check(self, records: Sequence[Record], texts: Sequence[str], batch_size: int) -> list[list[Problem]]:
        return check_texts(self.reader, records, texts, batch_size)

    def comparable(self, record: Record) -> Record:
        schema = self.reader.schema
        return itemise(columns.respell(record, {columns.plain(name): name for name in schema}), schema)

    def particulars(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        reader = self.reader
        words = {
            "vocabulary": reader.vocabulary,
            "spellings": reader.spellings,
            "lexicon": asdict(reader.lexicon),
            "questions": asdict(reader.questions),
            "whole_up_to": reader.whole_up_to,
            "runs": sorted(self.fluency.seen),
            "pieces": self.pieces,
        }
        schema = {name: asdict(field) for name, field in reader.schema.items()}
        return {"schema": schema, "style": asdict(self.style)}, {"words.json": json.dumps(words).encode()}

    @classmethod
    def restore(cls, about: dict[str, Any], files: dict[str, bytes], **common: Any) -> "GroundedSystem":
        words = json.loads(files["words.json"])
        schema = {
            name: Field(**field | {key: tuple(field[key]) for key in ("values", "units", "implied_units")})
            for name, field in about["schema"].items()
        }
        reader = EvidenceReader(
            schema,
            words["vocabulary"],
            words["spellings"],
            Questions(**words["questions"]),
            Lexicon(**words["lexicon"]),
            words.get("whole_up_to", SHORT_TEXT),
        )
        style, fluency = Style(**about["style"]), Fluency(frozenset(words["runs"]))
        return cls(**common, reader=reader, style=style, fluency=fluency, pieces=words.get("pieces"))
