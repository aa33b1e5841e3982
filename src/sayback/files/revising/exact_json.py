"""JSON in which a number stays as it was written: 1.50 is not 1.5, and no long id is rounded."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from sayback.files import columns
from sayback.records.objects import scalar


class Number(str):
    """A JSON number, kept as its source text."""


_DECODER = json.JSONDecoder(
    parse_int=Number, parse_float=Number, parse_constant=Number, object_pairs_hook=columns.gather
)
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_FILLED = re.compile(r"\S")


def loads(text: str) -> Iterator[Any]:
    """Yield each of the consecutive JSON values in a text."""
    end = 0
    while start := _FILLED.search(text, end):
        value, end = _DECODER.raw_decode(text, start.start())
        yield value


def dumps(value: object) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{dumps(key)}: {dumps(part)}" for key, part in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(dumps, value)) + "]"
    return value if isinstance(value, Number) else json.dumps(value, ensure_ascii=False)


def like(old: Any, new: Any) -> Any:
    """Convert `new` to the JSON types of `old` where it fits them, since a record holds every value as a string.

    >>> dumps(like({"price": Number("1.50"), "new": True, "size": "8"}, {"price": "2.50", "new": "false", "size": "9"}))
    '{"price": 2.50, "new": false, "size": "9"}'
    """
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        return {key: like(old.get(key), part) for key, part in new.items()}
    if isinstance(old, list) and isinstance(new, list | str):
        parts = new if isinstance(new, list) else [new] if new else []
        return [like(old[min(at, len(old) - 1)] if old else None, part) for at, part in enumerate(parts)]
    if not isinstance(new, str) or old is None or isinstance(old, Mapping) or type(old) is str:
        return new
    if new == scalar(old, "a cell"):
        return old
    if isinstance(old, bool):
        return {"true": True, "false": False, "": None}.get(new, new)
    return Number(new) if _NUMBER.fullmatch(new) else new or None
