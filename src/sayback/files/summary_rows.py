"""Recognising the rows of a table that are not records: a row of units, and totals."""

import math
import re
from collections.abc import Sequence
from typing import Literal

from sayback.text.language import ENGLISH, LANGUAGES
from sayback.text.numbers import NUMERAL, parse_quantity
from sayback.text.units import spellings

_AMOUNT = re.compile(r"[^\w-]{0,3}(?:[A-Z]{3} )?(-?[0-9][0-9.,]{0,30}+)(?: ?\D{1,12})?")
_BARE = re.compile(f"-?{NUMERAL}")
_TOTALS = frozenset(word for language in LANGUAGES.values() for word in language.totals)
_LONGEST_LABEL = 60  # characters


def is_amount(cell: str) -> bool:
    return bool(_AMOUNT.fullmatch(cell))


def is_units(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether a row gives the columns' units. `below` are the rows under it.

    It must have no digit, except as in "m2", and have words above columns of bare numbers. Either all of its filled
    cells are such words, or one of those words is a known unit.
    """
    if any(re.search("[0-9]", cell) and not re.fullmatch(r"\W?[a-z]{1,2}[23]\W?", cell) for cell in cells):
        return False
    filled = [at for at, cell in enumerate(cells) if cell]
    others = {at: [row[at] for row in below if at < len(row) and row[at]] for at in filled}
    heading = [cells[at] for at in filled if others[at] and all(map(_BARE.fullmatch, others[at]))]
    return bool(heading) and (len(heading) == len(filled) or any(map(_is_unit, heading)))


def _is_unit(cell: str) -> bool:
    unit = cell.strip("()[] ").removeprefix("in ")
    is_size = unit in ("S", "M", "L")
    return not is_size and unit.casefold() in spellings(ENGLISH)


class Totals:
    """Recognises totals by keeping two sums for each column: of all the rows, and of those since the last total.

    With `has_index`, the first column holds row numbers and is ignored.
    """

    def __init__(self, has_index: bool) -> None:
        self._first = int(has_index)
        self._sums: dict[int, list[float]] = {}
        self._rows, self._all_labelled = 0, True

    def see(self, cells: Sequence[str]) -> Literal["record", "total", "doubtful"]:
        """Classify the next row, and add it to the sums if it is a record.

        A total matches the sums, and is labelled with a word such as "Total" or not at all. A row that has only such a
        label and amounts, but does not match the sums, is doubtful.
        """
        amounts = {at: amount for at in range(self._first, len(cells)) if (amount := _amount(cells[at])) is not None}
        words = [cell for at, cell in enumerate(cells) if cell and at not in amounts and at >= self._first]
        is_labelled = any(cells[self._first : self._first + 1])
        label = re.findall(r"[^\W\d_]+", words[0].casefold()) if words and len(words[0]) < _LONGEST_LABEL else []
        is_named = " ".join(label) in _TOTALS
        if amounts and self._rows and (is_named or _TOTALS.intersection(label[:1] + label[-1:]) or not words):
            adding_up = [
                any(math.isclose(amount, each, abs_tol=0.011) for each in self._sums[at] if each)
                for at, amount in amounts.items()
                if at in self._sums
            ]
            is_bare_total = self._rows > 1 and self._all_labelled and not is_labelled and all(adding_up)
            if any(adding_up) and (is_named or (len(words) == 1 and all(adding_up)) or (not words and is_bare_total)):
                self._sums = {at: [whole, 0.0] for at, (whole, _) in self._sums.items()}
                return "total"
            if is_named and len(words) == 1:
                return "doubtful"
        self._rows, self._all_labelled = self._rows + 1, self._all_labelled and is_labelled
        for at, amount in amounts.items():
            self._sums[at] = [each + amount for each in self._sums.get(at, (0.0, 0.0))]
        return "record"


def _amount(cell: str) -> float | None:
    if not (found := _AMOUNT.fullmatch(cell)):
        return None
    if "," not in found[1] and found[1].count(".") < 2:
        return float(found[1])
    return float(quantity.amount) if (quantity := parse_quantity(found[1])) else None
