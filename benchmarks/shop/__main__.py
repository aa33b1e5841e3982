"""Train on the shop's export as a user would, and judge the texts of new articles with a rule-based checker."""

import argparse
import time
from pathlib import Path
from statistics import fmean

import sayback
from benchmarks import judging, machine
from benchmarks.checkers import shop
from benchmarks.checkers.errors import slot_error
from benchmarks.shop.catalogue import UNSTATED
from benchmarks.shop.export import write_export
from sayback.files.reading import read_items

ARTICLES, DESCRIBED, NEW = 3000, 1500, 500
SEEDS = {"train": 0, "dev": 1, "test": 2}


def described(articles: Path, texts: Path | None = None) -> sayback.Input:
    return sayback.Input(
        articles,
        texts=texts,
        join=texts and "Artikelnummer",
        text_column="Beschreibung",
        keep=UNSTATED,
        empty="k. A.",
        list_separator="|",
        encoding="cp1252",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/shop"), help="for the export and the model")
    parser.add_argument("--pairs", type=int, default=DESCRIBED, help="the other descriptions lose their ids")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    arguments = parser.parse_args()

    items = list(read_items(described(*write_export(arguments.out / "train", ARTICLES, DESCRIBED, SEEDS["train"]))))
    paired, unpaired = items[: arguments.pairs], items[arguments.pairs :]
    began = time.monotonic()
    model = sayback.train(
        [(item.record, item.text) for item in paired],
        [item.record for item in unpaired if not item.text],
        [item.text for item in unpaired if item.text],
        out=arguments.out / "model",
        overwrite=True,
        seed=arguments.seed,
    )
    scores = {"seconds": time.monotonic() - began, "peak_gigabytes": machine.peak_gigabytes()}

    articles, _ = write_export(arguments.out / arguments.score_on, NEW, NEW, SEEDS[arguments.score_on])
    records = [item.record for item in read_items(described(articles))]
    results = model.generate(records)
    judging.keep(arguments.out / "texts.jsonl", results)
    errors = [shop.check(record.by_field(), result.text) for record, result in zip(records, results, strict=True)]
    scores |= {"slot_error": slot_error(errors), **judging.verdicts(results, errors)}
    judging.report(arguments, scores | {"words": fmean(len(result.text.split()) for result in results)})


if __name__ == "__main__":
    main()
