"""Parquet files, through pyarrow, which is an extra."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO, Any

from sayback.errors import SaybackError, missing_extra
from sayback.files.cells import parse_row
from sayback.files.frames import BATCH, arrow_rows


def arrow() -> Any:
    """Import pyarrow, or raise an error that says how to install it."""
    try:
        import pyarrow.parquet
    except ImportError as error:
        raise missing_extra("Parquet", "parquet") from error
    return pyarrow


def read_parquet(file: IO[bytes]) -> Iterator[object]:
    pyarrow = arrow()
    try:
        table = pyarrow.parquet.ParquetFile(file)
        yield from map(parse_row, arrow_rows(table.iter_batches(BATCH), table.schema_arrow))
    except pyarrow.ArrowException as error:
        raise SaybackError(f"not a whole Parquet file ({error})", "Save it again.") from error


def write_parquet(file: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[str | bool]]) -> None:
    pyarrow, rows = arrow(), iter(rows)
    schema = pyarrow.schema((name, pyarrow.bool_() if name == "verified" else pyarrow.string()) for name in header)
    with pyarrow.parquet.ParquetWriter(file, schema) as writer:
        while batch := list(islice(rows, BATCH)):
            cells = [[None if cell == "" else cell for cell in column] for column in zip(*batch, strict=True)]
            writer.write_batch(pyarrow.record_batch(cells, schema=schema))
