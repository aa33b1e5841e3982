"""What a request asks of the model. Requests with equal tasks can share a call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sayback import limits as item_limits
from sayback.api.model import Model
from sayback.errors import SaybackError, excerpt
from sayback.files.item import Item
from sayback.results import Result
from sayback.terms import Terms, speaking, spoken
from sayback.web import limits


class Option(NamedTuple):
    kind: type[int] | type[float]
    least: int
    most: int
    meaning: str


_CALL = 64  # items: few enough that no request waits long behind them
_BEAM = Option(int, 1, limits.BEAM, "Beam width; 1 is greedy. By default, the model's own.")
OPTIONS: dict[str, dict[str, Option]] = {
    "generate": {
        "variants": Option(int, 1, item_limits.VARIANTS, "Up to this many verified wordings for each record."),
        "beam": _BEAM,
        "temperature": Option(float, 0, 10, "Above 0, sample in place of searching."),
        "seed": Option(int, 0, 2**63 - 1, "For sampling."),
    },
    "parse": {"beam": _BEAM},
    "check": {},
}


@dataclass(frozen=True)
class Task:
    action: str
    options: tuple[tuple[str, Any], ...] = ()
    terms: Terms = field(default_factory=spoken)

    @classmethod
    def of(cls, action: str, given: Mapping[str, object]) -> "Task":
        """The task with those of its options that `given` holds, as written."""
        known = OPTIONS[action].items()
        options = ((name, _number(name, given[name], option)) for name, option in known if given.get(name) is not None)
        return cls(action, tuple(options))

    @property
    def capacity(self) -> int:
        """The most items in one call. Each further wording costs about as much as another item."""
        return max(1, _CALL // int(dict(self.options).get("variants", 1)))

    def run(self, model: Model, items: Sequence[Item]) -> list[Result]:
        with speaking(self.terms):
            results: list[Result] = getattr(model, self.action)(items, **dict(self.options))
        return results


def _number(name: str, written: object, option: Option) -> float:
    try:
        if isinstance(written, str) and option.least <= (number := option.kind(written)) <= option.most:
            return number
    except ValueError:
        pass
    remedy = f"Give a {'whole ' if option.kind is int else ''}number from {option.least} to {option.most}."
    raise SaybackError(f"{name} is {excerpt(written)}", remedy)
