"""A table: named rows with columns of numbers, a state and a list, before it is laid out as a record."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from recipes.judge.drills.tables.columns import Column, LabelColumn, ListColumn, NumberColumn
from recipes.judge.drills.tables.english import Slots, number_word, plural
from recipes.judge.drills.tables.names import KeyStyle
from recipes.judge.drills.tables.words import Spec


@dataclass
class Group:
    """The rows of which a predicate holds, such as "is in stock"."""

    name: str
    predicates: tuple[str, ...]  # ways to say it
    rows: set[int]
    columns: Sequence[Column]  # those that decide it


@dataclass
class Table:
    schema: Spec
    size: int
    key_style: KeyStyle
    currency_code: str
    currency_sign: str
    spells_counts: bool = True  # a count of rows is in words, not digits
    names: Sequence[str] = ()  # of the rows, as the record has them
    subjects: Sequence[str] = ()  # of the rows, as the text calls them: "the Pro plan"
    absent_subject: str | None = None  # a row that the table lacks, for unsupported claims
    numbers: list[NumberColumn] = field(default_factory=list)
    absent_column: NumberColumn | None = None  # a column that the table lacks, likewise
    paired: list[NumberColumn] = field(default_factory=list)  # read together: old and new, used and limit, two scores
    measure: NumberColumn | None = None  # what the paired columns measure, for its words
    teams: list[LabelColumn] = field(default_factory=list)  # home and away
    state: LabelColumn | None = None
    lists: ListColumn | None = None
    groups: list[Group] = field(default_factory=list)

    @property
    def rows(self) -> range:
        return range(self.size)

    @property
    def pairing(self) -> str:
        """How the paired columns relate: change, target, budget, range, quota or sale. It is empty if none is set."""
        return str(self.schema.get("pair", ""))

    @property
    def is_series(self) -> bool:
        """True if the rows are consecutive periods."""
        return "series" in self.schema

    @property
    def is_matches(self) -> bool:
        """True if each row is a match between two teams."""
        return "match" in self.schema

    def row_count(self, count: int) -> str:
        return number_word(count) if self.spells_counts else str(count)

    def slots(self, *rows: int) -> Slots:
        """The table's slots, with up to two rows as the subjects `a` and `b`."""
        noun = self.schema["row"]
        subjects = {slot: self.subjects[row] for slot, row in zip("ab", rows, strict=False)}
        return {"row": noun, "rows": plural(noun), "size": self.row_count(self.size), **subjects}

    def ranking(self) -> list[int]:
        """The rows from winner to loser, by the first column of numbers."""
        column = self.numbers[0]
        return sorted(self.rows, key=column.values.__getitem__, reverse=not column.spec.get("lowest_wins"))

    def draw_other_rows(self, rng: Random, *rows: int, most: int = 3) -> list[int]:
        rest = [row for row in self.rows if row not in rows]
        return rng.sample(rest, min(most, len(rest)))
