"""From the judge's probabilities to problems. Every number here was tuned on the development parts of the sets that
`benchmarks/faithfulness.py` reads.
"""

from collections.abc import Sequence
from typing import NamedTuple

from sayback.checking.judge import Answer
from sayback.checking.problems import Problem
from sayback.checking.untrained.claims import Claim
from sayback.checking.untrained.flags import Flag
from sayback.checking.untrained.known import Known, Passage
from sayback.records import Fact
from sayback.text.language import ENGLISH
from sayback.text.terms import find_terms

SURE = 0.95  # the most that a problem of the judge's scores, so that exact ones rank first
CONTRADICTED = 0.9
SUPPORTED = 0.5
STATED = 0.5
STATED_IF_SPELLED = 0.1
FLAGGED = 0.8
TRACE = None


class Weighed(NamedTuple):
    problems: list[Problem]
    margin: float = 1.0


def needs_judge(claim: Claim, known: Known) -> bool:
    return True


def weigh(
    claim: Claim, premise: Sequence[Passage], answer: Answer | None, known: Known, text: str, *, is_faulty: bool
) -> Weighed:
    if TRACE is not None:
        TRACE.append((claim, premise, answer, known, text, is_faulty))
    if answer is None or answer.entailed >= SUPPORTED or (is_faulty and not claim.novel):
        return Weighed([])
    if claim.novel:
        return Weighed([Problem.at("unsupported", text, claim.novel[0][0], claim.novel[-1][1]).scored(0.6)])
    return Weighed([Problem.at("unsupported", text, *claim.span).scored(0.55)])


def polarity(answer: Answer) -> bool | None:
    """Whether a claim affirms a flag, or denies it."""
    return True if answer.entailed >= FLAGGED else False if answer.contradicted >= FLAGGED else None


def flag_problem(claim: Claim, flag: Flag, term: str, known: Known, text: str) -> Problem:
    start, end = claim.span
    spans = ((start + a, start + b) for each, a, b in find_terms(text[start:end], known.language) if each == term)
    span = next(spans, claim.span)
    if flag.meaning is None:
        return Problem.at(
            "unsupported",
            text,
            *span,
            flag.fact,
            f"The text speaks of {{found}}, but {flag.fact.field} is null in the record.",
        )
    said = "denies" if flag.meaning else "affirms"
    return Problem.at(
        "wrong",
        text,
        *span,
        flag.fact,
        f"The text {said} {{found}}, but {flag.fact.field} is {flag.fact.value} in the record.",
    )


def stated(fact: Fact, answer: Answer, known: Known, *, is_spelled: bool, is_amount: bool) -> float:
    """A score, of which 0.5 passes."""
    return _score(answer.entailed, STATED_IF_SPELLED if is_spelled else STATED)


def may_replace(claim: Claim, fact: Fact, known: Known) -> bool:
    """Whether it could give the fact's field another value."""
    return bool(claim.novel) or known.language is not ENGLISH


def _score(probability: float, bar: float) -> float:
    return 0.5 * probability / bar if probability < bar else 0.5 + 0.5 * (probability - bar) / (1 - bar)
