"""Which columns are facts: the option `columns`, and the stops that keep unchosen ones from being published or sent."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from typing import Any, TypeVar

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.cells import parse_values
from sayback.files.exports.variants import OPTIONS
from sayback.files.input import ALL, Input
from sayback.option_names import layout_option
from sayback.records import Record

Held = TypeVar("Held")


class Choice:
    """Says whether each column is chosen, and remembers which of the user's names have matched a column."""

    def __init__(self, given: Input) -> None:
        self._given = given
        self._met: set[str] = set()
        self._offered: dict[str, None] = {}

    def has(self, name: str, *other_names: str) -> bool:
        """Whether the user named this column, under any of its names. Messages list it as `name`."""
        self._offered[name] = None
        named = self._given.chosen.intersection(map(columns.plain, (name, *other_names)))
        self._met |= named
        return bool(named)

    def of_row(self, row: Mapping[Any, Any]) -> dict[Any, Any]:
        """The row without the fields that were not chosen."""
        if columns.SLOTS in map(columns.plain, row):
            return dict(row)
        return {
            key: self.of_row(cell) if columns.plain(key) == columns.RECORD and isinstance(cell, Mapping) else cell
            for key, cell in row.items()
            if _is_no_field(key) or self.has(str(key)) or self._given.takes_all or self._given.asks_for(str(key))
        }

    @property
    def is_met(self) -> bool:
        """Whether each of the user's names has matched a column."""
        return not self._given.unmatched(self._met)

    def doubt(self, *, is_strict: bool) -> str | None:
        """A warning about the user's names that matched no column, if any.

        It is raised as an error if none matched or, with `is_strict`, if the run's other files do not have them either.
        """
        if self.is_met:
            return None
        cause = f"{layout_option('columns')} names what is not there: {', '.join(self._given.unmatched(self._met))}"
        remedy = f"Choose from {excerpt(', '.join(self._offered), 1000)}." if self._offered else "It is for tables."
        if not (self._met or self._given.takes_all) or (
            is_strict and self._given.unmatched(self._met | self._given.elsewhere)
        ):
            raise SaybackError(cause, remedy)
        return f"{cause}. {remedy}"


def has_columns(row: object) -> bool:
    """Whether a row's facts are keys, which `Choice.of_row` can drop, and are not packed into one cell or line."""
    if not isinstance(row, Mapping):
        return False
    packed = (cell for key, cell in row.items() if columns.plain(key) in (columns.RECORD, columns.SLOTS))
    return all(isinstance(cell, Mapping) or not cell for cell in packed)


def held_until(rows: Iterator[Held], is_settled: Callable[[Held], bool]) -> Iterator[Held]:
    """Read ahead as far as the first row that settles a doubt, or else to the end. The result still has every row."""
    held = []
    for row in rows:
        held.append(row)
        if is_settled(row):
            break
    return chain(held, rows)


def columns_option(names: Iterable[str]) -> str:
    """The option that chooses these columns, in full however long it is."""
    return layout_option("columns", "NAMES").replace("NAMES", ",".join(names))


def unchosen(cause: str, header: Iterable[str], given: Input, otherwise: str = "") -> SaybackError:
    """The error for a table whose columns would all be published or sent, though the user has chosen none."""
    names = [name for name in header if not (_is_no_field(name) or given.may_repeat(name))]
    some = f"Name the facts with {layout_option('columns')}, from: {', '.join(names)}. " if names else ""
    return SaybackError(cause, f"{otherwise}{some}If nothing in it is private, give {layout_option('columns', ALL)}.")


def maybe_private(own: Iterable[str], others: Iterable[str]) -> SaybackError:
    """The error for a shop's `own` attributes that the user has not chosen. `others` are the facts beside them."""
    remedy = (
        f"Give {columns_option(list(others) or ['name'])}, and add to it those that may be published. "
        f"If none is private, give {layout_option('columns', ALL)}."
    )
    return SaybackError(f"the shop's own attributes may be private: {', '.join(own)}", remedy)


def require_chosen(note: str, record: Record | None, given: Input) -> None:
    """Refuse to publish from the results of a check whose `note` lists attributes that are still not chosen."""
    if not note or given.takes_all:
        return
    listed = parse_values(note)
    names = [listed] if isinstance(listed, str) else listed
    fields = {fact.field.removesuffix(OPTIONS): fact.field for fact in record or ()}
    own = [name for name in names if not (given.asks_for(name) or given.asks_for(name + OPTIONS))]
    if own := [name for name in own if name in fields or not given.columns]:
        raise maybe_private(own, (field for name, field in fields.items() if name not in own))


def _is_no_field(key: object) -> bool:
    return columns.is_reserved(str(key)) and columns.plain(key) != "variants"  # a nested product may have that field
