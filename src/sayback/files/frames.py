"""Tables in memory, whose cells have types: pandas and Polars frames, Arrow tables and Hugging Face datasets."""

import datetime
from collections.abc import Iterator, Mapping
from typing import Any

from sayback.files.columns import gather

_BATCH = 1000  # rows
_FLOAT32_DIGITS = 9


def is_frame(source: object) -> bool:
    return any(hasattr(type(source), name) for name in ("iter_rows", "itertuples", "to_batches", "features"))


def read_frame(frame: Any) -> Iterator[object]:
    """No library is imported: each is known by a method of its own."""
    kind = type(frame)  # pandas would answer for a column of such a name
    if hasattr(kind, "iter_rows"):
        rows = frame.iter_rows(named=True)
    elif hasattr(kind, "itertuples"):
        names, cells = frame.columns, frame.itertuples(index=False, name=None)
        return (gather(zip(names, map(untyped, row), strict=True)) for row in cells)
    elif hasattr(kind, "to_batches"):
        rows = (row for batch in frame.to_batches(_BATCH) for row in batch.to_pylist())
    else:
        labels = {name: kind.names for name, kind in (frame.features or {}).items() if hasattr(kind, "int2str")}
        rows = (row | {name: _label(names, row[name]) for name, names in labels.items()} for row in frame)
    return map(untyped, rows)


def untyped(cell: Any) -> Any:
    """The cell as JSON would have it. A column with a gap holds whole numbers as floats, which no one typed."""
    if cell is None or isinstance(cell, str | int):
        return cell
    if isinstance(cell, Mapping):
        return {name: untyped(part) for name, part in cell.items()}
    if isinstance(cell, list | tuple):
        return list(map(untyped, cell))
    if hasattr(cell, "tolist"):  # NumPy's arrays and numbers
        return untyped(cell.tolist())
    if type(cell).__name__ in ("NAType", "NaTType") or cell != cell:
        return None
    if isinstance(cell, float):
        return _number(cell)
    if isinstance(cell, datetime.date | datetime.time):
        return str(cell).removesuffix(" 00:00:00")
    return cell


def _number(number: float) -> str:
    import numpy as np

    # 19.99 in a column of 32-bit floats comes out as 19.989999771118164.
    is_narrow = abs(number) < 2**24 and len(repr(number)) > _FLOAT32_DIGITS + 4 and float(np.float32(number)) == number
    return np.format_float_positional(np.float32(number) if is_narrow else number, trim="-")


def _label(names: list[str], number: int | None) -> str | None:
    return None if number is None or number < 0 else names[number]
