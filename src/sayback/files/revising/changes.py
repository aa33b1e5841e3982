"""Mapping a change to a row's text and record onto the row's own cells or keys."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.input import Input
from sayback.files.revising.exact_json import dumps, like, loads
from sayback.records.objects import format_json, format_line, parse_json

_VERDICT = {*columns.RESULT_KEYS, *columns.VERDICT_KEYS} - {columns.KEPT}


@dataclass(frozen=True)
class Change:
    """What is to be different in one row.

    Attributes:
        text: Its new text, if any.
        values: New values for fields of its record: a string, a list, or in a nested record any JSON. In a record
            that is an array, such as one of triples, an element's index stands for the field.
        record: Triples, for a row that had no facts. They go under `record`, as JSON.
        notes: Cells for further columns, which are added at the right unless the file has them.
        verdict: For a row that is one of sayback's results, the keys of its new result, such as "verified".
    """

    text: str | None = None
    values: Mapping[str, Any] = field(default_factory=dict)
    record: list[Any] | None = None
    notes: Mapping[str, str] = field(default_factory=dict)
    verdict: Mapping[str, Any] = field(default_factory=dict)


def is_verdict(keys: Iterable[str]) -> bool:
    """Whether a row with these keys is a result of `generate` or `check`."""
    return {"verified", columns.CHECKED_BY} <= set(map(columns.plain, keys))


def text_key(keys: Iterable[str], layout: Input) -> str | None:
    """The key, among a row's keys, that holds its text."""
    named = {columns.plain(key): key for key in keys}
    beside_slots = columns.TEXT_BESIDE_SLOTS if columns.SLOTS in named else ()
    names = columns.plain(layout.text_column or columns.TEXT), columns.TEXT, *beside_slots
    return next((named[name] for name in names if name in named), None)


def changed_cells(row: Mapping[str, Any], change: Change, layout: Input) -> dict[str, Any]:
    """The new value of each cell that `change` touches, under the row's own spelling of its key if it has one."""
    keys = {columns.plain(key): key for key in row}
    cells: dict[str, Any] = {}
    holder = keys.get(columns.RECORD, keys.get(columns.SLOTS))
    if change.record is not None:
        cells[holder or columns.RECORD] = dumps(change.record)
    elif change.values and holder:
        cells[holder] = _changed_record(row[holder], change.values, layout)
    else:
        cells |= _changed_fields(row, change.values, layout)
    if change.text is not None:
        cells[text_key(row, layout) or layout.text_column or columns.TEXT] = change.text
    if is_verdict(row):
        cells |= _changed_verdict(row, change)
    return cells | {keys.get(columns.plain(name), name): note for name, note in change.notes.items()}


def spread(values: list[Any], places: int) -> list[Any]:
    """Distribute values over `places` columns, one each. The last column takes all that are left.

    >>> spread(["a"], 2), spread(["a", "b", "c"], 2)
    (['a', ''], ['a', ['b', 'c']])
    """
    if len(values) > places:
        return [*values[: places - 1], values[places - 1 :]]
    return [*values, *[""] * (places - len(values))]


def _changed_verdict(row: Mapping[str, Any], change: Change) -> dict[str, Any]:
    """The new cells of a result's verdict. What a change leaves untrue, and gives no new value for, is emptied."""
    keys = {columns.plain(key): key for key in row}
    new: dict[str, Any] = {} if change.text is None else {"writer": None}
    if change.values or change.record is not None:
        new["variants"] = []
    if new:
        new |= {"verified": None, "score": None, "problems": [], "allowed": [], "evidence": []}
    new |= {name: value for name, value in change.verdict.items() if name in _VERDICT}
    is_table = isinstance(row.get(keys.get("problems", ""), ""), str)  # whose cells hold JSON as text
    cells = {}
    for name, value in new.items():
        key = keys.get(name, name)
        if name in keys or (name == "allowed" and value):
            is_native = not is_table or isinstance(row.get(key), bool) or isinstance(value, str | None)
            cells[key] = value if is_native else dumps(value)
    return cells


def _changed_record(record: Any, values: Mapping[str, Any], layout: Input) -> Any:
    """Apply new values to a record that is stored in one cell or under one key, keeping its notation."""
    if isinstance(record, Mapping):
        return {**record, **_changed_fields(record, values, layout)}
    if isinstance(record, list):
        if strays := values.keys() - set(map(str, range(len(record)))):
            raise SaybackError(f"the record has no element {excerpt(min(strays))}", "Give an index, from 0.")
        return [values.get(str(at), element) for at, element in enumerate(record)]
    if isinstance(record, str) and record.lstrip().startswith(("{", "[")):
        (written,) = loads(record)
        return dumps(like(written, _changed_record(written, values, layout)))
    return format_line(parse_json(_changed_record(format_json(parse_json(record or {})), values, layout)))


def _changed_fields(row: Mapping[str, Any], values: Mapping[str, Any], layout: Input) -> dict[str, Any]:
    cells = {}
    for name, given in values.items():
        value = _without_gaps(given)
        keys = [key for key in row if _field_of(key, layout) == name.strip()] or [name]
        parts = spread(value if isinstance(value, list) else [value], len(keys)) if keys[1:] else [value]
        for key, part in zip(keys, parts, strict=True):
            is_listed = not layout.list_columns or columns.plain(key) in map(columns.plain, layout.list_columns)
            is_joined = is_listed and isinstance(part, list) and not isinstance(row.get(key), list)
            cells[key] = layout.list_separator.join(map(str, part)) if layout.list_separator and is_joined else part
    return cells


def _without_gaps(value: Any) -> Any:
    """Drop the None values from a list of strings. Any other value is unchanged."""
    if isinstance(value, list) and all(isinstance(part, str | None) for part in value):
        return [part for part in value if part is not None]
    return value


def _field_of(key: str, layout: Input) -> str:
    key = key.strip()
    return (key.rstrip("0123456789").rstrip("_ ") or key) if layout.numbered else key
