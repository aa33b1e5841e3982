"""The numbers from which a text's amount may have been worked out: leaves, totals and spans of time."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import combinations, islice, product
from typing import NamedTuple

from sayback.checking.exact.calendar import spans_between
from sayback.checking.exact.known import Known, KnownValues
from sayback.checking.exact.matching import Match, in_unit
from sayback.text.units import kinds_of
from sayback.text.values import Measure

Paths = tuple[str, ...]

_MOST_LEAVES = 20
_MOST_IN_A_LEAF = 12


class Operand(NamedTuple):
    number: float  # in the unit of the amount that is sought, if it converts to that
    paths: Paths  # the leaves that it comes from
    is_alike: bool  # whether it could be added to that amount
    is_share: bool = False  # a fraction or a percentage, which `number` gives as a fraction
    part: Measure | None = None  # which of its leaf's amounts it is, if the leaf may have several


class Operands:
    def __init__(self, values: KnownValues) -> None:
        self.values, self._leaves = values, values.tree.leaves
        self._results: list[tuple[Operand, str]] = []
        self._totals, self._sum_of_products = cache(self._find_totals), cache(self._find_sum_of_products)
        self._tally = cache(lambda first: Counter[object](self._leaves[path].value for path in self.column(first)))

    def add_result(self, number: float, unit: str, paths: Sequence[str]) -> None:
        """Note an amount that the text has worked out from `paths`, since its next few may be worked out from that."""
        self._results = [*self._results[-2:], (Operand(number, tuple(paths), is_alike=True), unit)]

    def pool(self, paths: Sequence[str]) -> list[str]:
        """The leaves with numbers that are nearest to `paths`: themselves, their siblings and columns, and the rest."""
        related = (
            near
            for path in paths
            for group in (self._siblings(path), self.column(path))
            for near in group[:_MOST_LEAVES]
        )
        return list(
            islice(filter(self.values.has_numbers, dict.fromkeys([*paths, *related, *self._shallowest])), _MOST_LEAVES)
        )

    def find(self, pool: Sequence[str], linked: Sequence[str], unit: str) -> Iterator[Operand]:
        """The operands that the leaves in `pool` give, for an amount in `unit` that rests on the `linked` ones."""
        kin = frozenset(word for path in linked for word in self.values.key_words(path))
        yield from (result._replace(is_alike=own_unit == unit) for result, own_unit in self._results)
        for known in (known for path in pool for known in self.values.amounts.get(path, ())[:_MOST_IN_A_LEAF]):
            operand = self._operand(known, unit, kin)
            yield operand if known.is_whole else operand._replace(part=known.measure)
            if "concentr" in kinds_of(known.measure.unit, self.values.language):
                yield Operand(known.number / (100 if abs(known.number) >= 1 else 1), (known.path,), False, True)
            elif 0 < abs(known.number) < 1:
                yield Operand(known.number, (known.path,), False, True)
        # A group is known by its first leaf, and what it gives is worked out once.
        columns = [column[0] for column in map(self.column, pool) if column[1:]]
        families = [
            family[0] for family in map(self._siblings, pool) if family[2:] and family[-1] != self.column(family[0])[-1]
        ]
        for first, is_column in dict.fromkeys([*product(columns, [True]), *product(families, [False])]):
            yield from self._totals(
                first, unit, kin if is_column or not self._siblings(first)[_MOST_LEAVES:] else frozenset(), is_column
            )
        for pair in islice(combinations(dict.fromkeys(columns), 2), _MOST_LEAVES):
            yield from self._sum_of_products(*pair)
        for number, paths in spans_between(self.values, pool, unit):
            yield Operand(number, paths, is_alike=not unit or "duration" in kinds_of(unit, self.values.language))

    def tally(self, path: str) -> Counter[object]:
        """How many leaves of this one's column have each value."""
        return self._tally(self.column(path)[0])

    def column(self, path: str) -> Paths:
        """The leaves with the same keys as this one, in all the elements of its array."""
        return self._columns[self._leaves[path].keys]

    def _operand(self, known: Known, unit: str, kin: frozenset[str]) -> Operand:
        """`kin` are the words of the linked keys. A leaf that shares one is alike, if the amount has no unit."""
        language, kinds = self.values.language, kinds_of(unit, self.values.language)
        number, match = max(in_unit(known, unit, language), key=lambda reading: reading[1] == Match.CONVERTS)
        if match == Match.CONVERTS and not (known.in_cents and kinds - {"money"}):
            is_alike = True
        elif kinds:
            may_have_it = known.measure.unit or not (known.in_cents or kinds & self.values.named_kinds)
            is_alike = match == Match.EQUALS and bool(may_have_it) and ("concentr" not in kinds or abs(number) <= 100)
        else:
            has_unit = known.in_cents or (known.measure.unit and known.is_sure)
            is_alike = not has_unit or not kin.isdisjoint(self.values.key_words(known.path))
        return Operand(number, (known.path,), is_alike)

    def _find_totals(self, first: str, unit: str, kin: frozenset[str], is_column: bool) -> list[Operand]:
        """The sum of a column or of siblings, those of its negative and its positive rows, and a column's mean."""
        group = self.column(first) if is_column else self._siblings(first)
        rows = [self._operand(known, unit, kin) for known in map(self._whole, group) if known]
        addends = [row for row in rows if row.is_alike] or (rows if is_column else [])
        signed = [[row for row in addends if row.number * sign > 0] for sign in (1, -1)]
        parts = [part for part in (addends, *(signed if all(signed) else ())) if part[1:]]
        totals = [
            Operand(sum(row.number for row in part), self._some(row.paths[0] for row in part), part[0].is_alike)
            for part in parts
        ]
        return [*totals, *(total._replace(number=total.number / len(addends)) for total in totals[:is_column])]

    def _find_sum_of_products(self, first: str, second: str) -> list[Operand]:
        """The total of an order's lines, say."""
        one, other = self.column(first), self.column(second)
        if [self._leaves[path].parent for path in one] != [self._leaves[path].parent for path in other]:
            return []
        pairs = zip(map(self._whole, one), map(self._whole, other), strict=True)
        products = [left.number * right.number for left, right in pairs if left and right]
        return [Operand(sum(products), self._some(one) + self._some(other), is_alike=True)] if products else []

    def _some(self, paths: Iterable[str]) -> Paths:
        return tuple(islice(paths, _MOST_LEAVES))

    def _whole(self, path: str) -> Known | None:
        return next((known for known in self.values.amounts.get(path, ())[:1] if known.is_whole), None)

    def _siblings(self, path: str) -> Paths:
        return self._families[self._leaves[path].parent]

    @cached_property
    def _shallowest(self) -> list[str]:
        return sorted(filter(self.values.has_numbers, self._leaves), key=lambda path: path.count("/"))[:_MOST_LEAVES]

    @cached_property
    def _columns(self) -> dict[object, Paths]:
        return self._grouped("keys")

    @cached_property
    def _families(self) -> dict[object, Paths]:
        return self._grouped("parent")

    def _grouped(self, attribute: str) -> dict[object, Paths]:
        groups: dict[object, list[str]] = {}
        for path, leaf in self._leaves.items():
            groups.setdefault(getattr(leaf, attribute), []).append(path)
        return {key: tuple(paths) for key, paths in groups.items()}
