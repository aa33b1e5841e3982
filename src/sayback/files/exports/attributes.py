"""An attribute is a field with its values, decoded from a row, and a role that says whether it is a fact by default."""

import html
import re
from collections.abc import Iterable
from functools import lru_cache
from html.entities import html5
from typing import Literal, NamedTuple

from sayback.files.cells import parse_values
from sayback.records.fields import field_words

# An "option" is a fact that a buyer chooses, such as a size. The last two are not read as facts. A "withheld" attribute
# is one that the shop's owner defined and might expect as a fact, so a warning names it. An "internal" one belongs to
# the platform.
Role = Literal["fact", "option", "withheld", "internal"]

ENTITY = re.compile(r"&(#[0-9]{1,7};|#[xX][0-9a-fA-F]{1,6};|[A-Za-z][A-Za-z0-9]{1,31};)")
_ABOUT_SELLING = re.compile(
    r"\b(?:prices?|costs?|margin|msrp|discount|sale|promo\w*|tax|vat|stock|qty|inventory|warehouse|supplier|shipping"
    r"|seo|meta|keywords?|tags?|urls?|slug|images?|img|pictures?|photos?|thumbnail|videos?|description|internal|erp"
    r"|wholesale|rrp|profit|markup|commission|buying|purchase|admin|private|bin location|reorder"
    r"|id|sku|ean|upc|gtin|mpn|barcode|status|created|updated)\b|^(?:is )?(?:new|featured)$",
    re.IGNORECASE,
)
_NO_VALUE = re.compile(r"://|</?[A-Za-z][^<>]*>|\n|\.(?:jpe?g|png|gif|webp|svg|pdf|mp4)$|^[\[{]", re.IGNORECASE)
_NUMBER = re.compile(r"-?(?:[0-9]++(?:[.,][0-9]++)?|[.,][0-9]++)")
_LONGEST_ACRONYM = 3  # letters: RAM stays, and SIZE is size


class Attribute(NamedTuple):
    field: str
    values: list[str]
    role: Role
    column: str  # what the export calls it


def attribute(column: str, values: str | Iterable[str], role: Role, field: str | None = None) -> Attribute:
    """Make an attribute from a cell or a list of values, with HTML entities decoded and duplicates removed.

    `field` is by default a readable form of `column`.
    """
    listed = parse_values(values) if isinstance(values, str) else values
    decoded = (decode(value).strip() for value in ([listed] if isinstance(listed, str) else listed))
    return Attribute(field or readable(column), list(dict.fromkeys(filter(None, decoded))), role, column)


def custom(column: str, values: str | Iterable[str], field: str | None = None) -> Attribute:
    """Make an attribute that the shop's owner defined.

    It is a fact, but is withheld if it is about selling, or holds a link, a file name, markup or JSON.
    """
    made = attribute(column, values, "fact", field)
    if _ABOUT_SELLING.search(made.field) or any(map(_NO_VALUE.search, made.values)):
        return made._replace(role="withheld")
    return made


@lru_cache(1 << 10)
def readable(name: str) -> str:
    """
    >>> readable("country_of_manufacture"), readable("COLOR"), readable("USB Ports")
    ('country of manufacture', 'color', 'USB ports')
    """
    words = field_words(decode(name)).split()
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


def measure(amount: str, unit: str) -> list[str]:
    """A list of one value: the amount, without a database's trailing zeros, and its unit. Empty if it is no number.

    >>> measure("1.2000", "kg"), measure("400.0000", "g"), measure(".5", "lb"), measure("n/a", "g")
    (['1.2 kg'], ['400 g'], ['0.5 lb'], [])
    """
    if not _NUMBER.fullmatch(amount):
        return []
    if re.search(r"\.|,[0-9]{4}", amount):  # the comma of 1,200 may set off thousands
        amount = re.sub(r"^(-?)(?=[.,])", r"\g<1>0", amount).rstrip("0").rstrip(".,")
    return [f"{amount} {unit}".strip()]
