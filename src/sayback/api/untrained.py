"""Checking and writing texts with no trained model."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

from sayback.api import tasks
from sayback.api.writing import WRITTEN, UntrainedWriting
from sayback.checking.checker import Witnesses
from sayback.checking.judge.loading import JudgeChoice, judges
from sayback.checking.problems import allowed_kinds
from sayback.devices import pick_device
from sayback.errors import SaybackError
from sayback.files.reading import Source, for_use, read_items
from sayback.model_config import ConfigSource, read_fields
from sayback.option_names import option
from sayback.records.nested import parse_any
from sayback.records.statements import read_given
from sayback.results import Result
from sayback.settings import BATCH_SIZE
from sayback.writing.settings import WriterOptions, WriterSettings
from sayback.writing.unread import UnreadColumns

CHECKED = 128  # items at a time: enough to fill the judge's batches, and few enough that a crash loses little


class NoModel:
    """Stands in for a `Model` when there is none: it generates and checks, but cannot parse.

    The arguments are those of `sayback.generate` and `sayback.check`.
    """

    def __init__(
        self,
        *,
        device: str | None = None,
        judge: JudgeChoice = None,
        config: ConfigSource = None,
        **writer_options: Unpack[WriterOptions],
    ) -> None:
        self.config = {"fields": {} if config is None else read_fields(config)}
        self.writer_settings, self.layout = WriterSettings(**writer_options), dict[str, Any]()
        where, given = pick_device(device), read_given(self.config["fields"])
        find_judge = judges(judge, where)
        self._checker = Witnesses(find_judge, given)
        self._writing = UntrainedWriting(self.writer_settings, self.writer_settings.open(where), find_judge, given)
        self.unread = UnreadColumns(self._writing.writer)

    language = None  # it has none of its own
    schema: Mapping[str, Any] = {}

    @property
    def checked_by(self) -> str:
        """The names and versions of the checks on its texts. Reading this downloads the judge, if need be."""
        return self._writing.checker.signature

    def generate(self, records: Source, **options: Any) -> list[Result]:
        return list(self.iter_generate(records, **options))

    def iter_generate(
        self, records: Source, *, variants: int = 1, batch_size: int = BATCH_SIZE, **search: object
    ) -> Iterator[Result]:
        tasks.require_sizes(batch_size, variants)
        if given := [name for name, value in search.items() if value is not None]:
            raise SaybackError(f"{option(given[0])} is for a trained model", "Leave it out, or give a model's folder.")
        work = partial(tasks.generate, None, self._writing.write, self.checked_by, variants)
        items = read_items(for_use(records, tasks.use_by(self.writer_settings)), "records")
        return tasks.in_chunks(
            tasks.isolating_failures(work, is_checked=True), self.unread.set_aside(items), min(WRITTEN, batch_size)
        )

    def check(
        self,
        pairs: Source,
        *,
        allow: str | Iterable[str] = (),
        threshold: float | None = None,
        batch_size: int = BATCH_SIZE,
    ) -> list[Result]:
        return list(self.iter_check(pairs, allow=allow, threshold=threshold, batch_size=batch_size))

    def iter_check(
        self,
        pairs: Source,
        *,
        allow: str | Iterable[str] = (),
        threshold: float | None = None,
        batch_size: int = BATCH_SIZE,
    ) -> Iterator[Result]:
        tasks.require_sizes(batch_size)
        work = tasks.isolating_failures(
            partial(tasks.check, None, replace(self._checker, threshold=threshold), allowed_kinds(allow), batch_size),
            is_checked=True,
        )
        return tasks.in_chunks(
            work, read_items(for_use(pairs, "examined"), "pairs", parse=parse_any), min(CHECKED, batch_size)
        )


def check(
    pairs: Source,
    *,
    allow: str | Iterable[str] = (),
    threshold: float | None = None,
    judge: JudgeChoice = None,
    device: str | None = None,
    config: ConfigSource = None,
    batch_size: int = BATCH_SIZE,
) -> list[Result]:
    """Say whether each text, whoever wrote it, states its whole record and nothing else. It needs no trained model.

    Args:
        pairs: A file, a frame, or a list of `(record, text)`. A record may be any JSON.
        allow: Any of "missing", "opinion", "repeated" and "unsupported". Such problems move to `allowed`, and no
            longer keep a text from being verified. With all four, only contradictions do.
        threshold: The judge's probability from which words are at fault. A higher one gives fewer false alarms, and
            misses more faults. By default, the judge's own.
        judge: A judge's folder, a copy of the shipped judge's base, or "none". By default, the shipped judge, whose
            base for each text's language is downloaded once.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA where there is one.
        config: A TOML file or a dict. Only each `statement` under `[fields.NAME]` is used.
        batch_size: The most pairs that are worked on together. No verdict depends on it.
    """
    return NoModel(device=device, judge=judge, config=config).check(
        pairs, allow=allow, threshold=threshold, batch_size=batch_size
    )


def generate(
    records: Source,
    *,
    variants: int = 1,
    judge: JudgeChoice = None,
    device: str | None = None,
    config: ConfigSource = None,
    batch_size: int = BATCH_SIZE,
    **writer_options: Unpack[WriterOptions],
) -> list[Result]:
    """Write and check a text for each record, with no trained model.

    Where none of the writer's texts passes, the text is plain statements of the record's facts.

    Args:
        records: A file, a frame, or a list of records. For a server, a file or a frame must be an `Input` with
            `columns` or a `layout`.
        variants: Up to this many verified wordings for each record.
        judge: As for `check`, and so are `device`, `config` and `batch_size`.
        writer: A Jinja file, the hub name or folder of an instruction model, or the URL of an OpenAI-compatible
            server. Without one, every text is plain statements.
        writer_model: Which of a server's models to use. Its key is read from `SAYBACK_WRITER_KEY`.
        style: How an instruction model should write, in your own words.
        language: The code of the texts' language. By default, English.
        max_words: A longer text is not verified.
        writer_requests: How many requests go to a server at once.
        writer_timeout: The seconds to wait for each request.
    """
    model = NoModel(device=device, judge=judge, config=config, **writer_options)
    return model.generate(records, variants=variants, batch_size=batch_size)
