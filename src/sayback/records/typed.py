"""A program's own objects, such as dataclasses and pydantic models, as the dicts and lists of a record."""

import dataclasses
import datetime
from collections.abc import Mapping, Set
from enum import Enum
from numbers import Number
from typing import Any

from sayback import limits
from sayback.errors import SaybackError, excerpt

_LEAVES = frozenset({str, int, float, bool, type(None)})


def plain_data(value: Any, depth: int = 0) -> Any:
    """The value with each typed object in it replaced by a dict, a list or a string.

    A pydantic model gives what it would serialise, so an excluded field is no fact. An enum gives its value if that is
    a string, and otherwise its name: the 3 of `Priority.HIGH` says nothing.

    >>> from uuid import UUID
    >>> plain_data({"id": UUID(int=1), "status": Enum("Status", "PAID SHIPPED").PAID, "tags": {"b", "a"}})
    {'id': '00000000-0000-0000-0000-000000000001', 'status': 'PAID', 'tags': ['a', 'b']}
    """
    if type(value) in _LEAVES:
        return value
    if depth > limits.NESTING:
        raise SaybackError(f"the record is nested more than {limits.NESTING} deep", "Flatten it.")
    if isinstance(value, Enum):
        return value.value if isinstance(value.value, str) else value.name
    if (members := members_of(value)) is not None:
        return {_key(key): plain_data(member, depth + 1) for key, member in members.items()}
    if isinstance(value, list | tuple | Set):
        elements = [plain_data(element, depth + 1) for element in value]
        return sorted(elements, key=str) if isinstance(value, Set) else elements
    if isinstance(value, str | Number | datetime.date | datetime.time | datetime.timedelta):
        return value
    if hasattr(value, "get_secret_value"):  # pydantic's secrets
        return None
    from pydantic_core import PydanticSerializationError, to_jsonable_python

    try:  # a UUID, a path, a URL, an address or an iterable
        return plain_data(to_jsonable_python(value), depth + 1)
    except (PydanticSerializationError, UnicodeDecodeError):
        remedy = "Give JSON data, a dataclass or a pydantic model."
        raise SaybackError(f"a record cannot hold a {type(value).__name__}, such as {excerpt(value)}", remedy) from None


def members_of(value: Any) -> Mapping[Any, Any] | None:
    """The members of a mapping, a pydantic model or a dataclass by their names, or None for any other value."""
    if isinstance(value, Mapping):
        return value
    if isinstance(value, type):
        return None
    if hasattr(value, "model_dump"):
        dumped = value.model_dump()
        return dumped if isinstance(dumped, Mapping) else {"value": dumped}
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value._asdict() if hasattr(value, "_asdict") else None


def _key(key: object) -> str:
    return key if type(key) is str else str(plain_data(key))
