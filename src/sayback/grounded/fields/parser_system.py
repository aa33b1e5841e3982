"""A grounded model that was trained only to parse."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn

from torch import nn

from sayback.checking.problems import Problem
from sayback.checking.usable import split_usable
from sayback.errors import SaybackError
from sayback.grounded.fields.parser import FieldParser
from sayback.grounded.fields.reader import EvidenceReader
from sayback.grounded.fields.storing import restored_parser, stored_parser
from sayback.networks.search.strategy import SearchSettings
from sayback.option_names import option
from sayback.records import Record
from sayback.records.schema import Schema
from sayback.system import System
from sayback.tagger.network import EncoderNetwork
from sayback.text.language import language_of


@dataclass(kw_only=True)
class ParserSystem(System):
    reader: EvidenceReader
    language: str
    tagger: EncoderNetwork | None = None

    def __post_init__(self) -> None:
        self.networks = nn.ModuleDict({"reader": self.reader.networks})
        if self.tagger:
            self.networks["tagger"] = self.tagger

    @property
    def schema(self) -> Schema:
        return self.reader.schema

    def split_usable(self, record: Record, *, to_write: bool) -> tuple[Record, list[Problem]]:
        return split_usable(record, self.schema, language_of(self.language), to_write=to_write)

    def text_parser(self, search: SearchSettings) -> FieldParser:
        return FieldParser(self.reader, language_of(self.language), self.tagger)

    def refuse(self, action: str) -> NoReturn:
        remedy = f"Train without {option('only', 'parse')}, or {action} without a model."
        raise SaybackError(f"this model was trained only to parse, so it cannot {action}", remedy)

    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> NoReturn:
        self.refuse("generate")

    def samples(self, records: Sequence[Record]) -> NoReturn:
        self.refuse("generate")

    def check(
        self, records: Sequence[Record], texts: Sequence[str], batch_size: int, threshold: float | None = None
    ) -> NoReturn:
        self.refuse("check")

    def stored_extras(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        about, words, files = stored_parser(self.reader, self.tagger)
        return about | {"only": "parse", "language": self.language}, files | {"words.json": json.dumps(words).encode()}

    @classmethod
    def restore(cls, about: dict[str, Any], files: dict[str, bytes], **common: Any) -> "ParserSystem":
        parts = restored_parser(about, json.loads(files["words.json"]), files)
        return cls(**common, **parts, language=about["language"])
