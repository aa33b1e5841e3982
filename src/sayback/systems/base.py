"""What every system has, and how it is stored."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
from torch import nn

from sayback.config import Config
from sayback.errors import SaybackError
from sayback.folder import write_folder
from sayback.networks.catalogue import network_kind
from sayback.reading.parser import Parser
from sayback.reading.problems import Problem
from sayback.records import Record
from sayback.records.schema import Field, Schema
from sayback.search.strategy import SearchSettings
from sayback.tokens.tokenizer import Tokenizer
from sayback.training.checkpoint import write_log

HEADROOM = 1.25  # an output may be this much longer than the longest in training


class Written(NamedTuple):
    text: str
    problems: list[Problem]
    variants: Sequence[str] = ()
    in_groups: bool = False


@dataclass(kw_only=True)
class System(ABC):
    """Its methods take records whose fields the tokenizer knows."""

    method: str
    network: str
    config: Config
    tokenizer: Tokenizer
    longest_text: int  # the most tokens that search may produce
    training: dict[str, Any] = field(default_factory=dict)
    log: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.generator = network_kind(self.network).make(self.vocabulary, self.config.network)
        self.networks = nn.ModuleDict({"generator": self.generator})

    @property
    def vocabulary(self) -> int:
        return len(self.tokenizer)

    @property
    def schema(self) -> Schema:
        return dict.fromkeys(self.tokenizer.fields, Field())

    @abstractmethod
    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> list[Written]:
        """A text for each record, with up to `wanted` verified wordings in all."""

    @abstractmethod
    def text_parser(self, search: SearchSettings) -> Parser: ...

    @abstractmethod
    def check(self, records: Sequence[Record], texts: Sequence[str], batch_size: int) -> list[list[Problem]]: ...

    @abstractmethod
    def particulars(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """What this kind of system adds to a folder's description, and to its files."""

    def comparable(self, record: Record) -> Record:
        """A record in the form in which this system's parser would give it."""
        return record

    def save(self, folder: Path) -> None:
        if not all(weight.isfinite().all() for weight in self.networks.parameters()):
            raise SaybackError("the weights are not finite, so they were not saved", "Train again.", folder)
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
            files[f"{name}.safetensors"] = safetensors.torch.save(network.state_dict())
        write_folder(folder, description, files)
        if self.log:
            write_log(folder, self.log)
