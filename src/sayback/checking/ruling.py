"""What a witness other than the judge says of some words of a text."""

from typing import Literal, NamedTuple

from sayback.records import Fact

Outcome = Literal["follows", "agrees", "doubted", "wrong", "unsupported"]
FINAL: tuple[Outcome, ...] = "wrong", "unsupported"


class Ruling(NamedTuple):
    """`follows` and `agrees` speak for the words, and `doubted` against them. The other outcomes are final."""

    outcome: Outcome
    start: int
    end: int
    fact: Fact | None = None  # that the words get wrong
    message: str | None = None  # in which `{found}` stands for the words
