"""Precision, recall and F-score of predicted records, counted over all their facts."""

from collections import Counter
from collections.abc import Sequence

from sayback.records import Record

SETTINGS = "micro-averaged over facts; subject, field and value must all match, in any letter case"


def score_records(predicted: Sequence[Record], gold: Sequence[Record]) -> dict[str, float]:
    right = sum((_facts(guess) & _facts(truth)).total() for guess, truth in zip(predicted, gold, strict=True))
    guessed, wanted = sum(map(len, predicted)), sum(map(len, gold))
    return {
        "precision": right / guessed if guessed else 0.0,
        "recall": right / wanted if wanted else 0.0,
        "f_score": 2 * right / (guessed + wanted) if right else 0.0,
    }


def _facts(record: Record) -> Counter[tuple[str, ...]]:
    return Counter(tuple(part.strip().casefold() for part in fact.key()) for fact in record)
