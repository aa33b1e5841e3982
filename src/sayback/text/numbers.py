"""Numbers, which compare by amount and unit however they are written."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

SPELLED = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_SCALES = {"k": 10**3, "thousand": 10**3, "million": 10**6, "bn": 10**9, "billion": 10**9}
_UNITS = frozenset("mm cm m km ft mi mg g kg lb lbs oz ml cl l % £ $ € ¥ kb mb gb tb w kw v".split())  # noqa: SIM905
_AMOUNT = re.compile(
    rf"""(?<![\w.,])(?P<currency>[£$€¥]\ ?)?
    (?P<amount>(?:(?P<digits>(?:(?<![\w-])[-−])?[0-9]+(?:[.,][0-9]+)*) | (?P<word>{"|".join(SPELLED)})\b)
    (?:\ ?(?P<scale>{"|".join(_SCALES)})\b)?)""",
    re.VERBOSE | re.IGNORECASE,
)
_UNIT_WORD = r"°?[^\W\d_]+(?:/[^\W\d_]+)?[²³]?"
_UNIT = re.compile(rf"[ \u00a0]?({_UNIT_WORD}|[%£$€¥])")


class Quantity(NamedTuple):
    amount: Decimal
    unit: str = ""

    def states(self, wanted: "Quantity") -> bool:
        """A record may leave its unit to the column's name. A text may not leave out a record's unit."""
        return self.amount == wanted.amount and wanted.unit in ("", self.unit)


class FoundQuantity(NamedTuple):
    quantity: Quantity
    span: tuple[int, int]
    amount_span: tuple[int, int]  # without the unit


def parse_quantity(value: str, decimal_mark: str = ".") -> Quantity | None:
    """The quantity, if that is all the value holds. `decimal_mark` settles only what is ambiguous, like 1.299.

    >>> parse_quantity("£450k") == (450000, "£"), parse_quantity("1.299,00") == parse_quantity("1,299")
    (True, True)
    """
    value = value.strip()
    last_word = re.findall(rf"(?<=[\d ]){_UNIT_WORD}$", value)
    found = next(find_quantities(value, [word.casefold() for word in last_word], decimal_mark), None)
    is_code = re.match(r"0[0-9]", value)  # 00420 is not 420
    return found.quantity if found and found.span == (0, len(value)) and not is_code else None


def find_quantities(text: str, units: Collection[str] = (), decimal_mark: str = ".") -> Iterator[FoundQuantity]:
    """Each quantity in a text. What follows an amount is its unit if it is a usual one, or one of `units`."""
    for match in _AMOUNT.finditer(text):
        word = (match["word"] or "").lower()
        amount = Decimal(SPELLED.index(word)) if word in SPELLED else _amount(match["digits"] or "", decimal_mark)
        if amount is None:
            continue
        unit, end = (match["currency"] or "").strip(), match.end()
        after = _UNIT.match(text, end)
        if not unit and after and ((name := after[1].casefold()) in _UNITS or name in units):
            unit, end = name, after.end()
        if not text[end : end + 1].isalnum():
            scale = _SCALES.get((match["scale"] or "").lower(), 1)
            yield FoundQuantity(Quantity(amount * scale, unit), (match.start(), end), match.span("amount"))


def _amount(digits: str, decimal_mark: str) -> Decimal | None:
    for point in (decimal_mark, "," if decimal_mark == "." else "."):
        comma = "," if point == "." else "."
        if re.fullmatch(rf"[-−]?(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{comma}][0-9]{{3}})+)(?:[{point}][0-9]+)?", digits):
            return Decimal(digits.replace(comma, "").replace(point, ".").replace("−", "-"))
    return None
