"""`Task`: the action and options that a request asks for. Requests with equal tasks can share a model call."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sayback import limits as item_limits
from sayback.api.model import Model
from sayback.api.tasks import use_by
from sayback.checking.problems import allowed_kinds
from sayback.errors import SaybackError, excerpt
from sayback.files.input import Use
from sayback.files.item import Item
from sayback.option_names import OptionFormatter, current_formatter, formatting_options
from sayback.results import Result
from sayback.web import limits

Served = Model
Action = Literal["generate", "parse", "check"]
ALLOW = "allow"  # the only option that is not a number


class NumericOption(NamedTuple):
    """A numeric option of a route: its type, its bounds, and its description in OpenAPI."""

    kind: type[int] | type[float]
    least: int
    most: int
    meaning: str


_CALL = 64  # items in one model call: few enough that no request waits long behind them
_ITEM = 250  # characters. A longer item counts as several
_BEAM = NumericOption(int, 1, limits.BEAM, "Beam width; 1 is greedy. By default, the model's own.")
OPTIONS: dict[str, dict[str, NumericOption]] = {
    "generate": {
        "variants": NumericOption(int, 1, item_limits.VARIANTS, "Up to this many verified wordings for each record."),
        "beam": _BEAM,
        "temperature": NumericOption(float, 0, 10, "Above 0, sample in place of searching."),
        "seed": NumericOption(int, 0, 2**63 - 1, "For sampling."),
    },
    "parse": {"beam": _BEAM},
    "check": {},
}


def option_names(action: str) -> list[str]:
    return [*OPTIONS[action], *([ALLOW] if action == "check" else [])]


def use_on_page(served: Served) -> Use | None:
    """What becomes of the records that the page has texts written for. None if it does not offer to."""
    return use_by(served.writer_settings) if served.is_trained or served.writer_settings.writer else None


def require_able(model: Served, action: str) -> None:
    if not model.is_trained and action == "parse":
        remedy = "Start it with a model's folder, as sayback serve DIR. Checking and writing need none."
        raise SaybackError(f"the service has no model, so it cannot {action}", remedy)


@dataclass(frozen=True)
class Task:
    action: str
    options: tuple[tuple[str, Any], ...] = ()
    formatter: OptionFormatter = field(
        default_factory=current_formatter
    )  # how error messages name options to this client

    @classmethod
    def of(cls, action: str, given: Mapping[str, object]) -> "Task":
        """Make a task from the action's options in `given`, validating each. Numbers come as unparsed strings."""
        known = OPTIONS[action].items()
        options: list[tuple[str, Any]] = [
            (name, _number(name, given[name], option)) for name, option in known if given.get(name) is not None
        ]
        if given.get(ALLOW) not in (None, []):
            if ALLOW not in option_names(action):
                raise SaybackError(f"{ALLOW!r} is not expected here", "Give it only to check.")
            options.append((ALLOW, _kinds(given[ALLOW])))
        return cls(action, tuple(options))

    @property
    def capacity(self) -> int:
        """The most `weight` in one call. Each further wording costs about as much as another item."""
        return max(1, _CALL // int(dict(self.options).get("variants", 1)))

    def run(self, model: Served, items: Sequence[Item]) -> list[Result]:
        with formatting_options(self.formatter):
            results: list[Result] = getattr(model, self.action)(items, **dict(self.options))
        return results


def weight(item: Item) -> int:
    """How many ordinary items this one counts as, towards a task's `capacity`."""
    return max(1, round(characters(item) / _ITEM))


def characters(item: Item) -> int:
    """The length of an item's record and text."""
    return sum(len(fact.field) + len(fact.value) for fact in item.record or ()) + len(item.text or "")


def _kinds(written: object) -> tuple[str, ...]:
    names = tuple(sorted(set(map(str, written if isinstance(written, list) else [written]))))
    allowed_kinds(names)  # refuses an unknown kind before the request is queued
    return names


def _number(name: str, written: object, option: NumericOption) -> float:
    try:
        if isinstance(written, str) and option.least <= (number := option.kind(written)) <= option.most:
            return number
    except ValueError:
        pass
    remedy = f"Give a {'whole ' if option.kind is int else ''}number from {option.least} to {option.most}."
    raise SaybackError(f"{name} is {excerpt(written)}", remedy)
