"""The grounded system: a generator whose every text is read back by the evidence reader."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from sayback.checking.problems import Problem
from sayback.files import columns
from sayback.grounded.fields.comparison import check_texts, sort_out
from sayback.grounded.fields.lexicon import Lexicon
from sayback.grounded.fields.questions import Questions
from sayback.grounded.fields.reader import EvidenceReader
from sayback.grounded.fluency import Fluency
from sayback.grounded.writers import FieldWriter
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.records import Fact, Record
from sayback.records.schema import Field, Schema, itemise, to_state
from sayback.records.templates import Style
from sayback.system import System, Written
from sayback.text.words import SHORT_TEXT


@dataclass(kw_only=True)
class FieldSystem(System):
    reader: EvidenceReader
    style: Style
    fluency: Fluency
    pieces: list[int] | None  # the tokenizer's ids that the generator has learned to write

    def __post_init__(self) -> None:
        self.slots = SlotVocabulary(self.tokenizer, self.reader.schema, self.pieces)
        super().__post_init__()
        self.networks["reader"] = self.reader.networks

    @property
    def vocabulary(self) -> int:
        return self.slots.vocabulary

    @property
    def schema(self) -> Schema:
        return self.reader.schema

    def accepts(self, fact: Fact) -> bool:
        return self.tokenizer.knows(fact.field)

    def origins(self, tokenizer: PretrainedTokenizer) -> list[list[int]]:
        return self.slots.origins(tokenizer)

    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> list[Written]:
        schema = self.reader.schema
        writer = FieldWriter(
            self.generator, self.longest_text, search, self.slots, self.style, self.fluency, batch_size, self.reader
        )
        sorted_out = [sort_out(record, schema) for record in records]
        drafts = writer.write([to_state(known, schema) for known, _ in sorted_out], wanted)
        return [draft.written(unknown) for draft, (_, unknown) in zip(drafts, sorted_out, strict=True)]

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
    def restore(cls, about: dict[str, Any], files: dict[str, bytes], **common: Any) -> "FieldSystem":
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
