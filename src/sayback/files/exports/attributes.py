"""An attribute is a field with its values, decoded from a row, and a role that says whether it is a fact by default."""

import html
import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from html.entities import html5
from typing import Literal, NamedTuple

from sayback.files.cells import parse_values
from sayback.records.fields import field_words
from sayback.text.words import normalised

# fact      one of the layout's standard descriptive fields
# option    a fact that a buyer chooses, such as a size
# own       defined by the shop's owner. It may be a material or a margin, so it is published only once it is named
# withheld  no fact unless it is named, but the owner might expect it as one, so a warning lists it
# internal  the platform's own, such as a price or an image: no fact unless it is named
Role = Literal["fact", "option", "own", "withheld", "internal"]

ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
_NO_VALUE = re.compile(r"://|</?[A-Za-z][^<>]*>|\n|\.(?:jpe?g|png|gif|webp|svg|pdf|mp4)$|^[\[{]", re.IGNORECASE)
_NUMBER = re.compile(r"-?(?:[0-9]++(?:[.,][0-9]++)?|[.,][0-9]++)")
_SCIENTIFIC = re.compile(r"-?[0-9](?:\.[0-9]+)?[eE][-+]?[0-9]{1,2}")
_PROMPT = re.compile(r"^(?:please )?(?:choose|select|pick)(?: (?:an?|the|your))? (?=\w)", re.IGNORECASE)
_SIGNED_ENDING = re.compile(r"(?<=\S)(?: ?[(\[] ?[-+][^()\[\]]{1,20}[)\]]| (?:- )?\+[^+()]{1,14})$")
_CURRENCY_CODE = re.compile(r"[.,][0-9]{2} ?[A-Z]{3}\b|\b[A-Z]{3} ?[0-9]+[.,][0-9]{2}")
_LONGEST_ACRONYM = 3  # letters: RAM stays, and SIZE is size


class Attribute(NamedTuple):
    field: str
    values: list[str]
    role: Role
    column: str  # what the export calls it
    is_legible: bool = True  # false if the export does not show what the values mean
    packed_in: str = ""  # the column that holds it, if that holds other attributes too


def attribute(column: str, values: str | Iterable[str], role: Role, field: str | None = None) -> Attribute:
    """Make an attribute from a cell or a list of values, with HTML entities decoded and duplicates removed.

    `field` is by default a readable form of `column`.
    """
    listed = parse_values(values) if isinstance(values, str) else values
    decoded = (decode(value).strip() for value in ([listed] if isinstance(listed, str) else listed))
    return Attribute(field or readable(column), list(dict.fromkeys(filter(None, decoded))), role, column)


def custom(column: str, values: str | Iterable[str], field: str | None = None, role: Role = "own") -> Attribute:
    """Make an attribute that the shop's owner defined. One that holds a link, a file, markup or JSON is withheld."""
    made = attribute(column, values, role, field)
    return made._replace(role="withheld") if any(map(_NO_VALUE.search, made.values)) else made


def option(column: str, values: Iterable[str], label: str) -> Attribute:
    """Make an option. Its label and values are those of a form, so they may hold a prompt or a surcharge.

    >>> option("option1 value", ["Fig (+ £2)", "Oak +5,00 €", "+1.50", "$25"], "Choose your Scent:")[:2]
    ('scent', ['Fig', 'Oak', '+1.50', '$25'])
    """
    decoded = attribute(column, values, "option").values
    return attribute(column, map(_without_surcharge, decoded), "option", option_field(label))


def option_field(label: str) -> str:
    words = _without_surcharge(unicodedata.normalize("NFKC", decode(label)))
    return readable(_PROMPT.sub("", words).rstrip(" .:?*") or label)


def _without_surcharge(value: str) -> str:
    found = _SIGNED_ENDING.search(value)
    is_money = found and any(unicodedata.category(mark) == "Sc" for mark in found[0])
    return value[: found.start()] if found and (is_money or _CURRENCY_CODE.search(found[0])) else value


@lru_cache(1 << 10)
def readable(name: str) -> str:
    """
    >>> readable("country_of_manufacture"), readable("COLOR"), readable("USB Ports")
    ('country of manufacture', 'color', 'USB ports')
    """
    words = field_words(normalised(decode(name))).split()
    return " ".join(word if len(word) <= _LONGEST_ACRONYM else word.lower() for word in words)


def decode(cell: str) -> str:
    """Decode HTML entities, but only known ones that end in a semicolon.

    >>> decode("Dura&trade; R&D &notes;")
    'Dura™ R&D &notes;'
    """
    return ENTITY.sub(lambda found: html.unescape(found[0]) if is_entity(found) else found[0], cell)


def is_entity(found: re.Match[str]) -> bool:
    """Whether a match is a real HTML character reference: a numeric one, or one that HTML5 names."""
    return found[1][0] == "#" or found[1] in html5


def measurement(column: str, cell: str, unit: str, role: Role, field: str) -> Attribute:
    """Make an attribute of an amount and its unit. It is not legible without both."""
    amounts = measure(cell, unit) if unit else []
    return attribute(column, amounts or [cell], role, field)._replace(is_legible=bool(amounts))


def measure(amount: str, unit: str) -> list[str]:
    """A list of one value: the amount, without a database's trailing zeros, and its unit. Empty if it is no number.

    >>> measure("1.2000", "kg"), measure("400.0000", "g"), measure(".5", "lb"), measure("n/a", "g")
    (['1.2 kg'], ['400 g'], ['0.5 lb'], [])
    """
    amount = unicodedata.normalize("NFKC", amount).removesuffix(unit).strip()
    if _SCIENTIFIC.fullmatch(amount):
        amount = f"{Decimal(amount):f}"
    if not _NUMBER.fullmatch(amount):
        return []
    if re.search(r"\.|,[0-9]{4}", amount):  # the comma of 1,200 may set off thousands
        amount = re.sub(r"^(-?)(?=[.,])", r"\g<1>0", amount).rstrip("0").rstrip(".,")
    return [f"{amount} {unit}".strip()]
