"""What keeps an import from doing harm: to the files beside it, to a column that is not for texts, or to a product."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.exports.layout import Layout, Row
from sayback.files.exports.products import Product, Products
from sayback.files.item import Place
from sayback.option_names import layout_option

SHEET_COLUMNS = ("change", "reason", "before", "after")  # the last columns of the sheet of changes
_FOR_SEARCH_ENGINES = re.compile(r"(?:seo |meta_)(?:title|description)")  # as Shopify and Magento name them
_CUSTOM_FIELD = "meta: "  # in WooCommerce
_TWO_WORDS = re.compile(r"[^\W\d_]{2}\W+[^\W\d_]{2}")


def require_no_parts(path: Path) -> None:
    """Refuse an import file if a file beside it is named like one of its further parts."""
    part = re.compile(rf"{re.escape(path.stem)}\.part(?!1\.)[1-9][0-9]*{re.escape(path.suffix)}", re.IGNORECASE)
    if names := sorted(file.name for file in path.parent.glob("*") if part.fullmatch(file.name)):
        cause = f"{', '.join(names)} would be replaced by a part of this import, or be taken for one"
        raise SaybackError(cause, "Name another import file, or remove the parts of an earlier import.", path)


def require_own_sheet(path: Path) -> None:
    """Refuse to replace a file with the sheet of changes, unless it is such a sheet."""
    if path.is_file():
        with path.open("rb") as file:
            header = file.readline().rstrip()
        if not header.endswith(",".join(SHEET_COLUMNS).encode()):
            cause = "the import's sheet of changes would replace this file, which is no such sheet"
            raise SaybackError(cause, "Move it, or name another import file.", path)


def is_standard(layout: Layout, column: str) -> bool:
    """Whether the column is one of those that the shop itself has for a description."""
    return columns.plain(column) in map(columns.plain, (*layout.descriptions, *layout.other_html))


def is_for_texts(layout: Layout, column: str, rows: Iterable[Row]) -> bool:
    """Whether a column is one of the shop's for texts, or an attribute of its own that is empty or has prose.

    Every other column means something to the shop, as a price or a stock level does, even while it is empty.
    """
    name = columns.plain(column)
    if is_standard(layout, name) or _FOR_SEARCH_ENGINES.fullmatch(name):
        return True
    reader = type(layout)(layout.given, list((layout.header | {name: column}).values()))
    reader.text_column = None  # so that it reads the column as an attribute, and gives its role
    parts = reader.parts(Row(Place(column, 1), {column: "Some words."}), [])
    roles = {attribute.role for attribute in chain(parts.shared, *parts.variants)}
    if roles != {"own"} and not name.startswith(_CUSTOM_FIELD):
        return False
    is_prose = {bool(_TWO_WORDS.search(cell)) for row in rows if (cell := row.get(name))}
    return is_prose != {False}


def require_nothing_hidden(visible: Products, whole: Products) -> None:
    """Refuse a workbook if what it hides would change the import of a visible product. Whole products may be hidden."""
    seen, layout = visible.layout, whole.layout
    if seen is None or layout is None:
        return

    def imported(product: Product, reader: Layout) -> int:
        rows = reader.to_update(product.rows, product.views)
        names = [*layout.ids, *layout.carried, *chain.from_iterable(map(layout.needs_too, rows))]
        cells = [[row.get(name) for name in names] for row in rows]
        return hash(repr([cells, product.text or "", [reader.text(row) for row in rows]]))

    complete = {imported(product, layout) for product in whole.of(layout)}
    for product in visible.of(seen):
        if imported(product, seen) not in complete:
            cause = f"an import into {layout.shop} needs cells of this product that are in hidden rows or columns"
            raise SaybackError(cause, f"Unhide them, or give {layout_option('hidden', True)}.", *product.rows[0].place)


class Ids:
    """Counts the ids in an export's rows. A shop finds a row's product by its first id, in any letter case."""

    def __init__(self, layout: Layout, rows: Iterable[Row]) -> None:
        self.columns = [name for name in layout.ids if name in layout.header and name != "parent"]
        self._first, self._all = self._counts(row for row in rows if not layout.skips(row))

    def are_shared(self, rows: Sequence[Row]) -> bool:
        """Whether the shop would take some other row of the export for the product that has these rows."""
        first, every = self._counts(rows)
        return any(self._all[key] > every[key] for key in first) or any(self._first[key] > first[key] for key in every)

    def _counts(self, rows: Iterable[Row]) -> tuple[Counter[tuple[str, str]], Counter[tuple[str, str]]]:
        first, every = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for row in rows:
            ids = [(name, row.get(name).casefold()) for name in self.columns if row.get(name)]
            first.update(ids[:1])
            every.update(ids)
        return first, every
