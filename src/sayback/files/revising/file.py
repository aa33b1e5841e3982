"""Any file that can be read, written back in its own format and encoding."""

import codecs
import io
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from sayback.errors import SaybackError
from sayback.files.input import Input
from sayback.files.reading import ItemReader
from sayback.files.revising.changes import Change, changed_cells
from sayback.files.revising.delimited import revise_table
from sayback.files.revising.objects import as_object, revise_json, revise_parquet
from sayback.files.rows import format_of, text_format
from sayback.files.streams import ending_of, name_of, opened
from sayback.files.writing import write_stream

_BYTE_ORDER_MARKS = {  # UTF-32's come first, since one starts as UTF-16's does
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


class Revised(NamedTuple):
    content: bytes
    ending: str  # the file name's extension, such as ".csv"


def revise(source: Input, changes: Sequence[Change]) -> Revised:
    """Apply the changes to a file, and return it decompressed. Everything else in it, such as titles, is kept.

    Two formats have no room for more columns: plain lines come back as .csv, and XML as .jsonl.

    Args:
        source: A path or a binary file, and its layout.
        changes: One for each row that reading it gives, in order.
    """
    data: Any = source.data
    name = name_of(data)
    with opened(data) as file:
        content = file.read()
    unpacked = name[: -len(".gz")] if name.lower().endswith(".gz") else name
    given = replace(source, data=_named(content, unpacked))
    rows = [(place.line or 0, as_object(row)) for place, row in ItemReader(given).rows(given, name, None)]
    if len(rows) != len(changes):
        raise SaybackError(f"there are {len(changes):,} changes for {len(rows):,} rows", "Give one for each.", name)
    cells = [changed_cells(row, change, source) for (_, row), change in zip(rows, changes, strict=True)]
    by_line = {line: own for (line, _), own in zip(rows, cells, strict=True)}
    ending, kind = ending_of(name), format_of(name)
    if kind == "workbook":
        from sayback.files.revising.workbook import revise_workbook  # its libraries are slow to import

        return Revised(revise_workbook(content, source, by_line), ending)
    if kind == "parquet":
        return Revised(revise_parquet(content, cells), ending)
    objects = [row | own for (_, row), own in zip(rows, cells, strict=True)]
    if kind == "xml":
        return _converted(objects, ".jsonl")

    mark = next((mark for mark in _BYTE_ORDER_MARKS if content.startswith(mark)), b"")
    codec = codecs.lookup(_BYTE_ORDER_MARKS.get(mark) or source.encoding or "utf-8").name.removesuffix("-sig")
    if kind in ("json", "jsonl") and not codec.startswith("utf"):
        codec = "utf-8"
    text = content[len(mark) :].decode(codec)
    kind = text_format(name, next((line for line in io.StringIO(text, newline="") if line.strip()), ""), source)
    if kind == "lines":
        return _converted(objects, ".csv")
    if kind == "table":
        text = revise_table(text, ending, source, by_line)
    else:
        text = revise_json(text, cells, is_lines=kind == "jsonl")
    try:
        return Revised(mark + text.encode(codec), ending)
    except UnicodeEncodeError:  # a change has a character that the file's own encoding lacks
        return Revised(text.encode("utf-8-sig", "backslashreplace"), ending)


def _named(content: bytes, name: str) -> io.BytesIO:
    stream = io.BytesIO(content)
    stream.name = name
    return stream


def _converted(rows: Sequence[Mapping[str, Any]], ending: str) -> Revised:
    write_stream(written := io.BytesIO(), ending, rows)
    return Revised(written.getvalue(), ending)
