"""What a spreadsheet shows of a number or a date under its cell's format (ECMA-376, part 1, 18.8.31)."""

import datetime
import re
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import cache
from locale import windows_locale

from babel import Locale
from babel.dates import format_date, format_datetime
from babel.numbers import get_decimal_symbol, get_group_symbol

_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE | re.DOTALL)
_SYSTEM_DATE, _SYSTEM_LONG_DATE = "mm-dd-yy", "[$-f800]"  # the viewer's settings decide how these look
_DIGITS = ("0", "#", "?")
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_MOMENTS = {"y": "yy", "yyy": "yyyy", "ddd": "EEE", "dddd": "EEEE", "am/pm": "a"}  # as Babel spells them, if otherwise
_ANY_DAY = datetime.date(1900, 1, 1)


def shown(value: object, code: str, locale: Locale | None) -> str:
    """A file does not say which decimal mark its viewer saw, so `locale` does. Without one, it is a point."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}" if isinstance(value, float) else value), code, locale)
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        if "h" not in code.lower():
            return f"{minutes}:{seconds:02}"
        return f"{minutes // 60}:{minutes % 60:02}" + (f":{seconds:02}" if "s" in code.lower() else "")
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(_ANY_DAY, value)
    return _moment(value, code, locale) if isinstance(value, datetime.date) else str(value)


@cache
def _sections(code: str) -> list[list[str]]:
    """For positive numbers, negative ones and zero."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def _literal(token: str) -> str:
    if token[0] == "[":  # a currency, a language or a colour
        return token[2:-1].partition("-")[0] if token[1] == "$" else ""
    if len(token) > 1 and token[0] in "_*":  # padding
        return ""
    return token[1:-1] if token[0] == '"' else token.removeprefix("\\")


def _number(number: Decimal, code: str, locale: Locale | None) -> str:
    point, comma = (get_decimal_symbol(locale), get_group_symbol(locale)) if locale else ".,"
    sections = _sections(code)
    which = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    tokens, sign = sections[which], "-" if number < 0 and not which else ""
    general = f"{abs(number):f}".replace(".", point)
    places = [index for index, token in enumerate(tokens) if token in _DIGITS]
    # These would hide digits, or are no decimal number: exponents, fractions, conditions and text.
    if re.search(r"\[[<>=]", code) or any(token.lower() in ("e+", "e-", "/", "@") for token in tokens):
        return ("-" if number < 0 else "") + general
    if not places:
        return sign + "".join(general if token.lower() == "general" else _literal(token) for token in tokens)

    at = tokens.index(".") if "." in tokens else places[-1] + 1
    whole_places, part_places = [i for i in places if i < at], [i for i in places if i > at]
    commas = [index for index, token in enumerate(tokens) if token == "," and index > places[0]]
    thousands = sum(index > places[-1] for index in commas)  # each comma after the digits divides
    number = abs(number).scaleb(2 * tokens.count("%") - 3 * thousands)
    whole, _, part = f"{_ROUNDING.quantize(number, Decimal(1).scaleb(-len(part_places))):f}".partition(".")
    whole = whole.lstrip("0").zfill(sum(tokens[index] == "0" for index in whole_places))
    part = part.rstrip("0").ljust(sum(tokens[index] == "0" for index in part_places), "0")

    filled = ["" if token in _DIGITS or index in commas else _literal(token) for index, token in enumerate(tokens)]
    if tokens[at : at + 1] == ["."]:
        filled[at] = ("" if whole_places else whole) + (point + part if part else "")
    if len(commas) > thousands:
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", comma, whole)
    for index in reversed(whole_places[1:]):
        whole, filled[index] = whole[:-1], whole[-1:]
    for index in whole_places[:1]:
        filled[index] = whole
    return sign + "".join(filled)


def _moment(moment: datetime.date, code: str, locale: Locale | None) -> str:
    if code == _SYSTEM_DATE:
        pattern = re.sub("y+", "yyyy", locale.date_formats["short"].pattern) if locale else "yyyy-MM-dd"
        return format_date(moment, pattern, locale or "en")
    if code.lower().startswith(_SYSTEM_LONG_DATE):
        return format_date(moment, "full", locale or "en")
    language = re.search(r"\[\$[^\]-]*-([0-9a-f]+)\]", code, re.IGNORECASE)
    named = language and windows_locale.get(int(language[1], 16) & 0xFFFF)
    tokens = _sections(code)[0]
    units = [(index, token.lower()) for index, token in enumerate(tokens) if re.fullmatch(r"(?i)[ymdhs]+|am/pm", token)]
    filled = list(map(_literal, tokens))
    for number, (index, unit) in enumerate(units):
        before, after = units[number - 1][1] if number else "", "".join(u for _, u in units[number + 1 : number + 2])
        if unit[0] == "m" and not (len(unit) <= 2 and (before.startswith("h") or after.startswith("s"))):
            unit = unit.upper()  # a month, not minutes
        elif unit[0] == "h" and "am/pm" not in code.lower():
            unit = unit.upper()
        filled[index] = format_datetime(moment, _MOMENTS.get(unit, unit[:5]), locale=named or locale or "en")
    return "".join(filled)
