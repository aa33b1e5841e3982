"""Formatting a date, a time or a duration as a spreadsheet displays it. Each is stored as a number of days."""

import datetime
import re
from locale import windows_locale

from babel import Locale, UnknownLocaleError
from babel.dates import format_date, format_datetime
from babel.numbers import get_decimal_symbol
from openpyxl.utils.datetime import from_excel

from sayback.errors import SaybackError
from sayback.files.excel_tokens import literal
from sayback.option_names import layout_option

# sayback's own format tokens, for formats that depend on the viewer's regional settings. The first is a short date.
# The second is a date, a time or both, whichever the value has.
LOCAL_DATE, LOCAL_MOMENT = "[date]", "[moment]"

_UNIT = re.compile(r"(?i)y+|m+|d+|h+|s+(?:\.0+)?|\[(?:h+|m+|s+)\]|am/pm|a/p")
_LANGUAGE = re.compile(r"(?i)\[\$[^\]-]*-([0-9a-f]+|[a-z]{2,3}-[\w-]+|x-\w+)(,[^\]]*)?\]")
_SECONDS = {"h": 3600, "m": 60, "s": 1}
_IN_BABEL = {"y": "yy", "yyy": "yyyy", "ddd": "EEE", "dddd": "EEEE", "am/pm": "a"}
_ERAS = "e", "g", "b"
_GREGORIAN = 0, 1, 2  # among Windows' calendars


def is_moment(tokens: list[str]) -> bool:
    """Whether a format's tokens are those of a date, a time or a duration."""
    has_units = any(_UNIT.fullmatch(token) or token.lower() in (LOCAL_DATE, LOCAL_MOMENT, *_ERAS) for token in tokens)
    return has_units and {"0", "#", "?"}.isdisjoint(tokens)


def show_moment(days: float, tokens: list[str], code: str, locale: Locale | None, epoch: datetime.datetime) -> str:
    """Format a number of `days` since `epoch` by `tokens`, which are one section of the format `code`."""
    units = {at: token.lower() for at, token in enumerate(tokens) if _UNIT.fullmatch(token)}
    decimals = max((len(unit.partition(".")[2]) for unit in units.values()), default=0)
    whole, fraction = divmod(round(abs(days) * 86_400 * 10**decimals), 10**decimals)
    largest = max((_SECONDS[unit[1]] for unit in units.values() if unit[0] == "["), default=0)
    if any(token.lower() in _ERAS for token in tokens) or not (largest or 0 <= days < 2_958_466):
        raise _unknown(code)  # an era, or a day outside the range that a spreadsheet can show
    day, second = divmod(whole, 86_400)
    midnight = from_excel(day, epoch) if day and not largest else datetime.datetime(1900, 1, 1)
    moment = midnight + datetime.timedelta(seconds=second)
    named = next(filter(None, map(_LANGUAGE.fullmatch, tokens)), None)
    if named and named[1].lower() in ("f800", "x-sysdate"):
        return format_date(moment, "full", locale or "en")
    pattern = re.sub("y+", "yyyy", locale.date_formats["short"].pattern) if locale else "yyyy-MM-dd"
    date = format_date(moment, pattern, locale or "en")
    if LOCAL_MOMENT in tokens:
        return " ".join(([date] if day else []) + ([f"{moment:%H:%M:%S}"] if second or not day else []))

    has_names = any(unit.startswith(("mmm", "ddd")) for unit in units.values())
    language = _language(named, code, locale, has_names) if named else locale
    filled, order = [date if token == LOCAL_DATE else literal(token) for token in tokens], list(units.values())
    has_half_days = "am/pm" in order or "a/p" in order
    for number, (at, unit) in enumerate(units.items()):
        before, after = order[number - 1] if number else "", "".join(order[number + 1 : number + 2])
        is_minutes = len(unit) <= 2 and (before.lstrip("[")[:1] == "h" or after.lstrip("[")[:1] == "s")
        unit, _, zeros = unit.partition(".")
        if unit[0] == "[":
            filled[at] = f"{whole // _SECONDS[unit[1]]:0{len(unit) - 2}}"
        elif unit == "a/p":
            filled[at] = tokens[at][2 if moment.hour >= 12 else 0]
        else:
            is_upper = (unit[0] == "m" and not is_minutes) or (unit[0] == "h" and not has_half_days)
            unit = _IN_BABEL.get(unit, unit[: 2 if unit[0] in "hs" else 5 if unit[0] == "m" else 4])
            filled[at] = format_datetime(
                moment, unit.upper() if is_upper else _IN_BABEL.get(unit, unit), locale=language or "en"
            )
        if zeros:
            filled[at] += f"{get_decimal_symbol(locale or 'en')}{fraction:0{decimals}}"
    return ("-" if days < 0 else "") + "".join(filled)


def _language(named: re.Match[str], code: str, locale: Locale | None, has_names: bool) -> Locale | None:
    """The locale that a format names, by a language tag or by a Windows locale id, whose third byte is the calendar."""
    tag = named[1]
    if "-" not in tag:
        if int(tag, 16) >> 16 & 0xFF not in _GREGORIAN:
            raise _unknown(code)
        tag = windows_locale.get(int(tag, 16) & 0xFFFF, "")
    elif named[2] or "-x-" in tag:
        raise _unknown(code)
    try:
        return Locale.parse(tag.replace("-", "_"))
    except (UnknownLocaleError, ValueError):
        if has_names and not locale:
            remedy = f"Name it with {layout_option('locale')}."
            raise SaybackError(f"the format {code!r}, whose language is not known", remedy) from None
        return locale


def _unknown(code: str) -> SaybackError:
    return SaybackError(
        f"the format {code!r}, under which its value cannot be read", "Give the cell a plain date format."
    )
