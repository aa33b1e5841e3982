"""A chat history in OpenAI's format, as the sources that its next reply may rest on.

The sources are the words of the system and the user, and the tools' results. The assistant's own words are none: a
claim does not become true by being repeated.

    [{"role": "user", "content": "Where is order 17?"},
     {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "track", "arguments": '{"order": 17}'}}]},
     {"role": "tool", "tool_call_id": "a", "content": '{"status": "shipped"}'}]

    [{"role": "user", "content": "Where is order 17?"},
     {"role": "tool", "name": "track", "arguments": {"order": "17"}, "content": {"status": "shipped"}}]

The sources are a history too, whose sources are the same.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

from sayback import limits
from sayback.errors import SaybackError
from sayback.records.message_parts import in_openai_format
from sayback.records.typed import plain_data
from sayback.text.phrases import occurrences
from sayback.text.sentences import chunks

MESSAGES, ASSISTANT, TOOL = "messages", "assistant", "tool"
Messages = Sequence[Any]

_SPEAKERS = ("system", "developer", "user")
_ALIASES = {"function": TOOL, "human": "user", "ai": ASSISTANT}  # OpenAI's old name, and LangChain's
_SAYING = {"content", "tool_calls", "function_call", "refusal", "audio"}
_CALLING = {"call_id", "arguments", "queries", "action", "code"}  # a call in the Responses API has one of these
_MESSAGE_KEYS = {"role", "name", "type", "tool_call_id", "annotations", "arguments", *_SAYING}
_MEDIA = ("image_url", "input_image", "input_audio", "input_file", "computer_screenshot")  # types of content
_RESULT_DEPTH = 5  # a tool's result stands 3 deep in the record, and its parts and passages may add a level each


def messages_in(value: object) -> Messages | None:
    """The messages, if the value is a history: a list of them, alone or under the key "messages"."""
    is_named = isinstance(value, Mapping)
    messages = value.get(MESSAGES) if isinstance(value, Mapping) else value
    if not (isinstance(messages, list) and messages):
        return None
    if not (messages := in_openai_format(messages)):
        return None
    return messages if _is_exchange(messages) or all(_is_message(each, is_named) for each in messages) else None


def _is_exchange(items: list[Any]) -> bool:
    """Whether the assistant answers someone. Then no odd item can turn the history into a record of its words."""
    objects = (item for item in items if isinstance(item, Mapping))
    roles = {role_of(item) for item in objects if item.keys() & (_SAYING if "role" in item else _SAYING | _CALLING)}
    return ASSISTANT in roles and not roles.isdisjoint(("system", "user", TOOL))


def _is_message(item: object, is_named: bool) -> bool:
    """Unless its list is named, an object with keys of its own, such as a review with its stars, is no message."""
    if not (isinstance(item, Mapping) and role_of(item) in (*_SPEAKERS, ASSISTANT, TOOL)):
        return False
    if "role" not in item:
        return {"call_id", "output"} <= item.keys()
    return bool(item.keys() & _SAYING) and (is_named or item.keys() <= _MESSAGE_KEYS or item.get("type") == "message")


def role_of(message: object) -> str:
    """In the Responses API, a tool's call and its result have a type and no role."""
    if not isinstance(message, Mapping):
        return ""
    role = str(message.get("role") or message.get("type")).casefold()
    return ASSISTANT if role.endswith("_call") else TOOL if role.endswith("_call_output") else _ALIASES.get(role, role)


def reply_in(message: Any) -> str:
    """The words of a message if it is the assistant's, be they written, spoken or a refusal."""
    if role_of(message) != ASSISTANT:
        return ""
    return text_of([message.get("content"), message.get("refusal"), message.get("audio")])


def text_of(content: object) -> str:
    """The words of a message's content, which may be a list of parts. An image has none, and thoughts do not count."""
    if isinstance(content, list):
        return "\n".join(filter(str.strip, map(text_of, content)))
    if isinstance(content, Mapping):
        is_thought = content.get("type") in ("reasoning", "thinking")
        return "" if is_thought else text_of([content.get(key) for key in ("text", "content", "refusal", "transcript")])
    return "" if content is None else str(content)


def sources(messages: Messages) -> list[dict[str, Any]]:
    """The messages that are sources, with each tool's result parsed and named after its call."""
    calls: dict[str, Mapping[str, Any]] = {}
    kept, earlier = list[dict[str, Any]](), _Earlier()
    for message in messages:
        role, call = role_of(message), message
        if role in _SPEAKERS:
            content = message.get("content")
            content = text_of(content) if content is None or _has_parts(content) else content
        elif role == TOOL:
            call = calls.get(str(message.get("tool_call_id") or message.get("call_id") or message.get("name")), message)
            content = _parsed(message.get("content", message.get("output")))
        elif role == ASSISTANT:
            calls |= _calls(message)
            # A tool that OpenAI runs has its result in its call.
            result = message.get("output") or message.get("outputs") or message.get("results")
            if "role" in message or not result:
                continue
            role, content = TOOL, _parsed(result)
        else:
            continue
        labels = {"name": str(call.get("name") or ""), "arguments": earlier.known(_parsed(call.get("arguments")))}
        kept.append({"role": role, **{key: it for key, it in labels.items() if it}, "content": in_passages(content)})
        earlier.add(content)
    return kept


def with_only_sources(value: Any) -> Any:
    """A record in which each history, at any depth, is replaced by its sources."""
    if isinstance(value, list):
        messages = in_openai_format(value)
        return list(map(with_only_sources, sources(messages) if _is_exchange(messages) else value))
    return {key: with_only_sources(member) for key, member in value.items()} if isinstance(value, dict) else value


def _has_parts(content: object) -> bool:
    parts = content if isinstance(content, list) else [content]
    return any(isinstance(part, Mapping) and "type" in part for part in parts)


def _calls(message: Mapping[str, Any]) -> dict[str, Mapping[str, Any]]:
    """The name and arguments of each call that a message makes, by the id that its result will give."""
    if "call_id" in message:
        return {str(message["call_id"]): message}
    if isinstance(call := message.get("function_call"), Mapping):
        return {str(call.get("name")): call}
    calls = message.get("tool_calls")
    return {
        str(call.get("id")): details
        for call in (calls if isinstance(calls, list) else ())
        if isinstance(call, Mapping) and isinstance(details := call.get("function") or call.get("custom"), Mapping)
    }


class _Earlier:
    """The values in the sources so far, by their words, so that a long chat is not searched again for each call."""

    def __init__(self) -> None:
        self._by_word = defaultdict[str, list[str]](list)

    def add(self, content: object) -> None:
        for value in _values(content):
            for word in _words(value):
                self._by_word[word].append(value)

    def known(self, arguments: object) -> dict[str, Any]:
        """The arguments that an earlier source has too. They say which result is about what, and add no fact."""
        given = arguments.items() if isinstance(arguments, Mapping) else ()
        return {name: value for name, value in given if type(value) in (str, int, float) and self._has(str(value))}

    def _has(self, value: str) -> bool:
        having = min((self._by_word.get(word, []) for word in _words(value)), key=len, default=[])
        return any(occurrences(value, source) for source in reversed(having))


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


def _values(data: object) -> Iterator[str]:
    if isinstance(data, Mapping | list):
        for part in data.values() if isinstance(data, Mapping) else data:
            yield from _values(part)
    elif data is not None:
        yield str(data)


def _parsed(content: Any) -> Any:
    """A tool's result or arguments, parsed if they are JSON. Of a list of parts, only the texts count."""
    content = decoded(content)
    parts = content if isinstance(content, list) else [content]
    if not any(_is_text(part) or _is_media(part) for part in parts):
        return content
    parsed = [_parsed(part["text"]) if _is_text(part) else part for part in parts if not _is_media(part)]
    return parsed[0] if len(parsed) == 1 else parsed


def _is_text(part: object) -> bool:
    if not (isinstance(part, Mapping) and part.get("type") in ("text", "input_text") and "text" in part):
        return False
    return all(key in ("type", "text", "cache_control") or not part[key] for key in part)


def _is_media(part: object) -> bool:
    return isinstance(part, Mapping) and part.get("type") in _MEDIA


def decoded(value: Any) -> Any:
    """The data in a string of JSON, with each number as it was written. What no record could hold stays a string."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError, SaybackError):
            data = json.loads(value, parse_float=str, parse_int=str, parse_constant=str)
            json.dumps(data, ensure_ascii=False).encode()  # fails on half of a surrogate pair, as in a cut emoji
            return plain_data(data, _RESULT_DEPTH)
    return value


def in_passages(value: Any) -> Any:
    """Cut each string that is too long to be one value, such as a retrieved page, into a list of passages."""
    if isinstance(value, str) and len(value) > limits.VALUE:
        return [value[start:end] for start, end in chunks(value, limits.VALUE)]
    if isinstance(value, list):
        return list(map(in_passages, value))
    return {key: in_passages(member) for key, member in value.items()} if isinstance(value, Mapping) else value
