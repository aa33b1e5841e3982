"""Magento: a configurable product lists its variants, which have rows of their own. Attributes are packed in a cell.

material=Wool|Nylon,pattern=Solid        or, with Fields Enclosure,        material="Wool"|"Nylon",pattern="Solid"

A row with a `store_view_code` overrides the product's global row in that store view. So does the one called "default".
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import ClassVar

from sayback.files.exports.attributes import Attribute, attribute, custom, option
from sayback.files.exports.layout import Layout, Parts, Row

PACKED, _VARIATIONS = "additional_attributes", "configurable_variations"
_VIEW, _MAIN_VIEW = "store_view_code", "default"
STANDARD = ("color", "manufacturer", "country_of_manufacture")  # the descriptive attributes of every installation
EMPTY = "__EMPTY__VALUE__"
_QUOTED = r'"((?:[^"]|"")*+)"'
_PAIR = re.compile(
    rf"(?s)(?:\A|,)([^,=]++)=(?:(?P<quoted>{_QUOTED}(?:\|{_QUOTED})*+)(?=,|\Z)|(?P<bare>.*?)(?=,[^,=]++=|\Z))"
)
_CODE = re.compile(r"\w+")
SYSTEM = re.compile(
    r"_.*|sku|store_view_code|attribute_set(?:_code)?|product_(?:type|websites|online|options_container)|website_id"
    r"|categor(?:y|ies|y_ids)|(?:short_)?description|weight(?:_type)?|visibility|status|(?:created|updated)_at"
    r"|(?:has|required|custom)_options|display_product_options_in|options_container|page_layout|url_(?:key|path)"
    r"|(?:tax|special|meta|news?_from|news?_to|map|msrp|gift|giftcard|use_config|custom_design|custom_layout|bundle"
    r"|configurable|downloadable|links|samples|related|crosssell|upsell|associated|ts)(?:_.*)?"
    r"|(?:.*_)?(?:images?|price|qty|stock|backorders)(?:_.*)?|hide_from_product_page|(?:sku|shipment)_type"
    r"|is_(?:decimal_divided|returnable|redeemable)|allow_(?:message|open_amount)|cost"
)
_SWITCH = ("Yes", "No", "1", "0")  # an attribute that was never set is exported as No


class Magento(Layout):
    shop, needs = "Magento", "sku"
    ids = ("sku",)
    other_html = ("short_description",)
    seo_titles, seo_descriptions = ("meta_title",), ("meta_description",)
    longest: ClassVar = {"meta_title": 255, "meta_description": 255}
    blank_erases = False
    carried = ("url_key",)  # up to Magento 2.3.0, an import without it erases it
    view_column = _VIEW

    @staticmethod
    def is_export(header: Collection[str]) -> bool:
        marks = ("attribute_set_code", "attribute_set", _VIEW, PACKED, _VARIATIONS)
        return "sku" in header and any(name in header for name in marks)

    def skips(self, row: Row) -> str | None:
        return "only global values are read, and not those of a store view" if row.get(_VIEW) else None

    def key(self, row: Row) -> str:
        if row.get(_VIEW):
            return _views_key(row)
        return "" if row.get(_VARIATIONS) or _has_page(row) else row.get("sku").casefold()

    def claims(self, row: Row) -> list[str]:
        return [] if row.get(_VIEW) else [*_variations(row), _views_key(row)]

    def text(self, row: Row, column: str | None = None) -> str:
        return super().text(row, column).replace(EMPTY, "")

    def parts(self, first: Row, others: Sequence[Row]) -> Parts:
        rows, variants = {row.get("sku").casefold(): row for row in others if not row.get(_VIEW)}, []
        variations = _variations(first)
        for sku, options in variations.items():
            row = rows.get(sku)
            if row is None or row.get("product_online") in ("", "1"):
                own = [each for each in self._attributes(row) if each.field != "name"] if row else []
                variants.append([*own, *options])
        chosen = {each.field for options in variations.values() for each in options}
        variants = [[each for each in own if each.role == "option" or each.field not in chosen] for own in variants]
        return Parts([first], list(self._attributes(first)), variants, [row for row in others if row.get(_VIEW)])

    def to_update(self, rows: Sequence[Row], views: Sequence[Row]) -> Sequence[Row]:
        return [rows[0], *self.hiding(views)]

    def hiding(self, views: Sequence[Row], column: str | None = None) -> list[Row]:
        return [row for row in views if row.get(_VIEW).casefold() == _MAIN_VIEW and self.text(row, column)]

    def needs_too(self, row: Row) -> Iterable[str]:
        return [_VIEW] if row.get(_VIEW) else []

    def caveats(self, row: Row, views: Sequence[Row]) -> Iterator[str]:
        if "url_key" not in self.header:
            yield "have no url_key in the export, and Magento up to 2.3.0 would erase it. For those versions, export it"
        for view in views:
            if self.text(view) and not self.hiding([view]):
                yield f"have a text of their own in the store view {view.get(_VIEW)!r}, which stays"

    def _attributes(self, row: Row) -> Iterator[Attribute]:
        for name, cell in self.described(row):
            if name == "name":
                yield attribute(name, [cell], "fact")
            elif name == PACKED:
                for code, values in unpacked(cell):
                    yield _attribute(code, values, is_doubtful=not _CODE.fullmatch(code))._replace(packed_in=name)
            else:
                yield _attribute(name, re.split(r"[|\n]", cell))


def _attribute(code: str, values: list[str], *, is_doubtful: bool = False) -> Attribute:
    values = [value for value in values if value != EMPTY]
    if SYSTEM.fullmatch(code):
        return attribute(code, values, "internal")
    if is_doubtful or (len(values) == 1 and values[0] in _SWITCH):
        return attribute(code, values, "withheld")
    return custom(code, values, role="fact" if code in STANDARD else "own")


def _views_key(row: Row) -> str:
    return f"\0{row.get('sku').casefold()}"  # no SKU has that character


def _has_page(row: Row) -> bool:
    return row.get("visibility").casefold() not in ("", "1", "not visible individually")


def _variations(row: Row) -> dict[str, list[Attribute]]:
    """Each variant's options, by its SKU."""
    found = {}
    for variation in filter(None, re.split(r"\|(?=\w+=)", row.get(_VARIATIONS))):
        pairs = {code: "|".join(values) for code, values in unpacked(variation)}
        options = [code for code in pairs if code not in ("default", "display") and not SYSTEM.fullmatch(code)]
        found[pairs.get("sku", variation).casefold()] = [
            option(code, [pairs[code]], code)._replace(packed_in=_VARIATIONS)
            for code in filter(_CODE.fullmatch, options)
        ]
    return found


def unpacked(cell: str) -> Iterator[tuple[str, list[str]]]:
    """Each code with its values. As in Magento's import, a value ends at any comma that an equals sign follows.

    What is not written as a code may be more of the value before it, so it gets a name that no real attribute has.

    >>> list(unpacked("care=Wash cold, dry flat,memo=Ask Bo, color=Red"))
    [('care', ['Wash cold, dry flat']), ('memo', ['Ask Bo']), ('color after memo', ['Red'])]
    """
    last = ""
    for pair in _PAIR.finditer(cell):
        code = pair[1].lower()
        if _CODE.fullmatch(code):
            last = code
        elif last:
            code = f"{code.strip()} after {last}"
        quoted = [value.replace('""', '"') for value in re.findall(_QUOTED, pair["quoted"] or "")]
        yield code, quoted or pair["bare"].split("|")
