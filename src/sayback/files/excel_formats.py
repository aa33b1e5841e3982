"""Formatting a value as a spreadsheet displays it under its cell's format (ECMA-376, part 1, 18.8.30 and 18.8.31)."""

import datetime
import operator
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from typing import Any

from babel import Locale
from babel.numbers import get_decimal_symbol, get_group_symbol
from openpyxl.styles.numbers import BUILTIN_FORMATS, BUILTIN_FORMATS_MAX_SIZE
from openpyxl.utils.datetime import WINDOWS_EPOCH, to_excel

from sayback.errors import SaybackError
from sayback.files.excel_dates import LOCAL_DATE, LOCAL_MOMENT, is_moment, show_moment
from sayback.files.excel_tokens import literal, sections_of

# Built-in formats that a file gives only by id, and whose look depends on the viewer's regional settings.
_LOCAL_FORMATS = {
    **dict.fromkeys([*range(27, 37), *range(50, 59), *range(71, 82)], LOCAL_MOMENT),
    **{14: LOCAL_DATE, 22: f"{LOCAL_DATE} h:mm", 47: "mm:ss.0"},
}
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=800, rounding=ROUND_HALF_UP)
_CONDITION = re.compile(r"\[([<>=]{1,2}) *(-?[0-9]*\.?[0-9]+)\]")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}


def format_of(cell: Any) -> str:
    """A cell's format code. An unknown built-in format is refused.

    openpyxl would report such a format as General, and a date would then be read as a number.
    """
    number = cell.style_array.numFmtId
    if number < BUILTIN_FORMATS_MAX_SIZE and number not in BUILTIN_FORMATS and number not in _LOCAL_FORMATS:
        raise SaybackError(f"the built-in format {number}, whose look is not known", "Give the cell another format.")
    return _LOCAL_FORMATS.get(number) or cell.number_format or "General"


def shown(value: object, code: str, locale: Locale | None, epoch: datetime.datetime = WINDOWS_EPOCH) -> str:
    """The text that a spreadsheet displays for `value` under the format `code`.

    A file does not record which decimal mark its viewer saw, so `locale` supplies it. The default is a point. `epoch`
    is the day from which the workbook counts dates.
    """
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, str):
        sections = sections_of(code)
        tokens = sections[3] if len(sections) > 3 else sections[-1] if "@" in sections[-1] else ["@"]
        return "".join(value if token == "@" or token.lower() == "general" else literal(token) for token in tokens)
    serial = value if isinstance(value, int | float) else to_excel(value, epoch)
    number = Decimal(f"{serial:.15g}" if isinstance(serial, float) else serial)
    tokens, sign = _section(number, code)
    if is_moment(tokens):
        return show_moment(serial, tokens, code, locale, epoch)
    if not isinstance(value, int | float) and code == "General":  # stored as a date, with no format
        return show_moment(serial, [LOCAL_MOMENT], code, locale, epoch)
    text = _number(abs(number), tokens, locale)
    if number < 0 and not sign and text.strip() == _number(-number, sections_of(code)[0], locale).strip():
        sign = "-"  # the format marks a negative number only by its colour
    return sign + text if text.strip() else ""


def _section(number: Decimal, code: str) -> tuple[list[str], str]:
    """The format's section for this number, and the minus sign to prefix, if the section does not imply one."""
    sections, conditions = sections_of(code)[:3], _conditions(code)
    if len(sections) > 1 and "@" in sections[-1]:
        sections = sections[:-1]
    if not any(conditions):
        which = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
        return sections[which], "-" if number < 0 and not which else ""
    for at, (tokens, condition) in enumerate(zip(sections, conditions, strict=False)):
        comparison, bound = condition or ("<" if at == 1 and len(sections) > 2 else "", Decimal(0))
        if not comparison or _COMPARISONS[comparison](number, bound):
            is_signed = any(mark in "".join(map(literal, tokens)) for mark in "-(−")
            return tokens, "-" if number < 0 and not is_signed else ""
    return ["General"], "-" if number < 0 else ""


@lru_cache(maxsize=1 << 10)
def _conditions(code: str) -> list[tuple[str, Decimal] | None]:
    found = (next(filter(None, map(_CONDITION.fullmatch, tokens)), None) for tokens in sections_of(code))
    return [(each[1], Decimal(each[2])) if each and each[1] in _COMPARISONS else None for each in found]


def _number(number: Decimal, tokens: list[str], locale: Locale | None) -> str:
    point, comma = (get_decimal_symbol(locale), get_group_symbol(locale)) if locale else ".,"
    general = f"{number:f}".replace(".", point)
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    if not places:
        return "".join(general if token.lower() in ("general", "@") else literal(token) for token in tokens)
    inner = [token.lower() for token in tokens[places[0] : places[-1] + 2]]
    is_fraction = "/" in inner and ("?" in inner or bool(re.search("[0#]/[1-9]", "".join(tokens))))
    if "e+" in inner or "e-" in inner or is_fraction:  # an exponent or a fraction hides digits
        last = max(at for at, token in enumerate(tokens) if token in _DIGITS or token.isdigit())
        general = f"{number.scaleb(2 * tokens.count('%')).normalize():f}".replace(".", point)
        return "".join([*map(literal, tokens[: places[0]]), general, *map(literal, tokens[last + 1 :])])

    at = tokens.index(".") if "." in tokens else places[-1] + 1
    whole_places, part_places = [i for i in places if i < at], [i for i in places if i > at]
    commas = [index for index, token in enumerate(tokens) if token == "," and index > places[0]]
    thousands = sum(index > places[-1] for index in commas)  # each comma after the digits divides by 1,000
    number = number.scaleb(2 * tokens.count("%") - 3 * thousands)
    whole, _, part = f"{_ROUNDING.quantize(number, Decimal(1).scaleb(-len(part_places))):f}".partition(".")
    whole = whole.lstrip("0").zfill(sum(tokens[index] == "0" for index in whole_places))
    part = part.rstrip("0").ljust(sum(tokens[index] == "0" for index in part_places), "0")

    filled = ["" if token in _DIGITS or index in commas else literal(token) for index, token in enumerate(tokens)]
    if tokens[at : at + 1] == ["."]:
        filled[at] = ("" if whole_places else whole) + (point + part if part else "")
    if len(commas) > thousands:
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", comma, whole)
    for index in reversed(whole_places[1:]):
        whole, filled[index] = whole[:-1], whole[-1:]
    for index in whole_places[:1]:
        filled[index] = whole
    return "".join(filled)
