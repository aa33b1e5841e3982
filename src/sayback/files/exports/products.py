"""From a table's rows to its products, under the options `layout`, `group_by` and `columns`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from itertools import chain
from typing import Any, NamedTuple

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.cells import format_values
from sayback.files.exports import recognition
from sayback.files.exports.attributes import Attribute
from sayback.files.exports.choice import Choice, has_columns, held_until, maybe_private, unchosen
from sayback.files.exports.descriptions import is_empty
from sayback.files.exports.families import Families
from sayback.files.exports.grouped import Grouped
from sayback.files.exports.layout import NAMES, Layout, Row
from sayback.files.exports.variants import OPTIONS, merge, names_of
from sayback.files.frames import is_frame
from sayback.files.headers import SAMPLE
from sayback.files.input import ALL, Input
from sayback.files.item import Item, Place, Rows
from sayback.files.rows import format_of
from sayback.files.streams import is_file
from sayback.option_names import layout_option
from sayback.records.objects import is_blank, scalar


class Product(NamedTuple):
    rows: Sequence[Row]  # the rows that hold the product's ids and text
    record: dict[str, list[str]]
    text: str | None
    kept: dict[str, str]
    views: Sequence[Row]  # as in `Parts`
    attributes: Sequence[Attribute]  # the product's and its variants', be they facts or not


class Products:
    """Turns a source's rows into one row for each product.

    The first row is read on construction, to set `given` (the options, with any stored defaults) and `layout`.

    Args:
        rows: The raw rows of one source.
        given: The user's options.
        name: What messages call the source.
        warn: Called with a place and a warning.
        only_texts: Whether the caller wants no records, so that any file of texts will do.
    """

    def __init__(
        self, rows: Rows, given: Input, name: str, warn: Callable[[object, str], None], *, only_texts: bool = False
    ) -> None:
        first = next(rows, None)
        self._rows: Rows = chain([first] if first else [], rows)
        self._first: Mapping[Any, Any] = first[1] if first and isinstance(first[1], Mapping) else {}
        header = [str(key) for key in self._first]
        self._header, self._name, self._warn = header, name, warn
        # Items that were read before have passed all the checks here.
        self._has_facts = first is not None and not (only_texts or isinstance(first[1], Item))
        self._is_strict = bool(given.use and given.columns)  # a later export may lack a column that a model remembers
        self.given = given = recognition.with_defaults(given, header)
        self.layout = _layout(given, header, name, only_texts) if header else None
        self.advice = None if self.layout or given.layout else recognition.advice_by_columns(header)
        self._choice = Choice(given)
        self._left_out: dict[str, tuple[Place, str]] = {}
        self._unchosen: list[str] = []  # the shop's own attributes that are read as facts without being named

    @property
    def has_fixed_columns(self) -> bool:
        """Whether the first row shows every column, as it does in a table but need not in JSON."""
        return is_frame(self.given.data) or format_of(self._name) in ("table", "workbook", "parquet", "xml")

    def rows(self) -> Rows:
        """A row for each product, with the keys "record", "kept" and any "text". With no layout, rows pass through.

        Whatever the user has yet to choose, or has misspelt, is refused before the first row.
        """
        try:
            if self._has_facts and not (self.layout and self.given.layout):
                self._require_choice()
            if not self.layout:
                yield from self._as_they_are()
                return
            for product in self.of(self.layout):
                record = {field: each if each[1:] else each[0] for field, each in product.record.items()}
                text = {} if product.text is None else {columns.TEXT: product.text}
                kept = product.kept | ({columns.UNCHOSEN: format_values(self._unchosen)} if self._unchosen else {})
                yield product.rows[0].place, {columns.RECORD: record, columns.KEPT: kept} | text
        except SaybackError as error:
            raise error.at(self._name) from None

    def table(self, layout: Layout) -> Iterator[Row]:
        """The source's rows, with every cell as a string."""
        return as_table(self._rows, layout.unescaped)

    def of(self, layout: Layout) -> Iterator[Product]:
        """Group the rows into products under `layout`, and warn of the fields that are left out."""
        with closing(Families(layout)) as families:
            families.store(self._counting_skipped(layout))
            if self._has_facts and (self.given.layout or self.given.columns):
                self._survey(layout, families)
            yield from self.grouped(layout, families)
        for field, (place, reason) in self._left_out.items():
            self._warn(place, f"{field!r} is no fact of a product {reason}")

    def grouped(self, layout: Layout, families: Families) -> Iterator[Product]:
        """The products of rows that are stored already."""
        has_names = self.given.layout and any(name in layout.header for name in NAMES)
        for first, others in families:
            product = self._product(layout, first, others)
            if has_names and not (product.record or product.text or any(row.get(*NAMES) for row in product.rows)):
                self._warn(first.place, "skipped, as it has no name, facts or text, and so is no product")
            else:
                yield product

    def _require_choice(self) -> None:
        """Refuse to publish a shop's export without its layout, or to send any table, unless columns are chosen."""
        given = self.given
        if not self._header and (given.layout or given.group_by or given.unmatched(())):
            if given.use == "sent" or (given.publishes and not given.elsewhere):
                remedy = f"Give the records as a table, or only {layout_option('columns', ALL)}."
                raise SaybackError("this is no table, so no columns can be chosen", remedy)
            self._warn(self._name, "this is no table, so every item is read as it is")
        if given.columns or not given.publishes:
            return
        cells = record if isinstance(record := self._first.get(columns.RECORD), Mapping) else self._first
        if maker := recognition.maker_of(cells):
            shop = recognition.shop_of(self._header)
            cause = f"the columns are those of an export from {maker}, and each would be published, even a cost"
            advice = f"To read it as one, give {layout_option('layout', shop)}. " if shop else ""
            raise unchosen(cause, map(str, cells), given, advice)
        if given.use == "sent" and (is_file(given.data) or is_frame(given.data)):
            raise unchosen("every column would be sent to the writer's server", self._header, given)

    def _survey(self, layout: Layout, families: Families) -> None:
        """Look at every product's attributes, to refuse or warn of those that the user has yet to choose."""
        fields: dict[str, dict[str, None]] = {"fact": {}, "own": {}, "withheld": {}, "internal": {}}
        for first, others in families:
            parts = layout.parts(first, others)
            for each in chain(parts.shared, *parts.variants):
                is_kept = self._is_kept(each) or self.given.keeps(each.packed_in)
                if not (self._choice.has(*names_of(each)) or is_kept or self._is_learned(each)):
                    fields["fact" if each.role == "option" else each.role][each.field] = None
        for name in layout.header.values():  # a column may be empty
            self._choice.has(name)
        self._doubt_choice()
        if self.given.columns and not self.given.takes_all:
            return
        own = [] if self.given.takes_all else [field for field in fields["own"] if field not in fields["fact"]]
        error = maybe_private(own, fields["fact"])
        if own and self.given.publishes and not self.given.learned:
            raise error
        if own and self._takes_own:
            self._unchosen = own
            doubt = f"no text is written from the shop's own attributes until they are named: {', '.join(own)}"
            self._warn(self._name, f"{doubt}. {error.remedy}")
        if unread := [*([] if self._takes_own else own), *fields["withheld"]]:
            advice = f"To choose the facts, give {layout_option('columns')}."
            self._warn(self._name, f"not read as facts: {', '.join(unread)}. {advice}")

    def _doubt_choice(self) -> None:
        if doubt := self._choice.doubt(is_strict=self._is_strict):
            self._warn(self._name, doubt)

    def _as_they_are(self) -> Rows:
        given, rows = self.given, self._rows
        # Beside an export, a run's other files are records already, and `columns` has the export's names.
        if given.layout and (given.elsewhere or not given.publishes):
            yield from rows
            return
        if given.columns:
            rows = ((place, self._chosen(row, place)) for place, row in rows)
            if self._has_facts and self._header:
                rows = held_until(rows, lambda _: self.has_fixed_columns or self._choice.is_met)
                self._doubt_choice()
        if self.advice:
            self._warn(self._name, self.advice)
        is_watched = not self.advice and format_of(self._name) in ("table", "workbook")
        for number, (place, row) in enumerate(rows):
            is_sampled = is_watched and number < SAMPLE
            if is_sampled and isinstance(row, Mapping) and (advice := recognition.advice_by_cells(row, given)):
                is_watched = False
                self._warn(place, advice)
            yield place, row

    def _chosen(self, row: object, place: Place) -> object:
        given = self.given
        if given.publishes and self._header and not (given.takes_all or has_columns(row)):
            cause = "this record is not in columns, so none of its facts can be left out"
            raise SaybackError(cause, f"Give it as fields, or give {layout_option('columns', ALL)}.", *place)
        return self._choice.of_row(row) if isinstance(row, Mapping) else row

    def _counting_skipped(self, layout: Layout) -> Iterator[Row]:
        skipped: dict[str, tuple[Place, int]] = {}
        for row in self.table(layout):
            if reason := layout.skips(row):
                place, count = skipped.get(reason, (row.place, 0))
                skipped[reason] = place, count + 1
            yield row
        for reason, (place, count) in skipped.items():
            self._warn(place, f"skipped, as {reason} ({count:,} such rows)")

    def _product(self, layout: Layout, first: Row, others: Sequence[Row]) -> Product:
        rows, shared, variants, views = layout.parts(first, others)
        place = rows[0].place

        def left_out(field: str, reason: str) -> None:
            self._left_out.setdefault(field, (place, reason))

        try:
            record = merge(self._facts(shared), list(map(self._facts, variants)), self.given, left_out)
        except SaybackError as error:
            raise error.at(*place) from None
        attributes, kept = list(chain(shared, *variants)), {}
        for name in (*layout.ids, *self.given.keep):
            if (column := columns.plain(name)) in layout.header:
                kept[layout.header[column]] = _as_cell(row.filled[column] for row in rows if column in row.filled)
            elif name in self.given.keep and (
                found := [each for each in attributes if column in map(columns.plain, names_of(each))]
            ):
                kept[name] = _as_cell(value for each in found for value in each.values)
        return Product(rows, record, self._text(layout, rows, views), kept, views, attributes)

    def _text(self, layout: Layout, rows: Sequence[Row], views: Sequence[Row]) -> str | None:
        """A product's text or, for a rewrite, the old one to write from. None if there is no column for it."""
        rewrites = self.given.wanted.rewrite
        names = layout.sources if rewrites else layout.present([layout.text_column or ""])
        for name in names:
            texts = list(dict.fromkeys(filter(None, (layout.text(row, name) for row in rows))))
            if texts[1:]:
                self._warn(self._name, "where the rows of one product have different texts, the first is read")
            if rewrites:
                texts += (layout.text(row, name) for row in layout.hiding(views, name))
                texts = [text for text in texts if not is_empty(text, self.given)]
            if texts:
                return texts[0]
        return "" if names else None

    def _facts(self, attributes: Sequence[Attribute]) -> list[Attribute]:
        facts = []
        for each in filter(self._is_fact, attributes):
            cells: list[Any] = [self.given.values_of(each.column, value) for value in each.values]
            if values := [value for cell in cells if cell for value in (cell if isinstance(cell, list) else [cell])]:
                facts.append(each._replace(values=values))
        return facts

    def _is_fact(self, each: Attribute) -> bool:
        if self._is_kept(each):
            return False
        if self.given.columns and self._choice.has(*names_of(each)):
            return True
        if (self.given.columns and not self.given.takes_all) or self.given.keeps(each.packed_in):
            return False
        return each.role in ("fact", "option") or (each.role == "own" and (self._takes_own or self._is_learned(each)))

    @property
    def _takes_own(self) -> bool:
        """Whether a shop's own attributes are facts unnamed. A check publishes nothing, and needs them all."""
        return self.given.takes_all or (self.given.use == "examined" and not self.given.learned)

    def _is_kept(self, each: Attribute) -> bool:
        return bool(self.given.keep) and any(map(self.given.keeps, names_of(each)))

    def _is_learned(self, each: Attribute) -> bool:
        field = columns.plain(each.field)
        return each.role == "own" and not self.given.learned.isdisjoint((field, field + OPTIONS))


def as_table(rows: Rows, unescaped: Callable[[str, str], str] = lambda _, cell: cell) -> Iterator[Row]:
    """Raw rows with every cell as a string. `unescaped` is given each column's name and its cell."""
    for place, row in rows:
        try:
            if not isinstance(row, Mapping):
                raise SaybackError(f"{excerpt(row)} is no row of a table", "Give every item the same form.")
            yield Row(place, {str(name): unescaped(str(name), _as_text(cell, name)) for name, cell in row.items()})
        except SaybackError as error:
            raise error.at(*place) from None


def _layout(given: Input, header: Sequence[str], name: str, only_texts: bool) -> Layout | None:
    if not (given.layout or given.group_by):
        return None
    found = f"It has {excerpt(', '.join(header), 200)}."
    if not given.layout:
        if (grouped := Grouped(given, header)).can_read():
            return grouped
        if only_texts or "problems" in map(columns.plain, header):
            return None
        raise SaybackError(f"there is no column {given.group_by!r} to group by", f"Name another. {found}", name)
    if recognition.is_result(header):
        return None
    kind, shop = recognition.LAYOUTS[given.layout], recognition.shop_of(header)
    if shop and not kind.is_export(set(map(columns.plain, header))):
        cause = f"this is an export from {recognition.LAYOUTS[shop].shop}, not {kind.shop}"
        raise SaybackError(cause, f"Give {layout_option('layout', shop)}.", name)
    try:
        layout = kind(given, header)
    except SaybackError as error:
        raise error.at(name) from None
    if not layout.can_read():
        if only_texts:
            return None
        remedy = f"{found} Export it again, or leave out {layout_option('layout')}."
        raise SaybackError(f"an export from {kind.shop} needs the column {kind.needs}", remedy, name)
    return layout


def _as_cell(values: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(values))
    return format_values(distinct) if distinct[1:] else "".join(distinct)


def _as_text(cell: Any, column: str) -> str:
    if isinstance(cell, list | tuple):
        return format_values([scalar(value, column) for value in cell if value is not None]) if cell else ""
    return "" if is_blank(cell) else scalar(cell, column).strip()
