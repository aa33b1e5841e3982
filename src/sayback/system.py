"""What every system has, and how it is stored."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from torch import nn

from sayback.checking.parser import Parser
from sayback.checking.problems import Problem
from sayback.checking.verdict import Verdict
from sayback.files.model_folder import write_folder
from sayback.model_config import Config
from sayback.networks.catalogue import network_kind
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.storing import dump_weights
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.records import Fact, Record
from sayback.records.schema import Field, Schema
from sayback.writing.loop import Draft
from sayback.writing.plain import PLAIN


class Written(NamedTuple):
    text: str
    verdict: Verdict
    writer: str
    variants: Sequence[str] = ()

    @classmethod
    def of(cls, draft: Draft, unusable: list[Problem]) -> "Written":
        """Where nothing passes, the text is the plain one, which is at least true. `unusable` facts are in no text."""
        chosen = draft.passed or [attempt for attempt in draft.attempts if attempt.writer == PLAIN]
        if not chosen:
            return cls("", Verdict(unusable or [Problem(kind="empty")]), PLAIN)
        first, *others = chosen
        variants = [] if unusable else [attempt.text for attempt in others]
        return cls(first.text, first.verdict.after(unusable), first.writer, variants)


@dataclass(kw_only=True)
class System(ABC):
    """Its methods take records whose facts it `accepts`."""

    method: str
    network: str
    config: Config
    tokenizer: Tokenizer
    longest_text: int  # the most tokens that search may produce
    training: dict[str, Any] = field(default_factory=dict)
    log: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.generator = network_kind(self.network).make(self.vocabulary, self.config.network, {})
        self.networks = nn.ModuleDict({"generator": self.generator})

    @property
    def vocabulary(self) -> int:
        return len(self.tokenizer)

    @property
    def schema(self) -> Schema:
        return dict.fromkeys(self.tokenizer.fields, Field())

    @property
    def fields(self) -> list[str]:
        return list(self.tokenizer.fields)

    @property
    def signature(self) -> str:
        """Of the witnesses that check its texts."""
        return "none"

    def accepts(self, fact: Fact, *, to_write: bool) -> bool:
        return self.tokenizer.knows(fact.field) or self.tokenizer.reads_words

    def origins(self, tokenizer: PretrainedTokenizer) -> list[list[int]]:
        """For each of its networks' ids, those of the pretrained model that it starts from."""
        return list(map(tokenizer.origins, range(len(tokenizer))))

    @abstractmethod
    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> list[Written]:
        """A text for each record, with up to `wanted` verified wordings in all."""

    @abstractmethod
    def samples(self, records: Sequence[Record]) -> list[str]:
        """What its generator says of each, by greedy search and unchecked, to show how training goes."""

    @abstractmethod
    def text_parser(self, search: SearchSettings) -> Parser: ...

    @abstractmethod
    def check(self, records: Sequence[Record], texts: Sequence[str], batch_size: int) -> list[Verdict]: ...

    @abstractmethod
    def particulars(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """What this kind of system adds to a folder's description, and to its files."""

    def comparable(self, record: Record) -> Record:
        """A record in the form in which this system's parser would give it."""
        return record

    def save(self, folder: Path) -> None:
        description, files = self.particulars()
        description = {
            "method": self.method,
            "network": self.network,
            "fields": self.tokenizer.fields,
            "longest_text": self.longest_text,
            **description,
            "config": asdict(self.config),
            "training": self.training,
        }
        files["tokenizer.json"] = self.tokenizer.pieces_json.encode()
        for name, network in self.networks.items():
            files[f"{name}.safetensors"] = dump_weights(network)
        write_folder(folder, description, files, self.log)
