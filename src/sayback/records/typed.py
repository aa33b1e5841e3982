"""A program's own objects, such as dataclasses and pydantic models, as the dicts and lists of a record."""

import dataclasses
import datetime
from collections import deque
from collections.abc import Mapping, Set, ValuesView
from enum import Enum
from numbers import Number
from typing import Any

from sayback import limits
from sayback.errors import SaybackError

_LEAVES = frozenset({str, int, float, bool, type(None)})
_NUMPY_TIMES = {"M": "datetime64[us]", "m": "timedelta64[us]"}  # in nanoseconds, they would come out as integers
_NO_VALUE = ("nan", "nat", "<na>")  # as NumPy and pandas print it


def plain_data(value: Any, depth: int = 0, key: str | None = None) -> Any:
    """The value with each typed object in it replaced by a dict, a list or a string. `key` is named in an error.

    A pydantic model gives what it would serialise, so an excluded field is no fact. An enum gives its value if that is
    a string, and otherwise its name: the 3 of `Priority.HIGH` says nothing.

    >>> from uuid import UUID
    >>> plain_data({"id": UUID(int=1), "status": Enum("Status", "PAID SHIPPED").PAID, "tags": {"b", "a"}})
    {'id': '00000000-0000-0000-0000-000000000001', 'status': 'PAID', 'tags': ['a', 'b']}
    """
    if type(value) in _LEAVES:
        return value
    if depth > limits.NESTING:
        raise SaybackError(f"the record is nested more than {limits.NESTING} deep, or holds itself", "Flatten it.")
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if (members := members_of(value)) is not None:
        named = {name if type(name) is str else str(plain_data(name)): member for name, member in members.items()}
        if len(named) < len(members):
            raise SaybackError(f"{_holder(key)} has two keys that read the same", "Rename one.")
        return {name: plain_data(member, depth + 1, name) for name, member in named.items()}
    is_array = hasattr(value, "tolist") and getattr(value, "ndim", 0) > 0
    if is_array or isinstance(value, list | tuple | Set | deque | range | ValuesView):
        elements = [plain_data(element, depth + 1, key) for element in value]
        return sorted(elements, key=str) if isinstance(value, Set) else elements
    if hasattr(value, "get_secret_value") or (not isinstance(value, str) and str(value).casefold() in _NO_VALUE):
        return None
    if getattr(value, "shape", None) == () and (kind := getattr(value.dtype, "kind", "")) != "f":  # a NumPy scalar
        value = (value.astype(_NUMPY_TIMES[kind]) if kind in _NUMPY_TIMES else value).item()
    if isinstance(value, str | Number | datetime.date | datetime.time | datetime.timedelta):
        return value
    from pydantic_core import to_jsonable_python

    try:  # a UUID, a path, a URL, an address or a generator
        serialised = to_jsonable_python(value)
    except ValueError:
        cause = f"{_holder(key)} is of the type {type(value).__name__}, which cannot be read"
        raise SaybackError(cause, "Give JSON data, a dataclass or a pydantic model.") from None
    return plain_data(serialised, depth + 1, key)


def members_of(value: Any) -> Mapping[Any, Any] | None:
    """The members of a mapping, a pydantic model, a dataclass or a row by their names, or None for any other value."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type):
        return None
    is_dataclass = dataclasses.is_dataclass(value)
    if hasattr(value, "model_dump") or (is_dataclass and hasattr(value, "__pydantic_serializer__")):
        try:
            dumped = value.__pydantic_serializer__.to_python(value) if is_dataclass else value.model_dump()
        except ValueError as error:  # as when it holds itself
            raise SaybackError(f"the {type(value).__name__} cannot be serialised ({error})", "Mend it.") from error
        return dumped if isinstance(dumped, Mapping) else {"value": dumped}
    if is_dataclass:
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "_asdict"):
        return value._asdict()  # type: ignore[no-any-return]
    is_row = callable(getattr(value, "keys", None)) and getattr(value, "ndim", 1) == 1  # of pandas or sqlite3
    return dict(value) if is_row else None


def _holder(key: str | None) -> str:
    return "the record" if key is None else repr(key)
