"""A layout says which of a table's rows are one product, and what their cells mean.

Handle  Title  Option1 Name  Option1 Value            name[Orlo],
orlo    Orlo   Color         teal              ->     color options[teal],
orlo                         olive                    color options[olive]
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import ClassVar, NamedTuple

from sayback.files import columns
from sayback.files.exports.attributes import Attribute
from sayback.files.input import TITLE_CHARS, Input
from sayback.files.item import Place

NAMES = ("name", "title")  # the columns that name a product


class Row:
    """A table's row, whose columns are found by their names in lower case."""

    def __init__(self, place: Place, cells: Mapping[str, str]) -> None:
        self.place, self.cells = place, cells
        self.filled = {columns.plain(name): cell for name, cell in cells.items() if cell}

    def get(self, *names: str) -> str:
        """The first of these cells that is filled, or an empty string."""
        return next((self.filled[name] for name in names if name in self.filled), "")


class Parts(NamedTuple):
    """A product's rows, decoded into shared attributes and those of each variant."""

    rows: Sequence[Row]  # the rows that hold the product's ids and text
    shared: Sequence[Attribute]  # they hold for each variant that has no value of its own
    variants: Sequence[Sequence[Attribute]] = ()
    views: Sequence[Row] = ()  # rows that override the product's cells in one storefront, and are not read


class Layout(ABC):
    """The base class of export formats. An instance reads one table.

    Column names are in lower case, except those that are written to an import file.

    Args:
        given: The user's options.
        header: The table's columns, as they are written.
    """

    shop: ClassVar[str]
    needs: ClassVar[str]  # the columns without which it cannot be read, for a message
    ids: Sequence[str] = ()
    descriptions: Sequence[str] = ("description",)  # names of the text's column; an import uses the first
    other_html: Sequence[str] = ()  # columns that take HTML, as the description does
    seo_titles: Sequence[str] = ()  # names of the column for a title in search results
    seo_descriptions: Sequence[str] = ()
    longest: ClassVar[Mapping[str, int]] = {}  # characters, by column, beyond which an import refuses a row
    is_html = True
    carried: Sequence[str] = ()  # other columns that an import requires, or resets if they are absent
    required: Sequence[Sequence[str]] = ()  # for each column that an import cannot do without, its names
    view_column: str | None = None  # names the storefront of a row among a product's `views`
    repeats_text = True  # whether each of a product's rows in an import has the text, or only the first
    blank_erases = True  # whether an import's empty cell erases the shop's value
    largest_import: int | None = None  # bytes
    separator = ","

    def __init__(self, given: Input, header: Sequence[str]) -> None:
        self.given = given
        self.header = {columns.plain(name): name for name in header}
        texts = [given.text_column] if given.text_column else self.usual_columns()
        self.text_column = next(iter(self.present([*texts, columns.TEXT])), None)

    @staticmethod
    @abstractmethod
    def is_export(header: Collection[str]) -> bool:
        """Whether these columns show the table to be this shop's."""

    def present(self, names: Iterable[str]) -> list[str]:
        """Those of these columns that the table has."""
        return [name for name in map(columns.plain, names) if name and name in self.header]

    @property
    def own_ids(self) -> list[str]:
        """The table's columns by which the shop finds a product, in the order in which it tries them."""
        return self.present(name for name in self.ids if name != "parent" or not self.given.layout)

    def usual_columns(self) -> Sequence[str]:
        """The names of the column for the wanted texts, if the user names none."""
        if limit := self.given.wanted.max_chars:
            return self.seo_titles if limit <= TITLE_CHARS else self.seo_descriptions
        return self.descriptions

    def is_seo(self, column: str | None) -> bool:
        return columns.plain(column) in map(columns.plain, (*self.seo_titles, *self.seo_descriptions))

    def main_descriptions(self) -> list[str]:
        """The table's columns that may hold a product's main description, the likeliest first."""
        return self.present(self.descriptions)[:1]

    @cached_property
    def sources(self) -> list[str]:
        """The columns of a product's old text, for a rewrite. The first that is filled counts.

        A short text or a translation is made from the main description. Any other rewrites its own column.
        """
        own, main, wanted = self.present([self.text_column or ""]), self.main_descriptions(), self.given.wanted
        if self.is_seo(self.given.text_column or self.text_column):
            return main
        if self.given.text_column and not own:  # it may be misspelt
            return []
        return (main or own) if wanted.max_chars or wanted.is_foreign else [*own, *main]

    def can_read(self) -> bool:
        """Whether the table has the columns that this layout `needs`."""
        return any(name in self.header for name in self.ids)

    @abstractmethod
    def key(self, row: Row) -> str:
        """The key by which a product's main row claims this row. Empty if the row stands alone."""

    def claims(self, row: Row) -> list[str]:
        """The keys of the rows that belong to the same product as this one."""
        return [self.key(row)]

    @abstractmethod
    def parts(self, first: Row, others: Sequence[Row]) -> Parts:
        """Decode a product from its main row, `first`, and the rows that it claims."""

    def attributes_in(self, column: str) -> list[Attribute]:
        """What would be read from some words in this column, which shows its field and its role."""
        parts = self.parts(Row(Place(column, 1), {column: "Some words."}), [])
        return list(chain(parts.shared, *parts.variants))

    def unescaped(self, column: str, cell: str) -> str:
        """A cell without any mark that the shop's exporter puts before it for a spreadsheet's sake."""
        return cell

    def skips(self, row: Row) -> str | None:
        """Why the row is not read, if it is not."""
        return None

    def text(self, row: Row, column: str | None = None) -> str:
        """The row's text, or the one in another `column`."""
        return row.get(column or self.text_column or "")

    def escaped_text(self, text: str) -> str:
        """The cell from which the shop imports this text: the reverse of `text`."""
        return text

    def language_of(self, column: str) -> str | None:
        """The code of the language that a column is for, if its name says."""
        return None

    def to_update(self, rows: Sequence[Row], views: Sequence[Row]) -> Sequence[Row]:
        """Those of a product's rows that an import needs."""
        return rows[:1]

    def hiding(self, views: Sequence[Row], column: str | None = None) -> list[Row]:
        """Those of a product's views whose text buyers see in the main storefront, in place of the product's own."""
        return []

    def needs_too(self, row: Row) -> Iterable[str]:
        """The columns beyond `carried` that an import needs because of this row."""
        return ()

    def obstacle(self, row: Row) -> str | None:
        """Why importing the product whose first row this is could change more than is meant, if it could."""
        return None

    def caveats(self, row: Row, views: Sequence[Row]) -> Iterator[str]:
        """Warnings about importing the product whose first row this is. Each continues "3 of its products".

        `views` are those that might hide what is imported.
        """
        return iter(())

    def described(self, row: Row) -> Iterator[tuple[str, str]]:
        """The filled columns that hold no text, with their cells."""
        return ((name, cell) for name, cell in row.filled.items() if name not in self._texts)

    @cached_property
    def _texts(self) -> set[str | None]:
        wanted = self.given.wanted
        others = self.main_descriptions() if wanted.rewrite or wanted.max_chars else []
        return {self.text_column, *(name for name in others if not self.given.asks_for(name))}
