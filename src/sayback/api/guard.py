"""`Guard`, which keeps an LLM's texts to their records from inside a program."""

import asyncio
import contextvars
import inspect
import os
from collections.abc import Awaitable, Callable, Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from types import EllipsisType
from typing import Any, Unpack

from sayback.api import tasks
from sayback.api.batcher import Batcher
from sayback.api.checking import TextChecker
from sayback.api.model import Model, load
from sayback.api.retrying import Llm, Retrying, RetryOptions, Writers, text_in
from sayback.checking.judge.loading import JudgeChoice
from sayback.checking.problems import IN_REPLIES
from sayback.errors import SaybackError
from sayback.files.item import Item, Place
from sayback.files.row_parsing import parse_lone_record
from sayback.model_config import ConfigSource
from sayback.records.chat_log import log_in
from sayback.records.history import decoded
from sayback.records.nested import parse_history
from sayback.records.typed import plain_data
from sayback.results import Result
from sayback.text.language import ENGLISH

_BATCH = 16  # calls that are checked together: more are no faster, and the first of them waits longer
_BLOCKING_CALLS = 64  # that `awrite` has in progress at once, to writers that are not async
_PLACE = Place("the guard")

_Question = Callable[[], Item]  # reads a record and its text, on the model's thread


class Guard:
    """Checks texts against their records, and has an LLM write again until its text passes.

    Making one loads the judge, so make it once. Threads and tasks may share it: calls that arrive together are checked
    together, and no verdict depends on that. A record is any JSON, a dataclass, a pydantic model, a passage of prose,
    or a chat history in OpenAI's format.

    Args:
        allow: The kinds of problem to forgive, as for `sayback.check`. By default a text may leave facts out, give
            opinions and repeat itself, so only false and unsupported claims stop it.
        threshold: As for `sayback.check`, and so are `judge`, `device` and `config`.
        model: A trained model or its folder, whose reader then checks flat records too.
    """

    def __init__(
        self,
        *,
        allow: str | Iterable[str] = IN_REPLIES,
        threshold: float | None = None,
        judge: JudgeChoice = None,
        device: str | None = None,
        model: Model | str | os.PathLike[str] | None = None,
        config: ConfigSource = None,
    ) -> None:
        allow = allow if isinstance(allow, str) else tuple(allow)
        loading: dict[str, Any] = {"judge": judge, "device": device, "config": config}
        self._arguments: dict[str, Any] = {"allow": allow, "threshold": threshold, "model": model} | loading
        if not isinstance(model, Model):
            model = Model.untrained(**loading) if model is None else load(model, **loading)
        elif given := [name for name, value in loading.items() if value is not None]:
            raise SaybackError(f"a loaded model has its own {given[0]}", "Give it to sayback.load.")
        self._model, self._checker = model, model.checker(allow, threshold)
        self._writers = Writers(model.device)
        self._batcher = Batcher[bool, _Question, Result](self._check_batch)
        self._batcher.call(model.warm_up).result()

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process makes a guard of its own, with the same arguments."""
        return partial(Guard, **self._arguments), ()

    def __deepcopy__(self, memo: object) -> "Guard":
        return self

    def check(self, record: object, text: str | EllipsisType | None = ...) -> Result:
        """Say whether the text keeps to the record. The result is true only if it is verified.

        Given a chat history alone, it checks the last reply in it.
        """
        return self._submit(record, text).result()[0]

    async def acheck(self, record: object, text: str | EllipsisType | None = ...) -> Result:
        """Like `check`, without blocking the event loop."""
        return (await asyncio.wrap_future(self._submit(record, text)))[0]

    def assert_faithful(self, record: object, text: str | EllipsisType | None = ...) -> Result:
        """Like `check`, but raises an `AssertionError` that shows each problem in the text, unless it is verified."""
        __tracebackhide__ = True  # pytest then shows the caller's line
        if not (result := self.check(record, text)):
            raise AssertionError(str(result))
        return result

    def write(self, record: object, llm: Llm[str | None], **options: Unpack[RetryOptions]) -> Result:
        """Have `llm` write a text for the record, and ask again with the problems until one passes.

        The result is the first text that passed. If none did, it is the best one, and is false. Its `attempts` has
        the result of each.

        Args:
            record: What the text may say. For a chat history, the text is the next reply.
            llm: A function from a list of chat messages to a reply, or any `writer` of `sayback.generate`.
            tries: The most times that it is asked. By default, 3.
            prompt: What to write, such as "Write a shipping notice." By default, a description of the record.
            style: As for `sayback.generate`, and so are `language`, `max_words`, `writer_model` and `writer_timeout`.
        """
        retrying = self._retrying(record, llm, options)
        while retrying.is_unfinished:
            reply = retrying.ask()
            if inspect.iscoroutine(reply):
                reply.close()
                raise SaybackError("the llm is an async function", "Use awrite.")
            retrying.add(self._submit(retrying.record, text_in(reply), retrying.is_small).result()[0])
        return retrying.result()

    async def awrite(
        self, record: object, llm: Llm[Awaitable[str | None] | str | None], **options: Unpack[RetryOptions]
    ) -> Result:
        """Like `write`, without blocking the event loop. `llm` may be async. If it is not, it runs on a thread."""
        retrying: Retrying = await _off_the_loop(partial(self._retrying, record, llm, options))
        while retrying.is_unfinished:
            reply = retrying.ask() if inspect.iscoroutinefunction(llm) else await _off_the_loop(retrying.ask)
            text = text_in(await reply if inspect.isawaitable(reply) else reply)
            retrying.add((await asyncio.wrap_future(self._submit(retrying.record, text, retrying.is_small)))[0])
        return retrying.result()

    def _retrying(self, record: object, llm: Llm[object], options: RetryOptions) -> Retrying:
        return Retrying(record, llm, self._writers, "missing" in (self._checker.allowed or ()), **options)

    def _submit(self, record: object, text: str | EllipsisType | None, is_wary: bool = False) -> Future[list[Result]]:
        question = cache(partial(_item, record, text))  # a batch may be run again, and a generator is read only once
        return self._batcher.queue(is_wary, [question], 1 / _BATCH)

    def _check_batch(self, is_wary: bool, questions: Sequence[_Question]) -> list[Result]:
        items = self._model.unread.set_aside([question() for question in questions])
        return tasks.isolating_failures(
            partial(tasks.check, self._wary() if is_wary else self._checker), is_checked=True
        )(list(items))

    def _wary(self) -> TextChecker:
        """The checker for a small model, which often misreads a field, where the judge has only slight doubts."""
        witnesses = self._checker.untrained
        if witnesses.threshold or not (judge := witnesses.judges(ENGLISH)):
            return self._checker
        return replace(self._checker, untrained=replace(witnesses, threshold=judge.thresholds.relations))


def _item(record: object, text: str | EllipsisType | None) -> Item:
    if text is ...:
        if not (log := log_in(plain_data(decoded(record)))):
            raise SaybackError("there is no text to check", "Give one, or a chat history with its reply.")
        messages, reply = log.split_last_reply()
        return Item(parse_history(messages, {}), reply, _PLACE)
    if not isinstance(text, str | None):
        remedy = "Give a string, such as `completion.choices[0].message.content`."
        raise SaybackError(f"the text is of the type {type(text).__name__}", remedy)
    return Item(parse_lone_record(record), text, _PLACE)


async def _off_the_loop(work: Callable[[], Any]) -> Any:
    """Like `asyncio.to_thread`, whose few threads the application needs for itself."""

    def run() -> Any:
        try:
            return work()
        except StopIteration as error:  # an asyncio future cannot hold one, and would never finish
            raise RuntimeError("the llm raised StopIteration") from error

    return await asyncio.wrap_future(_threads(os.getpid()).submit(contextvars.copy_context().run, run))


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_BLOCKING_CALLS, "sayback-writer")
