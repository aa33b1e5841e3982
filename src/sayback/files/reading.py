"""From rows, in a file or in memory, to items: a record, a text, or the two as a pair."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice
from typing import Any

from sayback import limits
from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.column_warnings import SAMPLE, ColumnWarnings
from sayback.files.frames import is_frame, read_frame
from sayback.files.input import Input
from sayback.files.item import Item, Pair
from sayback.files.joining import join
from sayback.files.row_parsing import Shape, as_notation, parse_row
from sayback.files.rows import Rows, ending_of, name_of, numbered, read_rows
from sayback.files.tables import looks_like_header
from sayback.records import Record

Source = str | os.PathLike[str] | Iterable[Any] | Input

_EXPECTED = {
    "records": "Expected records: a column or key for each field, or slot notation in a column 'mr'.",
    "texts": "Expected texts: one a line in a .txt file, or a column 'text' (or --text-column).",
    "pairs": "Expected pairs: fields beside a column 'text' (or --text-column), or the columns 'mr' and 'ref'.",
}

_log = logging.getLogger(__name__)


def read_records(source: Source) -> list[Record]:
    return [item.record or Record() for item in read_items(source, "records")]


def is_joined(source: Source | None) -> bool:
    return isinstance(source, Input) and source.join is not None


def read_pairs(source: Source, label: str = "pairs") -> list[Pair]:
    """At least one pair, and none with a blank half. Of two joined files, just what matches."""
    pairs = []
    for item in read_items(source, "pairs", label):
        if is_joined(source) and not (item.record and item.text):
            continue
        for excess in limits.excesses(item.record, item.text):
            raise SaybackError(str(excess), "Shorten it, or take the row out of the pairs.", *item.place)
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
    given = source if isinstance(source, Input) else Input(source)
    if given.join and given.texts is not None:
        texts = given.texts if isinstance(given.texts, Input) else replace(given, data=given.texts)
        first, second = (replace(side, keep=[*side.keep, given.join]) for side in (given, texts))
        items = join(_read(first, name, "records"), _read(second, "texts", "texts"), given.join)
    else:
        items = _read(given, name, shape)
    if shape == "texts" and path_of(source):
        items = _prose(items)
    return _watched(items, given, name, shape)


def _prose(items: Iterator[Item]) -> Iterator[Item]:
    head = list(islice(items, SAMPLE))
    require_prose(head)
    yield from head
    yield from items


def _watched(items: Iterator[Item], given: Input, name: str, shape: Shape | None) -> Iterator[Item]:
    """The items, with a warning for what is likely a mistake."""
    unkept = {columns.plain(column): column for column in given.keep}
    is_table = bool(path_of(given)) or is_frame(given.data)
    suspects, count, has_text = ColumnWarnings(are_facts=shape != "texts"), 0, False
    for count, item in enumerate(items, 1):
        has_text |= item.text is not None
        for column in item.kept if unkept else ():
            unkept.pop(columns.plain(column), None)
        for warning in suspects.in_row(item.record, item.text or "", item.kept) if is_table and item.record else ():
            _log.warning("%s: %s", item.place, warning)
        for warning in suspects.in_columns() if count == SAMPLE else ():
            _log.warning("%s: %s", name, warning)
        yield item
    for warning in suspects.in_columns() if count < SAMPLE else ():
        _log.warning("%s: %s", name, warning)
    if unkept and count and (shape != "texts" or ending_of(name) not in ("", ".txt")):
        _log.warning("%s: there is no such column to keep: %s", name, ", ".join(unkept.values()))
    if given.text_column and count and not (has_text or shape):
        _log.warning("%s: there is no column %r for the texts", name, given.text_column)
    if not count and path_of(given):
        _log.warning("%s: there are no items in it", name)


def source_name(source: Source, label: str) -> str:
    return label if (path := path_of(source)) is None else name_of(path)


def path_of(source: Source) -> str | None:
    data = source.data if isinstance(source, Input) else source
    return os.fspath(data) if isinstance(data, str | os.PathLike) else None


def _read(given: Input, name: str, shape: Shape | None) -> Iterator[Item]:
    unused: set[str] = set()
    for place, row in rows_of(given, name, shape):
        if isinstance(row, Item):  # already read
            yield row
            continue
        try:
            kept: dict[str, str] = {}
            if isinstance(row, Mapping):
                row, kept = given.arrange(row)
            record, text = parse_row(row, shape, unused)
            record = columns.unnumbered(record) if record and given.numbered else record
            _require_unicode(record, text, kept)
            if shape:
                _require_shape(row, record, text, shape)
        except SaybackError as error:
            raise SaybackError(error.cause, error.remedy, *place) from None
        yield Item(record, text, place, kept)
    if unused:
        _log.warning("%s: not read as fields: %s", source_name(given, name), ", ".join(sorted(unused)))


def rows_of(given: Input, name: str, shape: Shape | None) -> Rows:
    if (path := path_of(given)) is not None:
        return read_rows(path, given, records_expected=shape == "records")
    source: Any = given.data
    if is_frame(source):
        return numbered(read_frame(source), name)
    if isinstance(source, Mapping | Record | bytes) or not isinstance(source, Iterable):
        remedy = "Put one item in a list, choose a dataset's split, or collect a lazy frame."
        raise SaybackError(f"expected a path, a list or a frame, not a {type(source).__name__}", remedy, name)
    return numbered(source, name)


def _require_shape(row: object, record: Record | None, text: str | None, shape: Shape) -> None:
    if shape != "records" and text is None:
        found = f" among {', '.join(map(str, row))}" if isinstance(row, Mapping) and row else ""
        raise SaybackError(f"there is no text{found}", _EXPECTED[shape])
    if shape != "texts" and record is None:
        raise SaybackError("there is a text, but no record", _EXPECTED[shape])


def require_prose(texts: list[Item]) -> None:
    """Refuse a file of texts in which most lines are records, or which is a table under another ending."""
    records = [item for item in texts if as_notation(item.text or "")]
    first = (texts[0].text or "") if texts else ""
    if len(texts) > 1 and texts[0].place.line == 1 and re.search(r"[,;\t|]\S", first) and looks_like_header(first):
        raise SaybackError("this is a table's header, not a text", _EXPECTED["texts"], *texts[0].place)
    if 2 * len(records) > len(texts):
        raise SaybackError("this is a record, not a text", _EXPECTED["texts"], *records[0].place)


def _require_unicode(record: Record | None, text: str | None, kept: dict[str, str]) -> None:
    facts = (f"{fact.subject}{fact.field}{fact.value}" for fact in record or ())
    try:
        "".join([text or "", *facts, *kept, *kept.values()]).encode()
    except UnicodeEncodeError:
        raise SaybackError("there is half of a surrogate pair, which is no character", "Remove it.") from None
