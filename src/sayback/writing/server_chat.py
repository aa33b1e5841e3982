"""An instruction model behind an OpenAI-compatible server."""

import json
import os
import re
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import openai

from sayback.errors import SaybackError
from sayback.option_names import option
from sayback.writing.watched_chat import Failure, Message, WatchedChat, without_thoughts

KEY_VARIABLE = "SAYBACK_WRITER_KEY"

_RETRIES = 2  # of a request that timed out, or met a busy or failing server
_UNFINISHED = ("length", "model_length", "content_filter", "error", "abort")  # values of `finish_reason`
_KEY_PIECE = 8  # a word that has this many of the key's characters in a row is not shown


class _Client(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, Any]:
        """Only these. The library would add those of its OPENAI_* variables, which are meant for another server."""
        kinds = dict.fromkeys(("Accept", "Content-Type"), "application/json")
        return kinds | {"User-Agent": self.user_agent, "Authorization": f"Bearer {self.api_key}"}


class ServerChat(WatchedChat):
    """A `Chat` that sends up to `requests` requests at once, each with a `timeout` in seconds."""

    def __init__(self, url: str, model: str | None, requests: int, timeout: float) -> None:
        parts = urlsplit(url)
        if parts.username or parts.password or parts.query:
            raise SaybackError("the writer's URL holds more than an address", f"Put any key in {KEY_VARIABLE}.")
        if not model:
            raise SaybackError("the server must be told which model to use", f"Give {option('writer_model')}.", url)
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not re.fullmatch(r"[ -~]*", self._key):
            raise SaybackError("the key has a character that no request can carry", "Copy it again.", KEY_VARIABLE)
        remedy = f"Check the server, its URL, {option('writer_model')}, and the key in {KEY_VARIABLE} with its quota."
        super().__init__(url, remedy, may_go_down=True)
        self._model, self._requests, self._timeout = model, requests, timeout
        self._sampling: dict[str, Any] = {"temperature": 0}
        self._client = _Client(
            base_url=url,
            api_key=self._key or "none",
            timeout=timeout,
            max_retries=_RETRIES,
            http_client=openai.DefaultHttpxClient(follow_redirects=False),  # records go only where the user sent them
        )

    def _answers(self, conversations: Sequence[list[Message]]) -> Generator[str | Failure]:
        pool = ThreadPoolExecutor(self._requests)
        try:
            yield from pool.map(self._answer, conversations)
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _answer(self, conversation: list[Any]) -> str | Failure:
        sampling = self._sampling
        try:
            create = self._client.chat.completions.with_raw_response.create
            return self._read(create(model=self._model, messages=conversation, **sampling).text)
        except openai.APIStatusError as error:
            if sampling and error.status_code in (400, 422) and "temperature" in error.response.text.casefold():
                self._sampling = {}  # a reasoning model takes only its own
                return self._answer(conversation)
            said = error.response.headers.get("Location") or _explanation(error.body)
            return Failure(f"the server answers with status {error.status_code}: {self._quoted(said)}")
        except openai.APITimeoutError:
            return Failure(f"the server is silent for longer than {option('writer_timeout')}, {self._timeout:g} s")
        except openai.APIConnectionError as error:
            return Failure(f"the server cannot be reached, or hangs up: {self._quoted(str(error.__cause__ or error))}")

    def _read(self, body: str) -> str | Failure:
        """The text in the body of a successful response, which may still hold an error or a refusal."""
        try:
            answer = json.loads(body)
            if error := answer.get("error") or (choice := answer["choices"][0]).get("error"):
                return Failure(f"the server reports an error: {self._quoted(_explanation(error))}")
            message = choice.get("message") or {}
            content = message.get("content") or ""
            parts = [{"type": "text", "text": content}] if isinstance(content, str) else content
            if refusal := message.get("refusal") or "".join(part.get("refusal") or "" for part in parts):
                return Failure(f"the model refuses: {self._quoted(refusal)}")
            if (finish := choice.get("finish_reason")) in _UNFINISHED:
                return Failure(f"the server cut the reply off, with the finish_reason {finish!r}")
            return without_thoughts("".join(part["text"] for part in parts if part["type"] == "text"))
        except (ValueError, LookupError, TypeError, AttributeError):
            return Failure(f"the server's answer is no chat completion: {self._quoted(body)}")

    def _quoted(self, words: str) -> str:
        """Hide the key, which some servers echo: whole, in part, or with stars in its middle."""
        if key := self._key:
            pieces = {key[at : at + _KEY_PIECE] for at in range(len(key) - _KEY_PIECE + 1)}
            signs = [*map(re.escape, pieces), rf"(?<!\w){re.escape(key)}(?!\w)", rf"[*.…]{re.escape(key[-4:])}"]
            sign = re.compile("|".join(signs))
            words = " ".join("[key]" if "\0" in word else word for word in sign.sub("\0", words).split())
        return super()._quoted(words)


def _explanation(error: object) -> str:
    """The server's own words in the body of an error, with its code.

    >>> _explanation({"message": "No credit.", "code": "insufficient_quota"})
    'No credit. (insufficient_quota)'
    """
    if isinstance(error, dict) and isinstance(message := error.get("message"), str):
        code = error.get("code") or error.get("type")
        return f"{message} ({code})" if isinstance(code, str) else message
    return error if isinstance(error, str) else json.dumps(error or "", ensure_ascii=False)
