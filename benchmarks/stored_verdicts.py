"""How often a verdict that `generate` takes from its stored wordings disagrees with a full check of the same text."""

import argparse
from pathlib import Path

import sayback
from benchmarks import judging, tables


def publish(report: tables.Report) -> None:
    columns: tables.Columns = {"Verified texts": ("verified", "{:,}"), "That `check` flags": ("flagged", "{:,}")}
    tables.publish(
        "stored-verdicts", [{"Model": report["arguments"]["label"]} | tables.cells(columns, report["scores"])]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "model", type=Path, help="from benchmarks.grounded e2e --out, by this release or an earlier one"
    )
    parser.add_argument("--label", default="Trained by this release", help="of its row")
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    tables.add_option(parser)
    arguments = parser.parse_args()

    records = list(dict.fromkeys(pair.record for pair in judging.read("e2e", arguments.folder)[arguments.score_on]))
    model = sayback.load(arguments.model)
    verified = [(result.record, result.text) for result in model.generate(records) if result.verified]
    flagged = [result for result in model.check(verified) if not result.verified]
    for result in flagged:
        print(result.text, [problem.message for problem in result.problems])
    tables.report(arguments, {"records": len(records), "verified": len(verified), "flagged": len(flagged)}, publish)


if __name__ == "__main__":
    main()
