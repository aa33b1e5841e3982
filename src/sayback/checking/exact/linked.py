"""A value in a text, with the leaves of the record that it rests on."""

from collections.abc import Callable
from functools import cached_property
from itertools import islice

from sayback.checking.exact.operands import Operands
from sayback.checking.ruling import Outcome, Ruling

Links = Callable[[int, int], dict[str, float]]  # from a span to the paths that it rests on, the likeliest first

_LINKED, _MEANT, SURE = 0.1, 0.5, 0.85  # probabilities of a link. Tuned on the development sets of prose
_AROUND = 60  # characters on each side of a value, whose facts may be its operands
_MOST_AROUND = 12


class LinkedValue:
    """The value from `start` to `end`. It may rest on any of `paths`, and probably stands for the leaf `meant`."""

    def __init__(self, text: str, start: int, end: int, operands: Operands, links: Links) -> None:
        self.text, self.start, self.end, self.spelling = text, start, end, text[start:end]
        self.operands, self.values, self._find_links = operands, operands.values, links
        self._links = links(start, end)
        self.paths = [path for path, chance in self._links.items() if chance >= _LINKED]
        self.meant = next((path for path, chance in self._links.items() if chance >= _MEANT), None)

    def is_sure(self, path: str | None) -> bool:
        return path is not None and self._links.get(path, 0) >= SURE

    @cached_property
    def pool(self) -> list[str]:
        """The leaves with numbers from which the value may have been worked out."""
        around = self._find_links(max(0, self.start - _AROUND), self.end + _AROUND)
        return self.operands.pool([*self.paths, *islice(around, _MOST_AROUND)])

    def ruling(self, outcome: Outcome, message: str | None = None) -> Ruling:
        """A `wrong` one names its fact if the link is sure, unless it has a `message` of its own."""
        is_named = outcome == "wrong" and not message and self.is_sure(self.meant)
        return Ruling(
            outcome, self.start, self.end, self.values.tree.fact_at(self.meant or "") if is_named else None, message
        )

    def agreement(self, path: str, outcome: Outcome = "agrees") -> Ruling | None:
        """That the value is the leaf's speaks for it only if the link is sure, as it may be in another fact's role."""
        return self.ruling(outcome) if self.is_sure(path) else None

    def unexplained(self, is_comparable: Callable[[str], bool]) -> Ruling:
        """A value that nothing explains is `wrong` if it stands for one of its own type."""
        if self.meant and is_comparable(self.meant):
            return self.ruling("wrong")
        return self.ruling("unsupported" if any(map(is_comparable, self.paths)) else "doubted")
