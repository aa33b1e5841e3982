"""Warnings about columns that are readable but probably mistaken: spreadsheet errors, rounded codes, ids, lists."""

import re
from collections.abc import Iterator
from itertools import pairwise

from sayback.errors import excerpt
from sayback.option_names import layout_option
from sayback.records import Record

SAMPLE = 500  # rows that are examined to recognise a column of ids

_ERROR = re.compile(r"#(?:N/[AD]|NV|DIV/0!|[^\W\d_]{3,9}[!?]|#{2,})")
_ROUNDED = re.compile(r"[1-9](?:[.,][0-9]+)?E\+[1-9][0-9]")
_ID_NAME = re.compile(r"(?i:(?<![a-z])(?:id|sku|ean|gtin|isbn|uuid|url|nr)(?![a-z]))|[a-z]I[dD]$|nummer$")
_CODE = re.compile(r"\S*[0-9]\S*")
_FEWEST = 3  # values needed to recognise ids from the values alone


class ColumnWarnings:
    """Watches a table's rows, and gives each kind of warning once for each column.

    `are_facts` says whether the fields will be used as facts, which they are not if only the texts are wanted.
    """

    def __init__(self, *, are_facts: bool) -> None:
        self._are_facts = are_facts
        self._warned: set[tuple[str, str]] = set()
        self._sample: list[tuple[dict[str, list[str]], str]] = []

    def in_row(self, record: Record, text: str, kept: dict[str, str]) -> Iterator[str]:
        """New warnings about one row. The first `SAMPLE` rows are also stored for `in_columns`."""
        if len(self._sample) < SAMPLE:
            self._sample.append((record.by_field(), text))
        is_numbered = all(fact.field[-1].isdigit() for fact in record) and sum(f.field[-1] == "1" for f in record) > 1
        if is_numbered and self._are_facts and self._is_new("", "numbered"):
            remedy = f"To read those that differ only in it as one list, give {layout_option('numbered', True)}."
            yield f"every field ends in a number. {remedy}"
        facts = [(fact.field, fact.value) for fact in record] if self._are_facts else []
        for column, cell in (*facts, *kept.items()):
            if cell[:1] == "#" and column not in kept and _ERROR.fullmatch(cell) and self._is_new(column, "error"):
                yield (
                    f"the column {column!r} holds {cell!r}, a spreadsheet's error, which is read as a value. "
                    f"To read it as no fact, give {layout_option('empty', cell)}."
                )
            elif "E+" in cell and _ROUNDED.fullmatch(cell) and self._is_new(column, "rounded"):
                keep = "" if column in kept else f" If it is an id, give {layout_option('keep', column)}."
                yield (
                    f"the column {column!r} holds {cell!r}, a long number that a spreadsheet has rounded. "
                    f"Export it as text, or give the .xlsx file.{keep}"
                )

    def in_columns(self) -> Iterator[str]:
        """Warnings about the columns that look like ids in the rows stored so far."""
        rows = self._sample
        for column in dict.fromkeys(column for fields, _ in rows for column in fields):
            values = [fields[column][0] for fields, _ in rows if column in fields]
            is_stated = 2 * sum(row[column][0] in text for row, text in rows if column in row) > len(values)
            if 2 * len(set(values)) > len(rows) and not is_stated and _are_ids(column, values):
                fate = "every text would have to state" if self._are_facts else "are left behind"
                yield (
                    f"the column {column!r} looks like ids, such as {excerpt(values[0])}, which {fate}. "
                    f"To carry it through instead, give {layout_option('keep', column)}."
                )

    def _is_new(self, column: str, kind: str) -> bool:
        is_new = (column, kind) not in self._warned
        self._warned.add((column, kind))
        return is_new


def _are_ids(column: str, values: list[str]) -> bool:
    """Whether a column holds ids, judging by its name or by its values.

    Values are ids if they are numbers that are consecutive, long or zero-padded, or are codes of equal length.
    """
    if _ID_NAME.search(column):
        return True
    if len(values) < _FEWEST or not all(map(_CODE.fullmatch, values)):
        return False
    if all(value.isdecimal() and len(value) < 20 for value in values):
        counts_up = all(int(after) == int(before) + 1 for before, after in pairwise(values))
        return counts_up or all(len(value) > 7 or value[0] == "0" for value in values)
    return len(set(map(len, values))) == 1 and all(re.search(r"^[A-Za-z].*[0-9]{2}|[a-f].*-.*-", v) for v in values)
