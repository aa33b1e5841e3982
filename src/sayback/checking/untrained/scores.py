"""From the judge's probabilities to scores for ranking, where 0.5 is the bar."""

SURE = 0.95  # the most that a problem of the judge's scores, so that exact ones rank first


def score(probability: float, bar: float) -> float:
    """
    >>> score(0.1, 0.2), score(0.2, 0.2), score(1.0, 0.2)
    (0.25, 0.5, 1.0)
    """
    return 0.5 * probability / bar if probability < bar else 0.5 + 0.5 * (probability - bar) / (1 - bar)


def doubt(probability: float, bar: float, novel: int) -> float:
    """Of a claim below the bar. It grows with the number of its words that the record lacks."""
    return 0.5 + (SURE - 0.5) * (1 - probability / bar) * (novel + 1) / (novel + 4)
