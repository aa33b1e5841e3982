"""An instruction model behind an OpenAI-compatible server."""

import logging
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from urllib.parse import urlsplit

import openai

from sayback.errors import SaybackError
from sayback.option_names import option
from sayback.writing.instruction import Message

KEY_VARIABLE = "SAYBACK_WRITER_KEY"

_RETRIES = 2  # of a request that timed out, or met a busy or failing server
_log = logging.getLogger(__name__)


class ServerChat:
    """A `Chat` that sends up to `requests` requests at once, each with a `timeout` in seconds.

    The server's error messages are never shown, since some servers echo the API key in them.
    """

    def __init__(self, url: str, model: str | None, requests: int, timeout: float) -> None:
        parts = urlsplit(url)
        if parts.username or parts.password or parts.query:
            raise SaybackError("the writer's URL holds more than an address", f"Put any key in {KEY_VARIABLE}.")
        if not model:
            raise SaybackError("the server must be told which model to use", f"Give {option('writer_model')}.", url)
        self._url, self._model, self._requests = url, model, requests
        self._client = openai.OpenAI(
            base_url=url,
            api_key=os.environ.get(KEY_VARIABLE, "").strip() or "none",
            timeout=timeout,
            max_retries=_RETRIES,
        )

    def reply(self, conversations: Sequence[list[Message]]) -> list[str]:
        pool = ThreadPoolExecutor(self._requests)
        try:
            replies = list(pool.map(self._reply, conversations))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
        if failures := [each for each in replies if isinstance(each, Exception)]:
            reason = getattr(failures[0], "status_code", None) or type(failures[0]).__name__
            _log.warning("%s: %s of %s requests failed (%s).", self._url, len(failures), len(replies), reason)
        return [each if isinstance(each, str) else "" for each in replies]

    def _reply(self, conversation: list[Any]) -> str | Exception:
        try:
            answer = self._client.chat.completions.create(model=self._model, messages=conversation, temperature=0)
            choice = answer.choices[0]
            return str(choice.message.content or "") if choice.finish_reason != "length" else ""
        except openai.APIStatusError as error:
            if error.status_code in (401, 403, 404):  # no other row would fare better
                remedy = f"Check the URL, {option('writer_model')} and the key in {KEY_VARIABLE}."
                raise SaybackError(f"the server refuses, with status {error.status_code}", remedy, self._url) from None
            return error
        except openai.APITimeoutError as error:
            return error
        except openai.APIConnectionError:
            raise SaybackError("the server cannot be reached", "Start it, or check the URL.", self._url) from None
        except (openai.APIError, ValueError, LookupError, TypeError, AttributeError) as error:  # a malformed reply
            return error
