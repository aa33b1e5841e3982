"""Weighing the judge's probabilities, in log-odds, and turning them into scores for ranking."""

import math

_SPREAD = 3.0  # log-odds. The judge's reach far beyond what three decimals of a probability can tell apart
_SURE = 0.98  # the highest score of a problem that the judge finds, so that those of the exact values rank first


def logit(probability: float) -> float:
    bounded = min(max(probability, 1e-6), 1 - 1e-6)
    return math.log(bounded / (1 - bounded))


def score(excess: float) -> float:
    """A score from 0 to 1 for log-odds that exceed their threshold by `excess`. It is 0.5 at the threshold.

    >>> score(0), round(score(3), 2)
    (0.5, 0.73)
    """
    return min(1 / (1 + math.exp(-excess / _SPREAD)), _SURE)
