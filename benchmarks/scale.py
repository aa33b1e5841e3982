"""Time and memory of the commands: over files of growing size, and in training on ten times E2E's unpaired data."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path

from benchmarks import judging, machine, tables
from sayback.corpora.splits import split
from sayback.files.item import Pair
from sayback.files.writing import write_json_lines
from sayback.records.objects import format_json

SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
UNPAIRED = 32_061  # in the paper's split
JOINT_STEPS = 100  # past the warm-up on the pairs. Memory peaks with the first steps of the cycles
COLUMNS: tables.Columns = {"Memory": ("peak_gigabytes", "{:.2f} GB")}


def renamed(pairs: list[Pair]) -> Iterator[dict[str, object]]:
    """The pairs that spell out their name, again and again under invented names, so that no row repeats."""
    stream = random.Random(0)
    rows = [(record, pair.text) for pair in pairs if (record := format_json(pair.record))["name"] in pair.text]
    for number in count():
        record, text = stream.choice(rows)
        name = " ".join("".join(stream.choices(SYLLABLES, k=size)).title() for size in (2, 3))
        yield {"id": str(number), "record": record | {"name": name}, "text": text.replace(record["name"], name)}


def write(path: Path, rows: Iterable[dict[str, object]], *keys: str) -> Path:
    with path.open("w", encoding="utf-8") as file:
        write_json_lines(file, ({key: row[key] for key in keys} for row in rows))
    return path


def measure(*arguments: object) -> dict[str, float]:
    """A small process starts it, because on Linux a child's peak starts from that of the process that made it."""
    probe = "import resource as r, subprocess as s, sys; c = s.call(sys.argv[1:]); "
    probe += "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss); sys.exit(c > 1)"
    began = time.monotonic()
    command = [sys.executable, "-c", probe, sys.executable, "-m", "sayback", *map(str, arguments)]
    peak = int(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    return {"seconds": round(time.monotonic() - began, 1), "peak_gigabytes": machine.gigabytes(peak)}


def publish(report: tables.Report) -> None:
    rows = [{"Run": name} | tables.cells(COLUMNS, scores) for name, scores in report["scores"].items()]
    tables.publish("scale", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, help="an E2E model, to run over the files; without it, training is run")
    parser.add_argument("--rows", type=int, nargs="+", default=[20_000, 200_000])
    parser.add_argument("--commands", nargs="+", default=["generate", "parse", "check"])
    parser.add_argument("--judged", action="store_true", help="`check` with the judge, which takes hours")
    parser.add_argument("--method", nargs="+", default=["grounded", "joint"])
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    tables.add_option(parser)
    arguments = parser.parse_args()
    pairs, report = judging.read("e2e", arguments.folder)["train"], {}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        for rows in arguments.rows if arguments.model else ():
            file = write(scratch / "in.jsonl", islice(renamed(pairs), rows), "id", "record", "text")
            for command in arguments.commands:
                words = [command, *(("--judge", "none") if command == "check" and not arguments.judged else ())]
                options = "--keep", "id", "--workers", 1, "-o", scratch / "out.csv"
                report[f"`{' '.join(words)}`, {rows:,} rows"] = measure(*words, arguments.model, file, *options)
        for method in () if arguments.model else arguments.method:
            taught = ({"record": format_json(p.record), "text": p.text} for p in split(pairs, 100, "paper", 0).pairs)
            unpaired = renamed(pairs)
            report[f"`train --method {method}`"] = measure(
                *("train", "--method", method, "--out", scratch / method),
                *("--pairs", write(scratch / "pairs.jsonl", taught, "record", "text")),
                *("--records", write(scratch / "records.jsonl", islice(unpaired, 10 * UNPAIRED), "record")),
                *("--texts", write(scratch / "texts.jsonl", islice(unpaired, 10 * UNPAIRED), "text")),
                *(() if method == "grounded" else ("--steps", JOINT_STEPS)),
            )
    tables.report(arguments, report, publish)


if __name__ == "__main__":
    main()
