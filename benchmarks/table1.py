"""Table 1 of Qader, Portet and Labbé (2019): `paired` and `joint` on E2E, at the paper's size and split.

The two methods train side by side, each on half of the cores. Run again, it goes on where it stopped.
"""

import argparse
import json
import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import torch

import sayback
from benchmarks import machine
from benchmarks.checkers.errors import slot_error
from benchmarks.judging import find_errors
from sayback.evaluation import evaluate
from sayback.files.datasets import write_dataset
from sayback.files.items import read_pairs
from sayback.metrics.alignment import group_pairs
from sayback.training.checkpoint import CHECKPOINT

SCORES = ("bleu", "rouge_l", "meteor", "precision", "recall", "f_score")
PAPER = {"paired": (0.60, 0.64, 0.42, 0.74, 0.83, 0.78), "joint": (0.64, 0.67, 0.45, 0.77, 0.83, 0.80)}


def run(method: str, arguments: argparse.Namespace) -> dict[str, Any]:
    torch.set_num_threads(max(1, (os.cpu_count() or 1) // len(PAPER)))
    data, folder = arguments.out / "data", arguments.out / method
    model = sayback.train(
        *(data / f"{name}.jsonl" for name in ("pairs", "records", "texts", "dev")),
        out=folder,
        method=method,
        weights=(1, 0.1, 1, 0.1) if method == "joint" else None,
        minutes=arguments.minutes,
        seed=arguments.seed,
        resume=(folder / CHECKPOINT).exists(),
    )
    if model.training["stopped"] == "interrupted":
        raise KeyboardInterrupt
    pairs = data / f"{arguments.score_on}.jsonl"
    records, _ = group_pairs(read_pairs(pairs))
    return {
        "slot_error": slot_error(find_errors("e2e", records, [result.text for result in model.generate(records)])),
        "training": model.training,
        "peak_gigabytes": machine.peak_gigabytes(),
        "machine": machine.describe(),
        "scores": evaluate(model, pairs),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--from", dest="folder", type=Path, help="a folder with the corpus, in place of a download")
    parser.add_argument("--out", type=Path, default=Path("runs/table1"))
    parser.add_argument("--minutes", type=float, default=59.5)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    arguments = parser.parse_args()

    data = arguments.out / "data"
    if not (arguments.out / "joint" / CHECKPOINT).exists():
        write_dataset("e2e", data, folder=arguments.folder, pairs=10_000, seed=arguments.seed, kind="paper")
    with ProcessPoolExecutor(len(PAPER), multiprocessing.get_context("spawn")) as pool:
        results = dict(zip(PAPER, pool.map(run, PAPER, [arguments] * len(PAPER)), strict=True))
    (arguments.out / f"{arguments.score_on}.json").write_text(json.dumps(results, indent=2) + "\n")

    print("| System | BLEU | ROUGE-L | METEOR | Precision | Recall | F-score |", "|---" * 7 + "|", sep="\n")
    for method, result in results.items():
        ours = ("none" if (score := result["scores"][name]) is None else f"{score:.3f}" for name in SCORES)
        print(f"| `{method}`, the paper |", " | ".join(f"{score:.2f}" for score in PAPER[method]), "|")
        print(f"| `{method}`, sayback |", " | ".join(ours), "|")
    for method, result in results.items():
        print(
            method,
            f"slot error {result['slot_error']:.1%}",
            result["training"],
            f"{result['peak_gigabytes']} GB",
            result["machine"],
        )


if __name__ == "__main__":
    main()
