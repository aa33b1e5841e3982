"""The `Checker` protocol, and the verdict that a checker gives a text."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import NamedTuple, Protocol, TypeVar

from sayback.checking.problems import Problem
from sayback.records import Fact, Record
from sayback.text.markup import Plain


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Where a text states a fact, in code points of the text as given."""

    subject: str | None = None
    field: str
    path: str | None = None
    value: str
    start: int
    end: int
    score: float | None = None  # from `parse`: from 0 to 1, how sure the parser is of this value

    @classmethod
    def of(cls, fact: Fact, start: int, end: int) -> "Evidence":
        return cls(subject=fact.subject, field=fact.field, path=fact.path, value=fact.value, start=start, end=end)

    @property
    def fact(self) -> Fact:
        return Fact(self.field, self.value, self.subject, self.path)


@dataclass(frozen=True)
class Verdict:
    """A text is verified if it has no problem."""

    problems: list[Problem] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    margin: float = 1.0  # from 0.5 to 1: how far the closest call that is no problem was from being one
    is_judged: bool = False  # whether the judge was consulted, which is the expensive step
    signature: str | None = None  # the witnesses used, if those differ from text to text
    allowed: list[Problem] | None = None  # the problems that were forgiven, or None if no kind is

    def after(self, problems: Sequence[Problem]) -> "Verdict":
        """Prepend the record's own `problems`. If there are any, drop "empty", which they may have caused."""
        if not problems:
            return self
        return replace(self, problems=[*problems, *(each for each in self.problems if each.kind != "empty")])

    def without(self, kinds: Collection[str]) -> "Verdict":
        return replace(self, problems=[problem for problem in self.problems if problem.kind not in kinds])

    def placed(self, plain: Plain, offset: int = 0) -> "Verdict":
        """The verdict on a text without its markup, `with_original_spans`."""
        problems = with_original_spans(self.problems, plain, offset)
        return replace(self, problems=problems, evidence=with_original_spans(self.evidence, plain, offset))

    def allowing(self, kinds: Collection[str]) -> "Verdict":
        """Move the problems of these kinds to `allowed`."""
        if not kinds:
            return self
        forgiven = [*(self.allowed or ()), *(problem for problem in self.problems if problem.kind in kinds)]
        return replace(self.without(kinds), allowed=forgiven)

    @property
    def faults(self) -> list[Problem]:
        """The problems with what the text claims, and not with what it leaves out or repeats."""
        return self.without(["missing", "repeated"]).problems

    @property
    def score(self) -> float:
        """A score from 0 to 1, for ranking. It is at least 0.5 for a verified text, and below that for any other."""
        worst, *others = sorted((problem.score for problem in self.problems), reverse=True) or [0]
        return round((1 - worst) * (prod(1 - score / 4 for score in others) if worst else self.margin), 3)


Found = TypeVar("Found", Problem, Evidence)


def moved(findings: Iterable[Found], span: Callable[[int, int], tuple[int, int]]) -> list[Found]:
    """Each problem or piece of evidence with the new `span` for its old one, if it has one."""
    placed = []
    for found in findings:
        if found.start is not None and found.end is not None:
            start, end = span(found.start, found.end)
            found = found if (start, end) == (found.start, found.end) else replace(found, start=start, end=end)
        placed.append(found)
    return placed


def with_original_spans(findings: Iterable[Found], plain: Plain, offset: int = 0) -> list[Found]:
    """Map the spans of problems or evidence from the text without markup back to the original text.

    `offset` is where that text starts in a longer one.
    """

    def origin(start: int, end: int) -> tuple[int, int]:
        start, end = plain.origin(start, end)
        return offset + start, offset + end

    return moved(findings, origin)


class Checker(Protocol):
    @property
    def signature(self) -> str:
        """The witnesses used and their versions, as in a result's `checked_by`."""

    def check(self, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        """For each text, whether it states its record and nothing else."""


class ReadBack(NamedTuple):
    """What a trained reader finds in a text, compared with the text's record."""

    evidence: Sequence[Evidence] = ()  # of the record's own facts
    problems: Sequence[Problem] = ()
    # Facts that the record lacks, but that authors state without meaning them, as in calling any venue a restaurant.
    idle: Sequence[Evidence] = ()

    def without_leeway(self) -> "ReadBack":
        """The same findings, with the idle facts as problems."""
        added = (Problem(kind="added", field=e.field, found=e.value, start=e.start, end=e.end) for e in self.idle)
        return ReadBack(self.evidence, [*self.problems, *added])


Reader = Callable[[Sequence[Record], Sequence[str]], list[ReadBack]]
