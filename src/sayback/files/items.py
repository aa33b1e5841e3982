"""From rows, in a file or in memory, to items: a record, a text, or the two as a pair."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.input import Input
from sayback.files.rows import Place, name_of, parse_json_text, read_rows
from sayback.files.tables import looks_like_header
from sayback.records import Record
from sayback.records.objects import is_blank, parse_json, scalar
from sayback.records.slots import parse_slots

Source = str | os.PathLike[str] | Iterable[Any] | Input
Shape = Literal["records", "texts", "pairs"]

_EXPECTED = {
    "records": "Expected records: a column or key for each field, or slot notation in a column 'mr'.",
    "texts": "Expected texts: one a line in a .txt file, or a column 'text' (or --text-column).",
    "pairs": "Expected pairs: fields beside a column 'text' (or --text-column), or the columns 'mr' and 'ref'.",
}

_log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Item:
    """A part is None where the input has no place for it, and empty where it leaves that place blank."""

    record: Record | None
    text: str | None
    place: Place
    kept: dict[str, str] = field(default_factory=dict)


class Pair(NamedTuple):
    record: Record
    text: str
    place: Place


def read_records(source: Source) -> list[Record]:
    return [item.record or Record() for item in read_items(source, "records")]


def read_text_items(source: Source) -> list[Item]:
    items = list(read_items(source, "texts"))
    if _path_of(source):
        require_prose(items)
    return items


def read_pairs(source: Source, label: str = "pairs") -> list[Pair]:
    """At least one pair, and none with a blank half."""
    pairs = []
    for item in read_items(source, "pairs", label):
        if not item.record or not item.text or item.text.isspace():
            cause = f"the pair has no {'text' if item.record else 'facts'}"
            raise SaybackError(cause, "Fill it in, or take the row out of the pairs.", *item.place)
        pairs.append(Pair(item.record, item.text, item.place))
    if not pairs:
        raise SaybackError("there are no pairs in it", _EXPECTED["pairs"], source_name(source, label))
    return pairs


def read_items(source: Source, shape: Shape | None = None, label: str | None = None) -> Iterator[Item]:
    """Every item, in order. With a `shape`, an item that lacks a part of that shape is refused."""
    name = source_name(source, label or shape or "input")
    unused: set[str] = set()
    given = source if isinstance(source, Input) else Input(source)
    unkept = {columns.plain(column): column for column in given.keep}
    place, has_columns = None, False
    for place, row in _rows(given, name, shape):
        try:
            kept: dict[str, str] = {}
            if isinstance(row, Mapping):
                (row, kept), has_columns = given.arrange(row), True
                unkept = {key: column for key, column in unkept.items() if key not in map(columns.plain, kept)}
            record, text = _understand(row, shape, unused)
            _require_unicode(record, text)
            if shape:
                _require_shape(row, record, text, shape)
        except SaybackError as error:
            raise SaybackError(error.cause, error.remedy, *place) from None
        yield Item(record, text, place, kept)
    if unkept and has_columns:
        _log.warning("%s: there is no such column to keep: %s", name, ", ".join(unkept.values()))
    if place is None and _path_of(source):
        _log.warning("%s: there are no items in it", name)
    if unused:
        _log.warning("%s: not read as fields: %s", name, ", ".join(sorted(unused)))


def source_name(source: Source, label: str) -> str:
    return label if (path := _path_of(source)) is None else name_of(path)


def _path_of(source: Source) -> str | None:
    data = source.data if isinstance(source, Input) else source
    return os.fspath(data) if isinstance(data, str | os.PathLike) else None


def _rows(given: Input, name: str, shape: Shape | None) -> Iterable[tuple[Place, object]]:
    if (path := _path_of(given)) is not None:
        return read_rows(path, records_expected=shape == "records", codec=given.codec)
    source: Any = given.data
    if hasattr(source, "columns"):  # iterating over a data frame would give its columns
        source = source.to_dicts() if hasattr(source, "to_dicts") else source.to_dict("records")
    if isinstance(source, Mapping | Record | bytes) or not isinstance(source, Iterable):
        raise SaybackError(f"expected a path or a list, not a {type(source).__name__}", "Put it in a list.", name)
    return ((Place(f"{name}, item {number}"), row) for number, row in enumerate(source, 1))


def _understand(row: object, shape: Shape | None, unused: set[str]) -> tuple[Record | None, str | None]:
    if isinstance(row, Mapping):
        return _understand_object(row, unused)
    if isinstance(row, str) or is_blank(row):
        line = row if isinstance(row, str) else ""
        if shape == "records" and (not line.strip() or any(mark in line for mark in ("[", "{", "()"))):
            return _record(line), None
        record = _as_notation(line) if shape is None else None
        return (record, None) if record else (None, line)
    if isinstance(row, list | tuple) and len(row) == 2 and isinstance(row[1], str):
        return parse_json(row[0]), row[1]
    return parse_json(row), None


def _understand_object(row: Mapping[Any, Any], unused: set[str]) -> tuple[Record | None, str | None]:
    keys = {columns.plain(key): key for key in row}
    record_key = keys.get(columns.RECORD, keys.get(columns.SLOTS))
    text_names = (columns.TEXT, *(columns.TEXT_BESIDE_SLOTS if columns.SLOTS in keys else ()))
    text_key = next((keys[name] for name in text_names if name in keys), None)
    reserved = {keys[name] for name in columns.RESULT_KEYS if name in keys}
    fields = {key: value for key, value in row.items() if key not in (record_key, text_key, *reserved)}
    problems = row.get(keys.get("problems"))
    if not (len(reserved) > 1 and str(problems).startswith(("[]", "[{"))):  # in a result, they are no surprise
        unused.update(reserved)

    text = None
    if text_key is not None:
        text = "" if is_blank(row[text_key]) else scalar(row[text_key], text_key)
    if record_key is not None:
        unused.update(map(str, fields))
        return _record(row[record_key]), text
    return parse_json(fields) if fields or text is None else None, text


def _record(value: object) -> Record:
    if is_blank(value):
        return Record()
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        value = parse_json_text(value)
    return parse_json(value)


def _as_notation(line: str) -> Record | None:
    """The record, if this line is slot notation or a JSON object. In prose, a space precedes a bracket."""
    line = line.strip()
    try:
        if line.startswith("{") and line.endswith("}"):
            return _record(line)
        if line.endswith(("]", "])")) and not line.partition("[")[0].endswith(" "):
            return parse_slots(line)
    except SaybackError:
        pass
    return None


def _require_shape(row: object, record: Record | None, text: str | None, shape: Shape) -> None:
    if shape != "records" and text is None:
        found = f" among {', '.join(map(str, row))}" if isinstance(row, Mapping) and row else ""
        raise SaybackError(f"there is no text{found}", _EXPECTED[shape])
    if shape != "texts" and record is None:
        raise SaybackError("there is a text, but no record", _EXPECTED[shape])


def require_prose(texts: list[Item]) -> None:
    """Refuse a file of texts in which most lines are records, or which is a table under another ending."""
    records = [item for item in texts if _as_notation(item.text or "")]
    first = (texts[0].text or "") if texts else ""
    if len(texts) > 1 and texts[0].place.line == 1 and re.search(r"[,;\t|]\S", first) and looks_like_header(first):
        raise SaybackError("this is a table's header, not a text", _EXPECTED["texts"], *texts[0].place)
    if 2 * len(records) > len(texts):
        raise SaybackError("this is a record, not a text", _EXPECTED["texts"], *records[0].place)


def _require_unicode(record: Record | None, text: str | None) -> None:
    try:
        "".join([text or "", *(f"{fact.subject}{fact.field}{fact.value}" for fact in record or ())]).encode()
    except UnicodeEncodeError:
        raise SaybackError("there is half of a surrogate pair, which is no character", "Remove it.") from None
