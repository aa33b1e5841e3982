"""From a table's rows to its products, under the options `layout`, `group_by` and `columns`."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.cells import format_values
from sayback.files.exports import recognition
from sayback.files.exports.attributes import Attribute, readable
from sayback.files.exports.choice import Choice
from sayback.files.exports.families import families
from sayback.files.exports.grouped import Grouped
from sayback.files.exports.layout import Layout, Row
from sayback.files.exports.variants import OPTIONS, merge
from sayback.files.headers import SAMPLE
from sayback.files.input import Input
from sayback.files.item import Place, Rows
from sayback.files.rows import format_of
from sayback.option_names import layout_option
from sayback.records.objects import is_blank, scalar


class Product(NamedTuple):
    rows: Sequence[Row]  # the rows that hold the product's ids and text
    record: dict[str, list[str]]
    text: str | None
    kept: dict[str, str]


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
        self._rows = chain([first] if first else [], rows)
        header = [str(key) for key in first[1]] if first and isinstance(first[1], Mapping) else []
        self._name, self._warn, self._has_facts = name, warn, bool(header) and not only_texts
        self.given = given = recognition.with_defaults(given, header)
        self.layout = _layout(given, header, name, only_texts) if header else None
        if first and not (header or only_texts) and (given.layout or given.group_by or given.columns):
            warn(name, "this is no table, so every item is read as it is")
        self.advice = None if self.layout or given.layout else recognition.advice_by_columns(header)
        self._choice = Choice(given)
        self._withheld: dict[str, None] = {}
        self._differing: dict[str, Place] = {}

    def rows(self) -> Rows:
        """A row for each product, with the keys "record", "kept" and any "text". With no layout, rows pass through."""
        if self.layout:
            for product in self.of(self.layout, self.table()):
                record = {field: each if each[1:] else each[0] for field, each in product.record.items()}
                text = {} if product.text is None else {columns.TEXT: product.text}
                yield product.rows[0].place, {columns.RECORD: record, columns.KEPT: product.kept} | text
        elif self.given.layout:
            yield from self._rows
            return
        else:
            yield from self._as_they_are()
        try:
            if self._has_facts and (doubt := self._choice.doubt()):
                self._warn(self._name, doubt)
        except SaybackError as error:
            raise error.at(self._name) from None

    def table(self) -> Iterator[Row]:
        """The source's rows, with every cell as a string."""
        for place, row in self._rows:
            try:
                if not isinstance(row, Mapping):
                    raise SaybackError(f"{excerpt(row)} is no row of a table", "Give every item the same form.")
                yield Row(place, {str(name): _as_text(cell, name) for name, cell in row.items()})
            except SaybackError as error:
                raise error.at(*place) from None

    def of(self, layout: Layout, rows: Iterable[Row]) -> Iterator[Product]:
        """Group `rows` into products under `layout`, and then warn of the fields that were left out."""
        for first, others in families(self._unskipped(layout, rows), layout):
            yield self._product(layout, first, others)
        for name in layout.header.values():  # a column may be empty
            self._choice.has(name)
        for field, place in self._differing.items():
            self._warn(place, f"{field!r} is no fact of a product whose rows differ in it, as this one's do")
        if self._withheld and self._has_facts:
            remedy = f"To choose the facts, give {layout_option('columns')}."
            self._warn(self._name, f"not read as facts: {', '.join(self._withheld)}. {remedy}")

    def _as_they_are(self) -> Rows:
        if self.advice:
            self._warn(self._name, self.advice)
        is_watched = not self.advice and format_of(self._name) in ("table", "workbook")
        for number, (place, row) in enumerate(self._rows):
            if isinstance(row, Mapping):
                row = self._choice.of_row(row) if self.given.columns else row
                if is_watched and number < SAMPLE and (advice := recognition.advice_by_cells(row, self.given)):
                    is_watched = False
                    self._warn(place, advice)
            yield place, row

    def _unskipped(self, layout: Layout, rows: Iterable[Row]) -> Iterator[Row]:
        skipped: dict[str, tuple[Place, int]] = {}
        for row in rows:
            if reason := layout.skips(row):
                place, count = skipped.get(reason, (row.place, 0))
                skipped[reason] = place, count + 1
            else:
                yield row
        for reason, (place, count) in skipped.items():
            self._warn(place, f"skipped, as {reason} ({count:,} such rows)")

    def _product(self, layout: Layout, first: Row, others: Sequence[Row]) -> Product:
        rows, shared, variants = layout.parts(first, others)
        place = rows[0].place

        def left_out(field: str) -> None:
            self._differing.setdefault(field, place)

        try:
            record = merge(self._facts(shared), list(map(self._facts, variants)), self.given, left_out)
        except SaybackError as error:
            raise error.at(*place) from None
        texts = list(dict.fromkeys(filter(None, map(layout.text, rows))))
        if texts[1:]:
            self._warn(self._name, "where the rows of one product have different texts, the first is read")
        kept = {}
        for name in map(columns.plain, (*layout.ids, *self.given.keep)):
            if name in layout.header:
                cells = list(dict.fromkeys(row.filled[name] for row in rows if name in row.filled))
                kept[layout.header[name]] = format_values(cells) if cells[1:] else "".join(cells)
        return Product(rows, record, "".join(texts[:1]) if layout.text_column else None, kept)

    def _facts(self, attributes: Sequence[Attribute]) -> list[Attribute]:
        facts = []
        for each in filter(self._is_fact, attributes):
            cells: list[Any] = [self.given.values_of(each.column, value) for value in each.values]
            if values := [value for cell in cells if cell for value in (cell if isinstance(cell, list) else [cell])]:
                facts.append(each._replace(values=values))
        return facts

    def _is_fact(self, each: Attribute) -> bool:
        if self.given.keeps(each.column):
            return False
        if self.given.columns:
            return self._choice.has(each.field, each.field + OPTIONS, each.column, readable(each.column))
        if each.role == "withheld":
            self._withheld[each.field] = None
        return each.role in ("fact", "option")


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


def _as_text(cell: Any, column: str) -> str:
    if isinstance(cell, list | tuple):
        return format_values([scalar(value, column) for value in cell if value is not None]) if cell else ""
    return "" if is_blank(cell) else scalar(cell, column).strip()
