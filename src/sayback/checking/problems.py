"""What can be wrong with an item."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "missing",
    "added",
    "wrong",
    "repeated",
    "unsupported",
    "unknown-field",
    "unknown-value",
    "truncated",
    "too-long",
    "empty",
    "unchecked",
    "malformed",
    "unknown-language",
]


@dataclass(frozen=True, kw_only=True)
class Problem:
    """A kind, and whichever details that kind has. `length` and `limit` count what the limit does."""

    kind: Kind
    subject: str | None = None
    field: str | None = None
    value: str | None = None
    found: str | None = None
    start: int | None = None
    end: int | None = None
    length: int | None = None
    limit: int | None = None
    message: str | None = None
