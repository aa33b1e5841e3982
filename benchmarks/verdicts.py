"""`check` on model-written texts with small faults, and on faithful ones in other words.

`cases/dev.jsonl` was tuned on. `cases/test.jsonl` was written after the code, and is only for reporting.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

import sayback
from benchmarks import tables


def publish(report: tables.Report) -> None:
    counts = Counter(report["scores"])  # a report leaves out a count of 0
    cases = {"dev": "Those that the checks were tuned on", "test": "Held out"}
    row = {
        "Cases": cases[report["arguments"]["score_on"]],
        "Faulty texts verified": f"{counts['faulty_verified']} of {counts['faulty']}",
        "Faithful texts flagged": f"{counts['faithful_flagged']} of {counts['faithful']}",
    }
    tables.publish("verdicts", [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--demo", type=Path, required=True, help="from sayback demo --out")
    parser.add_argument("--e2e", type=Path, required=True, help="from benchmarks.grounded e2e --out")
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    tables.add_option(parser)
    arguments = parser.parse_args()

    lines = (Path(__file__).parent / "cases" / f"{arguments.score_on}.jsonl").read_text(encoding="utf-8").splitlines()
    cases, counts = list(map(json.loads, lines)), Counter[str]()
    for name in ("demo", "e2e"):
        own = [case for case in cases if case["model"] == name]
        results = sayback.load(getattr(arguments, name)).check([(case["record"], case["text"]) for case in own])
        for case, result in zip(own, results, strict=True):
            counts["faithful" if case["faithful"] else "faulty"] += 1
            if result.verified != case["faithful"]:
                counts["faithful_flagged" if case["faithful"] else "faulty_verified"] += 1
                print(f"{'Flagged' if case['faithful'] else 'Verified'}: {case['text']} {case['record']}")
    tables.report(arguments, counts, publish)


if __name__ == "__main__":
    main()
