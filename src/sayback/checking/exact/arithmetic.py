"""Whether an amount follows from some operands by one or two steps of arithmetic, each operand used once.

Enough numbers and operations give any result. So a match counts only as far as the amounts next to it have none: the
share of those that do is its *chance* of being a coincidence.
"""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sayback.checking.exact.operands import Operand

_MOST_OPERANDS = 32
_NEIGHBOURS = np.array([step for step in range(-10, 11) if step])
_CALENDAR = 2, 7, 12, 24, 52, 365  # factors that no record needs to give


class Derivation(NamedTuple):
    steps: int  # 1 if it takes one step from a linked fact, 2 if one from any, and 3 otherwise
    chance: float


class _Results(NamedTuple):
    """Parallel arrays. `sources` has a bit for each leaf that a number comes from."""

    numbers: NDArray[np.float64]
    sources: NDArray[np.int64]
    is_alike: NDArray[np.bool_]

    def where(self, wanted: NDArray[np.bool_]) -> "_Results":
        return _Results(self.numbers[wanted], self.sources[wanted], self.is_alike[wanted])

    def mapped(self, numbers: NDArray[np.float64]) -> "_Results":
        return self._replace(numbers=numbers)


def derive(
    low: float, high: float, step: float, operands: Sequence[Operand], linked: Collection[str], *, is_share: bool
) -> Derivation | None:
    """The simplest way to an amount between `low` and `high`, whose neighbours are `step` apart, if there is one."""
    shifts, reached = step * _NEIGHBOURS[low + step * _NEIGHBOURS > 0], np.empty(0)
    with np.errstate(all="ignore"):
        for steps, numbers in enumerate(_levels(operands[:_MOST_OPERANDS], linked, is_share), 1):
            reached = np.sort(np.concatenate([reached, numbers]))
            hits = np.searchsorted(reached, low + np.append(shifts, 0)) < np.searchsorted(
                reached, high + np.append(shifts, 0), "right"
            )
            if hits[-1]:
                return Derivation(steps, float(hits[:-1].sum() / max(len(shifts), 1)))
    return None


def _levels(operands: Sequence[Operand], linked: Collection[str], is_share: bool) -> Iterator[NDArray[np.float64]]:
    bits: dict[object, int] = {}

    def sources(paths: Collection[object]) -> int:
        return sum({bits.setdefault(path, 1 << min(len(bits), 62)) for path in paths})

    own = sources([*linked, *(operand.part for operand in operands if operand.part and operand.paths[0] in linked)])
    given = _Results(
        np.array([abs(operand.number) for operand in operands], np.float64),
        np.array([sources([operand.part] if operand.part else operand.paths) for operand in operands], np.int64),
        np.array([operand.is_alike for operand in operands], bool),
    )
    are_shares = np.array([operand.is_share for operand in operands], bool)
    plain, shares = given.where(~are_shares), given.where(are_shares)
    factors = _joined(plain, shares, shares.mapped(1 - shares.numbers), shares.mapped(1 + shares.numbers))
    if is_share:
        sums = _joined(_step(plain, plain, np.add), _step(plain, plain, np.subtract))
        first = _joined(_added(plain, plain), _percentages(plain, plain), _step(plain, plain, _change))
    else:
        alike = plain.where(plain.is_alike)
        first = _joined(_added(plain, plain), _step(plain, factors, np.multiply), _step(alike, factors, np.divide))
    first = _joined(plain, first)
    yield first.numbers[first.is_alike & (first.sources & own > 0)]
    yield first.numbers[first.is_alike]
    if is_share:
        rest = plain.where(plain.is_alike)
        second = _joined(
            _percentages(sums, plain),
            _percentages(plain, sums),
            _step(plain, plain, _part),
            rest.mapped(100 - rest.numbers),
        )
    else:
        calendar = _Results(
            np.array(_CALENDAR, np.float64), np.zeros(len(_CALENDAR), np.int64), np.zeros(len(_CALENDAR), bool)
        )
        sums = _joined(first, _step(plain, plain, np.add), _step(plain, plain, np.subtract))
        scaled = (
            _step(results, by, operation)
            for results, by in ((sums, factors), (plain, calendar))
            for operation in (np.multiply, np.divide)
        )
        second = _joined(_added(first, plain), *scaled)
    yield second.numbers[second.sources & own > 0]


def _step(one: _Results, other: _Results, operation: Callable[..., NDArray[np.float64]]) -> _Results:
    """Apply an operation to each two numbers that come from different leaves."""
    apart = one.sources[:, None] & other.sources == 0
    numbers = np.abs(operation(one.numbers[:, None], other.numbers))[apart]
    return _Results(numbers, (one.sources[:, None] | other.sources)[apart], np.isfinite(numbers))


def _added(one: _Results, other: _Results) -> _Results:
    one, other = one.where(one.is_alike), other.where(other.is_alike)
    return _joined(_step(one, other, np.add), _step(one, other, np.subtract))


def _percentages(parts: _Results, wholes: _Results) -> _Results:
    return _step(parts, wholes, lambda part, whole: 100 * part / whole)


def _change(new: NDArray[np.float64], old: NDArray[np.float64]) -> NDArray[np.float64]:
    return 100 * (new - old) / old


def _part(part: NDArray[np.float64], rest: NDArray[np.float64]) -> NDArray[np.float64]:
    return 100 * part / (part + rest)


def _joined(*parts: _Results) -> _Results:
    return _Results(*map(np.concatenate, zip(*parts, strict=True)))
