"""`sayback.Guard`: how fast it checks, how it judges replies in chats, and what `write` gets from a small model."""

import argparse
import asyncio
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median, quantiles

import torch

import sayback
from benchmarks import machine, tables
from sayback.checking.judge.loading import open_judge
from sayback.checking.problems import IN_REPLIES
from sayback.checking.tree import RecordTree
from sayback.records.nested import parse_any
from sayback.text.language import ENGLISH

_CASES = Path(__file__).parent / "cases"
_TOKENS, _TIMED, _ROUNDS, _CONCURRENT = 165, 100, 3, 32


def cases(name: str, split: str) -> list[dict]:
    lines = (_CASES / f"{name}.{split}.jsonl").read_text(encoding="utf-8").splitlines()
    return [row for row in map(json.loads, lines) if row.get("language", "en") == "en"]


def speed(arguments: argparse.Namespace) -> dict:
    rows = [row for name in ("prose", "more-prose") for row in cases(name, arguments.score_on)]
    judge = open_judge(None, ENGLISH, torch.device("cpu"))

    def tokens(row: dict) -> int:
        tree = RecordTree(parse_any(row["record"]))
        return sum(judge.lengths([tree.line(tree.shown).text, row["text"]])) + 3

    nearest = sorted(rows, key=lambda row: abs(tokens(row) - _TOKENS))[:_TIMED]
    with tempfile.TemporaryDirectory() as folder:
        one, many = Path(folder) / "one.jsonl", Path(folder) / "many.jsonl"
        lines = [json.dumps({key: row[key] for key in ("record", "text")}) + "\n" for row in (nearest[0], *rows)]
        one.write_text(lines[0], encoding="utf-8")
        many.write_text("".join(lines[1:]), encoding="utf-8")
        _, *runs = (_whole_process(one) for _ in range(6))
        guard, waits = sayback.Guard(), []
        for row in nearest * _ROUNDS:
            began = time.perf_counter()
            guard.check(row["record"], row["text"])
            waits.append(time.perf_counter() - began)
        began = time.perf_counter()
        from_file = sayback.check(many, allow=IN_REPLIES)
        file_seconds = time.perf_counter() - began
    began = time.perf_counter()
    together, stall = asyncio.run(_concurrently(guard, rows))
    return {
        "tokens": median(map(tokens, nearest)),
        "median": median(waits),
        "p99": quantiles(waits, n=100)[-1],
        "process_seconds": median(seconds for seconds, _ in runs),
        "process_gigabytes": max(gigabytes for _, gigabytes in runs),
        "texts": len(rows),
        "file_rate": len(rows) / file_seconds,
        "concurrent_rate": len(rows) / (time.perf_counter() - began),
        "differing": sum(map(sayback.Result.__ne__, from_file, together)),
        "stall": stall,
    }


def _whole_process(file: Path) -> tuple[float, float]:
    """The seconds and gigabytes of `sayback check`, with Python's cache of compiled modules, as pip installs it."""
    usual = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    began, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, "-m", "sayback", "check", file], stdout=quiet, stderr=quiet, env=usual)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) > 1:
        raise SystemExit("sayback check has failed.")
    return time.perf_counter() - began, machine.gigabytes(usage.ru_maxrss)


async def _concurrently(guard: sayback.Guard, rows: list[dict]) -> tuple[list[sayback.Result], float]:
    """The results, and the longest time for which the event loop did not run."""
    slots, stall = asyncio.Semaphore(_CONCURRENT), 0.0

    async def check(row: dict) -> sayback.Result:
        async with slots:
            return await guard.acheck(row["record"], row["text"])

    results = asyncio.gather(*map(check, rows))
    while not results.done():
        began = time.perf_counter()
        await asyncio.sleep(0.02)
        stall = max(stall, time.perf_counter() - began - 0.02)
    return await results, stall


def histories(arguments: argparse.Namespace) -> dict:
    rows = cases("histories", arguments.score_on)
    results = sayback.check([row["messages"] for row in rows])
    wrong = [(row, result) for row, result in zip(rows, results, strict=True) if result.verified != row["faithful"]]
    for row, result in wrong:
        print(result, f"  Fault: {row['fault']}", sep="\n")
    true, flagged = sum(row["faithful"] for row in rows), sum(row["faithful"] for row, _ in wrong)
    return {"true": true, "flagged": flagged, "faulty": len(rows) - true, "passed": len(wrong) - flagged}


def write(arguments: argparse.Namespace) -> dict:
    """Writes every attempt to --out, in order to be read."""
    records = [row["record"] for row in cases("prose", arguments.score_on) if row["faithful"]]
    records, guard = random.Random(0).sample(records, arguments.records), sayback.Guard()

    async def all_at_once() -> list[sayback.Result]:
        return await asyncio.gather(*(guard.awrite(record, arguments.writer) for record in records))

    results = asyncio.run(all_at_once())
    arguments.out.write_text("".join(json.dumps(result.to_dict()) + "\n" for result in results), encoding="utf-8")
    return {
        "records": len(results),
        "first": sum(bool(result.attempts[0]) for result in results),
        "last": sum(map(bool, results)),
    }


def publish(report: tables.Report) -> None:
    scores, arguments = report["scores"], report["arguments"]
    if arguments["part"] == "speed":
        rows = {
            "A warm `guard.check`": "{median:,.0f} ms at the median, {p99:,.0f} ms at the 99th percentile",
            "`sayback check` of one text, as a whole process": "{process_seconds:.1f} s, {process_gigabytes:.2f} GB",
            "`sayback.check` of a file": "{file_rate:.1f} texts a second",
            "32 concurrent `acheck` calls": "{concurrent_rate:.1f} a second; {differing} of {texts} results differ",
            "The event loop's longest wait meanwhile": "{stall:,.0f} ms",
        }
        shown = scores | {name: 1000 * scores[name] for name in ("median", "p99", "stall")}
        tables.publish("guard-speed", [{"Call": call, "Result": form.format(**shown)} for call, form in rows.items()])
    elif arguments["part"] == "histories":
        cells = {"True replies flagged": "{flagged} of {true}", "Faulty replies passed": "{passed} of {faulty}"}
        row = {heading: form.format(**scores) for heading, form in cells.items()}
        tables.publish("guard-histories", [{"Cases": tables.label("Chats", arguments)} | row])
    else:
        columns: tables.Columns = {
            "Records": ("records", "{}"),
            "Verified at the first try": ("first", "{}"),
            "Verified at the end": ("last", "{}"),
        }
        writer = tables.label(arguments["writer"].rpartition("/")[2], arguments)
        tables.publish("guard-write", [{"Writer": writer} | tables.cells(columns, scores)])


def main() -> None:
    parts = {"speed": speed, "histories": histories, "write": write}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--score-on", choices=("test", "dev"), default="test")
    parser.add_argument("--writer", default="HuggingFaceTB/SmolLM2-1.7B-Instruct")
    parser.add_argument("--records", type=int, default=60)
    parser.add_argument("--out", type=Path, default=Path("written.jsonl"))
    tables.add_option(parser)
    arguments = parser.parse_args()
    tables.report(arguments, parts[arguments.part](arguments), publish)


if __name__ == "__main__":
    main()
