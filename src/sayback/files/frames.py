"""Tables in memory, whose cells have types: pandas and Polars frames, Arrow tables and Hugging Face datasets."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from sayback.files.columns import gather

BATCH = 1000  # rows
_NARROW = re.compile(r"(?i)float32|float16|halffloat|\bfloat\b")  # in the name of a column's type
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|Unnamed: 0")
_FLOAT32_DIGITS, _FLOAT64_DIGITS = 9, 15

Cells = Iterable[tuple[str, Any]]


def is_frame(source: object) -> bool:
    return any(hasattr(type(source), name) for name in ("iter_rows", "itertuples", "to_batches", "features"))


def read_frame(frame: Any) -> Iterator[object]:
    """A frame's rows as dicts. A named index becomes a column, and an unnamed one is dropped.

    The kind of frame is recognised by its methods, so that none of the libraries has to be imported.
    """
    kind = type(frame)  # on the instance, pandas would also find a column of that name as an attribute
    if hasattr(kind, "iter_rows"):
        rows = _untyped_rows(frame.iter_rows(), frame.schema.items())
    elif hasattr(kind, "itertuples"):
        named = [at for at, name in enumerate(frame.index.names) if name is not None and name not in frame.columns]
        frame = frame.reset_index(named) if named else frame
        rows = _untyped_rows(frame.itertuples(index=False, name=None), frame.dtypes.items())
    elif hasattr(kind, "to_batches"):
        rows = arrow_rows(frame.to_batches(BATCH), frame.schema)
    else:
        features = frame.features or {}
        rows = (
            cells
            for row in frame
            for cells in _untyped_rows(
                [[_labelled(cell, features.get(name)) for name, cell in row.items()]],
                [(name, getattr(features.get(name), "pa_type", features.get(name))) for name in row],
            )
        )
    return map(gather, rows)


def arrow_rows(batches: Iterable[Any], schema: Any) -> Iterator[Cells]:
    """The (column, cell) pairs of each row in Arrow record batches.

    A named range index is restored as a column: pandas stores it only in the schema's metadata.
    """
    indexes = (schema.pandas_metadata or {}).get("index_columns", ())
    ranges = [each for each in indexes if isinstance(each, dict) and each["name"] not in (None, *schema.names)]
    rows = (row for batch in batches for row in zip(*(column.to_pylist() for column in batch.columns), strict=True))
    for number, cells in enumerate(_untyped_rows(rows, zip(schema.names, schema.types, strict=True))):
        yield [*((each["name"], each["start"] + number * each["step"]) for each in ranges), *cells]


def _untyped_rows(rows: Iterable[Iterable[Any]], types: Iterable[tuple[str, object]]) -> Iterator[Cells]:
    columns = [
        (name, bool(_NARROW.search(str(kind))), bool(_UNNAMED_INDEX.fullmatch(str(name)))) for name, kind in types
    ]
    for row in rows:
        cells = zip(columns, row, strict=True)
        yield [(name, _untyped(cell, is_narrow)) for (name, is_narrow, is_index), cell in cells if not is_index]


def _untyped(cell: Any, is_narrow: bool) -> Any:
    """A cell as plain Python data, with None for a missing value.

    A float becomes a string, without ".0" if it is whole: a column of integers with a gap is stored as floats.
    """
    if cell is None or isinstance(cell, str | int):
        return cell
    if isinstance(cell, Mapping):
        return {name: _untyped(part, is_narrow) for name, part in cell.items()}
    if isinstance(cell, list | tuple):
        return [_untyped(part, is_narrow) for part in cell]
    if hasattr(cell, "tolist"):  # NumPy's arrays and numbers. A time in nanoseconds would come out as an integer
        units = {"M": "datetime64[us]", "m": "timedelta64[us]"}.get(cell.dtype.kind)
        return _untyped((cell.astype(units) if units else cell).tolist(), bool(_NARROW.search(str(cell.dtype))))
    if type(cell).__name__ in ("NAType", "NaTType") or cell != cell:
        return None
    return _number(cell, is_narrow) if isinstance(cell, float) else cell


def _number(number: float, is_narrow: bool) -> str:
    import numpy as np

    # 19.99 that has once been a 32-bit float comes out as 19.989999771118164.
    was_narrow = abs(number) < 2**24 and len(repr(number)) > _FLOAT32_DIGITS + 4
    if (is_narrow or was_narrow) and abs(number) < 2**127 and float(np.float32(number)) == number:
        return np.format_float_positional(np.float32(number), trim="-")
    return np.format_float_positional(
        number if number.is_integer() else float(f"{number:.{_FLOAT64_DIGITS}g}"), trim="-"
    )


def _labelled(cell: Any, feature: Any) -> Any:
    """The name of a class for its id, if the feature is a Hugging Face `ClassLabel`. Any other cell is unchanged."""
    if not hasattr(feature, "int2str"):
        return cell
    return None if cell is None or cell < 0 else feature.names[cell]
