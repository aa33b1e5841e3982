"""Akeneo: a column is an attribute's code with any locale and channel, and a unit has a column of its own.

description-en_US-web    weight    weight-unit    price-EUR
"""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.exports.attributes import Attribute, attribute, custom, measure, measurement, readable
from sayback.files.exports.layout import Layout, Parts, Row
from sayback.files.input import Input
from sayback.option_names import layout_option

_PROPERTIES = ("uuid", "sku", "code", "parent", "enabled", "family", "family_variant", "categories", "groups")
_RECORDED = ("dqi_quality_score", "created", "updated")  # what Akeneo itself notes about a product
_ASSOCIATION = re.compile(r"-(?:groups|products|product_models|product_uuids)(?:-quantity)?$")
_LOCALE = re.compile(r"[a-z]{2,3}(?:_[A-Z][a-z]{3})?_[A-Z]{2}")
_CURRENCY = re.compile(r"[A-Z]{3}")
CODES = re.compile(r"(?![0-9]+,[0-9]+$)\w+(?:,\w+)*")  # a list of option codes, but not a number such as 1,5
_SEO = re.compile(r"(?:(?:seo|meta)_?)+(title|description)", re.IGNORECASE)
UNIT = "-unit"
SYMBOLS = {
    **{"MILLIGRAM": "mg", "GRAM": "g", "KILOGRAM": "kg", "OUNCE": "oz", "POUND": "lb"},
    **{"MILLIMETER": "mm", "CENTIMETER": "cm", "METER": "m", "KILOMETER": "km", "INCH": "in", "FEET": "ft"},
    **{"MILLILITER": "ml", "CENTILITER": "cl", "LITER": "l", "SQUARE_METER": "m²", "CUBIC_METER": "m³"},
    **{"WATT": "W", "KILOWATT": "kW", "VOLT": "V", "AMPERE": "A", "MILLIAMPEREHOUR": "mAh", "KILOWATTHOUR": "kWh"},
    **{"HERTZ": "Hz", "KILOHERTZ": "kHz", "MEGAHERTZ": "MHz", "GIGAHERTZ": "GHz", "DECIBEL": "dB"},
    **{"MEGABYTE": "MB", "GIGABYTE": "GB", "TERABYTE": "TB", "CELSIUS": "°C", "FAHRENHEIT": "°F"},
}


class _Column(NamedTuple):
    code: str
    locale: str
    channel: str
    currency: str


class Akeneo(Layout):
    shop, needs = "Akeneo", "sku, uuid or code"
    is_html = False  # in Akeneo, rich text is a setting of each attribute
    carried = ("enabled",)
    separator = ";"

    def __init__(self, given: Input, header: Sequence[str]) -> None:
        self.descriptions = [name for name in header if columns.plain(_parse(name).code) == "description"]
        kinds = {name: found[1].lower() for name in header if (found := _SEO.fullmatch(_parse(name).code))}
        self.seo_titles = [name for name, kind in kinds.items() if kind == "title"]
        self.seo_descriptions = [name for name, kind in kinds.items() if kind == "description"]
        super().__init__(given, header)
        self._has_models = "sku" not in self.header and "uuid" not in self.header
        self.ids = ("code",) if self._has_models else ("uuid", "sku", "parent")
        names = [name for name in self.header if not name.endswith(UNIT) and not _ASSOCIATION.search(name)]
        parsed = {name: _parse(self.header[name]) for name in names}
        usual = (not given.text_column and self.usual_columns()) or self._in_language(self.descriptions)
        is_named = columns.plain(given.text_column or "") in self.header
        if not is_named and (usual[1:] or (given.text_column and self.descriptions[1:])):
            raise _undecided("descriptions", usual if usual[1:] else self.descriptions)
        text = parsed.get(self.text_column or "") or _parse(given.text_column or "".join(usual))
        self._locale = _one_of("locales", text.locale, [each.locale for each in parsed.values()])
        channel = _one_of("channels", text.channel, [each.channel for each in parsed.values()])
        self._in_channel = {name: each for name, each in parsed.items() if each.channel in ("", channel)}
        self._read = {name: each for name, each in self._in_channel.items() if each.locale in ("", self._locale)}

    @staticmethod
    def is_export(header: Collection[str]) -> bool:
        has_units = any(name + UNIT in header for name in header)
        has_locales = any(re.search(r"-[a-z]{2}_[a-z]{2}\b", name) for name in header)
        has_family = "family_variant" in header or ("family" in header and "enabled" in header)
        return any(name in header for name in ("sku", "uuid", "code")) and (has_units or has_locales or has_family)

    def usual_columns(self) -> Sequence[str]:
        return self._in_language(super().usual_columns())

    def main_descriptions(self) -> list[str]:
        """An export does not say which locale is the main one. It is taken to be English, or else the texts' own."""
        found = [name for name in self.present(self.descriptions) if name in self._in_channel]
        found.sort(key=lambda name: self._in_channel[name].locale != self._locale)
        return [name for name in found if self.language_of(self.header[name]) == "en"] or found

    def key(self, row: Row) -> str:
        """Group variants by their parent, except that those with different names or descriptions stay apart.

        So do disabled ones. Each variant gets its group's text, which would not be true of one that did not count.
        """
        parent = row.get("parent").casefold()
        if self._has_models or not parent:
            return parent
        names = (row.get(name) for name in (*self._read, *self._originals) if name.split("-")[0] == "name")
        old = map(row.get, self.sources) if self.given.wanted.rewrite else ()
        return repr([parent, row.get("enabled") == "0", self.text(row), *old, *names])

    def claims(self, row: Row) -> list[str]:
        if self._has_models:
            return [] if self.key(row) else [row.get("code").casefold()]
        return super().claims(row)

    def parts(self, first: Row, others: Sequence[Row]) -> Parts:
        if self._has_models:
            return Parts([first], list(self._attributes(first)), [list(self._attributes(row)) for row in others])
        rows = [first, *others]  # each variant repeats the values of its model
        return Parts(rows, [], [list(self._attributes(row)) for row in rows])

    def to_update(self, rows: Sequence[Row], views: Sequence[Row]) -> Sequence[Row]:
        return rows

    def language_of(self, column: str) -> str | None:
        return _parse(column).locale.partition("_")[0] or None

    def caveats(self, row: Row, views: Sequence[Row]) -> Iterator[str]:
        if row.get("parent") and not self._has_models:
            yield "are variants, which Akeneo ignores if the attribute is their model's. Export the models for those"

    def _in_language(self, names: Sequence[str]) -> Sequence[str]:
        """Those of the columns that are for the wanted language, if any is."""
        locales = self.given.wanted.among(filter(None, (_parse(name).locale for name in names)))
        return [name for name in names if _parse(name).locale in locales] or names

    @cached_property
    def _originals(self) -> dict[str, str]:
        """For a translation, each English column, with the one in whose place it is read where that is empty."""
        if not self.given.wanted.is_foreign:
            return {}
        english = (name for name in self._in_channel if self.language_of(self.header[name]) == "en")
        return {
            name: name.replace(self._in_channel[name].locale.casefold(), self._locale.casefold())
            for name in english
            if name not in self.present(self.descriptions)
        }

    def _attributes(self, row: Row) -> Iterator[Attribute]:
        for name, cell in self.described(row):
            if name not in self._read and (name not in self._originals or row.get(self._originals[name])):
                continue
            column = self._in_channel[name]
            field, unit = readable(column.code), row.get(name + UNIT)
            if name + UNIT in self.header:
                symbol = SYMBOLS.get(unit.upper(), unit.lower().replace("_", " ") if unit.isupper() else unit)
                yield measurement(name, cell, symbol, "own", field)
            elif column.currency:
                yield attribute(name, [f"{cell} {column.currency}"], "internal", f"{field} in {column.currency}")
            elif name in _PROPERTIES or column.code in _RECORDED or self.is_seo(name):
                yield attribute(name, cell.split(","), "internal", field)
            elif field == "name":
                yield attribute(name, [cell], "fact", field)
            elif CODES.fullmatch(cell):
                yield custom(name, (cell.replace("_", " ") if cell.islower() else cell).split(","), field)
            else:
                yield custom(name, measure(cell, "") if re.fullmatch(r"[0-9]+\.[0-9]{4}", cell) else cell, field)


def _parse(column: str) -> _Column:
    code, *marks = column.strip().split("-")
    locale = next(filter(_LOCALE.fullmatch, marks), "")
    currency = next(filter(_CURRENCY.fullmatch, marks[-1:]), "")
    return _Column(code, locale, next((mark for mark in marks if mark not in (locale, currency)), ""), currency)


def _one_of(kind: str, of_text: str, of_columns: list[str]) -> str:
    """The locale or channel to read: that of the text's column, or else the only one that the columns have."""
    found = list(dict.fromkeys(filter(None, of_columns)))
    if found[1:] and not of_text:
        raise _undecided(kind, found)
    return of_text or "".join(found)


def _undecided(kind: str, found: Sequence[str]) -> SaybackError:
    remedy = f"Export one, or name the column for the texts with {layout_option('text_column')}."
    return SaybackError(f"the export has several {kind}: {', '.join(found)}", remedy)
