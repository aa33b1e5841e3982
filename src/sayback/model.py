"""What users hold: a generator and a parser, to run, save and load."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import safetensors.torch
from torch import nn

from sayback.config import Config, read_config
from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.items import Source, read_records, read_texts
from sayback.folder import MANIFEST, RESTORE, read_folder, write_folder
from sayback.networks.catalogue import network_kind
from sayback.reading.parser import Parser
from sayback.reading.problems import Problem
from sayback.reading.sequence import Direction, SequenceParser
from sayback.records import Record
from sayback.records.objects import format_json
from sayback.results import Result
from sayback.search.strategy import SearchSettings
from sayback.search.targets import Bounds
from sayback.settings import BATCH_SIZE, build
from sayback.tokens.tokenizer import Tokenizer
from sayback.training.checkpoint import write_log
from sayback.training.devices import pick_device


@dataclass
class Parts:
    """A model's insides. The two networks share the tokenizer, and no weights."""

    method: str
    network: str
    config: Config
    tokenizer: Tokenizer
    longest_text: int  # the most tokens that search may produce
    longest_record: int
    training: dict[str, Any] = field(default_factory=dict)
    log: list[dict[str, Any]] = field(default_factory=list)

    def __post_init__(self) -> None:
        make = network_kind(self.network).make
        self.generator = make(len(self.tokenizer), self.config.network)
        self.parser = make(len(self.tokenizer), self.config.network)
        self.networks = nn.ModuleDict({"generator": self.generator, "parser": self.parser}).eval()
        self.text_bounds = Bounds(self.longest_text, self.tokenizer.never_in_text)
        self.record_bounds = Bounds(self.longest_record, self.tokenizer.never_in_record)


class Model:
    """Made by `sayback.train` or `sayback.load`."""

    def __init__(self, parts: Parts) -> None:
        self._parts = parts

    @property
    def training(self) -> dict[str, Any]:
        """How training ended: `stopped`, `stage`, `steps`, `seconds`, `dev_loss` and `seed`."""
        return dict(self._parts.training)

    @property
    def config(self) -> dict[str, dict[str, Any]]:
        """Every setting, in the shape of a config file."""
        return asdict(self._parts.config)

    def generate(
        self,
        records: Source,
        *,
        batch_size: int = BATCH_SIZE,
        beam: int | None = None,
        temperature: float | None = None,
        seed: int | None = None,
    ) -> list[Result]:
        """A text for each record, in order. A `temperature` above 0 samples in place of searching."""
        parts, tokenizer = self._parts, self._parts.tokenizer
        search = self._search(batch_size, beam=beam, temperature=temperature, seed=seed)
        given = read_records(records)
        spellings = {columns.plain(name): name for name in tokenizer.fields}
        sorted_out = [self._sort_out(record, spellings) for record in given]
        sources = [tokenizer.encode_record(tokenizer.arrange(known)) for known, _ in sorted_out]
        generator = Direction(parts.generator, parts.text_bounds, search, parts.config.tokens.max_length)
        results = []
        for record, (_, unknown), (ids, problems) in zip(
            given, sorted_out, generator.run(sources, batch_size), strict=True
        ):
            found = [*unknown, *problems]
            text = tokenizer.decode_text(ids)
            if ids:
                found.append(Problem(kind="unchecked" if text.strip() else "empty"))
            results.append(Result(record=format_json(record), text=text, verified=False, problems=found))
        return results

    def parse(self, texts: Source, *, batch_size: int = BATCH_SIZE, beam: int | None = None) -> list[Result]:
        """A record for each text, in order."""
        parts = self._parts
        search = self._search(batch_size, beam=beam, temperature=0.0)
        direction = Direction(parts.parser, parts.record_bounds, search, parts.config.tokens.max_length)
        parser: Parser = SequenceParser(direction, parts.tokenizer)
        given = read_texts(texts)
        return [
            Result(record=format_json(read.record), text=text, problems=[*read.problems], evidence=[*read.evidence])
            for text, read in zip(given, parser.read(given, batch_size), strict=True)
        ]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model into a folder, in place of any model there. A crash leaves the old one whole."""
        parts = self._parts
        if not all(weight.isfinite().all() for weight in parts.networks.parameters()):
            raise SaybackError("the weights are not finite, so they were not saved", "Train again.", folder)
        description = {
            "method": parts.method,
            "network": parts.network,
            "fields": parts.tokenizer.fields,
            "longest_text": parts.longest_text,
            "longest_record": parts.longest_record,
            "config": self.config,
            "training": parts.training,
        }
        files = {"tokenizer.json": parts.tokenizer.pieces_json.encode()}
        for name, network in parts.networks.items():
            files[f"{name}.safetensors"] = safetensors.torch.save(network.state_dict())
        write_folder(Path(folder), description, files)
        if parts.log:
            write_log(Path(folder), parts.log)

    def _search(self, batch_size: int, **changes: Any) -> SearchSettings:
        if batch_size < 1:
            raise SaybackError(f"batch_size is {batch_size}", "Give a number above 0.")
        given = {name: value for name, value in changes.items() if value is not None}
        return build(SearchSettings, asdict(self._parts.config.search) | given, "search")

    def _sort_out(self, record: Record, spellings: dict[str, str]) -> tuple[Record, list[Problem]]:
        """The facts whose fields training had, in any letter case, and a problem for each other fact."""
        known, problems = [], []
        for fact in columns.respell(record, spellings):
            if self._parts.tokenizer.knows(fact.field):
                known.append(fact)
            else:
                problems.append(Problem(kind="unknown-field", **asdict(fact)))
        return Record(tuple(known)), problems


def load(folder: str | os.PathLike[str], *, device: str | None = None) -> Model:
    """Open a model folder, on CUDA where there is one unless `device` says otherwise."""
    where = pick_device(device)
    about, files = read_folder(Path(folder))
    try:
        parts = Parts(
            about["method"],
            about["network"],
            read_config(dict(about["config"]), about["network"]),
            Tokenizer(files["tokenizer.json"].decode(), about["fields"]),
            int(about["longest_text"]),
            int(about["longest_record"]),
            about["training"],
        )
        for name, network in parts.networks.items():
            network.load_state_dict(safetensors.torch.load(files[f"{name}.safetensors"]))
    except (KeyError, TypeError, ValueError, RuntimeError) as error:
        cause = f"it does not describe the model beside it ({str(error).splitlines()[0]})"
        raise SaybackError(cause, RESTORE, Path(folder) / MANIFEST) from error
    parts.networks.to(where)
    return Model(parts)
