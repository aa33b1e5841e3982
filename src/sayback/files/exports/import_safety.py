"""What keeps an import from doing harm: to the files beside it, to a column that is not for texts, or to a product."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.exports.layout import Layout, Row

_CUSTOM_FIELD = "meta: "  # in WooCommerce
_TWO_WORDS = re.compile(r"[^\W\d_]{2}\W+[^\W\d_]{2}")


def require_no_parts(path: Path) -> None:
    """Refuse an import file if a file beside it is named like one of its further parts."""
    part = re.compile(rf"{re.escape(path.stem)}\.part(?!1\.)[1-9][0-9]*{re.escape(path.suffix)}", re.IGNORECASE)
    if names := sorted(file.name for file in path.parent.glob("*") if part.fullmatch(file.name)):
        cause = f"{', '.join(names)} would be replaced by a part of this import, or be taken for one"
        raise SaybackError(cause, "Name another import file, or remove the parts of an earlier import.", path)


def is_standard(layout: Layout, column: str) -> bool:
    """Whether the column is one of those that the shop itself has for a description."""
    return columns.plain(column) in map(columns.plain, (*layout.descriptions, *layout.other_html))


def is_for_texts(layout: Layout, column: str, rows: Iterable[Row]) -> bool:
    """Whether a column is one of the shop's for texts, or an attribute of its own that is empty or has prose.

    Every other column means something to the shop, as a price or a stock level does, even while it is empty.
    """
    name = columns.plain(column)
    if is_standard(layout, name) or layout.is_seo(name):
        return True
    reader = type(layout)(layout.given, list((layout.header | {name: column}).values()))
    reader.text_column = None  # so that it reads the column as an attribute, and gives its role
    roles = {attribute.role for attribute in reader.attributes_in(column)}
    if roles != {"own"} and not name.startswith(_CUSTOM_FIELD):
        return False
    is_prose = {bool(_TWO_WORDS.search(cell)) for row in rows if (cell := row.get(name))}
    return is_prose != {False}


class Ids:
    """Counts the ids in an export's rows. A shop finds a row's product by its first id, in any letter case."""

    def __init__(self, layout: Layout) -> None:
        self._layout, self.columns = layout, layout.own_ids
        self._first, self._all = self._counts(())

    def counting(self, rows: Iterable[Row]) -> Iterator[Row]:
        """Yield the export's rows, and count their ids."""
        for row in rows:
            first, every = self._counts([] if self._layout.skips(row) else [row])
            self._first.update(first)
            self._all.update(every)
            yield row

    def are_shared(self, rows: Sequence[Row]) -> bool:
        """Whether the shop would take some other row of the export for the product that has these rows."""
        first, every = self._counts(rows)
        return any(self._all[key] > every[key] for key in first) or any(self._first[key] > first[key] for key in every)

    def _counts(self, rows: Iterable[Row]) -> tuple[Counter[tuple[str, str]], Counter[tuple[str, str]]]:
        first, every = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
        for row in rows:
            ids = [(name, row.get(name).casefold()) for name in self.columns if row.get(name)]
            first.update(ids[:1])
            every.update(ids)
        return first, every
