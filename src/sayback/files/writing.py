"""Writing rows in the format that a file's ending names. Whatever is written can be read back as input."""

import csv
import gzip
import io
import json
import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any, TextIO

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.atomic import replacing
from sayback.files.cells import format_values, guard
from sayback.files.parquet import arrow, write_parquet
from sayback.files.streams import STANDARD_INPUT, ending_of
from sayback.records.nested import parse_any
from sayback.records.objects import format_line, parse_json

Row = Mapping[str, Any]
Cells = Sequence[str | bool]


def require_writable(path: Path, *inputs: str | Path, endings: Collection[str] = ()) -> None:
    """Refuse a bad output path before any work is done. It may not be the same file as any of `inputs`."""
    if ending_of(path) not in (endings := endings or WRITABLE):
        raise SaybackError("the ending names no format that can be written", f"Use {', '.join(endings)}.", path)
    if ending_of(path) == ".parquet":
        arrow()
    if path.exists() and not path.is_file():
        raise SaybackError(
            f"this is {'a folder' if path.is_dir() else 'no ordinary file'}", "Name a file to write.", path
        )
    if path.exists() and any(_is_same_file(path, source) for source in inputs):
        raise SaybackError("the output would replace the input", "Name another file.", path)


def _is_same_file(path: Path, source: str | Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(0) if source == STANDARD_INPUT else Path(source).stat())
    except OSError:
        return False


def write_rows(
    path: Path, rows: Iterable[Row], main: str = columns.TEXT, fields: Iterable[str] = (), more: Iterable[str] = ()
) -> None:
    """Write rows atomically, in the format that the path's ending names.

    Args:
        path: The file to write. With a final .gz, it is compressed.
        rows: The rows. For a table they are iterated twice, so they must not be an iterator.
        main: The key that a .txt file holds, one row a line, such as "text" or "record".
        fields: Fields of the records that get a column in a table, even if no row has them.
        more: Other keys that get a column in a table, even if no row has them.
    """
    with replacing(path) as temporary, temporary.open("wb") as file:
        try:
            if path.suffix.lower() == ".gz":  # with no name or time in it, so that equal rows give equal bytes
                with (
                    gzip.GzipFile("", "wb", fileobj=file, mtime=0) as packed,
                    tempfile.TemporaryFile(dir=temporary.parent) as plain,
                ):
                    write_stream(plain, ending_of(path), rows, main, fields, more)  # gzip cannot seek
                    plain.seek(0)
                    shutil.copyfileobj(plain, packed)
            else:
                write_stream(file, ending_of(path), rows, main, fields, more)
        except SaybackError as error:
            raise error.at(path) from None


def write_stream(
    file: IO[bytes],
    ending: str,
    rows: Iterable[Row],
    main: str = columns.TEXT,
    fields: Iterable[str] = (),
    more: Iterable[str] = (),
) -> None:
    """Like `write_rows`, to an open binary file in the format that `ending`, such as ".csv", names."""
    if ending in _BINARY:
        _BINARY[ending](file, *_tabulate(rows, fields, more))
        return
    # Without a byte order mark, Excel does not read a table as UTF-8.
    text = io.TextIOWrapper(file, encoding="utf-8-sig" if ending in _SEPARATORS else "utf-8", newline="")
    try:
        if ending in _SEPARATORS:
            header, cells = _tabulate(rows, fields, more)
            csv.writer(text, delimiter=_SEPARATORS[ending]).writerows(map(_guarded, chain([header], cells)))
        elif ending == ".txt":
            _write_lines(text, rows, main)
        else:
            (_write_json if ending == ".json" else write_json_lines)(text, rows)
    finally:
        text.detach()


def write_json_lines(file: TextIO, rows: Iterable[Row]) -> None:
    for row in rows:
        file.write(_json(row) + "\n")


def _write_json(file: TextIO, rows: Iterable[Row]) -> None:
    file.write("[")
    file.writelines(f"{',' if number else ''}\n{_json(row)}" for number, row in enumerate(rows))
    file.write("\n]\n")


def _write_lines(file: TextIO, rows: Iterable[Row], main: str) -> None:
    for row in rows:
        line = " ".join(row[main].splitlines()) if main != columns.RECORD else format_line(parse_any(row[main]))
        file.write(line + "\n")


def _write_workbook(file: IO[bytes], header: Sequence[str], rows: Iterable[Cells]) -> None:
    from sayback.files.workbooks import write_workbook  # its libraries are slow to import

    write_workbook(file, header, rows)


def _tabulate(rows: Iterable[Row], known: Iterable[str], more: Iterable[str]) -> tuple[list[str], Iterator[Cells]]:
    """A table's header and rows, with a column for each field.

    Where such columns cannot hold the records (triples, nesting or reserved names), one column `record` has their JSON.
    """
    fields, kept, others = dict.fromkeys(known), dict[str, None](), dict.fromkeys(more)
    has_subjects, has_records = False, not others
    for row in rows:
        record, has_records = parse_any(row.get(columns.RECORD, {})), columns.RECORD in row
        has_subjects |= record.has_subjects or record.nested is not None
        fields |= dict.fromkeys(fact.field for fact in (*record, *record.unknown))
        kept |= dict.fromkeys(row.get(columns.KEPT, ()))
        others |= dict.fromkeys(key for key in row if key not in (columns.RECORD, columns.KEPT))
    taken = columns.VERDICT_KEYS if columns.CHECKED_BY in others else ()
    has_clash = any(columns.is_reserved(name) or columns.plain(name) in taken for name in fields)
    spread = not has_records or (bool(fields) and not (has_subjects or has_clash))

    def cells(row: Row) -> Cells:
        values = parse_json(row.get(columns.RECORD, {})).by_field() if spread else {}
        facts = (format_values(values[name]) if name in values else "" for name in fields)
        return [
            *(row.get(columns.KEPT, {}).get(name, "") for name in kept),
            *(facts if spread else [_json(row[columns.RECORD])]),
            *(cell if isinstance(cell := row.get(key, ""), str | bool) else _json(cell) for key in others),
        ]

    header = [*(columns.KEPT_PREFIX + name for name in kept), *(fields if spread else [columns.RECORD])]
    return [*header, *(others or [columns.TEXT])], map(cells, rows)


def _guarded(cells: Cells) -> list[str]:
    return [guard(cell) if isinstance(cell, str) else _json(cell) for cell in cells]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_BINARY = {".xlsx": _write_workbook, ".parquet": write_parquet}
WRITABLE = (".jsonl", ".json", *_SEPARATORS, *_BINARY, ".txt")
