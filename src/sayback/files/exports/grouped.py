"""The option `group_by`: any table in which the rows with the same value in one column are one record."""

from collections.abc import Collection, Sequence

from sayback.files import columns
from sayback.files.cells import parse_values
from sayback.files.exports.attributes import Attribute
from sayback.files.exports.layout import NAMES, Layout, Parts, Row
from sayback.files.input import Input


class Grouped(Layout):
    """The column to group by is an id and no fact, unless it is one of `NAMES`."""

    descriptions = ()

    def __init__(self, given: Input, header: Sequence[str]) -> None:
        super().__init__(given, header)
        self.ids = [columns.plain(given.group_by)]

    @staticmethod
    def is_export(header: Collection[str]) -> bool:
        return False

    def key(self, row: Row) -> str:
        return row.get(*self.ids)

    def parts(self, first: Row, others: Sequence[Row]) -> Parts:
        """Treat each row as a variant.

        If the later rows repeat no cell of the first, apart from the id, their blank cells inherit the first row's
        values. Otherwise they inherit only its name or title.
        """
        rows = [first, *others]
        repeats = any(
            first.get(name) == cell for row in others for name, cell in row.filled.items() if name not in self.ids
        )
        variants = [self._attributes(row) for row in rows]
        return Parts(rows, [each for each in variants[0] if not repeats or each.column in NAMES], variants)

    def _attributes(self, row: Row) -> list[Attribute]:
        found = []
        for name, cell in self.described(row):
            values = parse_values(cell)
            is_fact = not columns.is_reserved(name) and (name not in self.ids or name in NAMES)
            listed = [values] if isinstance(values, str) else values
            found.append(Attribute(self.header.get(name, name), listed, "fact" if is_fact else "internal", name))
        return found
