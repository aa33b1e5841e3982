"""Reading uploaded files and writing downloads, with the library's own readers and writers."""

import gzip
import io
import json
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import Any

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.input import Input
from sayback.files.item import Item
from sayback.files.reading import ItemReader
from sayback.files.row_parsing import Parse, Shape
from sayback.files.writing import write_stream
from sayback.web import limits
from sayback.web.replies import Refusal
from sayback.web.tasks import characters

SPLIT_IT = "Split the file, or use the sayback command, which has no such limit."
_OPTIONAL_KEYS = {columns.KEPT, "writer", "allowed", "variants"}  # the result of an item that failed lacks them
MEDIA_TYPES = {
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "jsonl": "application/jsonl",
}


def as_file(content: bytes, layout: Input) -> Input:
    """Check an upload's size, and return `layout` with the upload as its data.

    `layout.data` is the file's name, of which only the ending is used.
    """
    name = str(layout.data)
    if len(content) > limits.UPLOAD:
        raise Refusal(413, f"the file is over {limits.UPLOAD:,} bytes", SPLIT_IT)
    if _unpacked_size(content, name) > limits.EXPANDED:
        raise Refusal(413, f"unpacked, the file is over {limits.EXPANDED:,} bytes", SPLIT_IT)
    stream = io.BytesIO(content)
    stream.name = name
    return replace(layout, data=stream)


def read_upload(content: bytes, layout: Input, shape: Shape | None, parse: Parse) -> tuple[list[Item], list[str]]:
    """Read an upload, within the limits on rows and characters. Return its items and the readers' warnings."""
    items, size = [], 0
    reading = ItemReader(as_file(content, layout), shape, parse=parse)
    for item in reading:
        items.append(item)
        # A workbook holds a string once, however many cells show it.
        size += characters(item) + sum(len(column) + len(cell) for column, cell in item.kept.items())
        if len(items) > limits.ROWS:
            raise Refusal(413, f"the file has over {limits.ROWS:,} rows", SPLIT_IT)
        if size > limits.EXPANDED:
            raise Refusal(413, f"the file's rows hold over {limits.EXPANDED:,} characters", SPLIT_IT)
    return items, reading.warnings


def write_download(content: bytes, kind: str) -> bytes:
    """Convert results from JSON Lines to a file of the format `kind`."""
    if kind not in MEDIA_TYPES:
        raise SaybackError(f"there is no format {excerpt(kind)}", f"Choose from: {', '.join(MEDIA_TYPES)}.")
    written = io.BytesIO()
    try:
        write_stream(written, f".{kind}", _results(content))
    except (UnicodeEncodeError, RecursionError):
        raise SaybackError("the results hold what no file can", "Send them as they came.") from None
    return written.getvalue()


def _results(content: bytes) -> list[dict[str, Any]]:
    rows: list[dict[str, Any]] = []
    for number, line in enumerate(content.splitlines(), 1):
        if number > limits.ROWS:
            raise Refusal(413, f"there are over {limits.ROWS:,} results", SPLIT_IT)
        try:
            row = json.loads(line)
        except ValueError:
            row = None
        if not _is_result(row) or (rows and (row.keys() ^ rows[0].keys()) - _OPTIONAL_KEYS):
            raise SaybackError("this is no result, or not of the first one's kind", "Send one a line.", line=number)
        rows.append(row)
    return rows


def _is_result(row: Any) -> bool:
    if not (isinstance(row, dict) and isinstance(row.get(columns.RECORD), dict | list | str)):
        return False
    if not row.keys() <= {*columns.RESERVED, *columns.VERDICT_KEYS}:
        return False
    kept = row.get(columns.KEPT, {})
    return isinstance(kept, dict) and all(isinstance(cell, str) for cell in (row.get(columns.TEXT), *kept.values()))


def _unpacked_size(content: bytes, name: str) -> int:
    """Measure a file once unpacked, reading no further than the limit. A damaged one is left to its reader."""
    with suppress(OSError, EOFError, ValueError, NotImplementedError, zlib.error, zipfile.BadZipFile):
        if name.lower().endswith(".gz"):
            with gzip.open(io.BytesIO(content)) as file:
                content = file.read(limits.EXPANDED + 1)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            return max(len(content), sum(member.file_size for member in archive.infolist()))
    return len(content)
