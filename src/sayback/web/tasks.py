"""`Task`: the action and options that a request asks for. Requests with equal tasks can share a model call."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from sayback import limits as item_limits
from sayback.api.model import Model
from sayback.api.tasks import record_parser, use_by
from sayback.checking.problems import ALLOWABLE, allowed_kinds
from sayback.errors import SaybackError, excerpt
from sayback.files.input import Use
from sayback.files.item import Item
from sayback.files.row_parsing import Parse
from sayback.option_names import OptionFormatter, current_formatter, formatting_options
from sayback.records.nested import parse_any
from sayback.results import Result
from sayback.web import limits

Action = Literal["generate", "parse", "check"]
ALLOW = "allow"  # the only option that is not a number
THRESHOLD = "threshold"


class NumericOption(NamedTuple):
    """A numeric option of a route: its type, its bounds, and its description in OpenAPI."""

    kind: type[int] | type[float]
    least: int
    most: int
    meaning: str
    is_open: bool = False  # whether the bounds themselves are refused


_CALL = 64  # items in one model call: few enough that no request waits long behind them
_ITEM = 250  # characters. A longer item counts as several
_BEAM = NumericOption(int, 1, limits.BEAM, "Beam width; 1 is greedy. By default, the model's own.")
_THRESHOLD = NumericOption(
    float, 0, 1, "A higher one gives fewer false alarms, and misses more faults. By default, the service's.", True
)
OPTIONS: dict[str, dict[str, NumericOption]] = {
    "generate": {
        "variants": NumericOption(int, 1, item_limits.VARIANTS, "Up to this many verified wordings for each record."),
        "beam": _BEAM,
        "temperature": NumericOption(float, 0, 10, "Above 0, sample in place of searching."),
        "seed": NumericOption(int, 0, 2**63 - 1, "For sampling."),
    },
    "parse": {"beam": _BEAM},
    "check": {THRESHOLD: _THRESHOLD},
}


def option_names(action: str) -> list[str]:
    return [*OPTIONS[action], *([] if action == "parse" else [ALLOW])]


def service_defaults(model: Model, allow: Sequence[str] | None, threshold: float | None) -> dict[str, Any]:
    """The options for requests that give none, as keywords of the model's methods."""
    given = {ALLOW: None if allow is None else _kinds(list(allow)), THRESHOLD: threshold}
    if defaults := {name: value for name, value in given.items() if value is not None}:
        model.checker(allow, threshold)  # refuses at the start what every request would fail on
    return defaults


def parser_for(model: Model, action: str) -> Parse:
    """How an action reads records. `parse` ignores them, so it takes any, as in a result that is sent back."""
    return parse_any if action == "parse" else record_parser(action, model.writer_settings)


def use_on_page(model: Model) -> Use | None:
    """What becomes of the records that the page has texts written for. None if it does not offer to."""
    return use_by(model.writer_settings) if model.is_trained or model.writer_settings.writer else None


def require_able(model: Model, action: str) -> None:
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
    def of(cls, action: str, given: Mapping[str, object], defaults: Mapping[str, Any]) -> "Task":
        """Make a task from the action's options in `given`, or else in `defaults`. Given numbers are still strings."""
        options = {}
        for name in option_names(action):
            if (written := given.get(name)) is not None:
                options[name] = _kinds(written) if name == ALLOW else _number(name, written, OPTIONS[action][name])
            elif name in defaults:
                options[name] = defaults[name]
        return cls(action, tuple(options.items()))

    @property
    def capacity(self) -> int:
        """The most `weight` in one call. Each further wording costs about as much as another item."""
        return max(1, _CALL // int(dict(self.options).get("variants", 1)))

    def run(self, model: Model, items: Sequence[Item]) -> list[Result]:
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
    """The choices of `allow`, spelt and ordered as in `ALLOWABLE`. An empty string is how a query gives none."""
    kinds = allowed_kinds(str(name) for name in (written if isinstance(written, list) else [written]) if name != "")
    return tuple(name for name, covered in ALLOWABLE.items() if kinds.issuperset(covered))


def _number(name: str, written: object, option: NumericOption) -> float:
    kind, least, most, _, is_open = option
    with suppress(ValueError):
        if isinstance(written, str):
            number = kind(written)
            if least < number < most or (number in (least, most) and not is_open):
                return number
    bounds = f"between {least} and {most}" if is_open else f"from {least} to {most}"
    raise SaybackError(f"{name} is {excerpt(written)}", f"Give a {'whole ' if kind is int else ''}number {bounds}.")
