"""Shopify: a row for each variant or image, of which the first has the product's own cells."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.exports.attributes import Attribute, attribute, custom, measure, option, option_field, readable
from sayback.files.exports.layout import Layout, Parts, Row

_HANDLES = ("handle", "url handle")
_FIELDS = {"title": "name", "vendor": "vendor", "type": "type"}
_OF_VARIANT = re.compile(r"(?:variant|option[123]|price|compare.at|sku|barcode|cost|weight|inventory|unit price)\b")
_OPTION = re.compile(r"(option[123]) (name|value|linked to)")
METAFIELD = re.compile(r"(.+) \((product\.metafields\.[^.]+\.[^.]+)\)")
_PUBLISHED = ("published", "published on online store")
_OPTION_COLUMNS = [f"option{number} {part}" for number in "123" for part in ("name", "value", "linked to")]
_CODES = ("variant sku", "sku", "variant barcode", "barcode")  # exported with an apostrophe before their digits
TAXONOMY = "product.metafields.shopify."
_COLORS = f"{TAXONOMY}color-pattern"
_HANDLE = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)+")


class Shopify(Layout):
    shop, needs = "Shopify", "Handle or URL handle"
    ids = _HANDLES
    descriptions = ("Body (HTML)", "Description")
    seo_titles, seo_descriptions = ("SEO Title",), ("SEO Description",)
    # Without its status a draft becomes active, and without its options a product loses its variants.
    carried = ("title", *_PUBLISHED, "status", *_OPTION_COLUMNS)
    required = (("title",), ("option1 name",), ("option1 value",), ("status", *_PUBLISHED))
    repeats_text = False
    largest_import = 15_000_000

    @staticmethod
    def is_export(header: Collection[str]) -> bool:
        marks = ("body (html)", "option1 value", "variant sku", "image src", "product image url", "vendor")
        return any(name in header for name in _HANDLES) and any(name in header for name in marks)

    def unescaped(self, column: str, cell: str) -> str:
        return cell.removeprefix("'") if columns.plain(column) in _CODES else cell

    def key(self, row: Row) -> str:
        return row.get(*_HANDLES)

    def parts(self, first: Row, others: Sequence[Row]) -> Parts:
        rows = sorted([first, *others], key=lambda row: not row.get("title"))
        if "title" in self.header and not rows[0].get("title") and any(row.get("option1 value") for row in rows):
            cause = f"this is a variant, but no row with its handle {excerpt(self.key(first))} has a title"
            raise SaybackError(
                cause, "Give it exactly its product's handle, or export the product again.", *first.place
            )
        own = [list(self._attributes(row, rows[0])) for row in rows]
        shared = [each for each in own[0] if each.role != "option" and not _OF_VARIANT.match(each.column)]
        variants = [each for row, each in zip(rows, own, strict=True) if row.get("option1 value")]
        return Parts(rows, shared, variants or [each for each in own if any(one.role != "internal" for one in each)])

    def to_update(self, rows: Sequence[Row], views: Sequence[Row]) -> Sequence[Row]:
        """The product's first row and every variant's, but none that only adds an image."""
        return [rows[0], *(row for row in rows[1:] if row.get("option1 value"))]

    def needs_too(self, row: Row) -> Iterable[str]:
        """The metafields from which linked options take their values."""
        linked = [f"({key.casefold()})" for number in "123" if (key := row.get(f"option{number} linked to"))]
        return [name for key in linked for name in self.header if name.endswith(key)]

    def obstacle(self, row: Row) -> str | None:
        if not row.get("title"):
            return "the export lacks the row with the product's title"
        if not row.get("status") and row.get(*_PUBLISHED).casefold() != "true":
            return "the product is unpublished and has no Status in the export, so an import would make it active"
        return None

    def caveats(self, row: Row, views: Sequence[Row]) -> Iterator[str]:
        if not row.get("status"):
            yield "are published but have no Status in the export, so an import makes them active"

    def _attributes(self, row: Row, product: Row) -> Iterator[Attribute]:
        linked = {product.get(f"option{number} linked to") for number in "123"}
        is_whole = any(name in self.header for name in ("title", "body (html)", "option1 value"))
        for name, cell in self.described(row):
            if name in _FIELDS:
                yield attribute(name, [cell], "fact", _FIELDS[name])
            elif part := _OPTION.fullmatch(name):
                label = product.get(f"{part[1]} name")
                if part[2] == "value" and label.casefold() not in ("", "title"):
                    field = option_field(label)
                    made = option(name, [cell], f"variant {field}" if field in _FIELDS.values() else field)
                    key = product.get(f"{part[1]} linked to")
                    yield in_words(made, key) if key else made
                elif part[2] == "value" and cell.casefold() != "default title":  # "Title" is an option with no name
                    yield attribute(name, [cell], "withheld", "variant")
            elif found := METAFIELD.fullmatch(name):
                if found[2] in linked:
                    continue
                if found[2].startswith(TAXONOMY):  # these describe products. Others may hold anything
                    yield in_words(custom(name, cell.split(";"), readable(found[1]), "fact"), found[2])
                else:
                    yield custom(name, cell.split(";"), readable(found[1]))
            elif name == "product category" and cell != "Uncategorized":
                yield attribute(name, [cell.rpartition(">")[2]], "internal" if row.get("type") else "fact", "category")
            elif name in ("variant grams", "weight value (grams)"):  # for postage, and 0 where none was entered
                yield attribute(name, [each for each in measure(cell, "g") if each != "0 g"], "internal", "weight")
            elif name == "tags":
                yield attribute(name, cell.split(","), "internal")
            elif is_whole or name in _HANDLES or name.startswith(("image ", "variant ")):
                yield attribute(name, cell, "internal", readable(name.removeprefix("variant ")))
            else:
                yield custom(name, cell)


def in_words(made: Attribute, key: str) -> Attribute:
    """The attribute with words for its values, which are the handles of the metafield `key`'s entries.

    A handle has a hyphen for each space or mark in its label, and ends in a number if it was taken. So the one in
    `10-5` may be a point, a slash or a dash, and such a value is not legible. Only a color is read without its number.

    >>> in_words(attribute("a", ["navy-blue", "black-1", "v-neck"], "fact"), _COLORS).values
    ['navy blue', 'black', 'v-neck']
    """
    words = []
    for value in made.values:
        if _HANDLE.fullmatch(value):
            bare = re.sub(r"(?<=[a-z])-[1-9]$", "", value) if key == _COLORS else value
            if re.search(r"[0-9]-[0-9]|-[0-9]+$", bare):
                return made._replace(values=[value], is_legible=False)
            words.append(re.sub(r"(?<=\w\w)-(?=\w\w)|(?<=[0-9])-|-(?=[0-9])", " ", bare))
        else:
            words.append(value)
    return made._replace(values=list(dict.fromkeys(words)))
