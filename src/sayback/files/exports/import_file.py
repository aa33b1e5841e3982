"""Results as a file that a shop imports to update its descriptions, with a sheet of each before and after.

An import overwrites the columns that it has, even with blanks, and leaves the others alone. So the file has as few
columns as the shop allows, and does not reset any stock or price that has changed since the export.
"""

import csv
import dataclasses
import io
import logging
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.atomic import replacing
from sayback.files.cells import guard
from sayback.files.exports import import_safety
from sayback.files.exports.descriptions import as_checked, as_html, is_empty
from sayback.files.exports.layout import NAMES, Layout, Row
from sayback.files.exports.products import Product, Products
from sayback.files.input import SHOPS, Input
from sayback.files.reading import path_of, read_rows, source_name
from sayback.files.rows import format_of
from sayback.files.streams import STANDARD_INPUT
from sayback.files.writing import require_writable
from sayback.option_names import layout_option, option
from sayback.records.nested import parse_any
from sayback.text.markup import is_html, strip_markup

NEW, REPLACED, LEFT_ALONE = "new", "replaced", "left alone"
_MISMATCH = "Give the results of this export, all of them and in its order."

_log = logging.getLogger(__name__)


@dataclass
class Imported:
    """What `write_import` wrote, and what an import will do."""

    files: list[Path]  # to import: more than one where the shop limits a file's size
    sheet: Path  # each description before and after
    new: int = 0
    replaced: int = 0
    left_alone: Counter[str] = field(default_factory=Counter)  # products, by the reason
    fields: list[str] = field(default_factory=list)  # that the imported texts were written from

    @property
    def written(self) -> int:
        return self.new + self.replaced

    @property
    def products(self) -> int:
        return self.written + self.left_alone.total()


def sheet_beside(path: Path) -> Path:
    """Where an import file's sheet of changes goes."""
    return _beside(path, "changes")


def require_importable(source: Input, path: Path, *, replace: bool = False, language: str | None = None) -> None:
    """Refuse, before any work is done, what `write_import` would refuse.

    `language` is the code of the texts' language, such as "de". It is refused if the column may be in another.
    """
    export, layout, column = _open(source, path, replace)
    if language is None:
        return
    name, wanted = source_name(source, "the export"), layout.language_of(column)
    remedy = f"Name a column for texts in that language with {layout_option('text_column')}."
    if wanted and wanted != language:
        raise SaybackError(f"the texts would be in {language!r}, but {column!r} is for {wanted!r}", remedy, name)
    if not (wanted or language == "en" or export.given.text_column):
        cause = f"texts in {language!r} would go into {column!r}, which is in the shop's main language"
        raise SaybackError(cause, f"{remedy} If it is the main language, name that column.", name)


def write_import(
    source: Input,
    rows: Iterable[Mapping[str, Any]],
    path: Path,
    *,
    replace: bool = False,
    fallbacks: Collection[str] = (),
    warn: Callable[[str], None] | None = None,
) -> Imported:
    """Write an import file with the verified texts of the products that have no description, and its sheet.

    No file is changed unless all of them can be written.

    Args:
        source: The export, which is read again, with its layout.
        rows: A result for each of its products, in order, with `kept`, `text` and `verified`, as in `Result.to_dict`.
            With `by_hand`, the text is a person's edit of the description, and keeps its markup.
        path: The .csv file to write. For import.csv, the sheet is import.changes.csv, and any further parts are
            import.part2.csv and so on.
        replace: Also replace the descriptions that are not empty.
        fallbacks: The values of a result's `writer` whose texts are not imported.
        warn: Is told each caveat about the import. By default, they are logged.
    """
    export, layout, column = _open(source, path, replace)
    name = columns.plain(column)
    all_ids = import_safety.Ids(layout, _read(source, hidden=True).table(layout))
    ids = all_ids.columns
    takes_html = layout.is_html and import_safety.is_standard(layout, name)
    needed = dict.fromkeys(layout.carried)
    for row in export.table(layout):
        takes_html = takes_html or is_html(row.get(name))
        needed |= dict.fromkeys(layout.needs_too(row))
    copied = [*ids, *(each for each in needed if each in layout.header and each not in (*ids, name))]

    def is_new(product: Product, updated: Sequence[Row]) -> bool:
        old = (layout.text(row) for row in (*product.rows, *updated))
        return name in layout.header and all(is_empty(text, export.given) for text in old)

    def reason_to_leave(product: Product, result: Mapping[str, Any], updated: Sequence[Row]) -> str | None:
        if result["text"] == product.text:
            return "the text is the same"
        if all_ids.are_shared(product.rows):
            return "another row of the export has the same id, so the shop would take them for one product"
        if not (replace or is_new(product, updated)):
            return f"there is a description, and the text may lack its facts. {option('replace', True)} replaces it"
        if result.get("verified") is not True:
            return "the text is not verified"
        if result.get("writer") in fallbacks:
            return "the writer's own texts failed, and this one is a fallback"
        if not result.get("by_hand") and _words(result["text"]) == _words(product.rows[0].get(*NAMES)):
            return "the text is only the product's name"
        return layout.obstacle(updated[0]) if all(row.get(*ids) for row in updated) else "the product has no id"

    export, sheet_path = _read(source), sheet_beside(path)
    imported, caveats, fields = Imported([], sheet_path), Counter[str](), dict[str, None]()
    with ExitStack() as stack:
        parts = _Parts(path, layout, [*(layout.header[each] for each in copied), column], stack)
        sheet_file = stack.enter_context(replacing(sheet_path)).open("w", encoding="utf-8-sig", newline="")
        sheet = csv.writer(stack.enter_context(sheet_file))
        keys = [each for each in copied if each in (*ids, layout.view_column)]
        sheet.writerow([*(layout.header[each] for each in keys), *import_safety.SHEET_COLUMNS])
        for product, result in _matched(export.of(layout), rows, layout, path):
            updated = layout.to_update(product.rows, product.views)
            described, text = updated if layout.repeats_text else updated[:1], None
            if reason := reason_to_leave(product, result, updated):
                change = LEFT_ALONE
                imported.left_alone[reason] += 1
            else:
                stated = parse_any(result.get(columns.RECORD, product.record))
                text = (
                    result["text"]
                    if result.get("by_hand")
                    else as_checked(result["text"], [fact.value for fact in stated])
                )
                if takes_html and not (result.get("by_hand") and (product.text or is_html(text))):
                    text = as_html(text)
                cell = layout.escaped_text(text)
                parts.add([[*map(row.get, copied), cell if row in described else ""] for row in updated], updated[0])
                change = NEW if is_new(product, updated) else REPLACED
                imported.new += change == NEW
                imported.replaced += change == REPLACED
                caveats.update(layout.caveats(updated[0], product.views))
                fields |= dict.fromkeys(stated.by_field())
            for row in described:
                before = layout.text(row) or product.text or ""
                sheet.writerow(map(guard, [*map(row.get, keys), change, reason or "", before, text or before]))
        sheet_file.flush()
    for caveat, products in caveats.items():
        (warn or partial(_log.warning, "%s: %s", path))(f"{products:,} of its products {caveat}.")
    imported.files, imported.fields = parts.paths, list(fields)
    return imported


class _Parts:
    """Writes an import as files of the size that the shop takes. Each has the header, and only whole products."""

    def __init__(self, path: Path, layout: Layout, header: Sequence[str], stack: ExitStack) -> None:
        self._path, self._layout, self._stack = path, layout, stack
        self._header = self._encoded([header])
        self.paths: list[Path] = []
        self._file = self._start(path)

    def add(self, lines: Iterable[Sequence[str]], row: Row) -> None:
        """Add one product's lines. `row` is its first in the export."""
        content, limit = self._encoded(lines), self._layout.largest_import
        if limit and len(self._header) + len(content) > limit:
            cause = f"the product alone takes more than the {limit:,} bytes that {self._layout.shop} imports"
            raise SaybackError(cause, "Take it out of the export.", *row.place)
        if limit and self._file.tell() + len(content) > limit:
            self._file = self._start(_beside(self._path, f"part{len(self.paths) + 1}"))
        self._file.write(content)
        self._file.flush()  # a full disk must show before any file is put in place

    def _start(self, path: Path) -> IO[bytes]:
        self.paths.append(path)
        file = self._stack.enter_context(self._stack.enter_context(replacing(path)).open("wb"))
        file.write(self._header)
        return file

    def _encoded(self, lines: Iterable[Sequence[str]]) -> bytes:
        text = io.StringIO()
        csv.writer(text, delimiter=self._layout.separator, lineterminator="\n").writerows(lines)
        return text.getvalue().encode()


def _beside(path: Path, mark: str) -> Path:
    return path.with_name(f"{path.stem}.{mark}{path.suffix}")


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", strip_markup(text, ()).text.casefold())


def _read(source: Input, *, hidden: bool = False) -> Products:
    """The export from its start. With `hidden`, it has a workbook's hidden cells, and is not for publishing."""
    name = source_name(source, "the export")
    source = dataclasses.replace(source, hidden=True, use=None) if hidden else source
    return Products(read_rows(source, name), source, name, lambda *_: None)


def _open(source: Input, target: Path, replace: bool) -> tuple[Products, Layout, str]:
    """The export, its layout, and the column to write."""
    name, path = source_name(source, "the export"), path_of(source)
    if target.suffix.lower() != ".csv":
        raise SaybackError("a shop imports a .csv file", "Give the name that ending.", target)
    is_pipe = path is not None and (path == STANDARD_INPUT or (Path(path).exists() and not Path(path).is_file()))
    if is_pipe or isinstance(source.data, Iterator):
        raise SaybackError("an import is made by reading the export again", "Give the export's path.", name)
    sheet = sheet_beside(target)
    for output in (target, sheet):
        require_writable(output, *filter(None, [path, None if source.texts is None else path_of(source.texts)]))
    import_safety.require_own_sheet(sheet)
    export = _read(source)
    layout = export.layout
    if layout is None or not export.given.layout:
        remedy = (
            f"Give a shop's export that has products, and {layout_option('layout')} with one of {', '.join(SHOPS)}."
        )
        raise SaybackError("an import can be made only from an export", remedy, name)
    if layout.largest_import:
        import_safety.require_no_parts(target)
    if format_of(name) == "workbook" and not export.given.hidden:
        import_safety.require_nothing_hidden(_read(source), _read(source, hidden=True))
    for needed in (layout.ids, *layout.required):
        if not any(each in layout.header for each in needed):
            cause = f"an import into {layout.shop} needs the column {' or '.join(needed)}"
            raise SaybackError(cause, "Export it too.", name)
    if layout.text_column in (None, columns.TEXT):
        column = export.given.text_column or next(iter(layout.descriptions), None)
    else:
        column = layout.header[layout.text_column]
    if column is None:
        raise SaybackError("there is no description to set", f"Name it with {layout_option('text_column')}.", name)
    if columns.plain(column) in (*layout.ids, *layout.carried):
        raise SaybackError(f"an import must leave {column!r} as it is", "Name another column for the texts.", name)
    if columns.plain(column) not in layout.header:
        if layout.descriptions and not import_safety.is_standard(layout, column):
            raise SaybackError(f"there is no column {column!r}", "Export it too, or name another.", name)
        if not replace:
            cause = f"there is no column {column!r}, so nothing shows which products have a description"
            raise SaybackError(cause, f"Export it too, or give {option('replace', True)} to replace them all.", name)
    if not import_safety.is_for_texts(layout, column, _read(source).table(layout)):
        remedy = "Name a description, an SEO field, or an attribute of the shop's own that is empty or holds prose."
        raise SaybackError(f"{column!r} is no column for texts, so an import must leave it as it is", remedy, name)
    return export, layout, column


def _matched(
    products: Iterable[Product], results: Iterable[Mapping[str, Any]], layout: Layout, path: Path
) -> Iterator[tuple[Product, Mapping[str, Any]]]:
    """Each product with its result. Results that are not those of these products are refused."""
    for product, result in zip_longest(products, results):
        if product is None or result is None:
            cause = f"there are {'more' if product is None else 'fewer'} results than products"
            raise SaybackError(cause, _MISMATCH, path)
        for column, cell in product.kept.items():
            if columns.plain(column) in layout.ids and result.get(columns.KEPT, {}).get(column) != cell:
                cause = f"the result is not that of {column} {excerpt(cell)}"
                raise SaybackError(cause, _MISMATCH, *product.rows[0].place)
        yield product, result
