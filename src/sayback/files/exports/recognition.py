"""Recognising a shop's export by its columns, or by the escapes in its cells."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from sayback.files import columns
from sayback.files.exports.akeneo import Akeneo
from sayback.files.exports.attributes import ENTITY, is_entity
from sayback.files.exports.layout import Layout
from sayback.files.exports.magento import Magento
from sayback.files.exports.shopify import Shopify
from sayback.files.exports.woocommerce import WooCommerce, is_in_any_language
from sayback.files.input import SHOPS, Input
from sayback.option_names import layout_option

LAYOUTS: dict[str, type[Layout]] = dict(zip(SHOPS, (Shopify, Magento, WooCommerce, Akeneo), strict=True))

# The headers of PrestaShop's import template and of its list of products, which have no layout.
_PRESTASHOP = (
    "active (0/1)",
    "categories (x,y,z...)",
    "price tax excluded",
    "price tax included",
    "price (tax excl.)",
    "price (tax incl.)",
    "reference #",
    "feature(name:value:position)",
    "on sale (0/1)",
    "tax rules id",
)
_ESCAPE = re.compile(r"(?<=\w)\\,(?= )|(?<=[.!?>\r\n])\\n")


def shop_of(header: Iterable[object]) -> str | None:
    """The name of the layout whose exports have these columns, or None."""
    names = set(map(columns.plain, header))
    return next((name for name, layout in LAYOUTS.items() if layout.is_export(names)), None)


def maker_of(row: Mapping[Any, Any]) -> str | None:
    """The name of the shop whose exports have such a row, even if no layout reads it, or None."""
    names = set(map(columns.plain, row))
    if shop := shop_of(names):
        return LAYOUTS[shop].shop
    if is_in_any_language(row):
        return WooCommerce.shop
    return "PrestaShop" if len(names.intersection(_PRESTASHOP)) > 1 or _PRESTASHOP[0] in names else None


def is_read_as_export(given: Input, header: Collection[object]) -> bool:
    """Whether a table with this header is read under a shop's layout, be it the user's or a stored one."""
    return bool(with_defaults(given, header).layout) and not is_result(header)


def advice_by_columns(header: Iterable[object]) -> str | None:
    """A warning that suggests the option `layout`, if the header is that of a shop's export."""
    if not (shop := shop_of(header)):
        return None
    return f"the columns are those of an export from {LAYOUTS[shop].shop}. {_remedy(shop)}"


def advice_by_cells(row: Mapping[Any, Any], given: Input) -> str | None:
    """A warning that suggests the option `layout`, if a cell has a WooCommerce escape or an HTML entity."""
    for column, cell in row.items():
        if not isinstance(cell, str):
            continue
        if found := _ESCAPE.search(cell):
            return f"the column {column!r} holds {found[0]}, an escape of WooCommerce's. {_remedy('woocommerce')}"
        is_value = "<" not in cell and not (columns.is_reserved(column) or given.may_repeat(column))
        if is_value and (found := next(filter(is_entity, ENTITY.finditer(cell)), None)):
            remedy = f"If this is a shop's export, give {layout_option('layout')} with one of {', '.join(SHOPS)}."
            return f"the column {column!r} holds {found[0]}, which is read as it is written. {remedy}"
    return None


def with_defaults(given: Input, header: Iterable[object]) -> Input:
    """`given` with its `recalled` options filled in, if the header fits them. The user's own options take priority."""
    names = set(map(columns.plain, header))
    if not given.recalled or is_result(names):
        return replace(given, learned=frozenset())
    old = Input((), **given.recalled)
    if old.layout:
        applies = given.layout == old.layout or (not (given.layout or given.group_by) and shop_of(names) == old.layout)
    else:
        has_key = not old.group_by or columns.plain(old.group_by) in names
        applies = has_key and not (given.layout or old.unmatched(names))
    if not applies:
        return replace(given, learned=frozenset())
    defaults = {name: value for name, value in given.recalled.items() if not getattr(given, name)}
    if old.layout and given.wanted.max_chars:  # the remembered column holds descriptions, and short texts go elsewhere
        defaults.pop("text_column", None)
    defaults["keep"] = list(dict.fromkeys([*old.keep, *given.keep]))
    return replace(given, **defaults)


def is_result(header: Iterable[object]) -> bool:
    """Whether a header is that of rows that are already records, such as sayback's results, and not of an export."""
    names = set(map(columns.plain, header))
    is_kept = any(name.startswith(columns.KEPT_PREFIX) for name in names)
    return is_kept or not names.isdisjoint((columns.RECORD, columns.SLOTS)) or {"problems", "evidence"} <= names


def _remedy(shop: str) -> str:
    return f"To read it as one, give {layout_option('layout', shop)}."
