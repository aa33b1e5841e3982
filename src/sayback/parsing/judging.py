"""Whether a text says that a value which it spells out is its subject's: a belt to wear with a dress is no material.

The judge is asked in two ways, which make different mistakes, and their log-odds are averaged:

    record                                              text
    name: Shirt Dress; material: leather                It pairs well with a leather belt.     Is the fact stated?
    name: Shirt Dress; description: It pairs well ...   material: leather.                     Does the text hold?
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sayback.checking.judge.linearise import key_words, linearise
from sayback.checking.judge.protocol import Judge, Question
from sayback.checking.scores import logit
from sayback.text.sentences import sentence_spans

# Tuned on benchmarks/cases/values.dev.jsonl and on the descriptions of two shops.
BELIEVED = 0.5  # the least belief in a value that is filled in
_SURE = 0.995  # a value that is this surely stated needs no second question
_NEAR = 150  # characters on each side of a value, whose sentences the judge reads
_FARTHEST = 300  # characters, however long those sentences are
_LONGEST = 100  # characters of a name, a field or a value. With the above, a question always fits the judge


class Claim(NamedTuple):
    """That a passage gives this value for a field of the thing with this `name`, which may be empty."""

    name: str
    field: str
    value: str
    passage: str


def passage_around(text: str, start: int, end: int) -> str:
    """The sentences near a span."""
    end = min(end, start + _LONGEST)
    near = [(first, last) for first, last in sentence_spans(text) if first < end + _NEAR and start - _NEAR < last]
    return text[max(near[0][0], start - _FARTHEST) : min(near[-1][1], end + _FARTHEST)]


def beliefs(judge: Judge, claims: Iterable[Claim]) -> dict[Claim, float]:
    """The probability of each claim. None depends on the others."""
    distinct = list(dict.fromkeys(claims))
    stated = dict(zip(distinct, _stated(judge, distinct), strict=True))
    unsure = [claim for claim in distinct if stated[claim] < _SURE]
    return stated | {
        claim: 1 / (1 + math.exp(-(logit(stated[claim]) + logit(supported)) / 2))
        for claim, supported in zip(unsure, _supported(judge, unsure), strict=True)
    }


def _stated(judge: Judge, claims: Sequence[Claim]) -> list[float]:
    lines = [linearise(_named(claim) | {claim.field[:_LONGEST]: claim.value[:_LONGEST]}) for claim in claims]
    answers = judge.ask([Question(line, claim.passage) for line, claim in zip(lines, claims, strict=True)])
    return [answer.stated[line.leaves[-1].path] for line, answer in zip(lines, answers, strict=True)]


def _supported(judge: Judge, claims: Sequence[Claim]) -> list[float]:
    questions = [
        Question(
            linearise(_named(claim) | {"description": claim.passage}),
            f"{key_words(claim.field[:_LONGEST])}: {claim.value[:_LONGEST]}.",
        )
        for claim in claims
    ]
    return [1 - max(token.fault for token in answer.tokens) for answer in judge.ask(questions)]


def _named(claim: Claim) -> dict[str, str]:
    return {"name": claim.name[:_LONGEST]} if claim.name else {}
