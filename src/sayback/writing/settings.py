"""The user's choice of writer, with the style, language and length that its texts should have."""

import hashlib
import os
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypedDict

from babel import Locale, UnknownLocaleError

from sayback.checking.problems import Problem
from sayback.checking.verdict import Checker, Verdict
from sayback.errors import SaybackError, excerpt
from sayback.files.input import TITLE_CHARS
from sayback.option_names import option
from sayback.records import Record
from sayback.records.statements import Learned, Statements
from sayback.settings import require_positive
from sayback.text.language import Language, language_of, text_language
from sayback.writing.instruction import Chat, InstructionWriter, Prompt
from sayback.writing.loop import Writer, require_a_fact

if TYPE_CHECKING:
    import torch

    from sayback.writing.template import TemplateWriter

_WORD = 7  # characters in a long word and its space. A model counts words far better than characters
_TITLE = "Write a title for the product in a search engine's results: its name, and a chief fact if that fits."
_SUMMARY = "Write a sentence about the product for a search engine's results, with only its chief facts."


class WriterOptions(TypedDict, total=False):
    writer: str | os.PathLike[str] | Chat | None
    writer_model: str | None
    style: str | None
    language: str | None
    max_words: int | None
    max_chars: int | None
    rewrite: bool
    writer_requests: int
    writer_timeout: float


@dataclass(frozen=True, kw_only=True)
class WriterSettings:
    writer: str | os.PathLike[str] | Chat | None = None  # a template's file, a model's hub name or folder, or a URL
    writer_model: str | None = None  # the model that a server should use
    style: str | None = None
    language: str | None = None
    max_words: int | None = None
    max_chars: int | None = None  # with this limit, a text may leave facts out
    rewrite: bool = False  # whether an item's old text is a source, and must lose no fact
    writer_requests: int = 8  # concurrent requests to a server
    writer_timeout: float = 120.0  # seconds

    def __post_init__(self) -> None:
        require_positive(
            self,
            "writer_requests",
            "writer_timeout",
            *(name for name in ("max_words", "max_chars") if getattr(self, name) is not None),
        )
        if self.rewrite and (self.writer is None or self._template):
            raise SaybackError("only an instruction model can rewrite", f"Name one with {option('writer')}.")
        if self.style and (self.writer is None or self._template):
            raise SaybackError("only an instruction model follows a style", f"Name one with {option('writer')}.")
        if self.writer_model and not self.is_server:
            raise SaybackError("only a server is told which model to use", f"Give its URL with {option('writer')}.")
        _ = self._locale

    @property
    def identity(self) -> dict[str, object]:
        """The settings that the texts depend on, with a template represented by its hash."""
        source = self._template and hashlib.sha256(self._template.read_bytes()).hexdigest()
        steering = {
            name: getattr(self, name)
            for name in ("writer_model", "style", "language", "max_words", "max_chars", "rewrite")
        }
        return {name: value for name, value in ({"writer": source or self._source} | steering).items() if value}

    @property
    def text_language(self) -> Language | None:
        return language_of(self._locale.language) if self._locale else None

    @property
    def constraints(self) -> list[str]:
        """The language, length and style, as sentences for an instruction model's prompt."""
        constraints = [
            f"Write in {self._locale.english_name}." if self._locale else "",
            f"Use at most {self.max_words} words." if self.max_words else "",
            f"Use at most {self.max_chars} characters, which is about {max(1, self.max_chars // _WORD)} words."
            if self.max_chars
            else "",
            f"Style: {self.style}" if self.style else "",
        ]
        return list(filter(None, constraints))

    @property
    def prompt(self) -> Prompt:
        short = _TITLE if (self.max_chars or 0) <= TITLE_CHARS else _SUMMARY
        return Prompt(tuple(self.constraints), self._is_english, short if self.max_chars else None)

    def with_limits(self, verdict: Verdict, record: Record, text: str, usual: Language | None = None) -> Verdict:
        """The verdict, with a further problem if the text is too long, or not in the language asked for or `usual`."""
        problems, most, wanted = list(verdict.problems), self.max_words, self.text_language or usual
        if most and (count := len(text.split())) > most:
            message = f"The text has {count} words, and may have {most}."
            problems.append(Problem(kind="too-long", length=count, limit=most, message=message))
        if self.max_chars and len(text) > self.max_chars:
            message = f"The text has {len(text)} characters, and may have {self.max_chars}."
            problems.append(Problem(kind="too-long", length=len(text), limit=self.max_chars, message=message))
        if wanted and text_language(text, record.strings(), wanted) is not wanted:
            problems.append(Problem(kind="unknown-language", message="The text is not in the language asked for."))
        return replace(verdict, problems=problems)

    def open(self, device: "torch.device") -> Writer | None:
        """Create the chosen writer, or None if there is none. A local model is loaded on first use."""
        if self.writer is None:
            return None
        return self.open_template() or InstructionWriter(self.chat(device), self.prompt)

    def open_template(self) -> "TemplateWriter | None":
        """Create the chosen writer if it is a template."""
        if not self._template:
            return None
        from sayback.writing.template import TemplateWriter

        return TemplateWriter(self._template, Statements({}, Learned(self._locale.language if self._locale else "en")))

    def open_chat(self, device: "torch.device") -> Chat | None:
        """Create the chosen instruction model, or None, for writing from source sentences in English."""
        if self._template:
            raise SaybackError("a template needs a record", "Name an instruction model, or no writer.", self._source)
        if not self._is_english:
            raise SaybackError("only English is checked against sources", f"Leave out {option('language')}.")
        return None if self.writer is None else self.chat(device)

    @property
    def _is_english(self) -> bool:
        return not self._locale or self._locale.language == "en"

    def chat(self, device: "torch.device") -> Chat:
        """Create the instruction model that the settings name."""
        if self.is_server:
            from sayback.writing.server_chat import ServerChat

            return ServerChat(self._source, self.writer_model, self.writer_requests, self.writer_timeout)
        if self.writer is None or isinstance(self.writer, str | os.PathLike):
            from sayback.writing.local_chat import LocalChat

            return LocalChat(self._source, device)
        return self.writer

    @property
    def _source(self) -> str:
        if isinstance(self.writer, str | os.PathLike):
            return os.fspath(self.writer)
        return "" if self.writer is None else type(self.writer).__name__

    @property
    def is_server(self) -> bool:
        return bool(re.match(r"(?i)https?://", self._source))

    @property
    def _template(self) -> Path | None:
        path = Path(self._source)
        if self.is_server:
            return None
        return path if path.suffix.lower() in (".j2", ".jinja", ".jinja2") or path.is_file() else None

    @cached_property
    def _locale(self) -> Locale | None:
        try:
            return Locale.parse(self.language.replace("-", "_")) if self.language else None
        except (UnknownLocaleError, ValueError):
            raise SaybackError(f"{excerpt(self.language)} is no language", "Give a code such as en or de.") from None


@dataclass(frozen=True)
class WriterChecker:
    """The checker of a writer's texts. It enforces the settings' length and language, and forgives `allowed` kinds."""

    checker: Checker
    writer_settings: WriterSettings
    allowed: Collection[str] = ()

    @property
    def signature(self) -> str:
        return self.checker.signature

    def check(self, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        return list(map(self._finished, self.checker.check(records, texts), records, texts))

    def _finished(self, verdict: Verdict, record: Record, text: str) -> Verdict:
        verdict = verdict.without(["missing"]) if record.is_history else verdict
        verdict = require_a_fact(verdict.allowing(self.allowed), record, text) if self.allowed else verdict
        return self.writer_settings.with_limits(verdict, record, text)
