"""JSON notation: an object of fields, or an array of [subject, field, value] triples."""

import datetime
import json
import sys
from collections.abc import Container, Mapping
from decimal import Decimal
from numbers import Number
from typing import Any

from sayback.errors import SaybackError, excerpt
from sayback.records.record import Fact, Record
from sayback.records.slots import format_slots, parse_slots
from sayback.records.typed import members_of, plain_data

JsonRecord = dict[str, Any] | list[Any]

_LONGEST_NUMBER = 100  # digits that are written out in place of an exponent
_MALFORMED = "(malformed)"


def parse_json(value: object) -> Record:
    """Read a record from an object, an array of triples, or a string in slot notation.

    `null`, `""` and `[]` give no fact, like an empty cell; `[""]` gives a fact without a value.

    >>> parse_json({"title": "Up", "cast": ["A", "B"], "year": None}).by_field()
    {'title': ['Up'], 'cast': ['A', 'B']}
    """
    if isinstance(value, Record):
        return value
    if isinstance(value, str):
        return parse_slots(value)
    if isinstance(value, Mapping):
        return Record(tuple(fact for field, cell in value.items() for fact in _facts(field, cell)))
    if members_of(value) is not None:
        return parse_json(plain_data(value))
    if isinstance(value, list | tuple):
        return Record(tuple(map(_triple, value)))
    raise SaybackError(
        f"{excerpt(value)} is not a record", "Give an object of fields, a list of triples or slot notation."
    )


def parse_output(value: object) -> Record:
    """Read another system's record, to be scored. A malformed part becomes a fact that no reference has."""
    facts: list[Fact] = []
    for part in [[triple] for triple in value] if isinstance(value, list) else [value]:
        try:
            facts += parse_json(part)
        except SaybackError:
            facts.append(Fact(_MALFORMED, repr(part)))
    return Record(tuple(facts))


def format_json(record: Record, lists: Container[str] = ()) -> JsonRecord:
    """The record as JSON data. The fields in `lists` become arrays even if they have one value."""
    if record.nested is not None:
        return record.nested  # type: ignore[no-any-return]
    if record.has_subjects:
        return [[fact.subject, fact.field, fact.value] for fact in record]
    return {
        field: values[0] if len(values) == 1 and values[0].strip() and field not in lists else values
        for field, values in record.by_field().items()
    }


def format_line(record: Record) -> str:
    """The record on one line: in slot notation where that can hold it, and otherwise as JSON."""
    slots = "" if record.has_subjects or record.nested is not None else format_slots(record)
    if record and (not slots or slots.startswith("{") or len(slots.splitlines()) > 1):
        return json.dumps(format_json(record), ensure_ascii=False)
    return slots


def scalar(value: object, field: str) -> str:
    """Convert a single value to the string that a record or a text holds. `field` is named in the error message."""
    if type(value) is str:
        return value
    value = plain_data(value, key=field)
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, Decimal) and abs(value.adjusted()) < _LONGEST_NUMBER:
        return f"{value:f}"
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return str(value).removesuffix(" 00:00:00")
    if not isinstance(value, str | Number):
        remedy = "Give a string or a number, and flatten what is nested. Only `check` and a writer take nested records."
        raise SaybackError(f"{field!r} holds {excerpt(value)}", remedy)
    return str(value)


def is_blank(value: object) -> bool:
    # NaN, the one value unequal to itself, is how data frames mark an empty cell.
    return (
        value is None or (isinstance(value, str) and not value.strip()) or (isinstance(value, float) and value != value)
    )


def _facts(field: object, cell: object) -> list[Fact]:
    if is_blank(cell := plain_data(cell, key=str(field))):
        return []
    name, values = _field(plain_data(field)), cell if isinstance(cell, list) else [cell]
    return [Fact(name, scalar(value, name)) for value in values if value is not None]


def _triple(triple: Any) -> Fact:
    if not isinstance(triple, list | tuple) or len(triple) != 3:
        raise SaybackError(f"{excerpt(triple)} is not a triple", "Write [subject, field, value].")
    subject, field, value = triple
    name = _field(field)
    return Fact(name, scalar(value, name), None if subject is None else scalar(subject, name))


def _field(field: object) -> str:
    if not isinstance(field, str) or not field.strip():
        raise SaybackError(f"{excerpt(field)} is not a field's name", "Name every field.")
    return sys.intern(field.strip())  # all rows share one copy of the name
