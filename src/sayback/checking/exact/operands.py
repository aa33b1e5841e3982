"""The numbers from which a text's amount may have been worked out: leaves, totals and spans of time."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, islice
from typing import NamedTuple

from sayback.checking.exact.amounts import Match, in_unit
from sayback.checking.exact.known import Known, KnownValues
from sayback.checking.exact.moments import spans_between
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
        self._values, self._leaves = values, values.tree.leaves
        self._results: list[tuple[Operand, str]] = []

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
            islice(filter(self._values.has_numbers, dict.fromkeys([*paths, *related, *self._shallowest])), _MOST_LEAVES)
        )

    def find(self, pool: Sequence[str], linked: Sequence[str], unit: str) -> Iterator[Operand]:
        """The operands that the leaves in `pool` give, for an amount in `unit` that rests on the `linked` ones."""
        self._kin = {word for path in linked for word in self._values.key_words(path)}
        yield from (result for result, own_unit in self._results if own_unit == unit)
        yield from (result._replace(is_alike=False) for result, own_unit in self._results if own_unit != unit)
        for known in (known for path in pool for known in self._values.amounts.get(path, ())[:_MOST_IN_A_LEAF]):
            operand = self._operand(known, unit)
            yield operand if known.is_whole else operand._replace(part=known.measure)
            if "concentr" in kinds_of(known.measure.unit, self._values.language):
                yield Operand(known.number / (100 if abs(known.number) >= 1 else 1), (known.path,), False, True)
            elif 0 < abs(known.number) < 1:
                yield Operand(known.number, (known.path,), False, True)
        columns = [column for column in dict.fromkeys(map(self.column, pool)) if column[1:]]
        for column in columns:
            yield from self._totals(column, unit, has_mean=True)
        for siblings in dict.fromkeys(map(self._siblings, pool)):
            if siblings[2:] and siblings not in columns:
                yield from self._totals(siblings, unit, has_mean=False)
        for pair in islice(combinations(columns, 2), _MOST_LEAVES):
            yield from self._sum_of_products(*pair)
        for number, paths in spans_between(self._values, pool, unit):
            yield Operand(number, paths, is_alike=not unit or "duration" in kinds_of(unit, self._values.language))

    def column(self, path: str) -> Paths:
        """The leaves with the same keys as this one, in all the elements of its array."""
        return self._columns[self._leaves[path].keys]

    def _operand(self, known: Known, unit: str) -> Operand:
        readings = in_unit(known, unit, self._values.language)
        number, match = max(readings, key=lambda reading: reading[1] == Match.CONVERTS)
        kinds, has_unit = (
            kinds_of(unit, self._values.language),
            known.in_cents or (known.measure.unit and known.is_sure),
        )
        if match == Match.CONVERTS and not (known.in_cents and kinds - {"money"}):
            is_alike = True
        elif kinds:
            is_alike = match == Match.EQUALS and bool(
                known.measure.unit or not (known.in_cents or kinds & self._values.named_kinds)
            )
            is_alike = is_alike and ("concentr" not in kinds or abs(number) <= 100)
        else:
            is_kin = not self._kin.isdisjoint(self._values.key_words(known.path))
            is_alike = is_kin or not has_unit
        return Operand(number, (known.path,), is_alike)

    def _totals(self, group: Paths, unit: str, *, has_mean: bool) -> Iterator[Operand]:
        rows = [self._operand(known, unit) for known in map(self._whole, group) if known]
        addends = [row for row in rows if row.is_alike] or (rows if has_mean else [])
        parts = [addends, [row for row in addends if row.number < 0], [row for row in addends if row.number > 0]]
        for part in dict.fromkeys(tuple(part) for part in parts if part[1:]):
            total = Operand(sum(row.number for row in part), tuple(row.paths[0] for row in part), part[0].is_alike)
            yield total
            if has_mean and len(part) == len(addends):
                yield total._replace(number=total.number / len(part))

    def _sum_of_products(self, one: Paths, other: Paths) -> Iterator[Operand]:
        """The total of an order's lines, say."""
        if [self._leaves[path].parent for path in one] == [self._leaves[path].parent for path in other]:
            pairs = zip(map(self._whole, one), map(self._whole, other), strict=True)
            if products := [first.number * second.number for first, second in pairs if first and second]:
                yield Operand(sum(products), one + other, is_alike=True)

    def _whole(self, path: str) -> Known | None:
        return next((known for known in self._values.amounts.get(path, ())[:1] if known.is_whole), None)

    def _siblings(self, path: str) -> Paths:
        return self._families[self._leaves[path].parent]

    @cached_property
    def _shallowest(self) -> list[str]:
        return sorted(filter(self._values.has_numbers, self._leaves), key=lambda path: path.count("/"))[:_MOST_LEAVES]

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
