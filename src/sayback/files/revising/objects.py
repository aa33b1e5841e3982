"""Files whose rows are objects, written back with their own keys and types: JSON, JSON Lines and Parquet."""

import io
import json
from collections.abc import Mapping, Sequence
from typing import Any

from sayback.files import columns
from sayback.files.json_text import rows_of_object
from sayback.files.parquet import arrow
from sayback.files.revising.exact_json import Number, dumps, like, loads
from sayback.files.row_parsing import as_notation

Cells = Sequence[Mapping[str, Any]]  # for each row, its changed values by key


def as_object(row: object) -> dict[str, Any]:
    """A row as a dict. A bare pair, record or text is put under "record" and "text", so that keys can be added."""
    if isinstance(row, Mapping):
        return dict(row)
    if isinstance(row, list) and len(row) == 2 and isinstance(row[1], str):
        return {columns.RECORD: row[0], columns.TEXT: row[1]}
    is_text = row is None or (isinstance(row, str) and not as_notation(row))
    return {columns.TEXT if is_text else columns.RECORD: row}


def revise_json(text: str, changed: Cells, *, is_lines: bool) -> str:
    """The JSON text with each row's changes applied, in the same overall form. `is_lines` means JSON Lines."""
    values = list(loads(text))
    if is_lines or len(values) != 1:
        return "".join(dumps(row) + "\n" for row in _applied(values, changed))
    (whole,) = values
    if isinstance(whole, list):
        return _array(_applied(whole, changed)) + "\n"
    if (inner := rows_of_object(whole)) is None:
        return dumps(_applied([whole], changed)[0]) + "\n"
    rows, (key, part) = _applied(inner, changed), next(iter(whole.items()))
    if len(whole) == 1 and isinstance(part[0], dict):
        return f"{{{dumps(key)}: {_array(rows)}}}\n"
    return dumps({name: [row.get(name) for row in rows] for name in _keys(rows)}) + "\n"


def revise_parquet(content: bytes, changed: Cells) -> bytes:
    """The file with the changes applied. A column keeps its type if the new values fit, or else becomes text."""
    pyarrow = arrow()
    table = pyarrow.parquet.read_table(io.BytesIO(content))
    for name in _keys(changed):
        at = table.schema.get_field_index(name)
        old = table.column(at).to_pylist() if at >= 0 else [None] * len(changed)
        values = [_native(like(v, cells[name])) if name in cells else v for v, cells in zip(old, changed, strict=True)]
        try:
            column = pyarrow.array(values, table.schema.field(at).type if at >= 0 else None)
            fits = column.to_pylist() == values  # an integer column would truncate 2.5
        except (pyarrow.ArrowException, OverflowError):
            fits = False
        if not fits:
            column = pyarrow.array(list(map(_as_text, values)), pyarrow.string())
        table = table.set_column(at, name, column) if at >= 0 else table.append_column(name, column)
    pyarrow.parquet.write_table(table, written := io.BytesIO())
    return written.getvalue()


def _applied(rows: Sequence[object], changed: Cells) -> list[dict[str, Any]]:
    objects = map(as_object, rows)
    return [
        row | {key: like(row.get(key), value) for key, value in cells.items()}
        for row, cells in zip(objects, changed, strict=True)
    ]


def _array(rows: Sequence[object]) -> str:
    return "[\n" + ",\n".join(map(dumps, rows)) + "\n]"


def _keys(rows: Cells) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def _native(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _native(part) for key, part in value.items()}
    if isinstance(value, list):
        return list(map(_native, value))
    return json.loads(value) if isinstance(value, Number) else value


def _as_text(value: object) -> str | None:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, ensure_ascii=False, default=str)
    return None if value is None else str(value)
