"""The paper's Table 4 from a study's ratings: means, Wilcoxon tests, and the agreement between raters."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, combinations, islice
from statistics import fmean, variance
from typing import Any

from scipy.stats import rankdata, wilcoxon

from sayback.errors import SaybackError
from sayback.scoring.rating.design import QUESTIONS
from sayback.scoring.rating.study import Study

_MOST_FOR_EXACT_TEST = 13  # items. Up to this many, SciPy would enumerate every assignment of signs, one by one


def report(study: Study) -> dict[str, Any]:
    """Each system's mean scores, the p-values between systems, and the agreement between raters, by question.

    Each item counts once, by the mean of its ratings, however many raters it had.
    """
    if not (ratings := study.ratings()):
        raise SaybackError("nobody has rated anything yet", "Start the study with sayback rate serve.", study.path)
    scores: defaultdict[tuple[str, str], dict[int, list[int]]] = defaultdict(dict)
    for rating in sorted(ratings, key=lambda rating: rating.item):
        scores[rating.system, rating.question].setdefault(rating.item, []).append(rating.score)
    means = {key: list(map(fmean, by_item.values())) for key, by_item in scores.items()}
    tests: dict[str, dict[str, Mapping[str, float]]] = {system: {} for system in study.systems}
    for first, second in combinations(study.systems, 2):
        tests[first][second] = tests[second][first] = {q: p_value(means[first, q], means[second, q]) for q in QUESTIONS}
    return {
        "raters": len({rating.rater for rating in ratings}),
        "items": len({rating.item for rating in ratings}),
        "means": {system: {q: fmean(means[system, q]) for q in QUESTIONS} for system in study.systems},
        "wilcoxon": tests,
        "agreement": {q: alpha(chain(*(scores[system, q].values() for system in study.systems))) for q in QUESTIONS},
    }


def p_value(first: Sequence[float], second: Sequence[float]) -> float:
    """The p-value of Wilcoxon's two-sided signed-rank test. Differences are rounded so that equal ones stay tied."""
    differences = [round(ours - theirs, 9) for ours, theirs in zip(first, second, strict=True)]
    if not any(differences):
        return 1.0
    if len(differences) > _MOST_FOR_EXACT_TEST:
        return float(wilcoxon(differences).pvalue)
    return _exact_p([difference for difference in differences if difference])


def _exact_p(differences: Sequence[float]) -> float:
    """The exact p-value, by counting the sign assignments that give each sum of positive ranks.

    Tied ranks are multiples of 0.5, which floats hold exactly.
    """
    ranks: list[float] = rankdata([abs(difference) for difference in differences]).tolist()
    ways = Counter({0.0: 1})
    for rank in ranks:
        ways.update({total + rank: count for total, count in ways.items()})
    positive = sum(rank for rank, difference in zip(ranks, differences, strict=True) if difference > 0)
    lesser = min(positive, sum(ranks) - positive)
    return min(1.0, 2 * sum(count for total, count in ways.items() if total <= lesser) / ways.total())


def alpha(texts: Iterable[Sequence[int]]) -> float | None:
    """Krippendorff's ordinal alpha, computed on mid-ranks. `texts` has the scores that each text was given.

    None unless the texts with several raters have at least two different scores among them.
    """
    shared = [scores for scores in texts if len(scores) > 1]
    if len(set(chain(*shared))) < 2:
        return None
    ranks: list[float] = rankdata(list(chain(*shared))).tolist()
    remaining = iter(ranks)
    within = sum(len(scores) * variance(islice(remaining, len(scores))) for scores in shared)
    return 1 - within / (len(ranks) * variance(ranks))
