"""The histories of Pydantic AI and Gemini, whose messages are lists of parts, as messages in OpenAI's format."""

from collections.abc import Iterator, Mapping
from typing import Any

_SPEAKERS = {"system-prompt": "system", "user-prompt": "user", "text": "assistant"}  # by Pydantic AI's `part_kind`


def in_openai_format(items: list[Any]) -> list[Any]:
    """Any other list is returned as it is."""
    if not all(isinstance(item, Mapping) and isinstance(item.get("parts"), list) for item in items):
        return items
    if all(item.get("kind") in ("request", "response") for item in items):
        return [message for item in items for message in _of_pydantic_ai(item)]
    if all(item.get("role") in ("user", "model", "function", "tool") for item in items):
        return [message for item in items for message in _of_gemini(item)]
    return items


def _of_pydantic_ai(item: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """A request to try again is no source, since it quotes what was wrong."""
    if item.get("instructions"):
        yield {"role": "system", "content": item["instructions"]}
    for part in _parts(item):
        kind, name, call = str(part.get("part_kind")), part.get("tool_name"), part.get("tool_call_id")
        if kind in _SPEAKERS:
            yield {"role": _SPEAKERS[kind], "content": part.get("content")}
        elif kind.endswith("tool-call"):
            yield {
                "role": "assistant",
                "tool_calls": [{"id": call, "function": {"name": name, "arguments": part.get("args")}}],
            }
        elif kind.endswith("tool-return") and part.get("outcome") != "retried":
            yield {"role": "tool", "name": name, "tool_call_id": call, "content": part.get("content")}


def _of_gemini(item: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for part in _parts(item):
        if isinstance(result := part.get("function_response") or part.get("functionResponse"), Mapping):
            yield {"role": "tool", "name": result.get("name"), "content": result.get("response")}
        elif part.get("text") and not part.get("thought"):
            yield {"role": "assistant" if item["role"] == "model" else "user", "content": part["text"]}


def _parts(item: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    return (part if isinstance(part, Mapping) else {"text": part} for part in item["parts"])
