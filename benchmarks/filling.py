"""Ask the judge about the true and the false values of model-written descriptions, as `parse --fill` does.

A false value is one that its text spells out, but not as that field of its product.
"""

import argparse
import json
import time
from pathlib import Path

import torch

from benchmarks import tables
from sayback.checking.judge.loading import open_judge
from sayback.parsing.judging import BELIEVED, Claim, beliefs, passage_around
from sayback.text.language import ENGLISH

CASES = Path(__file__).parent / "cases" / "values.dev.jsonl"


def claims(kind: str) -> list[Claim]:
    found = []
    for case in map(json.loads, CASES.read_text(encoding="utf-8").splitlines()):
        for field, value in case[kind]:
            start = case["text"].index(value)
            found.append(Claim(case["name"], field, value, passage_around(case["text"], start, start + len(value))))
    return found


def publish(report: tables.Report) -> None:
    columns: tables.Columns = {
        "True values": ("true", "{}"),
        "Filled": ("filled", tables.percent),
        "False values": ("false", "{}"),
        "Stopped": ("stopped", tables.percent),
        "Values a CPU second": ("values_a_cpu_second", "{:.0f}"),
    }
    tables.publish("filling", [{"Set": "`values.dev`"} | tables.cells(columns, report["scores"])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    tables.add_option(parser)
    arguments = parser.parse_args()

    true, false = claims("true"), claims("false")
    if not (judge := open_judge(None, ENGLISH, torch.device("cpu"))):
        raise SystemExit("This needs a judge. Unset SAYBACK_JUDGE.")
    beliefs(judge, true[:1])  # loads it
    began = time.process_time()
    believed = beliefs(judge, true + false)
    scores = {
        "values_a_cpu_second": len(believed) / (time.process_time() - began),
        "true": len(true),
        "filled": sum(believed[claim] >= BELIEVED for claim in true) / len(true),
        "false": len(false),
        "stopped": sum(believed[claim] < BELIEVED for claim in false) / len(false),
    }
    tables.report(arguments, scores, publish)


if __name__ == "__main__":
    main()
