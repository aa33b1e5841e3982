"""What a user can say about how a file or a list is laid out."""

import codecs
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from sayback.errors import SaybackError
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
    encoding: str | None = None  # by default, UTF-8
    sheet: str | None = None  # of a workbook; by default, the first
    locale: str | None = None  # under which a workbook's numbers and dates were shown, such as "de"
    texts: "str | os.PathLike[str] | Iterable[Any] | Input | None" = None  # if `data` has only the records
    join: str | None = None  # the column that `data` and `texts` share

    def __post_init__(self) -> None:
        for name in ("keep", "empty"):
            if isinstance(given := getattr(self, name), str):
                object.__setattr__(self, name, [given])
        if self.list_separator == "":
            raise SaybackError("the list separator is empty", "Give the mark that stands between values, such as |.")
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
            if name in self._keep:
                kept[key] = cell
            elif name.startswith(columns.KEPT_PREFIX):
                kept[key.strip()[len(columns.KEPT_PREFIX) :]] = cell
            elif name == columns.KEPT and isinstance(cell, Mapping):
                kept |= cell
            elif name == text:
                arranged[columns.TEXT] = cell
            elif name == columns.TEXT:
                remedy = f"Rename {key!r}, or carry it through with --keep."
                raise SaybackError(f"the texts are in {self.text_column!r}, but there is a column {key!r} too", remedy)
            elif name == columns.RECORD and isinstance(cell, Mapping):
                arranged[key] = {field: self._values(values) for field, values in cell.items()}
            else:
                arranged[key] = self._values(cell) if has_fields and name not in columns.RESERVED else cell
        return arranged, {str(key): "" if is_blank(cell) else scalar(cell, key) for key, cell in kept.items()}

    def _values(self, cell: object) -> object:
        if not (isinstance(cell, str) and (self.empty or self.list_separator)):
            return cell
        if columns.plain(cell) in self._empty:
            return None
        if not self.list_separator:
            return cell
        values = cell.split(self.list_separator)
        return [value.strip() for value in values if columns.plain(value) not in self._empty]
