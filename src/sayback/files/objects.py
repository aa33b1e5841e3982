"""Reading rows that are not records or texts but objects with other keys, such as conversations."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.item import Place
from sayback.files.reading import Source, read_rows

T = TypeVar("T")


def read_objects(source: Source, label: str, make: Callable[[Any, Place], T]) -> Iterator[T]:
    """Yield `make(row, place)` for each row, with the row's keys case-folded.

    Errors from `make` get the row's place. `label` is what errors call a source that is not a file.
    """
    for place, row in read_rows(source, label):
        try:
            yield make(plain_keys(row), place)
        except SaybackError as error:
            raise error.at(*place) from None


def plain_keys(row: object) -> Any:
    """A mapping with its keys normalised by `columns.plain`. Any other row is returned as it is."""
    return {columns.plain(key): value for key, value in row.items()} if isinstance(row, Mapping) else row
