"""Writing rows in the format that a file's ending names. Whatever is written can be read back as input."""

import csv
import gzip
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TextIO

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.atomic import replacing
from sayback.files.cells import format_values, guard
from sayback.files.rows import ending_of
from sayback.records.objects import format_line, parse_json

Row = Mapping[str, Any]


def require_writable(path: Path, *inputs: str | Path) -> None:
    """Refuse a bad output path before any work is done."""
    if ending_of(path) not in _WRITERS:
        raise SaybackError("the ending names no format that can be written", f"Use {', '.join(_WRITERS)}.", path)
    if path.is_dir():
        raise SaybackError("this is a folder", "Name a file to write.", path)
    if path.exists() and any(Path(source).exists() and path.samefile(source) for source in inputs):
        raise SaybackError("the output would replace the input", "Name another file.", path)


def write_rows(path: Path, rows: Sequence[Row], main: str = columns.TEXT) -> None:
    """A .txt file holds only the `main` part of each row: its text or its record."""
    ending = ending_of(path)
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    # Without a byte order mark, Excel does not read a table as UTF-8.
    encoding = "utf-8-sig" if ending in (".csv", ".tsv") else "utf-8"
    with replacing(path) as temporary, opener(temporary, "wt", encoding=encoding, newline="") as file:
        _WRITERS[ending](file, [{main: row[main]} for row in rows] if ending == ".txt" else rows)


def write_json_lines(file: TextIO, rows: Iterable[Row]) -> None:
    for row in rows:
        file.write(_json(row) + "\n")


def _write_json(file: TextIO, rows: Sequence[Row]) -> None:
    file.write("[\n" + ",\n".join(map(_json, rows)) + "\n]\n")


def _write_lines(file: TextIO, rows: Sequence[Row]) -> None:
    for row in rows:
        line = " ".join(row[columns.TEXT].splitlines()) if columns.TEXT in row else None
        file.write((format_line(parse_json(row[columns.RECORD])) if line is None else line) + "\n")


def _write_table(file: TextIO, rows: Sequence[Row], separator: str) -> None:
    """A column for each field. Where that cannot hold the records, one column `record` holds them as JSON."""
    records = [parse_json(row[columns.RECORD]) for row in rows]
    fields = list(dict.fromkeys(fact.field for record in records for fact in record))
    spread = bool(fields) and not (
        any(record.has_subjects for record in records) or columns.RESERVED & set(map(columns.plain, fields))
    )
    others = [key for key in (rows[0] if rows else [columns.TEXT]) if key not in (columns.RECORD, columns.KEPT)]
    kept = list(dict.fromkeys(name for row in rows for name in row.get(columns.KEPT, ())))
    writer = csv.writer(file, delimiter=separator)
    writer.writerow(
        map(guard, [*(columns.KEPT_PREFIX + name for name in kept), *(fields if spread else [columns.RECORD]), *others])
    )
    for row, record in zip(rows, records, strict=True):
        values = record.by_field()
        facts = [format_values(values[name]) if name in values else "" for name in fields]
        rest = [row[key] if isinstance(row[key], str) else _json(row[key]) for key in others]
        carried = [row.get(columns.KEPT, {}).get(name, "") for name in kept]
        writer.writerow(map(guard, [*carried, *(facts if spread else [_json(row[columns.RECORD])]), *rest]))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


_WRITERS: dict[str, Callable[[TextIO, Sequence[Row]], None]] = {
    ".jsonl": write_json_lines,
    ".json": _write_json,
    ".csv": lambda file, rows: _write_table(file, rows, ","),
    ".tsv": lambda file, rows: _write_table(file, rows, "\t"),
    ".txt": _write_lines,
}
