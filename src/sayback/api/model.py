"""`Model`, the public interface to a trained model, and `load`, which opens one."""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import torch

from sayback.api import tasks
from sayback.api.checking import TextChecker
from sayback.api.loading import load_system
from sayback.api.parsing import Parsing
from sayback.api.rewriting import rewrite
from sayback.api.writing import WRITTEN, ModelWriting, UntrainedWriting
from sayback.checking.checker import Witnesses
from sayback.checking.judge.loading import JudgeChoice, Judges, judges
from sayback.checking.problems import allowed_kinds
from sayback.devices import pick_device
from sayback.errors import SaybackError
from sayback.files.input import Use, Wanted
from sayback.files.reading import Source, for_use, read_items, with_stored_layout
from sayback.grounded.fields.parser_system import ParserSystem
from sayback.grounded.system import GroundedSystem
from sayback.grounded.triples.system import TripleSystem
from sayback.joint.system import SequenceSystem
from sayback.model_config import ConfigSource, read_fields
from sayback.networks.search.strategy import SearchSettings
from sayback.option_names import option
from sayback.parsing.spelling import Counts
from sayback.records import Fact, Record
from sayback.records.nested import parse_any
from sayback.records.statements import read_given
from sayback.results import Result
from sayback.settings import BATCH_SIZE, build
from sayback.system import System
from sayback.text.language import language_of
from sayback.writing.instruction import InstructionWriter
from sayback.writing.local_chat import LocalChat
from sayback.writing.rewriting import Rewriter
from sayback.writing.settings import WriterOptions, WriterSettings
from sayback.writing.unread import UnreadColumns

_CHUNK = 2048  # items in memory at a time: enough to batch items of similar length together
_CHECKED = 128  # the same for `check`: enough to fill the judge's batches, and few enough that a crash loses little
_WARMING_WORDS = 30  # enough to tell a language by


class Model:
    """A trained model, which generates, parses and checks. Get one from `sayback.train` or `sayback.load`.

    Wherever a method takes data, that may be a path, a binary file, a data frame, an iterable of items, or an `Input`.
    """

    def __init__(
        self,
        system: System | None,
        find_judge: Judges,
        device: torch.device,
        *,
        has_judge: bool = False,
        fields: Mapping[str, Any] | None = None,
        writer_settings: WriterSettings | None = None,
    ) -> None:
        self._system, self._judges, self._has_judge, self.device = system, find_judge, has_judge, device
        self._grounded = system if isinstance(system, GroundedSystem) else None
        self._fields = dict(fields or {})
        self._given = self._grounded.given if self._grounded else read_given(self._fields)
        self._untrained = Witnesses(find_judge, self._given)
        self.writer_settings = writer_settings or WriterSettings()
        self._writer = self.writer_settings.open(device)
        self.unread = UnreadColumns(self._writer, self.training.get("unread", ()))
        if isinstance(system, SequenceSystem):
            system.checker = self._untrained
        if system:
            system.networks.eval()

    @classmethod
    def untrained(
        cls,
        *,
        device: str | None = None,
        judge: JudgeChoice = None,
        config: ConfigSource = None,
        **writer_options: Unpack[WriterOptions],
    ) -> "Model":
        """A model that has learned nothing: it checks and writes, but cannot parse. The arguments are `load`'s."""
        where, fields = pick_device(device), None if config is None else read_fields(config)
        return cls(None, judges(judge, where), where, fields=fields, writer_settings=WriterSettings(**writer_options))

    @property
    def is_trained(self) -> bool:
        return self._system is not None

    @property
    def checked_by(self) -> str:
        """The names and versions of the checks on its texts. Reading this downloads the judge, if need be."""
        return (self._with_judge() or self._untrained_writing().checker).signature

    @property
    def training(self) -> dict[str, Any]:
        """How training ended: `stopped`, `stage`, `steps`, `seconds`, `dev_loss`, `seed` and any `report`."""
        return dict(self._system.training) if self._system else {}

    @property
    def config(self) -> dict[str, dict[str, Any]]:
        """Every setting, in the shape of a config file."""
        return asdict(self._system.config) if self._system else {"fields": self._fields}

    @property
    def schema(self) -> dict[str, dict[str, Any]]:
        """For each field in its usual order: `kind`, `is_list`, `stated`, and any known `values` and `units`."""
        shown, schema = ("kind", "is_list", "stated", "values", "units"), self._system.schema if self._system else {}
        return {name: {key: getattr(field, key) for key in shown} for name, field in schema.items()}

    @property
    def layout(self) -> dict[str, Any]:
        """The `Input` keywords remembered from training. They are the defaults for tables of the same kind."""
        return dict(self.training.get("layout", {}))

    @property
    def language(self) -> str | None:
        """The code of the language that a grounded model writes, such as "en". None for any other model."""
        return self._grounded.learned.language if self._grounded else None

    @property
    def wanted(self) -> Wanted:
        """The kind of text that `generate` writes, which decides what it reads of a shop's export."""
        settings = self.writer_settings
        usual = None if settings.rewrite else self.language or "en"  # a rewrite keeps the old text's language
        return Wanted(settings.language or usual, settings.max_chars, settings.rewrite)

    @property
    def takes_triples(self) -> bool:
        """Whether this is a grounded model of (subject, field, value) triples."""
        return isinstance(self._system, TripleSystem)

    @property
    def log(self) -> list[dict[str, Any]]:
        """For each validation in training: `stage`, `step`, `seconds`, and the `train` and `dev` losses."""
        return list(self._system.log) if self._system else []

    def generate(
        self,
        records: Source,
        *,
        variants: int = 1,
        allow: str | Iterable[str] = (),
        batch_size: int = BATCH_SIZE,
        beam: int | None = None,
        temperature: float | None = None,
        seed: int | None = None,
    ) -> list[Result]:
        """Write and check a text for each record. The results are in input order.

        Args:
            records: The records to describe.
            variants: Up to this many verified wordings for each record: the result's `text`, and the rest in its
                `variants`.
            allow: The kinds of problem that do not keep a text from being verified, as for `sayback.check`.
            batch_size: How many items are decoded together. No text depends on it.
            beam: The beam width; 1 is greedy. By default, as in the model's config, and so are `temperature` and
                `seed`.
            temperature: Above 0, sample at this temperature in place of beam search.
            seed: The random seed for sampling.
        """
        return list(
            self.iter_generate(
                records,
                variants=variants,
                allow=allow,
                batch_size=batch_size,
                beam=beam,
                temperature=temperature,
                seed=seed,
            )
        )

    def parse(
        self,
        texts: Source,
        *,
        fill: bool = False,
        cells: Counts | None = None,
        min_score: float = 0.0,
        batch_size: int = BATCH_SIZE,
        beam: int | None = None,
    ) -> list[Result]:
        """Extract a record from each text. The results are in input order.

        Only a grounded model of fields takes `fill` and `min_score`.

        Args:
            texts: The texts to parse, or with `fill`, pairs of a record and a text.
            fill: Fill each record's empty fields from its text, and report each disagreement as a problem.
            cells: For each field, how many filled cells have each value. New values are spelled like them. By default,
                they are counted in the first 10,000 records. Give the same to each part of a table that you split.
            min_score: Drop the values that score less than this, from 0 to 1.
            batch_size: As for `generate`, and so is `beam`.
        """
        return list(
            self.iter_parse(texts, fill=fill, cells=cells, min_score=min_score, batch_size=batch_size, beam=beam)
        )

    def check(
        self,
        pairs: Source,
        *,
        allow: str | Iterable[str] | None = None,
        threshold: float | None = None,
        batch_size: int = BATCH_SIZE,
    ) -> list[Result]:
        """Say whether each text, whoever wrote it, states its whole record and nothing else.

        Args:
            pairs: Records with their texts. A record may be any JSON.
            allow: The kinds of problem that do not keep a text from being verified, as for `sayback.check`.
            threshold: As for `sayback.check`.
            batch_size: How many items the model reads together.
        """
        return list(self.iter_check(pairs, allow=allow, threshold=threshold, batch_size=batch_size))

    def iter_generate(
        self,
        records: Source,
        *,
        variants: int = 1,
        allow: str | Iterable[str] = (),
        batch_size: int = BATCH_SIZE,
        beam: int | None = None,
        temperature: float | None = None,
        seed: int | None = None,
    ) -> Iterator[Result]:
        """Like `generate`, with the same arguments, but lazy: it reads the records a chunk at a time."""
        self._require_able("generate")
        tasks.require_sizes(batch_size, variants)
        allowed = allowed_kinds(allow) | allowed_kinds(["missing"] if self.writer_settings.max_chars else [])
        searching = {"beam": beam, "temperature": temperature, "seed": seed}
        write: tasks.Write = (untrained := self._untrained_writing(allowed)).write
        chunk = min(WRITTEN, batch_size)
        if system := self._with_judge():
            search = self._search(batch_size, **searching)
            write = ModelWriting(system, search, batch_size, untrained).write
            chunk = WRITTEN if self._writer else max(_CHUNK, batch_size)
        elif given := [name for name, value in searching.items() if value is not None]:
            raise SaybackError(f"{option(given[0])} is for a trained model", "Leave it out, or give a model's folder.")
        work: tasks.Work = partial(tasks.generate, system, write, self.checked_by, allowed, variants)
        if self.writer_settings.rewrite and isinstance(self._writer, InstructionWriter):
            rewriter = Rewriter(self._writer.chat, self.writer_settings, self._judges, allowed)
            work = partial(rewrite, rewriter, work, variants)
        source = self._source(records, tasks.use_by(self.writer_settings), self.wanted)
        items = read_items(source, "records", parse=tasks.record_parser("generate", self.writer_settings))
        return tasks.in_chunks(tasks.isolating_failures(work, is_checked=True), self.unread.set_aside(items), chunk)

    def iter_parse(
        self,
        texts: Source,
        *,
        fill: bool = False,
        cells: Counts | None = None,
        min_score: float = 0.0,
        batch_size: int = BATCH_SIZE,
        beam: int | None = None,
    ) -> Iterator[Result]:
        """Like `parse`, with the same arguments, but lazy: it reads the texts a chunk at a time."""
        parser = self._trained("parse").text_parser(self._search(batch_size, beam=beam, temperature=0.0))
        parsing = Parsing(parser, batch_size, fill, min_score)
        items = read_items(self._source(texts, "examined"), "pairs" if fill else "texts")
        if fill:
            return parsing.fill(items, cells, self.training.get("values", {}), self._judges, max(_CHECKED, batch_size))
        return tasks.in_chunks(parsing.parse, items, max(_CHUNK, batch_size))

    def iter_check(
        self,
        pairs: Source,
        *,
        allow: str | Iterable[str] | None = None,
        threshold: float | None = None,
        batch_size: int = BATCH_SIZE,
    ) -> Iterator[Result]:
        """Like `check`, with the same arguments, but lazy: it reads the pairs a chunk at a time."""
        work = tasks.isolating_failures(
            partial(tasks.check, self.checker(allow, threshold, batch_size)), is_checked=True
        )
        items = read_items(self._source(pairs, "examined"), "pairs", parse=parse_any)
        return tasks.in_chunks(
            work, self.unread.set_aside(items), _CHECKED if self._system else min(_CHECKED, batch_size)
        )

    def checker(
        self, allow: str | Iterable[str] | None, threshold: float | None, batch_size: int = BATCH_SIZE
    ) -> TextChecker:
        """What `check` checks with, given these arguments."""
        self._require_able("check")
        tasks.require_sizes(batch_size)
        allowed = None if allow is None else allowed_kinds(allow)
        return TextChecker(self._with_judge(), replace(self._untrained, threshold=threshold), allowed, batch_size)

    def warm_up(self, *, with_writer: bool = False) -> None:
        """Load now what the first check would load, by checking a made-up text, and `with_writer` a local writer."""
        if with_writer and isinstance(chat := getattr(self._writer, "chat", None), LocalChat):
            chat.warm_up()
        if isinstance(self._system, ParserSystem):
            return
        language = self.writer_settings.text_language or language_of(self.language or "en")
        text = f"{' '.join(sorted(language.function_words)[:_WARMING_WORDS])} 1,200 g, $5, 3 May 2020."
        subject = "A" if self.takes_triples else None
        known = (Fact(name, next(filter(None, field["values"]), "1"), subject) for name, field in self.schema.items())
        records = [Record(tuple(known)), parse_any({"load": {"weight": "1.2 kg", "price": 5, "on": "2020-05-03"}})]
        self.checker(None, None).check(records, [text, text])

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model into `folder`, replacing any model there. A crash leaves the old one intact."""
        self._trained("be saved").save(Path(folder))

    def _source(self, source: Source, use: Use, wanted: Wanted | None = None) -> Source:
        return for_use(with_stored_layout(source, self.layout, self.schema), use, wanted=wanted)

    def _untrained_writing(self, allowed: Collection[str] = ()) -> UntrainedWriting:
        return UntrainedWriting(self.writer_settings, self._writer, self._judges, self._given, allowed)

    def _trained(self, action: str) -> System:
        if not self._system:
            raise SaybackError(f"only a trained model can {action}", "Train one, or give a model's folder.")
        return self._system

    def _require_able(self, action: str) -> None:
        if isinstance(self._system, ParserSystem):
            self._system.refuse(action)

    def _with_judge(self) -> System | None:
        """Return the system, with its judge attached. The judge is loaded on first use, as parsing needs none."""
        if self._grounded and not self._has_judge:
            self._grounded.use_judge(self._judges(language_of(self._grounded.learned.language)))
            self._has_judge = True
        return self._system

    def _search(self, batch_size: int, **changes: Any) -> SearchSettings:
        """Check `batch_size`, and return the model's search settings with those `changes` that are not None."""
        tasks.require_sizes(batch_size)
        given = {name: value for name, value in changes.items() if value is not None}
        return build(SearchSettings, asdict(self._trained("search").config.search) | given, "search")


def load(
    folder: str | os.PathLike[str],
    *,
    device: str | None = None,
    judge: JudgeChoice = None,
    config: ConfigSource = None,
    **writer_options: Unpack[WriterOptions],
) -> Model:
    """Open a model folder.

    Args:
        folder: What training or `Model.save` wrote.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA where there is one.
        judge: A judge's folder, a copy of the shipped judge's base, or "none". By default, the shipped judge, whose
            base is downloaded when `generate`, `check` or `parse` with `fill` first needs it.
        config: A TOML file or a dict. Only each `statement` under `[fields.NAME]` is used.
        writer: A Jinja file, the hub name or folder of an instruction model, or the URL of an OpenAI-compatible
            server. It is tried first, and the model's generator writes the texts that fail. Only a grounded model
            takes this option and those below.
        writer_model: Which of a server's models to use. Its key is read from `SAYBACK_WRITER_KEY`.
        style: How an instruction model should write, in your own words.
        language: The code of the texts' language, which must be the one that the model was trained in.
        max_words: A longer text is not verified.
        max_chars: As for `sayback.generate`, and so is `rewrite`.
        writer_requests: How many requests go to a server at once.
        writer_timeout: The seconds to wait for each request.
    """
    where, system = pick_device(device), load_system(Path(folder))
    system.networks.to(where)
    if config is not None:
        if not isinstance(system, GroundedSystem):
            raise SaybackError(f"a {system.method} model has no statements", "Leave out the config.", folder)
        system.add_statements(read_fields(config))
    if (asked := WriterSettings(**writer_options)) != WriterSettings():
        if not isinstance(system, GroundedSystem):
            raise SaybackError(f"a {system.method} model takes no writer", "Leave out the model.", folder)
        if asked.text_language not in (None, language_of(system.learned.language)):
            raise SaybackError("the model was trained in another language", "Leave out the model.", folder)
    return Model(system, judges(judge, where), where, writer_settings=asked)
