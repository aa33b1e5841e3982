"""The `Judge` protocol: a question is a linearised record with a text, and its answer classifies each token."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

from sayback.checking.judge.linearise import Line


@dataclass(frozen=True)
class Thresholds:
    """The probabilities at which a judge's answers count. Those of the shipped judges stand beside their weights."""

    fault: float = 0.5  # of `unsupported` or `wrong`, for words to be a problem
    strict: float = 0.5  # the same, for a text that `generate` has written
    relations: float = 0.5  # the same, for a model's own text of triples, and a local model's in `Guard.write`
    summary: float = 0.5  # the same, for words that rest on a long value in prose
    shared: float = 0.5  # the same, for words of a rewritten text that the other version has too
    reworded: float = 0.5  # the same, for those that it lacks
    doubted: float = 0.5  # the same, for words that the exact values or a cue doubt
    unread: float = 0.5  # the same, for words that a model's reader cannot explain
    wrong: float = 0.5  # of `wrong` alone, for such a problem to be called a contradiction
    opinion: float = 0.5
    unstated: float = 0.5  # that a fact is not stated, for it to be `missing`
    read: float = 0.5  # that a fact is stated, for a reader's evidence of it to count

    def __post_init__(self) -> None:
        if not all(isinstance(value, float) and 0 < value < 1 for value in vars(self).values()):
            raise TypeError("each threshold must be a number between 0 and 1")

    def moved_to(self, fault: float | None) -> "Thresholds":
        """These thresholds with another for a `fault`. The others for faults keep their distance from it, in odds."""
        if fault is None:
            return self
        factor = _odds(fault) / _odds(self.fault)
        moved = {
            name: factor * _odds(getattr(self, name)) for name in ("fault", "summary", "doubted", "unread", "wrong")
        }
        return replace(self, **{name: min(odds / (1 + odds), 1 - 1e-12) for name, odds in moved.items()})


def _odds(probability: float) -> float:
    return probability / (1 - probability)


class Question(NamedTuple):
    line: Line
    text: str


class Token(NamedTuple):
    """A token of the text: its span, the probability of each class but `ok`, and the leaves that it may rest on."""

    start: int
    end: int
    opinion: float
    unsupported: float
    wrong: float
    links: tuple[tuple[str, float], ...]  # a few paths with their probabilities, the likeliest first

    @property
    def fault(self) -> float:
        return self.unsupported + self.wrong


class Answer(NamedTuple):
    tokens: list[Token]
    stated: dict[str, float]  # by path, the probability that the text states that leaf


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """An identifier that changes with the weights and thresholds, but not with where they are stored."""

    @property
    def thresholds(self) -> Thresholds: ...

    def lengths(self, strings: Sequence[str]) -> list[int]:
        """The number of tokens in each string."""

    def ask(self, questions: Sequence[Question]) -> list[Answer]:
        """Answer each question, which may have up to `MOST_TOKENS` tokens. No answer depends on the others."""
