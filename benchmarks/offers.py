"""Train only a parser on 100 of WDC-PAVE's offers, and read the attributes of others.

A value is right if it is one of the attribute's spellings, ignoring case and punctuation. Precision is over the values
predicted, and recall over the attributes that the offers have. `--score-on dev` scores the rest of the training file.
"""

import argparse
import gzip
import json
import random
import time
from pathlib import Path

import sayback
from benchmarks import machine, tables

CUTS = 0.0, 0.9, 0.99  # for `min_score`


def read(path: Path) -> list[dict]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        return list(map(json.loads, lines))


def plain(value: str) -> str:
    return "".join(filter(str.isalnum, value.casefold()))


def score(records: list[dict], offers: list[dict]) -> dict[str, float]:
    predicted = right = found = wanted = 0
    for record, offer in zip(records, offers, strict=True):
        wanted += len(offer["spellings"])
        for name, cell in record.items():
            spellings = set(map(plain, offer["spellings"].get(name, ())))
            hits = [plain(value) in spellings for value in (cell if isinstance(cell, list) else [cell])]
            predicted, right, found = predicted + len(hits), right + sum(hits), found + any(hits)
    precision, recall = right / max(1, predicted), found / wanted
    f_score = 2 * precision * recall / (precision + recall) if right else 0.0
    return {"precision": round(precision, 3), "recall": round(recall, 3), "f_score": round(f_score, 3)}


def publish(report: tables.Report) -> None:
    arguments, scores = report["arguments"], report["scores"]
    label = tables.label(f"`{arguments['catalogue']}`", arguments, pairs=100, tagger="auto")
    columns: tables.Columns = {
        "Offers": ("offers", "{:,}"),
        "Precision": ("precision", "{:.3f}"),
        "Recall": ("recall", "{:.3f}"),
        "F-score": ("f_score", "{:.3f}"),
        "Precision at 0.9": ("cut_precision", "{:.3f}"),
        "Recall at 0.9": ("cut_recall", "{:.3f}"),
        "Training, in CPU seconds": ("cpu_seconds", "{:,}"),
        "Offers a CPU second": ("offers_a_cpu_second", "{:.0f}"),
    }
    cut = {f"cut_{name}": each for name, each in scores["min_score 0.9"].items()}
    tables.publish("offers", [{"Catalogue": label} | tables.cells(columns, scores | scores["min_score 0.0"] | cut)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", choices=("computers", "jewelry"))
    parser.add_argument("--from", dest="folder", type=Path, required=True, help="holds the catalogues' files")
    parser.add_argument("--pairs", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--tagger", default="auto", help='an encoder, or "none" for the small reader alone')
    parser.add_argument("--out", type=Path, help="keep the model here")
    tables.add_option(parser)
    arguments = parser.parse_args()

    offers = read(arguments.folder / f"offers-{arguments.catalogue}.train.jsonl.gz")
    random.Random(arguments.seed).shuffle(offers)
    pairs, scored = [(each["record"], each["text"]) for each in offers[: arguments.pairs]], offers[arguments.pairs :]
    if arguments.score_on == "test":
        scored = read(arguments.folder / f"offers-{arguments.catalogue}.test.jsonl.gz")

    began, spent = time.monotonic(), time.process_time()
    config = {"grounded": {"tagger": arguments.tagger}}
    model = sayback.train(pairs, only="parse", seed=arguments.seed, config=config, out=arguments.out, overwrite=True)
    figures = {"seconds": round(time.monotonic() - began), "cpu_seconds": round(time.process_time() - spent)}
    for cut in CUTS:
        began, spent = time.monotonic(), time.process_time()
        results = model.parse([each["text"] for each in scored], min_score=cut)
        figures.setdefault("offers_a_second", round(len(scored) / (time.monotonic() - began), 1))
        figures.setdefault("offers_a_cpu_second", round(len(scored) / (time.process_time() - spent), 1))
        figures[f"min_score {cut}"] = score([result.record for result in results], scored)
    tables.report(arguments, figures | {"offers": len(scored), "peak_gigabytes": machine.peak_gigabytes()}, publish)


if __name__ == "__main__":
    main()
