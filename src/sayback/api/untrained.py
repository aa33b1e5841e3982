"""Checking and writing texts with no trained model."""

from collections.abc import Iterable
from typing import Unpack

from sayback.api.model import Model
from sayback.checking.judge.loading import JudgeChoice
from sayback.files.reading import Source
from sayback.model_config import ConfigSource
from sayback.results import Result
from sayback.settings import BATCH_SIZE
from sayback.writing.settings import WriterOptions


def check(
    pairs: Source,
    *,
    allow: str | Iterable[str] | None = None,
    threshold: float | None = None,
    judge: JudgeChoice = None,
    device: str | None = None,
    config: ConfigSource = None,
    batch_size: int = BATCH_SIZE,
) -> list[Result]:
    """Say whether each text, whoever wrote it, states its whole record and nothing else. It needs no trained model.

    Args:
        pairs: A file, a frame, or a list of `(record, text)`. A record may be any JSON, a dataclass or a pydantic
            model. An item may also be a chat history, whose last reply is then checked.
        allow: Any of "missing", "opinion", "repeated" and "unsupported". Such problems move to `allowed`, and no
            longer keep a text from being verified. With all four, only contradictions do. By default none is
            allowed, except the first three in a reply to a chat history.
        threshold: The judge's probability from which words are at fault. A higher one gives fewer false alarms, and
            misses more faults. By default, the judge's own.
        judge: A judge's folder, a copy of the shipped judge's base, or "none". By default, the shipped judge, whose
            base for each text's language is downloaded once.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA where there is one.
        config: A TOML file or a dict. Only each `statement` under `[fields.NAME]` is used.
        batch_size: The most pairs that are worked on together. No verdict depends on it.
    """
    return Model.untrained(device=device, judge=judge, config=config).check(
        pairs, allow=allow, threshold=threshold, batch_size=batch_size
    )


def generate(
    records: Source,
    *,
    variants: int = 1,
    allow: str | Iterable[str] = (),
    judge: JudgeChoice = None,
    device: str | None = None,
    config: ConfigSource = None,
    batch_size: int = BATCH_SIZE,
    **writer_options: Unpack[WriterOptions],
) -> list[Result]:
    """Write and check a text for each record, with no trained model.

    Where none of the writer's texts passes, the text is plain statements of the record's facts. For a nested record,
    which needs a writer, it is the writer's best attempt, unverified.

    Args:
        records: A file, a frame, or a list of records. For a server, a file or a frame must be an `Input` with
            `columns` or a `layout`.
        variants: Up to this many verified wordings for each record.
        allow: As for `check`, and so are `judge`, `device`, `config` and `batch_size`.
        writer: A Jinja file, the hub name or folder of an instruction model, or the URL of an OpenAI-compatible
            server. Without one, every text is plain statements.
        writer_model: Which of a server's models to use. Its key is read from `SAYBACK_WRITER_KEY`.
        style: How an instruction model should write, in your own words.
        language: The code of the texts' language. By default, English.
        max_words: A longer text is not verified.
        max_chars: The most characters in a text, which may then leave facts out. A longer one is written again.
        rewrite: Have an instruction model write each item's own text anew, with no fact lost or added.
        writer_requests: How many requests go to a server at once.
        writer_timeout: The seconds to wait for each request.
    """
    model = Model.untrained(device=device, judge=judge, config=config, **writer_options)
    return model.generate(records, variants=variants, allow=allow, batch_size=batch_size)
