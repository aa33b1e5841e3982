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
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from sayback import limits
from sayback.text.phrases import occurrences
from sayback.text.sentences import chunks

MESSAGES = "messages"
Messages = Sequence[Mapping[str, Any]]

_ROLES = ("system", "developer", "user", "assistant", "tool", "function")


def messages_in(value: object) -> Messages | None:
    """The messages, if the value is a history: a list of them, alone or under the key "messages"."""
    messages = value.get(MESSAGES) if isinstance(value, Mapping) else value
    if not (isinstance(messages, list) and messages and all(isinstance(message, Mapping) for message in messages)):
        return None
    # In the Responses API, tool calls, their results and reasoning have a type and no role.
    are_known = all(_role(message) in _ROLES or ("role" not in message and "type" in message) for message in messages)
    return messages if are_known and any(_role(message) and "content" in message for message in messages) else None


def split_last_reply(messages: Messages) -> tuple[Messages, str]:
    """The messages before the assistant's last words, and those words. They are empty if it has said none."""
    for at in reversed(range(len(messages))):
        if _role(messages[at]) == "assistant" and (reply := text_of(messages[at].get("content"))).strip():
            return messages[:at], reply
    return messages, ""


def sources(messages: Messages) -> list[dict[str, Any]]:
    """The messages that are sources, with each tool's result parsed and named after its call."""
    calls: dict[object, Mapping[str, Any]] = {}
    kept: list[dict[str, Any]] = []
    for message in messages:
        role = "tool" if message.get("type") == "function_call_output" else _role(message)
        if role in ("tool", "function"):
            call = calls.get(str(message.get("tool_call_id") or message.get("call_id") or message.get("name")), message)
            labels = {"name": call.get("name"), "arguments": _grounded(_parsed(call.get("arguments")), kept)}
            result = _parsed(message.get("content", message.get("output")))
            kept.append({"role": "tool", **{key: label for key, label in labels.items() if label}, "content": result})
        elif role in ("system", "developer", "user"):
            kept.append({"role": role, "content": in_passages(text_of(message.get("content")))})
        else:
            calls |= _calls(message)
    return kept


def text_of(content: object) -> str:
    """The words of a message's content, which may be a list of parts, or of a whole response. An image has none."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, Mapping):
        inner = (content.get(key) for key in ("text", "content", "message", "choices", "output"))
        return "" if content.get("type") in ("reasoning", "thinking") else text_of(next(filter(None, inner), None))
    return "" if content is None else str(content)


def _role(message: Mapping[str, Any]) -> str:
    return str(message.get("role", "")).casefold()


def _calls(message: Mapping[str, Any]) -> dict[object, Mapping[str, Any]]:
    """The name and arguments of each call that a message makes, by the id that its result will give."""
    if message.get("type") == "function_call":
        return {str(message.get("call_id")): message}
    if isinstance(call := message.get("function_call"), Mapping):
        return {str(call.get("name")): call}
    calls = message.get("tool_calls")
    return {
        str(call.get("id")): call["function"]
        for call in (calls if isinstance(calls, list) else ())
        if isinstance(call, Mapping) and isinstance(call.get("function"), Mapping)
    }


def _grounded(arguments: object, earlier: Messages) -> dict[str, Any]:
    """The arguments that an earlier source has too. They say which result is about what, and add no fact."""
    if not (isinstance(arguments, Mapping) and arguments):
        return {}
    known = json.dumps([message["content"] for message in earlier], ensure_ascii=False, default=str).replace("\\n", " ")
    return {
        name: value
        for name, value in arguments.items()
        if type(value) in (str, int, float) and occurrences(str(value), known)
    }


def _parsed(content: object) -> Any:
    """A tool's result or arguments: parsed if they are JSON, with each number as it was written."""
    is_parts = isinstance(content, list) and all(isinstance(part, Mapping) and _is_text(part) for part in content)
    content = text_of(content) if is_parts and content else content
    if isinstance(content, str) and content.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            content = json.loads(content, parse_float=str, parse_int=str, parse_constant=str)
    return in_passages(content)


def _is_text(part: Mapping[str, Any]) -> bool:
    return part.get("type") in ("text", "input_text") and "text" in part


def in_passages(value: Any, depth: int = 0) -> Any:
    """Cut each string that is too long to be one value, such as a retrieved page, into a list of passages."""
    if isinstance(value, str) and len(value) > limits.VALUE:
        return [value[start:end] for start, end in chunks(value, limits.VALUE)]
    if isinstance(value, list) and depth < limits.NESTING:
        return [in_passages(element, depth + 1) for element in value]
    if isinstance(value, Mapping) and depth < limits.NESTING:
        return {key: in_passages(member, depth + 1) for key, member in value.items()}
    return value
