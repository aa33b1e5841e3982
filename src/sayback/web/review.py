"""The server side of the page's Review tab: reading a file's rows, and writing the user's edits back into it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from statistics import fmean

from pydantic import ConfigDict, TypeAdapter, ValidationError

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.column_warnings import SAMPLE
from sayback.files.input import Input
from sayback.files.item import Item
from sayback.files.reading import ItemReader
from sayback.files.revising.changes import Change, text_key
from sayback.files.revising.file import Revised, revise
from sayback.option_names import layout_option
from sayback.records import Record
from sayback.records.nested import parse_any
from sayback.records.objects import format_json
from sayback.web import transfers
from sayback.web.answers import FileRow, FileRows

NOTES = "sayback verdict", "sayback problems", "sayback accepted"  # the columns that the Review tab adds
# A column may hold the texts if its cells average _PROSE words, or _SENTENCE words if most end like a sentence.
_PROSE, _SENTENCE = 8, 3
_CHANGES = TypeAdapter(list[Change], config=ConfigDict(extra="forbid"))


def read_rows(content: bytes, layout: Input, fields: Iterable[str]) -> FileRows:
    """Read an uploaded file into the answer to `/rows`.

    If no column is known to hold the texts, take the one with most prose that is not among the model's `fields`.
    """
    upload = transfers.as_file(content, layout)
    sample = [row for _, row in islice(ItemReader(upload).rows(upload, str(layout.data), None), SAMPLE)]
    objects = [row for row in sample if isinstance(row, Mapping)]
    names = dict.fromkeys(name for row in objects for name in row)
    notes = [name for name in names if columns.plain(name) in NOTES]
    layout = replace(layout, keep=[*layout.keep, *notes])
    if not layout.text_column and text_key(names, layout) is None:
        known = set(map(columns.plain, fields))
        free = [name for name in names if not layout.asks_for(name) and columns.plain(name) not in known]
        layout = replace(layout, text_column=_most_prose(objects, free))
    items, warnings = transfers.read_upload(content, layout, None, parse_any)
    if not items:
        raise SaybackError("there are no rows in it", "Choose a file with records and texts.", layout.data)
    order = {name.strip(): at for at, name in enumerate(names)}
    return {
        "text_column": text_key(names, layout) or layout.text_column,
        "has_notes": bool(notes),
        "warnings": [
            {"message": warning, "keep": next((name for name in names if layout_option("keep", name) in warning), None)}
            for warning in warnings
        ],
        "rows": [_row(number, item, order, with_blanks=not layout.numbered) for number, item in enumerate(items, 1)],
    }


def write_back(body: bytes, layout: Input) -> Revised:
    """Apply the changes in the body's first line, a JSON array, to the file that follows it."""
    if layout.layout or layout.group_by:
        remedy = "Download the results. `sayback generate --import-file` writes a file for the shop."
        raise SaybackError("a file whose rows are grouped cannot be written back", remedy)
    line, _, content = body.partition(b"\n")
    try:
        changes = _CHANGES.validate_json(line)
    except ValidationError:
        remedy = (
            "Send a JSON array with an object of text, values, record and notes for each row, and the file below it."
        )
        raise SaybackError("the first line holds no changes", remedy) from None
    return revise(transfers.as_file(content, layout), changes)


def _most_prose(rows: Sequence[Mapping[str, object]], names: Sequence[str]) -> str | None:
    words = {}
    for name in names:
        cells = [cell for row in rows if isinstance(cell := row.get(name), str) and cell.strip()]
        if cells and not columns.is_reserved(name):
            length = fmean(len(cell.split()) for cell in cells)
            has_sentences = 2 * sum(cell.rstrip()[-1] in ".!?>" for cell in cells) > len(cells)
            if length >= (_SENTENCE if has_sentences else _PROSE):
                words[name] = length * len(cells)
    return max(words, key=words.__getitem__, default=None)


def _row(number: int, item: Item, order: Mapping[str, int], *, with_blanks: bool) -> FileRow:
    """Describe an item for the page. `with_blanks` adds a flat record's empty fields, so that they can be filled."""
    record = Record() if item.record is None else item.record
    shown = format_json(record)
    if isinstance(shown, dict) and record.nested is None and with_blanks:
        fields = shown | {fact.field: "" for fact in record.unknown if fact.field not in shown}
        shown = dict(sorted(fields.items(), key=lambda field: order.get(field[0], len(order))))
    notes = {columns.plain(name): cell for name, cell in item.kept.items()}
    return {
        "place": f"Line {item.place.line}" if item.place.line else f"Item {number}",
        "record": shown,
        "text": item.text or "",
        "kept": {name: cell for name, cell in item.kept.items() if columns.plain(name) not in NOTES},
        "accepted": notes.get(NOTES[-1], "").casefold() == "yes",
    }
