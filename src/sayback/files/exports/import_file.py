"""Results as a file that a shop imports to update its descriptions.

An import overwrites the columns that it has, even with blanks, and leaves the others alone. So the file has as few
columns as the shop allows, and does not reset any stock or price that has changed since the export.
"""

import csv
import html
import logging
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import zip_longest
from pathlib import Path
from typing import Any, NamedTuple

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.atomic import replacing
from sayback.files.exports.layout import Layout, Row
from sayback.files.exports.products import Product, Products
from sayback.files.input import SHOPS, Input
from sayback.files.reading import path_of, read_rows, source_name
from sayback.files.streams import STANDARD_INPUT
from sayback.files.writing import require_writable
from sayback.option_names import layout_option
from sayback.records.nested import parse_any
from sayback.text.markup import is_html, strip_markup

# Characters to write as entities, since a shop would take them for an escape, a template directive or a shortcode.
_INERT = {ord(mark): f"&#{ord(mark)};" for mark in "\\{["}
_BREAK = re.compile(r"\n[^\S\n]*\n|</(?:p|div|li|h[1-6])>", re.IGNORECASE)
_MISMATCH = "Give the results of this export, all of them and in its order."

_log = logging.getLogger(__name__)


class Imported(NamedTuple):
    written: int  # products in the file
    products: int  # in the export
    fields: list[str]  # that the file's texts state


def require_importable(source: Input, target: Path) -> None:
    """Refuse, before any work is done, what `write_import` would refuse."""
    _open(source, target)


def write_import(source: Input, results: Iterable[Mapping[str, Any]], target: Path) -> Imported:
    """Write an import file, atomically, with the verified texts that differ from the export's.

    Args:
        source: The export, which is read again, with its layout.
        results: One for each of its products, in order, as `Result.to_dict` gives them.
        target: The .csv file to write.
    """
    export, layout, column = _open(source, target)
    name = columns.plain(column)
    takes_html = layout.is_html and name in map(columns.plain, (*layout.descriptions, *layout.other_html))
    ids = [each for each in layout.ids if each in layout.header and each != "parent"]
    copied = [*ids, *(each for each in layout.carried if each in layout.header)]

    def watched() -> Iterator[Row]:  # every row is seen before the first product is made
        nonlocal takes_html
        for row in export.table():
            takes_html = takes_html or is_html(row.get(name))
            yield row

    written, count, doubts, fields = 0, 0, Counter[str](), dict[str, None]()
    with replacing(target) as temporary, temporary.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=layout.separator, lineterminator="\n")
        writer.writerow([*(layout.header[each] for each in copied), column])
        for product, result in zip_longest(export.of(layout, watched()), results):
            count += 1
            if product is None or result is None:
                cause = f"there are {'more' if product is None else 'fewer'} results than products"
                raise SaybackError(cause, _MISMATCH, target)
            _require_match(product, result, layout)
            if result.get("verified") is not True or result["text"] == product.text:
                continue
            rows = layout.to_update(product.rows)
            if not all(row.get(*ids) for row in rows):
                doubts["have no id, so they are left out"] += 1
                continue
            if caveat := layout.caveat(rows[0]):
                doubts[caveat] += 1
            fields |= dict.fromkeys(product.record)
            text = _as_checked(result["text"], [fact.value for fact in parse_any(result[columns.RECORD])])
            writer.writerows([*map(row.get, copied), _as_html(text) if takes_html else text] for row in rows)
            written += 1
    for doubt, products in doubts.items():
        _log.warning("%s: %s of the verified products %s.", target, f"{products:,}", doubt)
    return Imported(written, count, list(fields))


def _open(source: Input, target: Path) -> tuple[Products, Layout, str]:
    """The export, its layout, and the column to write."""
    name, path = source_name(source, "the export"), path_of(source)
    if target.suffix.lower() != ".csv":
        raise SaybackError("a shop imports a .csv file", "Give the name that ending.", target)
    require_writable(target, *filter(None, [path]))
    is_pipe = path is not None and (path == STANDARD_INPUT or (Path(path).exists() and not Path(path).is_file()))
    if is_pipe or isinstance(source.data, Iterator):
        raise SaybackError("an import is made by reading the export again", "Give the export's path.", name)
    export = Products(read_rows(source, name), source, name, lambda *_: None)
    layout = export.layout
    if layout is None or not export.given.layout:
        remedy = (
            f"Give a shop's export that has products, and {layout_option('layout')} with one of {', '.join(SHOPS)}."
        )
        raise SaybackError("an import can be made only from an export", remedy, name)
    for needed in (layout.ids, *([["title"]] if "title" in layout.carried else [])):
        if not any(each in layout.header for each in needed):
            cause = f"an import into {layout.shop} needs the column {' or '.join(needed)}"
            raise SaybackError(cause, "Export it too.", name)
    if layout.text_column in (None, columns.TEXT):
        column = export.given.text_column or next(iter(layout.descriptions), None)
    else:
        column = layout.header[layout.text_column]
    known = {*layout.header, *map(columns.plain, (*layout.descriptions, *layout.other_html))}
    if column and layout.descriptions and columns.plain(column) not in known:
        raise SaybackError(f"there is no column {column!r}", "Export it too, or name another.", name)
    if column is None:
        raise SaybackError("there is no description to set", f"Name it with {layout_option('text_column')}.", name)
    return export, layout, column


def _require_match(product: Product, result: Mapping[str, Any], layout: Layout) -> None:
    for column, cell in product.kept.items():
        if columns.plain(column) in layout.ids and result.get(columns.KEPT, {}).get(column) != cell:
            raise SaybackError(f"the result is not that of {column} {excerpt(cell)}", _MISMATCH, *product.rows[0].place)


def _as_checked(text: str, values: Iterable[str]) -> str:
    """The text as the checks read it, without markup, and with a blank line wherever a paragraph ended."""
    plain = strip_markup(text, values)

    def space(found: re.Match[str]) -> str:
        if found.start() == 0 or found.end() == len(plain.text):
            return ""
        start, end = plain.origin(found.start() - 1, found.end() + 1)
        return "\n\n" if _BREAK.search(text, start, end) else found[0]

    return re.sub(r"\s+", space, plain.text)


def _as_html(text: str) -> str:
    r"""
    >>> _as_html("Salt & pepper.\nTwo mills.\n\n<3")
    '<p>Salt &amp; pepper.<br>Two mills.</p><p>&lt;3</p>'
    """
    escaped = html.escape(text, quote=False).translate(_INERT)
    paragraphs = re.split(r"\n{2,}", "\n".join(line.strip() for line in escaped.splitlines()))
    return "".join("<p>" + paragraph.replace("\n", "<br>") + "</p>" for paragraph in paragraphs)
