"""WooCommerce: a variation names its parent, attributes are pairs of columns, and commas and line ends are escaped."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from sayback.files import columns
from sayback.files.exports.attributes import Attribute, Role, attribute, custom, measurement, option, option_field
from sayback.files.exports.layout import Layout, Parts, Row

_OWN = ("published", "is featured?", "visibility in catalog", "in stock?", "regular price", "attribute 1 value(s)")
ATTRIBUTE = re.compile(r"(attribute [0-9]+) (name|value\(s\)|visible|global|default)")
_BY_VISIBILITY: dict[str, Role] = {"1": "fact", "0": "withheld"}
DIMENSION = re.compile(r"(weight|length|width|height) \((.+)\)")
_GUARD = re.compile(r"^'(?=[=+\-@\t\r])")  # the exporter sets it before these marks, even in a number or a list
_GUARD_IN_LIST = re.compile(r"(?:^|(?<=[^\\],)|(?<=[^\\], ))'(?=[=+\-@\t\r])")
_META = re.compile(r"(?i)meta ?: ?\S+|[^:\uff1a]+[:\uff1a] ?_\w\S*")  # the word may be translated, but the key is not
_TYPE = re.compile(r"(?:simple|variable|variation|grouped|external)(?:, ?(?:downloadable|virtual))*")
_VALUE = re.compile(r'\s*+(?:"([^"]*+)"\s*+(?=,|\Z)|((?:\\,|[^,])++))')


class WooCommerce(Layout):
    shop, needs = "WooCommerce", "Name, with the other columns' names in English"
    ids = ("id", "sku")
    descriptions = ("Description",)
    other_html = ("short description",)
    # WooCommerce has none of its own. These are the plugins Yoast SEO's and Rank Math's.
    seo_titles = ("Meta: _yoast_wpseo_title", "Meta: rank_math_title")
    seo_descriptions = ("Meta: _yoast_wpseo_metadesc", "Meta: rank_math_description")

    @staticmethod
    def is_export(header: Collection[str]) -> bool:
        return "attribute 1 value(s)" in header or sum(name in header for name in _OWN) > 1

    def can_read(self) -> bool:
        is_translated = "id" in self.header and not any(name in self.header for name in ("type", "description", *_OWN))
        return "name" in self.header and not is_translated

    def unescaped(self, column: str, cell: str) -> str:
        return (_GUARD_IN_LIST if columns.plain(column).endswith("value(s)") else _GUARD).sub("", cell)

    def skips(self, row: Row) -> str | None:
        is_product = "type" not in self.header or row.get("type", "name", "parent")
        return None if is_product else "it has no name and no type, and so is no product"

    def key(self, row: Row) -> str:
        return row.get("parent") if has_type(row, "variation") or not row.get("type") else ""

    def claims(self, row: Row) -> list[str]:
        return [] if self.key(row) else [row.get("sku"), row.get("id") and f"id:{row.get('id')}"]

    def text(self, row: Row, column: str | None = None) -> str:
        return re.sub(r"\\(\\?)n", lambda found: r"\n" if found[1] else "\n", super().text(row, column))

    def escaped_text(self, text: str) -> str:
        return text.replace(r"\n", r"\\n")

    def parts(self, first: Row, others: Sequence[Row]) -> Parts:
        """Decode a product. A variation lists each option, with a blank value if it comes in all of the parent's."""
        options = {name for row in others for name in _attribute_names(row)}
        if (
            has_type(first, "variable") and not others
        ):  # with no variations, visible facts with several values are options
            shown = (each for each in self._attributes(first, options) if each.role == "fact")
            options = {each.field for each in shown if each.values[1:]}
        offered = [row for row in others if row.get("published") in ("", "1")] or others
        variants = [[each for each in self._attributes(row, options) if each.field != "name"] for row in offered]
        return Parts([first], list(self._attributes(first, options)), variants)

    def _attributes(self, row: Row, options: set[str]) -> Iterator[Attribute]:
        is_whole = any(name in self.header for name in ("id", *_OWN))
        for column, cell in self.described(row):
            name = unicodedata.normalize("NFKC", column)
            if name == "name":
                yield attribute(name, [cell], "fact")
            elif found := ATTRIBUTE.fullmatch(name):
                if found[2] == "value(s)" and (label := option_field(row.get(f"{found[1]} name"))):
                    if label in options:
                        yield option(name, split_values(cell), label)
                    else:  # a visible attribute is on the product's page already
                        yield custom(
                            name,
                            split_values(cell),
                            label,
                            _BY_VISIBILITY.get(row.get(f"{found[1]} visible").removesuffix(".0"), "own"),
                        )
            elif found := DIMENSION.fullmatch(name):
                made = measurement(name, cell, found[2], "fact", found[1])
                yield made._replace(values=[each for each in made.values if not each.startswith("0 ")])
            elif name == "brands":
                yield attribute(name, _leaves(cell), "fact", "brand")
            elif name == "categories":
                yield attribute(name, _leaves(cell), "internal", "category")
            elif is_whole or name in ("sku", "parent", "short description"):
                yield attribute(name, split_values(cell) if name == "tags" else cell, "internal")
            else:
                yield custom(name, split_values(cell))


def is_in_any_language(row: Mapping[Any, Any]) -> bool:
    """Whether a row has what WooCommerce never translates: a meta key in the header, or an id and then a type."""
    first, second, *_ = (*(str(cell).strip() for cell in row.values()), "", "")
    return any(_META.fullmatch(str(name).strip()) for name in row) or bool(
        first.isdecimal() and _TYPE.fullmatch(second)
    )


def has_type(row: Row, kind: str) -> bool:
    return kind in split_values(row.get("type").casefold())


def _attribute_names(row: Row) -> Iterator[str]:
    for name, cell in row.filled.items():
        if (found := ATTRIBUTE.fullmatch(name)) and found[2] == "name":
            yield option_field(cell)


def _leaves(cell: str) -> list[str]:
    return [path.rpartition(" > ")[2] for path in split_values(cell)]


def split_values(cell: str) -> list[str]:
    r"""
    >>> split_values(r"sand\, washed, teal"), split_values('"sand, washed", 15" wide')
    (['sand, washed', 'teal'], ['sand, washed', '15" wide'])
    """
    return [_GUARD.sub("", quoted or bare.replace("\\,", ",").strip()) for quoted, bare in _VALUE.findall(cell.strip())]
