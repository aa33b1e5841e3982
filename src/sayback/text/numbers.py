"""Quantities: an amount in digits or words, with its sign and its unit or currency."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from text_to_num import text2num

from sayback.text.language import ENGLISH, Language
from sayback.text.units import CURRENCIES, CURRENCY_SIGNS, spellings

NUMERAL = r"[0-9]+(?:[.,][0-9]+)*"  # digits, with any marks between them
_SCALES = {"k": 10**3, "thousand": 10**3, "million": 10**6, "bn": 10**9, "billion": 10**9}
_SIGNS = "".join(CURRENCY_SIGNS)
_DIGITS = re.compile(
    rf"""(?<![\w.,])(?P<minus>(?<![\w-])[-−](?=[{_SIGNS}]))?
    (?P<currency>(?:(?:US|CA|A)(?=\$))?[{_SIGNS}]\s?|(?:{"|".join(CURRENCIES)})\s?)?
    (?P<amount>(?P<digits>(?:(?<![\w-])[-−])?(?:[0-9]++|(?=\.[0-9]))(?:[.,][0-9]++)*+)
    (?:\ ?(?P<scale>(?i:{"|".join(_SCALES)}))\b)?)""",
    re.VERBOSE,
)
_SPACED = re.compile(r"(?<![\w.,])[1-9][0-9]{0,2}(?:[ \u00a0\u202f][0-9]{3})++(?![0-9])(,[0-9])?")
_LETTERS = re.compile(r"[^\W\d_]+")
_NEXT_WORD = re.compile(r"[ -][^\W\d_]+")
_LONGEST_NUMBER = 12  # words
_UNIT_WORD = r"°?[^\W\d_]+(?:/[^\W\d_]+)?(?:[²³]|(?<=m)2\b)?"
_UNIT = re.compile(rf"(?:\s{{1,4}}|-)?(({_UNIT_WORD}|[%\"{_SIGNS}])(?:\s[^\W\d_]+){{0,2}})")


class Quantity(NamedTuple):
    amount: Decimal
    unit: str = ""


class FoundQuantity(NamedTuple):
    quantity: Quantity
    span: tuple[int, int]
    amount_span: tuple[int, int]  # without the unit


@lru_cache(maxsize=1 << 14)
def parse_quantity(value: str, decimal_mark: str = ".") -> Quantity | None:
    """Parse a value that is exactly one quantity, or return None. `decimal_mark` settles only cases like 1.299.

    >>> parse_quantity("£450k") == (450000, "£"), parse_quantity("1.299,00") == parse_quantity("1,299")
    (True, True)
    """
    value = value.strip()
    found = next(find_quantities(value, own_units(value), decimal_mark), None)
    is_code = re.match(r"0[0-9]", value)  # 00420 is not 420
    return found.quantity if found and found.span == (0, len(value)) and not is_code else None


def own_units(value: str) -> list[str]:
    """The value's last word, as a candidate unit: ["pockets"] for "3 pockets". Empty if there is none."""
    return [word.casefold() for word in re.findall(rf"(?<=[\d ]){_UNIT_WORD}$", value[-40:])]


def find_quantities(
    text: str, units: Collection[str] = (), decimal_mark: str = ".", language: Language = ENGLISH
) -> Iterator[FoundQuantity]:
    """Each quantity in a text, in order.

    The words after an amount are its unit if they are a standard unit or among `units`. `decimal_mark` settles
    ambiguous amounts like 1.299.
    """
    free = 0
    if language.groups_by_space:
        text = _SPACED.sub(lambda found: re.sub(r"\s", "." if found[1] or decimal_mark == "," else ",", found[0]), text)
    for start, amount_span, amount, unit in sorted([*_in_digits(text, decimal_mark), *_in_words(text, language)]):
        end = amount_span[1]
        if not unit:
            unit, end = _unit_after(text, end, units, language)
        if start >= free and not text[end : end + 1].isalnum():
            free = end
            yield FoundQuantity(Quantity(amount, unit), (start, end), amount_span)


@lru_cache(maxsize=1 << 16)
def spelled_number(words: str, language: Language = ENGLISH) -> int | None:
    """
    >>> spelled_number("twenty-five"), spelled_number("several")
    (25, None)
    """
    if not language.spells_numbers or words in language.articles:  # "une", "ein"
        return None
    try:
        return int(text2num(words, language.code))
    except ValueError:
        return None


_Amount = tuple[int, tuple[int, int], Decimal, str]  # start, span of the amount, amount, and any currency before it


def _in_digits(text: str, decimal_mark: str) -> Iterator[_Amount]:
    for match in _DIGITS.finditer(text):
        if (amount := parse_amount(match["digits"], decimal_mark)) is not None:
            factor = _SCALES.get((match["scale"] or "").lower(), 1) * (-1 if match["minus"] else 1)
            amount = amount if factor == 1 else amount * factor  # arithmetic rounds to 28 digits
            yield match.start(), match.span("amount"), amount, (match["currency"] or "").strip().casefold()


def _in_words(text: str, language: Language) -> Iterator[_Amount]:
    if all(spelled_number(word, language) is None for word in _LETTERS.findall(text.lower())):
        return
    for first in _LETTERS.finditer(text):
        (start, end), number = first.span(), spelled_number(first[0].lower(), language)
        reach = end
        for _ in range(0 if number is None else _LONGEST_NUMBER):
            if not (following := _NEXT_WORD.match(text, reach)):
                break
            reach = following.end()
            longer = spelled_number(text[start:reach].lower(), language)
            if longer is not None and following[0][1:] != language.conjunction:
                number, end = longer, reach
        if number is not None:
            yield start, (start, end), Decimal(number), ""


def _unit_after(text: str, end: int, units: Collection[str], language: Language) -> tuple[str, int]:
    """The longest unit that follows the amount ending at `end`, and the offset at which that unit ends."""
    if not (found := _UNIT.match(text, end)):
        return "", end
    words, known = found[1].split(), spellings(language)
    for count in range(len(words), 0, -1):
        written = " ".join(words[:count])
        name = written.casefold()
        goes_on = text[(stop := found.start(1) + len(written)) : stop + 2].strip()[:1].isalnum()
        is_word = name in language.function_words and goes_on  # "8 in all"
        is_quote = name == '"' and text.count('"', max(0, end - 200), end) % 2 == 1
        is_decade = name == "s" and found.start(1) == end  # "1990s"
        is_own = count == 1 and any(language.stem(name) == language.stem(unit) for unit in units)
        if is_own or (name in known and not (is_word or is_quote or is_decade)):
            return name, stop
    return "", end


def parse_amount(digits: str, decimal_mark: str) -> Decimal | None:
    """Read digits by `decimal_mark`, or by the other mark if only that makes a number of them."""
    for point in (decimal_mark, "," if decimal_mark == "." else "."):
        comma = "," if point == "." else "."
        whole = rf"[0-9]+|[1-9][0-9]{{0,2}}(?:[{comma}][0-9]{{3}})+|(?=\.)"
        if re.fullmatch(rf"[-−]?(?:{whole})(?:[{point}][0-9]+)?", digits):
            return Decimal(digits.replace(comma, "").replace(point, ".").replace("−", "-"))
    return None
