"""The server side of the page's Review tab: reading a file's rows, and writing the user's edits back into it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from sayback.api.model import Model
from sayback.checking.problems import ALLOWABLE, IN_REPLIES
from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.column_warnings import SAMPLE
from sayback.files.exports.recognition import LAYOUTS, is_result
from sayback.files.input import SHOPS, Input
from sayback.files.item import Item
from sayback.files.reading import ItemReader, for_use
from sayback.files.revising.changes import Change, is_verdict, text_key
from sayback.files.revising.file import Revised, revise
from sayback.files.row_parsing import parse_row
from sayback.option_names import layout_option
from sayback.records import Record
from sayback.records.nested import parse_any
from sayback.records.objects import format_json
from sayback.web import importing, transfers
from sayback.web.answers import FileRow, FileRows
from sayback.web.tasks import ALLOW, use_on_page
from sayback.web.text_column import guess_text_column

_CHANGES = TypeAdapter(list[Change], config=ConfigDict(extra="forbid"))


def read_rows(content: bytes, given: Input, model: Model, defaults: Mapping[str, Any]) -> FileRows:
    """Read an uploaded file into the answer to `/rows`.

    If no column is known to hold the texts, one is guessed among those that are not the model's fields.
    """
    upload = transfers.as_file(content, given)
    sample = [row for _, row in islice(ItemReader(upload).rows(upload, str(given.data), None), SAMPLE)]
    objects = [row for row in sample if isinstance(row, Mapping)]
    names = list(dict.fromkeys(name for row in objects for name in row))
    notes = [name for name in names if columns.plain(name) in columns.NOTES]
    shop = LAYOUTS[given.layout](given, names) if given.layout and not is_result(names) else None
    layout = replace(given, keep=[*given.keep, *notes])
    named_text = text_key(names, layout) or layout.text_column
    beside_chats = None if shop or named_text else _beside_chats(objects, names)
    if shop:
        text_column = shop.header.get(shop.text_column or "")
    elif beside_chats is not None:
        text_column, names, layout = None, [], replace(layout, keep=[*layout.keep, *beside_chats])
    else:
        text_column = named_text
        if text_column is None:
            known = set(map(columns.plain, model.schema))
            free = [name for name in names if not layout.asks_for(name) and columns.plain(name) not in known]
            text_column = guess_text_column(objects, free)
            layout = replace(layout, text_column=text_column)
        elif text_column == columns.TEXT and text_column not in names:  # the user says that no column has texts
            text_column, layout = None, replace(layout, text_column=None)
        layout = replace(layout, keep=[*layout.keep, *_beside_record(objects, names, text_column)])
    items, warnings = transfers.read_upload(content, for_use(layout, "examined"), None, parse_any)
    if not items:
        raise SaybackError("there are no rows in it", "Choose a file with records and texts.", layout.data)
    order = {name.strip(): at for at, name in enumerate(names)}
    return {
        "columns": [name for name in names if name == text_column or not (columns.is_reserved(name) or name in notes)],
        "text_column": text_column,
        "shop": shop.shop if shop else None,
        "has_notes": bool(notes),
        "has_verdicts": is_verdict(names),
        "allow": _ticks(items, defaults),
        "why_no_download": _refusal(
            lambda: importing.require(content, given) if shop else _require_editable(given, items)
        ),
        "why_no_writing": _refusal(lambda: _require_chosen(content, layout, model)),
        "use": use_on_page(model),
        "warnings": [
            {"message": warning, "keep": _advised("keep", names, warning), "layout": _advised("layout", SHOPS, warning)}
            for warning in warnings
        ],
        "rows": [_row(number, item, order, with_blanks=not layout.numbered) for number, item in enumerate(items, 1)],
    }


def write_back(body: bytes, layout: Input) -> Revised:
    """Apply the changes in the body's first line, a JSON array, to the file that follows it."""
    _require_ungrouped(layout)
    changes, content = read_changes(body)
    return revise(transfers.as_file(content, layout), changes)


def read_changes(body: bytes) -> tuple[list[Change], bytes]:
    """Split a body into the changes in its first line, and the file below them."""
    line, _, content = body.partition(b"\n")
    try:
        return _CHANGES.validate_json(line), content
    except ValidationError:
        remedy = (
            "Send a JSON array with an object of text, values, record and notes for each row, and the file below it."
        )
        raise SaybackError("the first line holds no changes", remedy) from None


def _require_ungrouped(layout: Input) -> None:
    if layout.layout or layout.group_by:
        remedy = f"Download the full results, or leave out {layout_option('layout' if layout.layout else 'group_by')}."
        raise SaybackError("a file whose rows are grouped cannot be written back", remedy, layout.data)


def _require_editable(layout: Input, items: Sequence[Item]) -> None:
    """The page holds only the sources in a chat history, so an edit would replace the whole chat with those."""
    _require_ungrouped(layout)
    if any(map(_is_history, items)):
        raise SaybackError("a file of chat histories cannot be written back", "Download the full results.", layout.data)


def _require_chosen(content: bytes, layout: Input, model: Model) -> None:
    """Refuse what `generate` would refuse to publish or send, if the page offers to write at all."""
    if use := use_on_page(model):
        source = for_use(transfers.as_file(content, layout), use)
        next(iter(ItemReader(source, parse=parse_any)))  # it refuses before the first item


def _advised(option: str, values: Sequence[str], warning: str) -> str | None:
    return next((value for value in values if layout_option(option, value) in warning), None)


def _refusal(require: Callable[[], None]) -> str | None:
    try:
        require()
    except SaybackError as error:
        return str(error)
    return None


def _beside_record(rows: Sequence[Mapping[str, object]], names: Sequence[str], text_column: str | None) -> list[str]:
    """Where one column holds the whole record, the others that can be carried through, such as an id."""
    if {columns.RECORD, columns.SLOTS}.isdisjoint(map(columns.plain, names)):
        return []
    taken = {columns.plain(text_column), *(columns.VERDICT_KEYS if is_verdict(names) else ())}
    return _plain_columns(rows, (name for name in names if columns.plain(name) not in taken))


def _plain_columns(rows: Sequence[Mapping[str, object]], names: Iterable[str]) -> list[str]:
    """Those of the columns that are the user's own, and hold no object or array."""
    others = (name for name in names if not columns.is_reserved(name))
    return [name for name in others if not any(isinstance(row.get(name), Mapping | list) for row in rows)]


def _beside_chats(rows: Sequence[Mapping[str, object]], names: Sequence[str]) -> list[str] | None:
    """If the rows are chat histories that hold their own replies, the keys that can be carried through. Else None."""
    unused: set[str] = set()
    try:
        if not rows or any(parse_row(row, None, unused, parse_any)[1] is None for row in rows):
            return None
    except SaybackError:  # reading the file raises it again, with its place
        return None
    others = set(map(columns.plain, unused))
    return _plain_columns(rows, (name for name in names if columns.plain(name) in others))


def _is_history(item: Item) -> bool:
    return item.record is not None and item.record.is_history


def _ticks(items: Sequence[Item], defaults: Mapping[str, Any]) -> list[str] | None:
    """What the page allows at first, if the file decides that."""
    if (noted := _note(items[0], columns.ALLOWED)) is not None:
        return [kind for kind in noted.split() if kind in ALLOWABLE]
    return list(defaults.get(ALLOW, IN_REPLIES)) if all(map(_is_history, items)) else None


def _note(item: Item, name: str) -> str | None:
    return next((cell for column, cell in item.kept.items() if columns.plain(column) == name), None)


def _row(number: int, item: Item, order: Mapping[str, int], *, with_blanks: bool) -> FileRow:
    """Describe an item for the page. `with_blanks` adds a flat record's empty fields, so that they can be filled."""
    record = Record() if item.record is None else item.record
    shown = format_json(record)
    if isinstance(shown, dict) and record.nested is None and with_blanks:
        fields = shown | {fact.field: "" for fact in record.unknown if fact.field not in shown}
        shown = dict(sorted(fields.items(), key=lambda field: order.get(field[0], len(order))))
    return {
        "place": f"Line {item.place.line}" if item.place.line else f"Item {number}",
        "record": shown,
        "text": item.text or "",
        "kept": {name: cell for name, cell in item.kept.items() if columns.plain(name) not in columns.NOTES},
        "accepted": (_note(item, columns.ACCEPTED) or "").casefold() == "yes",
    }
