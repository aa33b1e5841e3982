"""What can be wrong with an item, and how to say it in plain words."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal

from sayback.errors import SaybackError, excerpt
from sayback.option_names import layout_option
from sayback.records import Fact

Kind = Literal[
    "missing",
    "added",
    "wrong",
    "repeated",
    "unsupported",
    "opinion",
    "unknown-field",
    "unknown-value",
    "truncated",
    "too-long",
    "empty",
    "unchecked",
    "failed",
    "malformed",
    "unknown-language",
]
Witness = Literal["judge", "exact", "reader", "cue"]

# The kinds of problem that each choice of `--allow` forgives. Facts that a model cannot check count as missing, and
# added facts count as unsupported.
ALLOWABLE: dict[str, tuple[Kind, ...]] = {
    "missing": ("missing", "unknown-field", "unknown-value"),
    "opinion": ("opinion",),
    "repeated": ("repeated",),
    "unsupported": ("unsupported", "added"),
}
IN_REPLIES = ("missing", "opinion", "repeated")  # allowed by default in a guard, and in a reply to a chat history

_MESSAGES: dict[Kind, str] = {
    "missing": "The text does not state {field} {value}.",
    "added": "The text states {field} {found}, which the record lacks.",
    "wrong": "For {field}, the text has {found}, but the record has {value}.",
    "repeated": "The text states {field} {value} again.",
    "unsupported": "Nothing in the record supports {found}.",
    "opinion": "{found} is an opinion or a call to buy, which no record could confirm.",
    "unknown-field": "Training never had the field {field}. Carry it through with {keep}, or give it a statement.",
    "unknown-value": "There is no way to state {field} {value}.",
    "truncated": "The output reached its limit before it ended.",
    "too-long": "The input was not read: its length is {length:,}, and the limit is {limit:,}.",
    "empty": "The record or the text is empty.",
    "failed": "sayback could not handle this item. Please report it.",
    "unchecked": "The text was not checked.",
}
_WITHOUT_FIELD: dict[Kind, str] = {"wrong": "{found} contradicts the record.", "repeated": "{found} is said twice."}


@dataclass(frozen=True, kw_only=True)
class Problem:
    """One fault of a text or a record: its kind, and whichever details that kind has.

    `subject`, `field` and `path` (a JSON Pointer, in a nested record) identify the fact that it is about.
    `value` is what the record has, and `found` what the text has from `start` to `end`. `length` is in the same unit as
    the `limit` that it exceeds. `score`, above 0.5 and up to 1, is the confidence that the problem is real. `witness`
    says what found a fault of a text. `message` defaults to the usual one for the kind.
    """

    kind: Kind
    subject: str | None = None
    field: str | None = None
    path: str | None = None
    value: str | None = None
    found: str | None = None
    start: int | None = None
    end: int | None = None
    length: int | None = None
    limit: int | None = None
    score: float = 1.0
    witness: Witness | None = None
    message: str | None = None

    def __post_init__(self) -> None:
        if self.message is None and self.kind in _MESSAGES:
            field = f"{self.field} of {excerpt(self.subject)}" if self.subject else self.field
            details = {"value": excerpt(self.value), "found": _whole(self.found), "length": self.length or 0}
            details["keep"] = layout_option("keep")
            usual = _MESSAGES[self.kind] if field else _WITHOUT_FIELD.get(self.kind, _MESSAGES[self.kind])
            object.__setattr__(self, "message", usual.format(field=field, limit=self.limit or 0, **details))

    @classmethod
    def about(cls, kind: Kind, fact: Fact, message: str | None = None, score: float = 1.0) -> "Problem":
        """A problem with one of the record's facts, and no span in the text."""
        return cls(kind=kind, message=message, score=score, **_parts(fact))

    @classmethod
    def at(
        cls, kind: Kind, text: str, start: int, end: int, fact: Fact | None = None, message: str | None = None
    ) -> "Problem":
        """A problem at `text[start:end]`, about `fact` if given. `{found}` in `message` is replaced by that span."""
        found = text[start:end]
        message = message and message.replace("{found}", _whole(found))
        return cls(kind=kind, found=found, start=start, end=end, message=message, **(_parts(fact) if fact else {}))

    @property
    def fact(self) -> Fact:
        return Fact(self.field or "", self.value or "", self.subject, self.path)

    def found_by(self, witness: Witness, score: float = 1.0) -> "Problem":
        """A copy with its witness and this `score`, which is raised to the least that a problem may have."""
        return replace(self, witness=witness, score=round(max(score, _LEAST_SCORE), 3))

    def overlaps(self, start: int, end: int) -> bool:
        """Whether its span shares a character with the text from `start` to `end`."""
        return self.start is not None and self.end is not None and self.start < end and start < self.end


_LEAST_SCORE = 0.502  # so that rounding leaves a text with any problem below 0.5


def _whole(words: str | None) -> str:
    return excerpt(words, len(repr(words)))


def _parts(fact: Fact) -> dict[str, Any]:
    return {"subject": fact.subject, "field": fact.field, "path": fact.path, "value": fact.value}


def allowed_kinds(allow: str | Iterable[str]) -> frozenset[Kind]:
    """The kinds of problem that a user's choices forgive."""
    chosen = [
        each.strip().casefold()
        for given in ([allow] if isinstance(allow, str) else allow)
        for each in str(given).split(",")
    ]
    if unknown := [each for each in chosen if each not in ALLOWABLE]:
        raise SaybackError(f"{excerpt(unknown[0])} cannot be allowed", f"Choose from: {', '.join(ALLOWABLE)}.")
    return frozenset(kind for each in chosen for kind in ALLOWABLE[each])
