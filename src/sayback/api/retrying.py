"""The tries at one text of `Guard.write`. The guard asks for each and checks it, with or without an event loop."""

import os
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypedDict, TypeVar

import torch

from sayback.api.batcher import Batcher
from sayback.api.checking import too_long
from sayback.checking.problems import Problem
from sayback.checking.verdict import Verdict
from sayback.errors import SaybackError
from sayback.files.item import Item, Place
from sayback.files.row_parsing import parse_lone_record
from sayback.records import Record
from sayback.records.history import MESSAGES
from sayback.records.objects import format_json
from sayback.records.typed import members_of
from sayback.results import Result
from sayback.writing.instruction import INSTRUCTION, TRIES, Chat, InstructionWriter, Prompt, repair
from sayback.writing.loop import Attempt, Writer, require_a_fact
from sayback.writing.settings import WriterSettings
from sayback.writing.unread import UnreadColumns
from sayback.writing.watched_chat import without_thoughts

Reply = TypeVar("Reply")
# A function's messages are `Any`, so that they can go straight to any client library, whose types are its own.
Llm: TypeAlias = Callable[[list[Any]], Reply] | str | os.PathLike[str] | Chat

_BATCH = 32  # records that a local model writes together
_Request = tuple[Record, Sequence[Attempt]]


class RetryOptions(TypedDict, total=False):
    tries: int
    prompt: str | None
    style: str | None
    language: str | None
    max_words: int | None
    writer_model: str | None
    writer_timeout: float


class Writers:
    """The writers that a guard has been given by name. Each instruction model is opened once, for all threads."""

    def __init__(self, device: torch.device) -> None:
        self._device, self._lock = device, threading.Lock()
        self._chats: dict[object, Chat] = {}
        self._batcher = Batcher[Writer, _Request, list[str]](_propose_batch)

    def open(self, settings: WriterSettings, prompt: Prompt) -> Writer:
        if template := settings.open_template():
            return template
        if not isinstance(settings.writer, str | os.PathLike):
            return InstructionWriter(settings.chat(self._device), prompt)
        with self._lock:
            if (key := (settings.writer, settings.writer_model, settings.writer_timeout)) not in self._chats:
                self._chats[key] = settings.chat(self._device)
        return InstructionWriter(self._chats[key], prompt)

    def propose(self, writer: Writer, request: _Request, *, is_local: bool) -> str:
        """One text. A local model writes those that are asked for together in one batch."""
        if is_local:
            return "".join(self._batcher.queue(writer, [request], 1 / _BATCH).result()[0])
        return "".join(_propose_batch(writer, [request])[0])


def _propose_batch(writer: Writer, requests: Sequence[_Request]) -> list[list[str]]:
    return list(map(list, writer.propose(*zip(*requests, strict=True))))


class Retrying:
    """One record's attempts so far. `ask` calls the LLM, and `add` takes the result of checking its reply."""

    def __init__(
        self,
        record: object,
        llm: Llm[object],
        writers: Writers,
        may_omit: bool,
        *,
        tries: int = TRIES,
        prompt: str | None = None,
        **options: Any,
    ) -> None:
        if not (isinstance(tries, int) and tries > 0):
            raise SaybackError(f"tries is {tries!r}", "Give a whole number above 0.")
        if not (callable(llm) or isinstance(llm, str | os.PathLike) or hasattr(llm, "reply")):
            remedy = "Give a function from a list of messages to the reply's text."
            raise SaybackError(f"the llm is of the type {type(llm).__name__}", remedy)
        self.record, self._llm, self._writers = parse_lone_record(record), llm, writers
        self._settings = WriterSettings(writer=llm, **options)  # type: ignore[arg-type]
        self._prompt = replace(self._settings.prompt, task=prompt)
        self._history = _messages_as_given(record) if self.record.is_history else None
        self._writer = None
        self._is_local = isinstance(llm, str | os.PathLike) and not self._settings.is_server
        if callable(llm):  # it is likely a strong model, which needs no examples
            self._prompt = replace(self._prompt, has_examples=False)
        else:
            self._writer = writers.open(self._settings, replace(self._prompt, is_brief=may_omit and self._is_local))
            (item,) = UnreadColumns(self._writer).set_aside([Item(self.record, None, Place("the record"))])
            self.record = item.record or self.record
        self._tries = 1 if self._writer and self._writer.name != INSTRUCTION else tries
        self._refusals = too_long(self.record, None) or ([] if self.record else [Problem(kind="empty")])
        self._attempts, self._results = list[Attempt](), list[Result]()

    @property
    def is_small(self) -> bool:
        """Whether the writer is an instruction model that runs here."""
        return self._is_local and self._writer is not None and self._writer.name == INSTRUCTION

    @property
    def is_unfinished(self) -> bool:
        # A local model is greedy, so it would fail in the same way again.
        is_stuck = self._is_local and len({"", *(result.text for result in self._results)}) <= len(self._results)
        return not (self._refusals or any(self._results) or is_stuck) and len(self._results) < self._tries

    def ask(self) -> Any:
        """The LLM's next reply, or whatever else a user's function returns."""
        if self._writer:
            is_shared = self._writer.name == INSTRUCTION and not self._settings.is_server
            return self._writers.propose(self._writer, (self.record, self._attempts), is_local=is_shared)
        assert callable(self._llm)
        if self._history:
            return self._llm([*self._history, *self._prompt.for_history(), *repair(self._attempts)])
        return self._llm(self._prompt.conversation(self.record, self._attempts))

    def add(self, result: Result) -> None:
        verdict = require_a_fact(Verdict(result.problems, result.evidence), self.record, result.text)
        verdict = self._settings.with_limits(verdict, self.record, result.text)
        if verdict.problems != result.problems:
            result = replace(result, verified=False, score=verdict.score, problems=verdict.problems)
        name = self._writer.name if self._writer else INSTRUCTION
        self._attempts.append(Attempt(result.text, verdict, name))
        self._results.append(replace(result, writer=name))

    def result(self) -> Result:
        if not self._results:
            record = format_json(self.record)
            return Result(record=record, text="", verified=False, score=0.0, problems=self._refusals, attempts=[])
        return replace(max(self._results, key=_merit), attempts=self._results)


def _merit(result: Result) -> tuple[object, ...]:
    """A text that states a fact is better than a refusal, and that is better than none."""
    return result.verified, bool(result.evidence), bool(result.text), result.score, -len(result.problems)


def text_in(reply: Any) -> Any:
    """A function's reply without a reasoning model's thoughts. What is no string is left for `check` to refuse."""
    if not isinstance(reply, str):
        return reply
    return text if isinstance(text := without_thoughts(reply), str) else ""


def _messages_as_given(history: object) -> list[Any] | None:
    """The user's own message objects, to be sent back to their LLM unchanged."""
    members = members_of(history)
    if members is not None and members.keys() != {MESSAGES}:  # the LLM must see the other sources too
        return None
    messages = history if members is None else members[MESSAGES]
    return list(messages) if isinstance(messages, list | tuple) else None
