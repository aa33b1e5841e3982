"""Storing a changed cell of a workbook as the number, date or truth value that it was."""

import datetime
import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, suppress
from decimal import Decimal
from itertools import permutations, product
from typing import Any, NamedTuple

import openpyxl
from babel import Locale
from babel.numbers import get_decimal_symbol
from openpyxl.utils.datetime import to_excel

from sayback.files.excel_formats import format_of, shown
from sayback.files.revising.grid import Placed
from sayback.files.workbooks import Sheet
from sayback.text.numbers import NUMERAL, parse_amount

_DIGITS = 15  # that a spreadsheet keeps of a number
_BARE = re.compile(rf"[-−]?(?!0[0-9]){NUMERAL}")


class Typed(NamedTuple):
    kind: str  # the cell's type in the sheet's XML: "n" or "b"
    value: str
    style: int


def typed_cells(content: bytes, sheet: Sheet, placed: Placed, locale: Locale | None) -> dict[tuple[int, int], Typed]:
    """Those of the `placed` cells that are not text, by line and column index.

    A cell keeps its type if the new value fits it. An empty cell takes after the first filled one of its column.
    """
    wanted = {at for cells in placed.values() for at in cells}
    old: dict[tuple[int, int], Any] = {}
    first: dict[int, Any] = {}
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    with closing(book):
        table = next(each for each in book.worksheets if each._worksheet_path == sheet.part)
        table.reset_dimensions()
        for line, row in enumerate(table.rows, 1):
            for at in wanted if line > sheet.header_line else ():
                if at < len(row) and row[at].value is not None:
                    first.setdefault(at, row[at])
                    if at in placed.get(line, ()):
                        old[line, at] = row[at]
    return {
        (line, at): typed
        for line, cells in placed.items()
        for at, text in cells.items()
        if (like := old.get((line, at), first.get(at))) and (typed := _typed(text.strip(), like, locale, book.epoch))
    }


def _typed(text: str, like: Any, locale: Locale | None, epoch: datetime.datetime) -> Typed | None:
    """`text` as a value of the cell `like`'s type: one that its format shows as `text`, or else a bare number."""
    if isinstance(like.value, str):
        return None
    if isinstance(like.value, bool):
        value = {"true": "1", "false": "0"}.get(text.casefold())
        return Typed("b", value, like._style_id) if value else None
    code, is_number = format_of(like), isinstance(like.value, int | float)
    numbers = list(_numbers(text, locale) if is_number else _moments(text, epoch))
    fitting = [number for number in numbers if shown(float(number), code, locale, epoch).split() == text.split()]
    if not fitting and is_number and numbers and _BARE.fullmatch(text):
        is_percent = "%" in re.sub(r'"[^"]*"|\\.', "", code)  # there a spreadsheet too takes 15 for 15%
        fitting = [numbers[0] / 100 if is_percent else numbers[0]]
    return Typed("n", f"{fitting[0]:f}", like._style_id) if fitting else None


def _numbers(text: str, locale: Locale | None) -> Iterator[Decimal]:
    """The numbers that a format might show as `text`, the plainest first."""
    numeral = re.search(NUMERAL, re.sub(r"(?<=\d)[\s'’](?=\d{3})", "", text))
    amount = parse_amount(numeral[0], get_decimal_symbol(locale) if locale else ".") if numeral else None
    if amount is not None and len(amount.as_tuple().digits) <= _DIGITS:
        signs = (-1, 1) if text.startswith(("-", "−")) else (1, -1)
        yield from (sign * amount.scaleb(power) for sign in signs for power in (0, -2, 3, 6))


def _moments(text: str, epoch: datetime.datetime) -> Iterator[Decimal]:
    """The serial numbers of the dates and times that can be made of the numbers in `text`."""
    part = 0.0
    if clock := re.search(r"(\d{1,4}):(\d\d)(?::(\d\d))?", text):
        hours, minutes, seconds = (int(each or 0) for each in clock.groups())
        part = (hours + minutes / 60 + seconds / 3600) / 24
    numbers = list(map(int, re.findall(r"\d{1,4}", text.replace(clock[0], " ") if clock else text)))[:3]
    days: list[float] = [] if numbers or not clock else [0]
    for (year, day), month in product(permutations(numbers, 2), range(1, 13)):
        with suppress(ValueError):
            date = datetime.date(year if year > 99 else year + (2000 if year < 30 else 1900), month, day)  # as Excel
            days += [to_excel(date, epoch)] if date > epoch.date() else []
    for whole, half in product(days, (0, 0.5, -0.5) if clock else (0,)):  # a clock may have twelve hours
        if whole + part + half >= 0:
            yield Decimal(str(whole + part + half))
