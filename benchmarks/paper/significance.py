"""Whether two systems' texts for the same records differ by more than the choice of test items would explain."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.significance import PairedTest
from scipy.stats import ttest_rel

from sayback.scoring.rouge import rouge_l

Result = Mapping[str, Any]


def t_tests(first: Result, second: Result) -> dict[str, float]:
    """The paper's test. It does not say over what, so here it is paired, over each record's own scores."""
    ours, theirs = _by_item(first), _by_item(second)
    return {name: 1.0 if ours[name] == theirs[name] else ttest_rel(ours[name], theirs[name]).pvalue for name in ours}


def bootstrap(first: Result, second: Result) -> float:
    """p for the corpus BLEU, which is no mean of items' scores: sacreBLEU's test, with 1,000 paired resamples."""
    if first["texts"] == second["texts"]:
        return 1.0
    systems, metrics = [("first", first["texts"]), ("second", second["texts"])], {"BLEU": BLEU(True, force=True)}
    _, results = PairedTest(systems, metrics, list(zip_longest(*first["references"])), "bs", 1000)()
    return results["BLEU"][1].p_value


def _by_item(result: Result) -> dict[str, list[float]]:
    bleu, items = (
        BLEU(lowercase=True, effective_order=True),
        list(zip(result["texts"], result["references"], strict=True)),
    )
    return {
        "bleu": [bleu.sentence_score(*item).score for item in items],
        "rouge_l": [rouge_l(*item) for item in items],
        "meteor": result["meteors"],
    }
