"""The export that an import file is made from. It is read once, into a temporary database."""

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import Any

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.exports import changes, import_safety
from sayback.files.exports.families import Families
from sayback.files.exports.layout import Layout, Row
from sayback.files.exports.products import Product, Products
from sayback.files.input import SHOPS, Input
from sayback.files.reading import path_of, read_rows, source_name
from sayback.files.rows import format_of
from sayback.files.streams import STANDARD_INPUT
from sayback.files.writing import require_writable
from sayback.option_names import layout_option

Result = Mapping[str, Any]  # as `Result.to_dict` gives it
_MISMATCH = "Give the results of this export, all of them and in its order."


class Export:
    """A shop's export, for making the import file `path`. Creating it refuses a wrong source or path.

    Its temporary files last as long as `stack`.
    """

    def __init__(self, source: Input, path: Path, stack: ExitStack) -> None:
        self.name, self.path = source_name(source, "the export"), path
        _require_paths(source, path)
        self._visible = _Stored(source, stack)
        self.layout = self._visible.layout
        self.given = self.layout.given
        if self.layout.largest_import:
            import_safety.require_no_parts(path)
        may_hide = format_of(self.name) == "workbook" and not self.given.hidden
        self._whole = _Stored(dataclasses.replace(source, hidden=True), stack) if may_hide else self._visible

    def rows(self) -> Iterator[Row]:
        return self._visible.families.rows()

    def require_columns(self, *, has_ids_only: bool = False) -> None:
        """Refuse an export that lacks a column without which the shop imports no product."""
        for needed in (self.layout.ids, *(() if has_ids_only else self.layout.required)):
            if not self.layout.present(needed):
                cause = f"an import into {self.layout.shop} needs the column {' or '.join(needed)}"
                raise SaybackError(cause, "Export it too.", self.name)

    def require_nothing_hidden(self, *, needs_every_cell: bool = False) -> None:
        """Refuse a workbook if what it hides would change a visible product's import. Whole products may be hidden."""
        if self._whole is self._visible:
            return
        layout = self._whole.layout

        def imported(product: Product, reader: Layout) -> int:
            if needs_every_cell:
                return hash(repr([[row.filled for row in (*product.rows, *product.views)], product.attributes]))
            rows = reader.to_update(product.rows, product.views)
            names = [*layout.ids, *layout.carried, *chain.from_iterable(map(layout.needs_too, rows))]
            cells = [[row.get(name) for name in names] for row in rows]
            return hash(repr([cells, product.text or "", [reader.text(row) for row in rows]]))

        complete = {imported(product, layout) for product in self._whole.products()}
        for product in self._visible.products():
            if imported(product, self.layout) not in complete:
                cause = f"an import into {layout.shop} needs cells of this product that are in hidden rows or columns"
                remedy = f"Unhide them, or give {layout_option('hidden', True)}."
                raise SaybackError(cause, remedy, *product.rows[0].place)

    def mistaken_id(self, product: Product) -> str | None:
        """Why the shop would not find this product by its id, if it would not."""
        if self._whole.ids.are_shared(product.rows):
            return "another row of the export has the same id, so the shop would take them for one product"
        rows = self.layout.to_update(product.rows, ())
        return None if all(row.get(*self.layout.own_ids) for row in rows) else "the product has no id"

    def matched(self, results: Iterable[Result]) -> Iterator[tuple[Product, Result | None]]:
        """Each product with its result, which under `since` it may lack. Other products' results are refused."""
        results, may_lack = iter(results), self.given.since is not None
        result = next(results, None)
        for product in self._visible.products():
            ids = {column: cell for column, cell in product.kept.items() if columns.plain(column) in self.layout.ids}
            if result is not None and ids.items() <= result.get(columns.KEPT, {}).items():
                yield product, result
                result = next(results, None)
            elif may_lack:
                yield product, None
            elif result is None:
                raise SaybackError("there are fewer results than products", _MISMATCH, self.path)
            else:
                named = ", ".join(f"{column} {excerpt(cell)}" for column, cell in ids.items())
                raise SaybackError(f"the result is not that of {named}", _MISMATCH, *product.rows[0].place)
        if result is not None:
            raise SaybackError("there are more results than products", _MISMATCH, self.path)


class _Stored:
    def __init__(self, source: Input, stack: ExitStack) -> None:
        name = source_name(source, "the export")
        self._reader = Products(read_rows(source, name), source, name, lambda *_: None)
        if self._reader.layout is None or not self._reader.given.layout:
            shops = ", ".join(SHOPS)
            remedy = f"Give a shop's export that has products, and {layout_option('layout')} with one of {shops}."
            raise SaybackError("an import can be made only from an export", remedy, name)
        self.layout = self._reader.layout
        self.ids, self.families = import_safety.Ids(self.layout), stack.enter_context(closing(Families(self.layout)))
        self.families.store(self.ids.counting(self._reader.table(self.layout)))

    def products(self) -> Iterator[Product]:
        return self._reader.grouped(self.layout, self.families)


def _require_paths(source: Input, target: Path) -> None:
    if target.suffix.lower() != ".csv":
        raise SaybackError("a shop imports a .csv file", "Give the name that ending.", target)
    path = path_of(source)
    is_pipe = path is not None and (path == STANDARD_INPUT or (Path(path).exists() and not Path(path).is_file()))
    if is_pipe or isinstance(source.data, Iterator):
        cause = "an import is made by reading the export again"
        raise SaybackError(cause, "Give the export's path.", source_name(source, "the export"))
    inputs = [path_of(each) for each in (source, source.texts, source.since) if each is not None]
    for output in (target, changes.beside(target)):
        require_writable(output, *filter(None, inputs))
    changes.require_replaceable(changes.beside(target))
