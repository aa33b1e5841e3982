"""Shopify: a row for each variant or image, of which the first has the product's own cells."""

import re
from collections.abc import Collection, Iterator, Sequence

from sayback.files.exports.attributes import Attribute, attribute, custom, measure, readable
from sayback.files.exports.layout import Layout, Parts, Row

_HANDLES = ("handle", "url handle")
_FIELDS = {"title": "name", "vendor": "vendor", "type": "type"}
_OF_VARIANT = re.compile(r"(?:variant|option[123]|price|compare.at|sku|barcode|cost|weight|inventory|unit price)\b")
_OPTION = re.compile(r"(option[123]) (name|value|linked to)")
_METAFIELD = re.compile(r"(.+) \((product\.metafields\.([^.]+)\.[^.]+)\)")


class Shopify(Layout):
    shop, needs = "Shopify", "Handle or URL handle"
    ids = _HANDLES
    descriptions = ("Body (HTML)", "Description")
    carried = ("title", "published", "published on online store", "status")

    @staticmethod
    def is_export(header: Collection[str]) -> bool:
        marks = ("body (html)", "option1 value", "variant sku", "image src", "product image url", "vendor")
        return any(name in header for name in _HANDLES) and any(name in header for name in marks)

    def key(self, row: Row) -> str:
        return row.get(*_HANDLES)

    def parts(self, first: Row, others: Sequence[Row]) -> Parts:
        rows = sorted([first, *others], key=lambda row: not row.get("title"))
        own = [list(self._attributes(row, rows[0])) for row in rows]
        shared = [each for each in own[0] if each.role != "option" and not _OF_VARIANT.match(each.column)]
        variants = [each for row, each in zip(rows, own, strict=True) if row.get("option1 value")]
        return Parts(rows, shared, variants or [each for each in own if any(one.role != "internal" for one in each)])

    def _attributes(self, row: Row, product: Row) -> Iterator[Attribute]:
        linked = {product.get(f"option{number} linked to") for number in "123"}
        is_whole = any(name in self.header for name in ("title", "body (html)", "option1 value"))
        for name, cell in self.described(row):
            if name in _FIELDS:
                yield attribute(name, [cell], "fact", _FIELDS[name])
            elif option := _OPTION.fullmatch(name):
                label = product.get(f"{option[1]} name")
                if option[2] == "value" and label.casefold() not in ("", "title"):
                    is_taken = label.casefold() in _FIELDS.values()
                    yield attribute(name, [cell], "option", readable(f"variant {label}" if is_taken else label))
                elif option[2] == "value" and cell.casefold() != "default title":  # "Title" is an option with no name
                    yield attribute(name, [cell], "withheld", "variant")
            elif found := _METAFIELD.fullmatch(name):
                made = custom(name, cell.split(";"), readable(found[1]))
                if found[2] not in linked:  # those of Shopify's taxonomy describe products. Others may hold anything
                    yield made if found[3] == "shopify" else made._replace(role="withheld")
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
