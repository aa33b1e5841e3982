"""Train on a real catalogue with default settings, and write texts for records that training never had.

`fashion` trains on 840 products with their own descriptions and nothing else, and describes the other 150. `laptops`
and `czech-restaurants` train on 100 pairs and the disjoint split, and describe distinct records of their test sets.

The texts are for reading. To help with that, the report lists each word of theirs that is in no value of its record.
"""

import argparse
import random
import re
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import sayback
from benchmarks import judging, machine, tables
from sayback.corpora.splits import split
from sayback.files.reading import read_pairs
from sayback.records import Record

FASHION_TRAINING = 840


def read(arguments: argparse.Namespace) -> tuple[list, list[Record]]:
    """What `train` is given, and the records to describe."""
    stream = random.Random(arguments.seed)
    if arguments.catalogue == "fashion":
        products = read_pairs(arguments.folder / "fashion-products.jsonl.gz")
        stream.shuffle(products)
        return [[pair[:2] for pair in products[:FASHION_TRAINING]]], [
            pair.record for pair in products[FASHION_TRAINING:]
        ]
    train, scored = (
        read_pairs(arguments.folder / f"{arguments.catalogue}.{part}.jsonl.gz")
        for part in ("train", arguments.score_on)
    )
    parts, records = split(train, 100, "disjoint", arguments.seed), list(dict.fromkeys(pair.record for pair in scored))
    given = [[pair[:2] for pair in parts.pairs], parts.records, parts.texts]
    return given, stream.sample(records, min(arguments.sample, len(records)))


def other_words(record: Record, text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold())) - set(re.findall(r"\w+", " ".join(record.strings()).casefold()))


def publish(report: tables.Report) -> None:
    columns: tables.Columns = {
        "Records described": ("records", "{:,}"),
        "Verified": ("verified", tables.percent),
        "With plain statements": ("plain", tables.percent),
    }
    label = tables.label(f"`{report['arguments']['catalogue']}`", report["arguments"])
    tables.publish("catalogues", [{"Catalogue": label} | tables.cells(columns, report["scores"])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", choices=("fashion", "laptops", "czech-restaurants"))
    parser.add_argument("--from", dest="folder", type=Path, required=True, help="holds the catalogues' files")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--sample", type=int, default=200, help="records to describe, but for fashion")
    parser.add_argument("--texts", type=Path, help="keep the texts in this file")
    parser.add_argument("--out", type=Path, help="keep the model here")
    tables.add_option(parser)
    arguments = parser.parse_args()

    given, records = read(arguments)
    began = time.monotonic()
    model = sayback.train(*given, seed=arguments.seed, out=arguments.out, overwrite=True)
    scores = {"seconds": time.monotonic() - began, "peak_gigabytes": machine.peak_gigabytes(), "records": len(records)}
    results = model.generate(records)
    judging.keep(arguments.texts, results)
    words = Counter(
        word
        for record, result in zip(records, results, strict=True)
        for word in sorted(other_words(record, result.text))
    )
    print("Words that are in no value:", ", ".join(f"{word} ({count})" for word, count in words.most_common()))
    scores |= judging.shares(results) | {"words": fmean(len(r.text.split()) for r in results)}
    tables.report(arguments, scores, publish)


if __name__ == "__main__":
    main()
