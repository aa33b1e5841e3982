"""Verified texts a second from an E2E model, against unchecked ones from T5-small under CTranslate2; and parsing."""

import argparse
import json
import random
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import median

import numpy as np
import torch

import sayback
from benchmarks import judging, machine
from sayback.cli.workers import Call, Stored, load_for_bulk, share
from sayback.corpora.splits import split
from sayback.files.reading import read_items
from sayback.records import Record

SAMPLE = 512  # records for the peer, and for latency
WARM_UP = 4096  # results that are not timed, while the workers start


def own_speed(folder: Path, method: str, inputs: list, cores: int) -> float:
    """Results a second, as the command gets them. A text that is not verified does not count."""
    call, items = Call(method, {}), read_items(inputs, "records" if method == "generate" else "texts")
    stored = Stored(folder, "cpu")
    rows = call.on(load_for_bulk(stored), items) if cores == 1 else share(stored, call, items, cores)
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
    seconds = []
    for record in records:
        began = time.perf_counter()
        model.generate([record])
        seconds.append(time.perf_counter() - began)
    return {f"p{share}": round(1000 * float(np.percentile(seconds[10:], share)), 1) for share in (50, 99, 100)}


def dependence(model: sayback.Model, records: list[Record]) -> dict[str, int]:
    """How many texts change with the batch size and the order."""
    usual = model.generate(records)
    order = random.Random(0).sample(range(len(records)), len(records))
    changed = {"of": len(records)}
    for size in (1, 7, 64):
        again = model.generate([records[number] for number in order], batch_size=size)
        changed[f"batch_of_{size}"] = sum(usual[number] != result for number, result in zip(order, again, strict=True))
    return changed


def spread(measures: list[float]) -> dict[str, float]:
    return {name: round(take(measures), 1) for name, take in (("median", median), ("least", min), ("most", max))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="from benchmarks.grounded e2e --out")
    parser.add_argument("--peer", type=Path, help="time the peer too. It is made in this folder if it is not there")
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--items", type=int, default=12_288, help="timed in a round")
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
    report: dict[str, object] = {"records": len(records)}
    sample = records[:SAMPLE]
    for cores in arguments.cores:
        ways: dict[str, Callable[[], float]] = {
            name: partial(own_speed, arguments.model, name, given, cores) for name, given in inputs.items()
        }
        if arguments.peer:
            batch = best_batch(arguments.peer, sample, cores)
            ways["peer"] = partial(peer_speed, arguments.peer, sample, cores, batch)
        rounds = [{name: measure() for name, measure in ways.items()} for _ in range(arguments.rounds)]
        report[f"a_second_on_{cores}_cores"] = {name: spread([each[name] for each in rounds]) for name in ways}
    model = sayback.load(arguments.model, device="cpu")
    report["milliseconds_for_one_record"] = latency(model, sample)
    report["changed_texts"] = dependence(model, records[:1000])
    print(json.dumps(report | {"machine": machine.describe()}, indent=2))


if __name__ == "__main__":
    main()
