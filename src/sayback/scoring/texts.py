"""BLEU, ROUGE-L, METEOR and chrF of outputs that each have any number of references."""

from collections.abc import Sequence
from itertools import zip_longest
from statistics import fmean
from typing import Any

from sacrebleu.metrics.bleu import BLEU
from sacrebleu.metrics.chrf import CHRF

from sayback.scoring.meteor import OPTIONS, MeteorUnavailable, meteor
from sayback.scoring.rouge import BETA, rouge_l


def score_texts(
    outputs: Sequence[str], references: Sequence[Sequence[str]], *, with_meteor: bool = True
) -> dict[str, Any]:
    """BLEU, ROUGE-L and METEOR from 0 to 1. `settings` has each metric's signature, or why its score is None."""
    bleu = BLEU(lowercase=True, force=True)
    flat = [[_one_line(text) for text in group] for group in references]
    bleu_score = bleu.corpus_score(list(map(_one_line, outputs)), list(zip_longest(*flat))).score
    meteor_score, meteor_settings = None, "not asked for"
    if with_meteor:
        try:
            meteor_score, meteor_settings = meteor(outputs, references), f"METEOR 1.5 {' '.join(OPTIONS)}"
        except MeteorUnavailable as reason:
            meteor_settings = str(reason)
    return {
        "bleu": round(bleu_score / 100, 12),  # or a perfect score comes out a hair above 1
        "rouge_l": fmean(rouge_l(output, group) for output, group in zip(outputs, references, strict=True)),
        "meteor": meteor_score,
        "items": len(outputs),
        "references": sum(map(len, references)),
        "settings": {
            "bleu": f"sacreBLEU {bleu.get_signature()}",
            "rouge_l": f"MS-COCO, beta {BETA}, lower case, no punctuation",
            "meteor": meteor_settings,
        },
    }


def score_characters(outputs: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[float, str]:
    """chrF from 0 to 1, and its settings."""
    chrf = CHRF(lowercase=True)
    return chrf.corpus_score(outputs, list(zip_longest(*references))).score / 100, f"sacreBLEU {chrf.get_signature()}"


def _one_line(text: str) -> str:
    return " ".join(text.split())
