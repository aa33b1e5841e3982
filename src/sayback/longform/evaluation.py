"""Scoring a long-input model against references."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from sayback.files.reading import Source
from sayback.longform.model import Answer, LongformModel
from sayback.longform.topics import read_topics
from sayback.scoring.overlap import ROUGE_SETTINGS, rouge


def evaluate(
    model: LongformModel, topics: Source, *, budget: int | None = None, beam: int | None = None
) -> dict[str, Any]:
    """ROUGE, and the share of texts that have a name or number that no document holds."""
    read = read_topics(topics, "topics")
    scores = score_answers([model.write(topic, budget, beam) for topic in read], [topic.text for topic in read])
    return scores | {"settings": {"rouge_1": ROUGE_SETTINGS}}


def score_answers(answers: Sequence[Answer], references: Sequence[str]) -> dict[str, Any]:
    scores = [rouge(answer.text, reference) for answer, reference in zip(answers, references, strict=True)]
    return {name: fmean(each[name] for each in scores) for name in scores[0]} | {
        "unsupported": fmean(any(problem.kind == "unsupported" for problem in each.problems) for each in answers),
        "items": len(answers),
    }
