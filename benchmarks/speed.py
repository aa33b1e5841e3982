"""Verified texts a second from an E2E model, against unchecked ones from T5-small under CTranslate2; and parsing."""

import argparse
import compileall
import json
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np
import torch

import sayback
from benchmarks import judging, tables
from sayback.cli.workers import Call, Stored, load_for_bulk, share
from sayback.corpora.splits import split
from sayback.files.reading import read_items
from sayback.records import Record
from sayback.records.objects import format_json

SAMPLE = 512  # records for the peer, and for latency
WARM_UP = 4096  # results that are not timed, while the workers start

SPEED: tables.Columns = {
    "Verified texts a second": ("generate", "{:,.0f}"),
    "T5-small's texts a second": ("peer", "{:,.1f}"),
    "Ratio": ("ratio", "{:.1f}"),
    "Its least in a round": ("least_ratio", "{:.1f}"),
    "Texts parsed a second": ("parse", "{:,.0f}"),
}
ONE_RECORD: tables.Columns = {
    "Warm, median": ("p50", "{:.1f} ms"),
    "Warm, 99th percentile": ("p99", "{:.1f} ms"),
    "The command, as a whole process": ("process", "{:.2f} s"),
    "`import torch` alone": ("torch", "{:.2f} s"),
    "Texts that change with the batch": ("changed", "{:.0f} of 1,000"),
}


def own_speed(folder: Path, method: str, inputs: list, cores: int) -> float:
    """Results a second, as the command gets them. A text that is not verified does not count."""
    call, items = Call(method, {}), read_items(inputs, "records" if method == "generate" else "texts")
    stored = Stored(folder, "cpu")
    model = load_for_bulk(stored)  # the command does so even if it has workers
    rows = call.on(model, items) if cores == 1 else share(stored, call, items, cores)
    for _ in islice(rows, WARM_UP):
        pass
    began = time.perf_counter()
    count, ended = 0, began
    for row in rows:
        count, ended = count + row.get("verified", True), time.perf_counter()
    return count / (ended - began)


def renamed(records: list[Record]) -> Iterator[dict[str, list[str]]]:
    """The records again and again, each time under another name."""
    for number, record in enumerate(cycle(records)):
        values = record.by_field()
        yield values | {"name": [f"{values['name'][0]} {number}"]}


def unlike(records: list[Record]) -> list[Record]:
    """Records that differ only in copied values share one search. These do not."""
    shapes = {
        frozenset((f.field, f.field in ("name", "near") or f.value) for f in record): record for record in records
    }
    return list(shapes.values())


def latency(model: sayback.Model, records: list[Record]) -> dict[str, float]:
    """In milliseconds, once the records' wordings are known."""
    model.generate(records)
    seconds = []
    for record in records:
        began = time.perf_counter()
        model.generate([record])
        seconds.append(time.perf_counter() - began)
    return {f"p{share}": 1000 * float(np.percentile(seconds, share)) for share in (50, 99)}


def whole_process(folder: Path, records: list[Record]) -> dict[str, float]:
    """The median seconds of `sayback generate` for one record, and of a process that only imports PyTorch."""

    def timed(*arguments: object) -> float:
        began = time.perf_counter()
        subprocess.run([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - began

    compileall.compile_dir(Path(sayback.__file__).parent, quiet=1)  # as pip does, but not for an editable install
    with tempfile.TemporaryDirectory() as scratch:
        file, seconds = Path(scratch) / "record.jsonl", []
        for record in records:
            file.write_text(json.dumps(format_json(record)), encoding="utf-8")
            seconds.append(timed("-m", "sayback", "generate", folder, file))
    return {"process": median(seconds), "torch": median(timed("-c", "import torch") for _ in records)}


def changed(model: sayback.Model, records: list[Record]) -> int:
    """How many results change with the order, or with batches of 1, 7 or 64."""
    usual = model.generate(records)
    order = random.Random(0).sample(range(len(records)), len(records))
    again = [model.generate([records[number] for number in order], batch_size=size) for size in (1, 7, 64)]
    return sum(any(result != usual[number] for result in own) for number, *own in zip(order, *again, strict=True))


def publish(report: tables.Report) -> None:
    speeds = report["scores"]["cores"].items()
    tables.publish("speed", [{"Cores": cores} | tables.cells(SPEED, scores) for cores, scores in speeds])
    tables.publish("one-record", [{"Model": "E2E"} | tables.cells(ONE_RECORD, report["scores"])])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="from benchmarks.grounded e2e --out")
    parser.add_argument("--peer", type=Path, help="time the peer too. It is made in this folder if it is not there")
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--items", type=int, default=12_288, help="timed in a round")
    tables.add_option(parser)
    arguments = parser.parse_args()

    corpus = judging.read("e2e", arguments.folder)
    if arguments.peer:
        from benchmarks.fast_peer import best_batch, make_peer, peer_speed

        if not arguments.peer.exists():
            make_peer(arguments.peer, split(corpus["train"], 100, "disjoint", 0).pairs)
    torch.set_num_threads(1)
    pairs = [pair for part in corpus.values() for pair in part]
    random.Random(0).shuffle(pairs)
    records = unlike([pair.record for pair in pairs])
    count = WARM_UP + arguments.items
    inputs = {
        "generate": list(islice(renamed(records), count)),
        "parse": list(dict.fromkeys(pair.text for pair in pairs))[:count],
    }
    sample, speeds = records[:SAMPLE], {}
    for cores in arguments.cores:
        ways: dict[str, Callable[[], float]] = {
            name: partial(own_speed, arguments.model, name, given, cores) for name, given in inputs.items()
        }
        if arguments.peer:
            batch = best_batch(arguments.peer, sample, cores)
            ways["peer"] = partial(peer_speed, arguments.peer, sample, cores, batch)
        rounds = [{name: measure() for name, measure in ways.items()} for _ in range(arguments.rounds)]
        speeds[str(cores)] = {name: median(each[name] for each in rounds) for name in ways}
        if arguments.peer:
            ratios = [each["generate"] / each["peer"] for each in rounds]
            speeds[str(cores)] |= {"ratio": median(ratios), "least_ratio": min(ratios)}
    model = sayback.load(arguments.model, device="cpu")
    scores = latency(model, sample) | whole_process(arguments.model, sample[:5])
    scores |= {"records": len(records), "changed": changed(model, records[:1000])}
    tables.report(arguments, scores | {"cores": speeds}, publish)


if __name__ == "__main__":
    main()
