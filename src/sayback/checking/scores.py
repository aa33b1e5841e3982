"""Turning the judge's probabilities into scores for ranking, on which the threshold is 0.5."""

SURE = 0.95  # the highest score of a problem found by the judge, so that the exact checks' problems rank first


def score(probability: float, bar: float) -> float:
    """Rescale a probability, piecewise linearly, so that the threshold `bar` becomes 0.5.

    >>> score(0.1, 0.2), score(0.2, 0.2), score(1.0, 0.2)
    (0.25, 0.5, 1.0)
    """
    return 0.5 * probability / bar if probability < bar else 0.5 + 0.5 * (probability - bar) / (1 - bar)


def doubt(probability: float, bar: float, novel: int) -> float:
    """The problem score of a claim whose entailment is below `bar`. It grows with the number of `novel` words."""
    return 0.5 + (SURE - 0.5) * (1 - probability / bar) * (novel + 1) / (novel + 4)
