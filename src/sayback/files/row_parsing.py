"""Parsing one row into a record, a text, or both."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, TypeGuard

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.json_text import parse_json_text
from sayback.records import Record
from sayback.records.chat_log import could_be_log, log_in
from sayback.records.history import in_passages
from sayback.records.nested import parse_any, parse_history
from sayback.records.objects import is_blank, parse_json, scalar
from sayback.records.slots import parse_slots
from sayback.records.typed import plain_data

Shape = Literal["records", "texts", "pairs"]
Parse = Callable[[object], Record]
SHAPES: dict[str, Shape] = {"generate": "records", "parse": "texts", "check": "pairs"}  # what each command reads


def parse_row(row: object, shape: Shape | None, unused: set[str], parse: Parse) -> tuple[Record | None, str | None]:
    """A row's record and text, each None if the row has none.

    `shape` decides whether a bare line is a record or a text, and `parse` parses the record. The names of the columns
    that are not read are added to `unused`.
    """
    if parse is not parse_json and (logged := _parse_log(row, shape, unused)):
        return logged
    if isinstance(row, Mapping):
        return _parse_object(row, unused, parse)
    if isinstance(row, str) or is_blank(row):
        line = row if isinstance(row, str) else ""
        if shape == "records" and (not line.strip() or any(mark in line for mark in ("[", "{", "()"))):
            return _record(line, parse), None
        record = as_notation(line) if shape is None else None
        return (record, None) if record else (None, line)
    if _is_pair(row, shape):
        return parse(row[0]), row[1]
    return parse(row), None


def _is_pair(row: object, shape: Shape | None) -> TypeGuard[Sequence[Any]]:
    """Whether the row is `(record, text)`. Among records, a named tuple is one only if it has a field "text"."""
    if not (isinstance(row, list | tuple) and len(row) == 2 and isinstance(row[1], str)):
        return False
    return shape != "records" or columns.TEXT in getattr(row, "_fields", [columns.TEXT])


def parse_lone_record(value: object) -> Record:
    """A record that a program gives by itself. A string is JSON, slot notation or else a passage of prose."""
    if is_blank(value):
        return Record()
    if not isinstance(value, str):
        return parse_any(value)
    with suppress(SaybackError):
        if value.lstrip().startswith(("{", "[")):
            return _record(value, parse_any)
    return as_notation(value) or parse_any({"passages": [{"text": in_passages(value)}]})


def _parse_log(row: object, shape: Shape | None, unused: set[str]) -> tuple[Record, str | None] | None:
    """A chat history and its last reply, if the row is one and has no text of its own."""
    named = {columns.plain(key): cell for key, cell in row.items()} if isinstance(row, Mapping) else {}
    is_list = isinstance(row, list | tuple) and row and not isinstance(row[-1], str)
    has_text = not isinstance(named.get(columns.TEXT, {}), Mapping)  # the Responses API has settings under this key
    if has_text or columns.RECORD in named or not (is_list or could_be_log(named)):
        return None
    if not (log := log_in(plain_data(row))):
        return None
    unused.update(log.others)
    messages, reply = (log.messages, None) if shape == "records" else log.split_last_reply()
    return parse_history(messages, {}), reply


def _parse_object(row: Mapping[Any, Any], unused: set[str], parse: Parse) -> tuple[Record | None, str | None]:
    keys = {columns.plain(key): key for key in row}
    record_key = keys.get(columns.RECORD, keys.get(columns.SLOTS))
    text_names = (columns.TEXT, *(columns.TEXT_BESIDE_SLOTS if columns.SLOTS in keys else ()))
    text_key = next((keys[name] for name in text_names if name in keys), None)
    reserved = {keys[name] for name in columns.RESULT_KEYS if name in keys}
    if columns.CHECKED_BY in keys and "verified" in keys:
        reserved |= {keys[name] for name in columns.VERDICT_KEYS if name in keys}
    if (
        record_key is None and "verified" not in keys and parse is not parse_json
    ):  # here "variants" is a product's field
        reserved = {key for key in reserved if columns.plain(key) != "variants"}
    fields = {key: value for key, value in row.items() if key not in (record_key, text_key, *reserved)}
    problems = row.get(keys.get("problems"))
    if not (len(reserved) > 1 and str(problems).startswith(("[]", "[{"))):  # a result is expected to have them
        unused.update(reserved)

    text = None
    if text_key is not None:
        text = "" if is_blank(row[text_key]) else scalar(row[text_key], text_key)
    if record_key is not None:
        unused.update(map(str, fields))
        return _record(row[record_key], parse), text
    return parse(fields) if fields or text is None else None, text


def _record(value: object, parse: Parse = parse_json) -> Record:
    if is_blank(value):
        return Record()
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        value = parse_json_text(value)
    return parse(value)


def as_notation(line: str) -> Record | None:
    """The record, if this line is slot notation or a JSON object, and otherwise None.

    A line with a space before its first bracket is taken for prose.
    """
    line = line.strip()
    try:
        if line.startswith("{") and line.endswith("}"):
            return _record(line)
        if line.endswith(("]", "])")) and not line.partition("[")[0].endswith(" "):
            return parse_slots(line)
    except SaybackError:
        pass
    return None
