"""Checking texts with no trained model."""

from collections.abc import Iterable, Iterator
from functools import partial

from sayback.api import tasks
from sayback.checking.entailment import JudgeChoice, open_judge
from sayback.checking.problems import allowed_kinds
from sayback.checking.untrained.checker import UntrainedChecker
from sayback.devices import pick_device
from sayback.files.reading import Source, read_items
from sayback.model_config import ConfigSource, read_fields
from sayback.records.nested import parse_any
from sayback.records.statements import read_given
from sayback.results import Result
from sayback.settings import BATCH_SIZE

CHECKED = 128  # items at a time: enough to fill the judge's batches, and few enough that a crash loses little


class NoModel:
    """Has the methods of a `Model` that need no training."""

    def __init__(self, *, device: str | None = None, judge: JudgeChoice = None, config: ConfigSource = None) -> None:
        self.config = {"fields": {} if config is None else read_fields(config)}
        find_judge = partial(open_judge, judge, device=pick_device(device))
        self._checker = UntrainedChecker(find_judge, read_given(self.config["fields"]))

    @property
    def checked_by(self) -> str:
        """The witnesses for English texts, and their versions. Asking fetches the judge, if it is not there yet."""
        return self._checker.signature

    def check(self, pairs: Source, *, allow: str | Iterable[str] = (), batch_size: int = BATCH_SIZE) -> list[Result]:
        return list(self.iter_check(pairs, allow=allow, batch_size=batch_size))

    def iter_check(
        self, pairs: Source, *, allow: str | Iterable[str] = (), batch_size: int = BATCH_SIZE
    ) -> Iterator[Result]:
        work = tasks.apart(partial(tasks.check, None, self._checker, allowed_kinds(allow), batch_size), is_checked=True)
        return tasks.in_chunks(work, read_items(pairs, "pairs", parse=parse_any), max(1, min(CHECKED, batch_size)))


def check(
    pairs: Source,
    *,
    allow: str | Iterable[str] = (),
    judge: JudgeChoice = None,
    device: str | None = None,
    config: ConfigSource = None,
    batch_size: int = BATCH_SIZE,
) -> list[Result]:
    """For each pair, whoever wrote its text: does it state the record, the whole record and nothing else?

    Args:
        pairs: A file, a frame, or a list of `(record, text)`. A record may be any JSON.
        allow: Any of "missing", "opinion", "repeated" and "unsupported". Such problems move to `allowed`, and no
            longer keep a text from being verified. With all four, only contradictions do.
        judge: The hub name or the folder of an entailment model, or "none". By default, the usual one for each
            text's language, which is downloaded once.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA where there is one.
        config: A TOML file or a dict, of which each `statement` under `[fields.NAME]` is taken.
        batch_size: The most pairs that are worked on together. No verdict depends on it.
    """
    return NoModel(device=device, judge=judge, config=config).check(pairs, allow=allow, batch_size=batch_size)
