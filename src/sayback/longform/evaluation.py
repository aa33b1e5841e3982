"""Scoring a trained model's answers against reference texts."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from sayback.files.reading import Source
from sayback.longform.answering import Answer
from sayback.longform.model import LongformModel
from sayback.longform.topics import read_topics
from sayback.scoring.overlap import ROUGE_SETTINGS, rouge
from sayback.writing.cited import QUOTE


def evaluate(
    model: LongformModel, topics: Source, *, budget: int | None = None, beam: int | None = None
) -> dict[str, Any]:
    """Return mean ROUGE scores, the share of answers that are verified, and the share of sentences that are quotes.

    Args:
        model: The result of `train` or `load`.
        topics: The test topics, as for `train`. Each one's `text` is the reference.
        budget: As for `LongformModel.generate`, and so is `beam`.
    """
    read = read_topics(topics, "topics")
    scores = score_answers([model.write(topic, budget, beam) for topic in read], [topic.text for topic in read])
    return scores | {"settings": {"rouge_1": ROUGE_SETTINGS}}


def score_answers(answers: Sequence[Answer], references: Sequence[str]) -> dict[str, Any]:
    """The scores of `evaluate`, for answers that are already written."""
    scores = [rouge(answer.text, reference) for answer, reference in zip(answers, references, strict=True)]
    return {name: fmean(each[name] for each in scores) for name in scores[0]} | {
        "verified": fmean(answer.verified for answer in answers),
        "quoted": fmean([each.writer == QUOTE for answer in answers for each in answer.sentences] or [0]),
        "items": len(answers),
    }
