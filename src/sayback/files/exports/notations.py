"""Each shop's notation for attributes in an import: the reverse of what its layout reads.

An export does not say what type an attribute has, or which choices a drop-down offers. So a value is spelled as the
other products spell theirs.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from itertools import count
from typing import NamedTuple

from sayback.files import columns
from sayback.files.exports import akeneo, magento, shopify, woocommerce
from sayback.files.exports.attributes import attribute, custom, decode, option_field, readable
from sayback.files.exports.layout import Layout, Row
from sayback.records.schema import truth
from sayback.text.language import ENGLISH
from sayback.text.numbers import parse_quantity
from sayback.text.units import converted, is_same_unit
from sayback.text.words import normalised

FILLED = "the export has a value there, or in a variant, that was not read as a fact"
OPTION = "it is an option, and an import that changed options would change the variants"
_NO_CATEGORY = ("", "Uncategorized")
_FLAGS = (("1", "0"), ("Yes", "No"), ("TRUE", "FALSE"), ("true", "false"), ("yes", "no"))
_NUMBER = re.compile(r"-?[0-9]*\.?[0-9]+")
_TOKEN = re.compile(r"(?:(?<!\w)-)?\d+(?:[.,]\d+)*|[^\W\d_]+|[^\w\s-]|-$")
_LONGEST_CHOICE = 100  # characters. A longer value is prose, and is not remembered
_PLACES = 4  # decimal places of a converted amount, as many as Akeneo stores


class Unwritable(Exception):
    """A value cannot go into the shop. The argument is the reason."""


class Slot(NamedTuple):
    """Where a shop keeps a field."""

    field: str
    name: str  # a column, an attribute's code within one, or its label
    is_closed: bool = False  # whether it takes only the choices that the shop has defined
    unit: str = ""  # of the bare numbers that it holds
    packed_in: str = ""  # the column that holds it, if it has none of its own


@dataclass
class Known:
    """What the export's products have in one slot."""

    spellings: dict[tuple[str, ...], str] = field(default_factory=dict)  # by their words
    products: int = 0
    has_lists: bool = False
    is_opaque: bool = False  # whether it holds links, files, markup or JSON


class Notation:
    """The base class. An instance learns one export's attributes and their values from its rows."""

    separator = ","  # between the values in a cell
    always_takes_lists = False

    def __init__(self, layout: Layout, rows: Iterable[Row]) -> None:
        self.layout = layout
        self._known = {slot: Known() for slot in self.columns}
        for row in rows:
            for slot, cells in () if layout.skips(row) else self.values(row):
                known = self._known.setdefault(slot, Known())
                cells = [cell.strip() for cell in cells if not layout.given.is_empty(cell)]
                known.products += bool(cells)
                known.has_lists |= len(cells) > 1
                known.is_opaque |= custom(slot.name, cells).role == "withheld"
                for cell in (cell for cell in cells if len(cell) <= _LONGEST_CHOICE):
                    known.spellings.setdefault(_words(self.meaning(slot, cell)), cell)

    @cached_property
    def columns(self) -> list[Slot]:
        """The slots that have a column of their own."""
        return [slot for name, column in self.layout.header.items() if (slot := self.slot_in(name, column))]

    def slot_in(self, name: str, column: str) -> Slot | None:
        """The slot that a column is, if an import may fill it. `name` is the column in lower case."""
        raise NotImplementedError

    def values(self, row: Row) -> Iterator[tuple[Slot, list[str]]]:
        """The row's slots, each with its values as they are written."""
        for slot in self.columns:
            if cell := row.get(columns.plain(slot.name)):
                yield slot, self.split(slot, cell)

    def split(self, slot: Slot, cell: str) -> list[str]:
        return cell.split(self.separator)

    def meaning(self, slot: Slot, written: str) -> str:
        return decode(written)

    def is_closed(self, slot: Slot, known: Known) -> bool:
        return slot.is_closed

    def slot_for(self, name: str) -> Slot:
        """The slot of a field. Of several, it is the one that most products use."""
        slots = (slot for slot in self._known if same_field(name, slot.field) or same_field(name, slot.name))
        if slot := max(slots, key=lambda slot: self._known[slot].products, default=None):
            return slot
        raise Unwritable(
            "the export has no attribute of that name that an import may fill. Create it, and export again"
        )

    def fill(self, slot: Slot, values: Sequence[str], row: Row, cells: dict[str, str]) -> tuple[str, bool]:
        """Add what sets a row's slot to `cells`. Return the values as written, and whether the shop may refuse them."""
        known = self._known.get(slot, Known())
        if known.is_opaque:
            raise Unwritable("the attribute holds links, files or JSON, and no words")
        if values[1:] and known.products and not (known.has_lists or self.always_takes_lists):
            raise Unwritable("the text has several values, and every other product has only one")
        spelled = list(dict.fromkeys(self._spelled(slot, known, value) for value in values))
        self.put(slot, written := self.joined(spelled), row, cells)
        is_typed = slot.unit or _flags(known) or all(map(_NUMBER.fullmatch, spelled))
        return written, not (is_typed or all(_words(value) in known.spellings for value in values))

    def joined(self, values: Sequence[str]) -> str:
        if any(self.separator in value for value in values):
            raise Unwritable(f"the value holds {self.separator!r}, at which the shop would split it")
        return self.separator.join(values)

    def put(self, slot: Slot, written: str, row: Row, cells: dict[str, str]) -> None:
        if not self.layout.given.is_empty(row.get(columns.plain(slot.name))):
            raise Unwritable(FILLED)
        cells[slot.name] = written

    def _spelled(self, slot: Slot, known: Known, value: str) -> str:
        if slot.unit:
            return _amount(value, slot.unit)
        if same := known.spellings.get(_words(value)):
            return same
        if flags := _flags(known):
            if (meaning := truth(value)) is not None:
                return flags[not meaning]
            if not _NUMBER.fullmatch(flags[0]):
                raise Unwritable("the attribute holds only yes or no")
        if self.is_closed(slot, known):
            raise Unwritable("the attribute takes only listed choices, and no product in the export has this one")
        if _are_all(known, _NUMBER.fullmatch):
            return _amount(value, slot.field.split()[-1].strip("()"), may_be_bare=True)
        if custom(slot.name, [value]).role == "withheld":
            raise Unwritable("the value is a link, a file's name or markup")
        return value


class _Shopify(Notation):
    separator, always_takes_lists = ";", True

    def slot_in(self, name: str, column: str) -> Slot | None:
        if found := shopify.METAFIELD.fullmatch(name):
            return Slot(readable(found[1]), column, found[2].startswith(shopify.TAXONOMY))
        return Slot(name, column) if name in ("vendor", "type") else None

    def meaning(self, slot: Slot, written: str) -> str:
        found = shopify.METAFIELD.fullmatch(columns.plain(slot.name))
        made = attribute(slot.name, [written], "fact")
        return "".join((shopify.in_words(made, found[2]) if found and slot.is_closed else made).values)

    def joined(self, values: Sequence[str]) -> str:
        return super().joined(values).replace(";", "; ")

    def fill(self, slot: Slot, values: Sequence[str], row: Row, cells: dict[str, str]) -> tuple[str, bool]:
        name = columns.plain(slot.name)
        if name in self.layout.needs_too(row):
            raise Unwritable(OPTION)
        if slot.is_closed and "product category" in self.layout.header and row.get("product category") in _NO_CATEGORY:
            raise Unwritable("a category metafield belongs to a category, and the product has none")
        if name in ("vendor", "type") and values[1:]:
            raise Unwritable("the text has several values, and Shopify takes one")
        written, is_doubtful = super().fill(slot, values, row, cells)
        return written, is_doubtful and name not in ("vendor", "type")


class _Magento(Notation):
    separator = "|"

    def slot_in(self, name: str, column: str) -> Slot | None:
        is_attribute = name not in ("name", magento.PACKED) and re.fullmatch(r"\w+", name)
        return self._slot(column) if is_attribute and not magento.SYSTEM.fullmatch(name) else None

    def values(self, row: Row) -> Iterator[tuple[Slot, list[str]]]:
        yield from super().values(row)
        for code, values in magento.unpacked(row.get(magento.PACKED)):
            if self.slot_in(code, code):
                yield self._slot(code, magento.PACKED), [value for value in values if value != magento.EMPTY]

    def split(self, slot: Slot, cell: str) -> list[str]:
        return [value for value in re.split(r"[|\n]", cell) if value != magento.EMPTY]

    def is_closed(self, slot: Slot, known: Known) -> bool:
        return slot.is_closed or known.has_lists

    def put(self, slot: Slot, written: str, row: Row, cells: dict[str, str]) -> None:
        if not slot.packed_in:
            cells[slot.name] = written
            return
        if re.search(r",.*=", written):
            raise Unwritable("the value holds a comma and an equals sign, at which Magento would split it")
        column = self.layout.header[slot.packed_in]  # Magento sets the attributes in this cell, and keeps the others
        cells[column] = ",".join(filter(None, [cells.get(column), f"{slot.name}={written}"]))

    def _slot(self, code: str, packed_in: str = "") -> Slot:
        return Slot(readable(code), code, columns.plain(code) in magento.STANDARD, packed_in=packed_in)


class _WooCommerce(Notation):
    """An attribute is four columns, with a number that differs between products. An import replaces all of them."""

    always_takes_lists = True
    _PARTS = ("name", "value(s)", "visible", "global")

    def __init__(self, layout: Layout, rows: Iterable[Row]) -> None:
        self._names = [name for name in layout.header if woocommerce.ATTRIBUTE.fullmatch(name)]
        self._prefixes = [name.removesuffix(" name") for name in self._names if name.endswith(" name")]
        self._settings: dict[str, tuple[str, str]] = {}  # by its label, whether an attribute is visible, and global
        super().__init__(layout, rows)

    def slot_in(self, name: str, column: str) -> Slot | None:
        if found := woocommerce.DIMENSION.fullmatch(name):
            return Slot(found[1], column, unit=found[2])
        return Slot("brand", column) if name == "brands" else None

    def values(self, row: Row) -> Iterator[tuple[Slot, list[str]]]:
        yield from super().values(row)
        for prefix in () if woocommerce.has_type(row, "variation") else self._prefixes:
            if label := row.get(f"{prefix} name"):
                self._settings.setdefault(label, (_switch(row, prefix, "visible"), _switch(row, prefix, "global")))
                yield self._slot(label), woocommerce.split_values(row.get(f"{prefix} value(s)"))

    def split(self, slot: Slot, cell: str) -> list[str]:
        return woocommerce.split_values(cell)

    def meaning(self, slot: Slot, written: str) -> str:
        return decode(written if slot.packed_in else written.rpartition(" > ")[2])

    def slot_for(self, name: str) -> Slot:
        try:
            return super().slot_for(name)
        except Unwritable:
            if any(same_field(name, column) for column in (*self.layout.header, "price", "category")):
                raise Unwritable("it is a column of WooCommerce's own, and no attribute") from None
            return self._slot(name[:1].upper() + name[1:])  # a product may have attributes that are defined nowhere

    def fill(self, slot: Slot, values: Sequence[str], row: Row, cells: dict[str, str]) -> tuple[str, bool]:
        if slot.unit and values[1:]:
            raise Unwritable("the text has several values, and WooCommerce takes one")
        return super().fill(slot, values, row, cells)[0], False  # it creates the terms that it lacks

    def joined(self, values: Sequence[str]) -> str:
        if any("|" in value for value in values):
            raise Unwritable("the value holds '|', at which the shop would split it")
        return ", ".join(value.replace(",", "\\,") for value in values)

    def put(self, slot: Slot, written: str, row: Row, cells: dict[str, str]) -> None:
        if woocommerce.has_type(row, "variation"):
            raise Unwritable("the row is a variation, whose product is not in the export")
        if not slot.packed_in:
            super().put(slot, written, row, cells)
            return
        header = self.layout.header
        if not self._prefixes or any(f"{each} {part}" not in header for each in self._prefixes for part in self._PARTS):
            raise Unwritable("an import replaces all of a product's attributes, and the export lacks their columns")
        cells |= {header[name]: row.get(name) for name in self._names if header[name] not in cells}
        labels = {columns.plain(column): cell for column, cell in cells.items() if column.lower().endswith(" name")}
        prefix = next((each for each in self._prefixes if labels[f"{each} name"] == slot.name), None)
        visible, is_global = self._settings.get(slot.name, ("1", "0"))
        if prefix:  # the product has the attribute, with no value
            visible, is_global = _switch(row, prefix, "visible"), _switch(row, prefix, "global")
        prefix = prefix or next(f"attribute {n}" for n in count(1) if not labels.get(f"attribute {n} name"))
        for part, cell in zip(self._PARTS, (slot.name, written, visible, is_global), strict=True):
            cells[header.get(f"{prefix} {part}", f"{prefix} {part}".capitalize())] = cell

    def _slot(self, label: str) -> Slot:
        return Slot(option_field(label), label, packed_in="attributes")


class _Akeneo(Notation):
    def __init__(self, layout: Layout, rows: Iterable[Row]) -> None:
        self._units: dict[str, dict[str, None]] = {}  # the codes in each column of units
        super().__init__(layout, rows)

    def slot_in(self, name: str, column: str) -> Slot | None:
        read = self.layout.attributes_in(column)
        return next((Slot(each.field, column) for each in read if each.role == "own"), None)

    def values(self, row: Row) -> Iterator[tuple[Slot, list[str]]]:
        for slot in self.columns:
            if unit := row.get(columns.plain(slot.name) + akeneo.UNIT):
                self._units.setdefault(slot.name, {})[unit] = None
        return super().values(row)

    def split(self, slot: Slot, cell: str) -> list[str]:
        return cell.split(",") if akeneo.CODES.fullmatch(cell) else [cell]

    def is_closed(self, slot: Slot, known: Known) -> bool:
        """A text may be one word too. It would hardly be a list, or in lower case, in every product."""
        are_codes = _are_all(known, akeneo.CODES.fullmatch)
        return are_codes and (known.has_lists or _are_all(known, str.islower))

    def joined(self, values: Sequence[str]) -> str:
        return super().joined(values) if values[1:] else values[0]

    def fill(self, slot: Slot, values: Sequence[str], row: Row, cells: dict[str, str]) -> tuple[str, bool]:
        column = self.layout.header.get(columns.plain(slot.name) + akeneo.UNIT)
        if column is None:
            return super().fill(slot, values, row, cells)
        quantity = None if values[1:] else parse_quantity(values[0])
        used = [*filter(None, [row.get(columns.plain(column))])] or list(self._units.get(slot.name, ()))
        symbols = {code: akeneo.SYMBOLS.get(code.upper(), code.replace("_", " ")) for code in used or akeneo.SYMBOLS}
        same = (code for code in symbols if quantity and is_same_unit(quantity.unit, symbols[code].lower(), ENGLISH))
        if not quantity or not (code := next(same, next(iter(used), None))):
            raise Unwritable("the attribute takes one amount, with a unit that Akeneo knows")
        amount, _ = super().fill(slot._replace(unit=symbols[code]), values, row, cells)
        cells[column] = code
        return f"{amount} {code}", False


def notation_of(layout: Layout, rows: Iterable[Row]) -> Notation:
    kinds = {"shopify": _Shopify, "magento": _Magento, "woocommerce": _WooCommerce, "akeneo": _Akeneo}
    return kinds[layout.given.layout or ""](layout, rows)


def same_field(name: str, other: str) -> bool:
    return columns.plain(readable(name)) == columns.plain(readable(other))


def _words(value: str) -> tuple[str, ...]:
    """What two spellings of one value have in common.

    >>> _words("Roll-Top") == _words("roll_top"), _words("1.5") == _words("15"), _words("-5") == _words("5")
    (True, False, False)
    >>> _words("A-") == _words("A")
    False
    """
    return tuple(_TOKEN.findall(normalised(value).casefold()))


def _are_all(known: Known, test: Callable[[str], object]) -> bool:
    return bool(known.spellings) and all(map(test, known.spellings.values()))


def _flags(known: Known) -> tuple[str, str] | None:
    """How the slot spells yes and no, if it holds nothing else."""
    return next((pair for pair in _FLAGS if _are_all(known, pair.__contains__)), None)


def _amount(value: str, unit: str, *, may_be_bare: bool = False) -> str:
    """A value as a bare number of these units. With `may_be_bare`, it need have no unit of its own."""
    if quantity := parse_quantity(value):
        if is_same_unit(quantity.unit, unit.lower(), ENGLISH) or (may_be_bare and not quantity.unit):
            return f"{quantity.amount:f}"
        if len(amounts := converted(quantity.amount, quantity.unit, unit.lower(), ENGLISH)) == 1:
            (amount,) = amounts
            return f"{round(Decimal(amount.numerator) / amount.denominator, _PLACES).normalize():f}"
    if may_be_bare:
        raise Unwritable("the attribute holds bare numbers, and this value is none, or has a unit")
    raise Unwritable(f"the attribute takes an amount in {unit}, and this value cannot be converted to that")


def _switch(row: Row, prefix: str, part: str) -> str:
    return row.get(f"{prefix} {part}").removesuffix(".0") or "0"
