"""What a user can say about how a file or a list is laid out."""

import codecs
import json
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.records.objects import is_blank, scalar

if TYPE_CHECKING:
    from babel import Locale


@dataclass(frozen=True)
class Input:
    """Data, with how to read it. It serves wherever data does. Columns' names match in any letter case."""

    data: str | os.PathLike[str] | Iterable[Any]
    _: KW_ONLY
    text_column: str | None = None
    keep: Sequence[str] = ()  # columns that are carried through to the results, and are no facts
    empty: Sequence[str] = ()  # what a cell holds in place of nothing, such as "n/a"
    list_separator: str | None = None  # between the values in one cell
    list_columns: Sequence[str] = ()  # where that separator applies; by default, everywhere
    encoding: str | None = None  # by default, UTF-8
    sheet: str | None = None  # of a workbook; by default, the first
    locale: str | None = None  # under which a workbook's numbers and dates were shown, such as "de"
    numbered: bool = False  # fields such as cast1 and cast2 are one list
    texts: "str | os.PathLike[str] | Iterable[Any] | Input | None" = None  # if `data` has only the records
    join: str | None = None  # the column that `data` and `texts` share

    def __post_init__(self) -> None:
        for name in ("keep", "empty", "list_columns"):
            if isinstance(given := getattr(self, name), str):
                object.__setattr__(self, name, [given])
        if self.list_separator == "":
            raise SaybackError("the list separator is empty", "Give the mark that stands between values, such as |.")
        if self.list_columns and not self.list_separator:
            raise SaybackError("the list columns have no separator", "Give --list-separator too.")
        if (self.join is None) != (self.texts is None):
            raise SaybackError("joining needs the texts, and the column to join on", "Give both --texts and --join.")
        _ = self.region
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise SaybackError(f"{self.encoding!r} is no encoding", "Give one such as cp1252 or utf-16.") from None

    @property
    def codec(self) -> str:
        return "utf-8-sig" if not self.encoding or codecs.lookup(self.encoding).name == "utf-8" else self.encoding

    @cached_property
    def region(self) -> "Locale | None":
        if self.locale is None:
            return None
        from babel import Locale, UnknownLocaleError

        try:
            return Locale.parse(self.locale.replace("-", "_"))
        except (UnknownLocaleError, ValueError):
            raise SaybackError(f"{self.locale!r} is no locale", "Give one such as de or en_GB.") from None

    @cached_property
    def _keep(self) -> set[str]:
        return set(map(columns.plain, self.keep))

    @cached_property
    def _empty(self) -> set[str]:
        return {"", *map(columns.plain, self.empty)}

    def arrange(self, row: Mapping[Any, Any]) -> tuple[dict[Any, Any], dict[str, str]]:
        """The row as if it had been laid out in the usual way, and its kept columns."""
        names = list(map(columns.plain, row))
        # A run's other files, such as those that sayback wrote, may have their texts in the usual place.
        text = named if (named := columns.plain(self.text_column or "")) in names and named else columns.TEXT
        has_fields = columns.SLOTS not in names
        arranged: dict[Any, Any] = {}
        kept: dict[Any, Any] = {}
        for name, (key, cell) in zip(names, row.items(), strict=True):
            if name == text and columns.TEXT in arranged:
                raise SaybackError(f"there are two columns {key!r}", "Rename one, and carry it through with --keep.")
            if name in self._keep:
                kept[key] = cell
                arranged |= {columns.TEXT: cell} if name == text else {}
            elif name.startswith(columns.KEPT_PREFIX):
                kept[key.strip()[len(columns.KEPT_PREFIX) :]] = cell
            elif name == columns.KEPT and isinstance(cell, Mapping):
                kept |= cell
            elif name == text:
                arranged[columns.TEXT] = "" if self.empty and self._is_empty(cell) else cell
            elif name == columns.TEXT:
                remedy = f"Rename {key!r}, or carry it through with --keep."
                raise SaybackError(f"the texts are in {self.text_column!r}, but there is a column {key!r} too", remedy)
            elif name == columns.RECORD and isinstance(cell, Mapping):
                kept |= {field: values for field, values in cell.items() if columns.plain(field) in self._keep}
                arranged[key] = {f: self._values(f, v) for f, v in cell.items() if columns.plain(f) not in self._keep}
            else:
                arranged[key] = self._values(key, cell) if has_fields and name not in columns.RESERVED else cell
        return arranged, {str(key): _as_kept(cell, key) for key, cell in kept.items()}

    def _is_empty(self, cell: object) -> bool:
        return isinstance(cell, str) and columns.plain(cell) in self._empty

    def _values(self, column: object, cell: object) -> object:
        if self.empty and isinstance(cell, list):
            return [value for value in cell if value == "" or not self._is_empty(value)]
        if not (isinstance(cell, str) and (self.empty or self.list_separator)):
            return cell
        if self._is_empty(cell):
            return None
        listed = not self.list_columns or columns.plain(column) in map(columns.plain, self.list_columns)
        if not (self.list_separator and listed):
            return cell
        if self.list_separator == "," and not self.list_columns and re.search(r"\d,\d", cell):
            cause = f"in the column {column!r}, the comma of {excerpt(cell)} may be part of a number"
            raise SaybackError(cause, "Name each column that holds lists with --list-column.")
        return [value.strip() for value in cell.split(self.list_separator) if not self._is_empty(value)]


def _as_kept(cell: object, column: str) -> str:
    if isinstance(cell, list) and cell:
        return json.dumps([_as_kept(part, column) for part in cell], ensure_ascii=False)
    return "" if is_blank(cell) else scalar(cell, column)
