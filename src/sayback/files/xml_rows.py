"""Reading an XML file as a table, with a row for each of the elements that it repeats.

The file is streamed three times: for its outline, for its columns, and for its rows. So every row has the same
columns, a fault anywhere is found before the first row is used, and memory holds only a few records.
"""

import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import cache
from typing import IO

from sayback.files import columns
from sayback.files.atomic import in_temporary_folder
from sayback.files.input import Input
from sayback.files.item import Place, Rows, Warn, numbered
from sayback.files.webnlg import is_webnlg, read_entries
from sayback.files.xml_fields import Cell, Name, cells_of
from sayback.files.xml_outline import find_records, outline
from sayback.files.xml_parsing import elements


def read_xml(file: IO[bytes], name: str, layout: Input, warn: Warn) -> Rows:
    """Each record's row, with its place. `layout.sheet` may name the records' element."""
    with ExitStack() as stack:
        if not file.seekable():
            with in_temporary_folder():
                shutil.copyfileobj(file, copy := stack.enter_context(tempfile.TemporaryFile()))
                copy.seek(0)
            file = copy
        yield from _rows(file, name, layout, warn)


def _rows(file: IO[bytes], name: str, layout: Input, warn: Warn) -> Rows:
    start = file.tell()
    root = outline(file, layout.encoding)
    if is_webnlg(root):
        file.seek(start)
        yield from numbered(read_entries(file, layout.encoding), name)
        return
    kinds = {kind.path: kind for kind in find_records(root, layout.sheet, warn)}
    is_asked_for = cache(layout.asks_for)

    @cache
    def is_kept(column: Name) -> bool:
        return column.is_within(layout.keeps)

    def records() -> Iterator[tuple[int, Iterator[Cell]]]:
        file.seek(start)
        for path, line, element in elements(file, layout.encoding, kinds.__contains__):
            yield line, cells_of(element, kinds[path], is_asked_for, is_kept)

    header = _header((cells for _, cells in records()), layout)
    for each, column in header.items():
        if is_kept(each) and not is_asked_for(column):  # a part of a kept element, or its namesake
            header[each] = columns.KEPT_PREFIX + column
    # Names that are data may be thousands, of which each record has a few.
    blank = {
        column: ""
        for each, column in header.items()
        if not each.is_data or is_asked_for(column) or columns.is_reserved(column)
    }
    for number, (line, cells) in enumerate(records(), 1):
        filled = {header[each]: values if values[1:] else values[0] for each, values in _by_name(cells).items()}
        yield Place(f"{name}, item {number}", line), blank | filled


def _header(records: Iterable[Iterator[Cell]], layout: Input) -> dict[Name, str]:
    """The column for each name. Names that are alike share one, unless a record has different values under them."""
    names: dict[Name, None] = {}
    ambiguous: set[str] = set()
    for record in records:
        cells, seen = list(record), dict[str, list[str]]()
        names |= dict.fromkeys(name for name, _ in cells)
        for name, values in _by_name(cells).items():
            if seen.setdefault(columns.plain(name.short), values) != values:
                ambiguous.add(columns.plain(name.short))
    spellings: dict[str, str] = {}
    return {
        name: name.full
        if columns.plain(name.short) in ambiguous or layout.may_repeat(name.full)
        else spellings.setdefault(columns.plain(name.short), name.short)
        for name in names
    }


def _by_name(cells: Iterable[Cell]) -> dict[Name, list[str]]:
    values: dict[Name, list[str]] = {}
    for name, value in cells:
        if value:
            values.setdefault(name, []).append(value)
    return values
