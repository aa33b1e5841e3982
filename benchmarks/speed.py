"""Verified texts a second from an E2E model, against unchecked ones from T5-small under CTranslate2; and parsing."""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean, median

import ctranslate2
import numpy as np
import torch
from transformers import AutoTokenizer

import sayback
from benchmarks import judging, machine
from benchmarks.peer import Peer
from sayback.cli.workers import Call, Stored, load_for_bulk, share
from sayback.corpora.splits import split
from sayback.files.item import Pair
from sayback.files.reading import read_items
from sayback.records import Record
from sayback.records.objects import format_line

PEER_BATCHES = 8, 32, 128, 256
PEER_RECORDS = 512
WARM_UP = 4096  # results that are not timed, while the workers start


def make_peer(folder: Path, pairs: list[Pair]) -> None:
    peer = Peer(3e-4, seed=0)
    peer.train(pairs, epochs=10)
    with tempfile.TemporaryDirectory() as scratch:
        peer.network.save_pretrained(scratch)
        peer.tokenizer.save_pretrained(scratch)
        ctranslate2.converters.TransformersConverter(scratch).convert(str(folder), quantization="int8")
    peer.tokenizer.save_pretrained(folder / "tokenizer")


def peer_speed(folder: Path, records: list[Record], cores: int, batch: int) -> tuple[float, list[str]]:
    tokenizer = AutoTokenizer.from_pretrained(folder / "tokenizer")
    peer = ctranslate2.Translator(str(folder), compute_type="int8", inter_threads=cores, intra_threads=1)

    def generate(records: list[Record]) -> list[str]:
        sources = list(map(tokenizer.convert_ids_to_tokens, tokenizer(list(map(format_line, records))).input_ids))
        results = peer.translate_batch(sources, max_batch_size=batch, beam_size=1, max_decoding_length=128)
        return [tokenizer.convert_tokens_to_string(result.hypotheses[0]) for result in results]

    generate(records[: 2 * cores])
    began = time.perf_counter()
    texts = generate(records)
    return len(texts) / (time.perf_counter() - began), texts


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
    parser.add_argument("--peer", type=Path, default=Path("runs/t5-int8"), help="made if it is not there")
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2])
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--items", type=int, default=12_288, help="timed in a round")
    arguments = parser.parse_args()

    corpus = judging.read("e2e", arguments.folder)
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
    sample = records[:PEER_RECORDS]
    for cores in arguments.cores:
        trials = {batch: peer_speed(arguments.peer, sample, cores, batch) for batch in PEER_BATCHES}
        batch = max(trials, key=lambda batch: trials[batch][0])
        ways: dict[str, Callable[[], float]] = {
            "peer": lambda batch=batch, cores=cores: peer_speed(arguments.peer, sample, cores, batch)[0],
            **{name: partial(own_speed, arguments.model, name, given, cores) for name, given in inputs.items()},
        }
        rounds = [{name: measure() for name, measure in ways.items()} for _ in range(arguments.rounds)]
        report[f"{cores}_cores"] = {
            "peer_by_batch": {batch: round(speed, 1) for batch, (speed, _) in trials.items()},
            "peer_words": round(fmean(len(text.split()) for text in trials[batch][1]), 1),
            "a_second": {name: spread([each[name] for each in rounds]) for name in ways},
            "ratio": spread([each["generate"] / each["peer"] for each in rounds]),
        }
    model = sayback.load(arguments.model, device="cpu")
    report["own_words"] = round(fmean(len(result.text.split()) for result in model.generate(sample)), 1)
    report["milliseconds_for_one_record"] = latency(model, sample)
    report["changed_texts"] = dependence(model, records[:1000])
    print(json.dumps(report | {"machine": machine.describe()}, indent=2))


if __name__ == "__main__":
    main()
