"""The base class of the trained systems for records and texts, and how one is saved."""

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
    """The text generated for one record, with its verdict, its writer's name, and any further verified texts."""

    text: str
    verdict: Verdict
    writer: str
    variants: Sequence[str] = ()

    @classmethod
    def of(cls, draft: Draft, unusable: list[Problem]) -> "Written":
        """Take the draft's first verified text or, if there is none, the plain writer's, which is at least true.

        Failing that, take the attempt that came closest.

        `unusable` has a problem for each fact that could not be given to a writer. They are added to the verdict.
        """
        chosen = draft.passed or [attempt for attempt in draft.attempts if attempt.writer == PLAIN]
        chosen = chosen or sorted(draft.attempts, key=lambda attempt: -attempt.verdict.score)[:1]
        if not chosen:
            return cls("", Verdict(unusable or [Problem(kind="empty")]), PLAIN)
        first, *others = chosen
        variants = [] if unusable else [attempt.text for attempt in others]
        return cls(first.text, first.verdict.after(unusable), first.writer, variants)


@dataclass(kw_only=True)
class System(ABC):
    """A trained model's networks, tokenizer and config, with the methods to write, parse and check.

    Records that are passed to its methods must hold only facts that it `accepts`.
    """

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
        """The names and versions of the checks (witnesses) that it runs on texts."""
        return "none"

    def accepts(self, fact: Fact, *, to_write: bool) -> bool:
        """Whether it can handle a fact: in generation if `to_write`, and otherwise in checking."""
        return self.tokenizer.knows(fact.field) or self.tokenizer.reads_words

    def origins(self, tokenizer: PretrainedTokenizer) -> list[list[int]]:
        """For each token id of its networks, the pretrained model's token ids that initialise its embedding."""
        return list(map(tokenizer.origins, range(len(tokenizer))))

    @abstractmethod
    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> list[Written]:
        """A text for each record, with up to `wanted` verified texts in all, counting its variants."""

    @abstractmethod
    def samples(self, records: Sequence[Record]) -> list[str]:
        """The generator's greedy, unchecked output for each record, to show how training is going."""

    @abstractmethod
    def text_parser(self, search: SearchSettings) -> Parser: ...

    @abstractmethod
    def check(
        self, records: Sequence[Record], texts: Sequence[str], batch_size: int, threshold: float | None = None
    ) -> list[Verdict]: ...

    @abstractmethod
    def stored_extras(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The entries that this kind of system adds to `model.json`, and the extra files that it stores, by name."""

    def comparable(self, record: Record) -> Record:
        """A record in the form in which this system's parser would give it."""
        return record

    def save(self, folder: Path) -> None:
        description, files = self.stored_extras()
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
