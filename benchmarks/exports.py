"""From a shop's export to a text for each product, with a writer and no pairs; and the model against its writer.

The texts are for reading. "Whole" is the share of verified texts that spell out every item of every list.
"""

import argparse
import random
import re
import time
from collections import Counter
from pathlib import Path
from statistics import fmean

import torch

import sayback
from benchmarks import judging, machine, tables
from sayback.api.wordings import wordings_needed
from sayback.files.reading import read_records
from sayback.writing.settings import WriterSettings

# The first two were used in development.
LAYOUTS = {
    name: name.partition("-")[0] for name in ("shopify-fashion", "magento-clothes", "shopify-apparel", "magento-bags")
}
WRITER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
_TIMED = 24  # records for the writer


def values_of(result: sayback.Result) -> list[list[str]]:
    return [[values] if isinstance(values, str) else values for values in result.record.values()]


def pattern(result: sayback.Result) -> str:
    """The text with each value, list and article blanked, in the singular too."""
    text, values = result.text.casefold(), {value.casefold() for own in values_of(result) for value in own}
    for value in sorted(values, key=len, reverse=True):
        text = re.sub(f"{re.escape(value.removesuffix('s').removesuffix('e'))}e?s?", "_", text)
    return re.sub(r"_(?:(?:,| and| or|, and) _)+", "_", re.sub(r"\ban\b", "a", text))


def is_whole(result: sayback.Result) -> bool:
    return all(value.casefold() in result.text.casefold() for own in values_of(result) if own[1:] for value in own)


def writers_first_tries(name: str, records: list) -> tuple[float, float]:
    """The share that is verified, and how many of those a second."""
    writer = WriterSettings(writer=name).open(torch.device("cpu"))
    writer.propose(records[:1], [[]])
    began = time.monotonic()
    texts = [own[0] if own else "" for own in writer.propose(records, [[]] * len(records))]
    verified = sum(bool(result.verified) for result in sayback.check(list(zip(records, texts, strict=True))))
    return verified / len(records), verified / (time.monotonic() - began)


def publish(report: tables.Report) -> None:
    columns: tables.Columns = {
        "Products": ("products", "{:,}"),
        "Verified": ("verified", tables.percent),
        "With plain statements": ("plain", tables.percent),
        "With every list whole": ("whole", tables.percent),
        "Commonest pattern": ("commonest_pattern", "{:.0%}"),
        "Wordings for 95%": ("wordings_for_95_percent", "{:,}"),
        "Training, in CPU minutes": ("cpu_minutes", "{:.1f}"),
        "Memory": ("peak_gigabytes", "{:.1f} GB"),
    }
    arguments, scores = report["arguments"], report["scores"]
    export = {"Export": tables.label(f"`{arguments['catalogue']}`", arguments, writer=WRITER)}
    tables.publish("exports", [export | tables.cells(columns, scores)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("catalogue", choices=LAYOUTS)
    parser.add_argument("--from", dest="folder", type=Path, required=True, help="holds the catalogues' files")
    parser.add_argument("--writer", default=WRITER)
    parser.add_argument("--out", type=Path, help="keep the model, and the writer's texts, here")
    parser.add_argument("--texts", type=Path, help="keep the texts in this file")
    parser.add_argument("--against-writer", action="store_true", help="time both")
    tables.add_option(parser)
    arguments = parser.parse_args()

    (path,) = arguments.folder.glob(f"{arguments.catalogue}.csv*")
    export = sayback.Input(path, layout=LAYOUTS[arguments.catalogue], columns="all")  # the catalogues are public
    began = time.monotonic()
    model = sayback.train(records=export, writer=arguments.writer, out=arguments.out, overwrite=True)
    scores = {
        "seconds": time.monotonic() - began,
        "cpu_minutes": time.process_time() / 60,
        "peak_gigabytes": machine.peak_gigabytes(),
    }
    records, began = read_records(export), time.monotonic()
    results = model.generate(records)
    verified = [result for result in results if result.verified]
    scores |= {"products": len(results), "verified_a_second": len(verified) / (time.monotonic() - began)}
    scores |= judging.shares(results) | {"whole": fmean(map(is_whole, verified))}
    scores["commonest_pattern"] = Counter(map(pattern, results)).most_common(1)[0][1] / len(results)
    scores["wordings_for_95_percent"] = wordings_needed(model, records, share=0.95)
    judging.keep(arguments.texts, results)
    if arguments.against_writer:
        share, speed = writers_first_tries(arguments.writer, random.Random(0).sample(records, _TIMED))
        scores |= {"writer_verified": share, "writer_verified_a_second": speed}
    tables.report(arguments, scores, publish)


if __name__ == "__main__":
    main()
