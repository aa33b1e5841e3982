"""`sayback.check` against the naive loop: the same checker and judge, in float32 and a question at a time."""

import argparse
import json
import random
import time
from collections.abc import Sequence
from pathlib import Path

import torch

import sayback
from benchmarks import faithfulness, machine
from sayback.checking.entailment import ENGLISH_JUDGE
from sayback.checking.judge import JudgeAnswer, Question
from sayback.hub import load_model, load_tokenizer

_SETS = "webnlg-en", "wikidata", "businesses", "phones", "phones-2025"


class NaiveJudge:
    name, version = ENGLISH_JUDGE, "naive"

    def __init__(self) -> None:
        self._tokenizer, self._model = (
            load_tokenizer(self.name),
            load_model("AutoModelForSequenceClassification", self.name),
        )

    @torch.inference_mode()
    def ask(self, questions: Sequence[Question]) -> list[JudgeAnswer]:
        labels = self._model.config.label2id
        rows = (
            self._model(**self._tokenizer(*each, return_tensors="pt")).logits[0].softmax(dim=-1) for each in questions
        )
        return [JudgeAnswer(row[labels["entailment"]].item(), row[labels["contradiction"]].item()) for row in rows]


def timed(texts: dict[str, list], **options: object) -> tuple[list[sayback.Result], float]:
    began = time.monotonic()
    results = [
        each
        for name, pairs in texts.items()
        for each in sayback.check(pairs, allow=faithfulness.ALLOWED[name], **options)
    ]
    return results, time.monotonic() - began


def long_pair(facts: int, words: int) -> tuple[dict, str]:
    """Model-written, by rule."""
    parts = [{"code": f"K{number}", "weight": f"{number + 1} g"} for number in range(facts // 2)]
    return {"name": "Orlo", "parts": parts}, " ".join(
        f"Its part {each['code']} weighs {each['weight']} in all." for each in parts[: words // 8]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="folder", type=Path, required=True, help="holds faithfulness")
    parser.add_argument("--sample", type=int, default=20, help="texts of each set")
    arguments = parser.parse_args()

    rows = {
        name: random.Random(0).sample(faithfulness.read(name, "test", arguments.folder), arguments.sample)
        for name in _SETS
    }
    texts = {name: [(row["record"], row["text"]) for row in own] for name, own in rows.items()}
    sayback.check([({"name": "Orlo", "weight": "1 kg"}, "Orlo weighs 1,000 g.")])
    results, seconds = timed(texts)
    report = {"texts": len(results), "seconds": round(seconds, 1), "peak_gigabytes": machine.peak_gigabytes()}
    alone, _ = timed(texts, batch_size=1)
    report["changed_by_the_batch"] = sum(one != other for one, other in zip(results, alone, strict=True))
    report["seconds_for_2000_facts"] = {
        words: round(timed({"phones": [long_pair(2000, words)]})[1], 1) for words in (200, 2000)
    }
    naive, naive_seconds = timed(texts, judge=NaiveJudge())
    report["naive_seconds"], report["ratio"] = round(naive_seconds, 1), round(naive_seconds / seconds, 1)
    report["same_verdicts"] = sum(one.verified == other.verified for one, other in zip(results, naive, strict=True))
    print(json.dumps(report | {"machine": machine.describe()}))


if __name__ == "__main__":
    main()
