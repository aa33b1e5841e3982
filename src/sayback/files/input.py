"""`Input`: a source of data, with the options that say how it is laid out."""

import json
import os
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.option_names import layout_option
from sayback.records import Record
from sayback.records.objects import is_blank, scalar

if TYPE_CHECKING:
    from babel import Locale

SHOPS = ("shopify", "magento", "woocommerce", "akeneo")
ALL = "all"  # in `columns`
# What becomes of the records: they are only compared with texts or shown, or texts are written from them here, or they
# are also sent to a server. Each needs more of the user's choice than the one before.
Use = Literal["examined", "published", "sent"]
# The options that a model stores, as they hold for any table of the same kind. The others, such as the encoding, only
# say how one file was saved.
_REMEMBERED = (
    *("layout", "columns", "group_by", "text_column", "keep"),
    *("empty", "list_separator", "list_columns", "numbered"),
)
TITLE_CHARS = 70  # up to which a short text is a title. Search engines show about as many


class Wanted(NamedTuple):
    """The texts that `generate` is to write, as far as that decides which of an export's cells are read."""

    language: str | None = None  # a code such as "de" or "pt_BR". Without one, a rewrite keeps the old text's
    max_chars: int | None = None
    rewrite: bool = False
    import_file: Path | None = None

    @property
    def locale(self) -> str:
        """The language's code in the form in which codes are compared, such as "pt-br".

        Where a shop has a column for each, a rewrite is of the English one by default.
        """
        return _as_locale(self.language or ("en" if self.rewrite else ""))

    @property
    def language_code(self) -> str:
        """The language without any region, such as "pt"."""
        return self.locale.partition("-")[0]

    @property
    def is_foreign(self) -> bool:
        """Whether the texts are not in English, and so may be translations."""
        return self.language_code not in ("", "en")

    def among(self, locales: Iterable[str]) -> list[str]:
        """Those of a shop's locales that are the wanted one or, failing that, have its language."""
        alike = [name for name in locales if _as_locale(name).partition("-")[0] == self.language_code]
        return [name for name in alike if _as_locale(name) == self.locale] or alike


def _as_locale(code: str) -> str:
    return columns.plain(code).replace("_", "-")


def _option(default: Any, placeholder: str, label: str, meaning: str) -> Any:
    """A field with the metadata from which the command line and the web service build their options.

    `placeholder` stands for the value in help, `label` names the control on the web page, and `meaning` is the help.
    """
    return field(default=default, metadata={"placeholder": placeholder, "label": label, "meaning": meaning})


@dataclass(frozen=True)
class Input:
    """Data, with options for reading it. It can be passed wherever data can. Column names match in any letter case.

    Args:
        data: A path, a file opened in binary mode, a list or a data frame.
        layout: The shop that the table was exported from: "shopify", "magento", "woocommerce" or "akeneo".
        columns: The only columns to read as facts, or "all".
        group_by: A column. Rows with the same value in it are one record. It cannot be combined with `layout`.
        text_column: The column of the texts, if it is not "text".
        keep: Columns, such as ids, that are not facts and are carried through to the results.
        empty: Values that stand for an empty cell, such as "n/a".
        list_separator: The string between the values in a cell that holds a list.
        list_columns: The columns that hold lists. By default, `list_separator` splits every field's cells.
        separator: The character between a table's cells, or "tab". By default, it is detected.
        skip_rows: The number of rows above the header. By default, it is detected.
        all_rows: Read every row as a record, even one that looks like totals, units or a repeated header.
        hidden: Read a workbook's hidden rows and columns too.
        encoding: The encoding of a text file, such as "cp1252". By default, UTF-8.
        sheet: The name of the workbook's sheet to read. By default, the first that is visible and not empty.
            In XML, the name of the records' element.
        locale: The locale in which Excel displayed the workbook's numbers and dates, such as "de".
        numbered: Read numbered fields, such as cast1 and cast2, as one list.
        texts: A second source with the texts, if `data` has only the records. It needs `join`.
        join: The column that `data` and `texts` share.
        since: An earlier version of `data`. Only the items that are new or have changed since then are read.
        recalled: Default options that were stored with a model. It is set by `with_stored_layout`.
        learned: That model's fields. They are facts without being named, where its layout applies.
        use: What becomes of the records, which is set by whatever reads them. With none, a shop's own attributes are
            left out, and a name that matches no column is only a warning.
        wanted: The texts that `generate` is to write from the records. It sets this itself.
        elsewhere: The case-folded columns of the same run's other files. An option may name one that this file lacks.
    """

    data: str | os.PathLike[str] | Iterable[Any]
    _: KW_ONLY
    layout: str | None = _option(None, "SHOP", "Shop", f"Read an export from one of {', '.join(SHOPS)}.")
    columns: Sequence[str] = _option((), "A,B", "Columns with facts", "The only columns that are facts, or all.")
    group_by: str | None = _option(None, "COLUMN", "Group rows by", "Rows that share this cell are one record.")
    text_column: str | None = _option(None, "COLUMN", "Text column", "The texts' column, if not text.")
    keep: Sequence[str] = _option((), "COLUMN", "Columns to keep", "A column, such as an id, that is no fact.")
    empty: Sequence[str] = _option((), "VALUE", "Empty marks", "What a cell holds in place of nothing.")
    list_separator: str | None = _option(None, "MARK", "List separator", "Between the values in a cell.")
    list_columns: Sequence[str] = _option((), "COLUMN", "Columns with lists", "A column that holds lists.")
    separator: str | None = _option(None, "MARK", "Separator", "Between a table's cells, such as ; or tab.")
    skip_rows: int | None = _option(None, "N", "Rows above the header", "The number of rows above the header.")
    all_rows: bool = _option(False, "", "Every row is a record", "Read even totals, units and notes as records.")
    hidden: bool = _option(False, "", "Read what is hidden", "Read a workbook's hidden rows and columns too.")
    encoding: str | None = _option(None, "NAME", "Encoding", "Of the input, such as cp1252. By default, UTF-8.")
    sheet: str | None = _option(None, "NAME", "Sheet", "Of a workbook, or the records' element in XML.")
    locale: str | None = _option(None, "CODE", "Workbook's locale", "How Excel showed numbers and dates, such as de.")
    numbered: bool = _option(False, "", "Numbered fields are lists", "Read cast1, cast2 and so on as one list.")
    texts: "str | os.PathLike[str] | Iterable[Any] | Input | None" = None
    join: str | None = None
    since: "str | os.PathLike[str] | Iterable[Any] | Input | None" = None
    recalled: Mapping[str, Any] | None = None
    learned: frozenset[str] = frozenset()
    use: Use | None = None
    wanted: Wanted = Wanted()  # noqa: RUF009
    elsewhere: frozenset[str] = frozenset()

    def __post_init__(self) -> None:
        for name in ("columns", "keep", "empty", "list_columns"):
            if isinstance(given := getattr(self, name), str):
                object.__setattr__(self, name, [given])
        if self.columns and not "".join(self.columns).replace(",", "").strip():
            raise SaybackError(f"{layout_option('columns')} names no column", "Name some, give all, or leave it out.")
        if self.layout is not None:
            if columns.plain(self.layout) not in SHOPS:
                remedy = f"Give one of {', '.join(SHOPS)}. For any other table, there is {layout_option('group_by')}."
                raise SaybackError(f"{excerpt(self.layout)} is no layout", remedy)
            object.__setattr__(self, "layout", columns.plain(self.layout))
        if self.layout and self.group_by:
            raise SaybackError("a layout groups the rows itself", f"Leave out {layout_option('group_by')}.")
        if self.separator is not None and columns.plain(self.separator) in ("tab", "\\t"):
            object.__setattr__(self, "separator", "\t")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise SaybackError(f"{excerpt(self.separator)} is no separator", "Give one mark, such as ; or tab.")
        if self.skip_rows is not None and not (type(self.skip_rows) is int and self.skip_rows >= 0):
            raise SaybackError(f"{excerpt(self.skip_rows)} rows cannot be skipped", "Give a whole number from 0 up.")
        if self.list_separator == "":
            raise SaybackError("the list separator is empty", "Give the mark that stands between values, such as |.")
        if (self.join is None) != (self.texts is None):
            remedy = f"Give both {layout_option('texts')} and {layout_option('join')}."
            raise SaybackError("joining needs the texts, and the column to join on", remedy)
        _ = self.region
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise SaybackError(f"{self.encoding!r} is no encoding", "Give one such as cp1252 or utf-16.") from None

    def remembered(self) -> dict[str, Any]:
        """The options for a model to store, as JSON. There are none without `layout`, `columns` or `group_by`."""
        if not (self.layout or self.columns or self.group_by):
            return {}
        given = {name: value for name in _REMEMBERED if (value := getattr(self, name))}
        return {name: value if isinstance(value, str | bool) else list(value) for name, value in given.items()}

    def with_stored_layout(self, remembered: Mapping[str, Any], fields: Iterable[str] = ()) -> "Input":
        """A copy with `remembered` options as defaults. They apply only if the header shows the same kind of table."""
        recalled = {name: remembered[name] for name in _REMEMBERED if name in remembered}
        return replace(self, recalled=recalled or None, learned=frozenset(map(columns.plain, fields)))

    @property
    def publishes(self) -> bool:
        """Whether texts will be written from the records."""
        return self.use in ("published", "sent")

    @property
    def takes_all(self) -> bool:
        """Whether `columns` chooses a table's every column or, under a layout, all of the shop's own attributes."""
        return ALL in self.chosen

    @cached_property
    def chosen(self) -> frozenset[str]:
        """The case-folded names in `columns`. An entry with commas counts both whole and as a list of names."""
        return frozenset(columns.plain(name) for entry in self.columns for name in (entry, *entry.split(","))) - {""}

    def unmatched(self, found: Container[str]) -> list[str]:
        """The names in `columns` that are not in `found`, which holds case-folded names."""
        names = (name for entry in self.columns if columns.plain(entry) not in found for name in entry.split(","))
        return [
            name.strip() for name in names if columns.plain(name) not in ("", ALL) and columns.plain(name) not in found
        ]

    def keeps(self, column: str) -> bool:
        """Whether this is a kept column: one that is carried through to the results, and is no fact."""
        return columns.plain(column) in self._keep

    def asks_for(self, column: str) -> bool:
        """Whether an option names this column."""
        is_key = bool(column) and columns.plain(column) == columns.plain(self.group_by or "")
        return is_key or columns.plain(column) in self.chosen or self.may_repeat(column)

    def may_repeat(self, column: str) -> bool:
        """Whether several columns may have this name: an option names it as the text, as kept, or as a list."""
        named = (self.text_column or "", *self.keep, *self.list_columns)
        return bool(column) and columns.plain(column) in map(columns.plain, named)

    @cached_property
    def region(self) -> "Locale | None":
        """`locale` as a Babel locale."""
        if self.locale is None:
            return None
        from babel import Locale, UnknownLocaleError

        try:
            return Locale.parse(self.locale.replace("-", "_"))
        except (UnknownLocaleError, ValueError):
            raise SaybackError(f"{self.locale!r} is no locale", "Give one such as de or en_GB.") from None

    @cached_property
    def _keep(self) -> set[str]:
        return {*map(columns.plain, self.keep), *columns.NOTES}

    @cached_property
    def _empty(self) -> set[str]:
        return {"", *map(columns.plain, self.empty)}

    def arrange(self, row: Mapping[Any, Any]) -> tuple[dict[Any, Any], dict[str, str]]:
        """Apply the options to a row, and return it with its kept columns separately.

        In the returned row, the text is under "text", the values in `empty` are removed, and lists are split.
        """
        names = list(map(columns.plain, row))
        # A run's other files, such as those that sayback wrote, may have their texts under "text".
        text = named if (named := columns.plain(self.text_column or "")) in names and named else columns.TEXT
        has_fields = columns.SLOTS not in names
        arranged: dict[Any, Any] = {}
        kept: dict[Any, Any] = {}
        for name, (key, cell) in zip(names, row.items(), strict=True):
            if name == text and columns.TEXT in arranged:
                remedy = f"Rename one, and carry it through with {layout_option('keep')}."
                raise SaybackError(f"there are two columns {key!r}", remedy)
            if name in self._keep:
                kept[key] = cell
                if name == text:
                    arranged[columns.TEXT] = cell
            elif name.startswith(columns.KEPT_PREFIX):
                kept[key.strip()[len(columns.KEPT_PREFIX) :]] = cell
            elif name == columns.KEPT and isinstance(cell, Mapping):
                kept |= cell
            elif name == text:
                arranged[columns.TEXT] = "" if self.empty and self.is_empty(cell) else cell
            elif name == columns.TEXT:
                remedy = f"Rename {key!r}, or carry it through with {layout_option('keep', key)}."
                raise SaybackError(f"the texts are in {self.text_column!r}, but there is a column {key!r} too", remedy)
            elif name == columns.RECORD and isinstance(cell, Mapping):
                kept |= {f: v for f, v in cell.items() if columns.plain(f) in self._keep}
                arranged[key] = {f: self.values_of(f, v) for f, v in cell.items() if columns.plain(f) not in self._keep}
            else:
                arranged[key] = self.values_of(key, cell) if has_fields and name not in columns.RESERVED else cell
        return arranged, {str(key): _as_kept(cell, key) for key, cell in kept.items()}

    def without_kept(self, record: Record, kept: dict[str, str]) -> Record:
        """Move the facts of kept fields to `kept`. `arrange` cannot reach those in slots, triples or a cell of JSON."""
        names = list(map(columns.plain, self.keep))
        if self.join and columns.plain(self.join) in names:  # it is added unasked, and means only the column
            names.remove(columns.plain(self.join))
        if not names or record.nested is not None:
            return record
        moved = {name: values for name, values in record.by_field().items() if columns.plain(name) in names}
        for name, values in moved.items():
            column = next((key for key in kept if columns.plain(key) == columns.plain(name)), name)
            distinct = list(dict.fromkeys(filter(None, [kept.get(column), *values])))
            kept[column] = _as_kept(distinct if distinct[1:] else "".join(distinct), column)
        return record.without(moved) if moved else record

    def is_empty(self, cell: object) -> bool:
        """Whether a cell is blank, or holds one of the values in `empty`."""
        return isinstance(cell, str) and columns.plain(cell) in self._empty

    def values_of(self, column: object, cell: object) -> object:
        """A field's cell without the values in `empty`, and split at `list_separator` if its column holds lists."""
        if self.empty and isinstance(cell, list):
            return [value for value in cell if value == "" or not self.is_empty(value)]
        if not (isinstance(cell, str) and (self.empty or self.list_separator)):
            return cell
        if self.is_empty(cell):
            return None
        listed = not self.list_columns or columns.plain(column) in map(columns.plain, self.list_columns)
        if not (self.list_separator and listed):
            return cell
        if self.list_separator == "," and not self.list_columns and re.search(r"\d,\d", cell):
            cause = f"in the column {column!r}, the comma of {excerpt(cell)} may be part of a number"
            raise SaybackError(cause, f"Name each column that holds lists with {layout_option('list_columns')}.")
        return [value.strip() for value in cell.split(self.list_separator) if not self.is_empty(value)]


LAYOUT_OPTIONS = {each.name: each for each in fields(Input) if each.metadata}


def _as_kept(cell: object, column: str) -> str:
    if isinstance(cell, list) and cell:
        return json.dumps([_as_kept(part, column) for part in cell], ensure_ascii=False)
    return "" if is_blank(cell) else scalar(cell, column)
