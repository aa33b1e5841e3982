"""Examples a second in the joint step, against the plain way of computing the same four losses.

The plain way draws batches at random, pads them, unrolls every decoder a step at a time, and multiplies
the cycles' one-hot rows by the embedding matrix. Every way starts from the same trained model, since
the length of a cycle's samples depends on the weights, and each runs in a process of its own.
"""

import argparse
import multiprocessing
import random
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

import torch
from torch import Tensor, nn

import sayback
from benchmarks import machine, tables
from sayback.joint.training.joint import joint_losses
from sayback.joint.training.task import JointTask
from sayback.networks.interface import Network, Tokens
from sayback.networks.search.targets import Bounds
from sayback.networks.tokens.tokenizer import END, PAD, START
from sayback.training.data import read_data
from sayback.training.weights import Weights

WAYS = ("sayback", "Plain, padded to the batch's longest", "Plain, padded to the corpus's longest")
Step = Callable[[], int]  # takes one step, and says how many examples it read


def unrolled_loss(network: Network[Any], source: Tokens, target: Tokens) -> Tensor:
    state, steps = network.encode(source), []
    for previous in target.shifted().unbind(dim=1):
        decoded = network.decode(state, previous[:, None])
        state = decoded.state
        steps.append(decoded.logits)
    return nn.functional.cross_entropy(torch.cat(steps, dim=1).flatten(0, 1), target.ids.flatten(), ignore_index=PAD)


def unrolled_sample(network: Network[Any], source: Tokens, bounds: Bounds) -> Tokens:
    """Straight-through Gumbel-softmax, until the last row has ended."""
    state, rows = network.encode(source), []
    previous = torch.full((len(source.ids), 1), START)
    lengths, going = torch.zeros_like(source.lengths), torch.ones_like(source.lengths, dtype=torch.bool)
    network.eval()  # as in sayback, so that both draw samples of the same lengths
    while going.any() and len(rows) < bounds.max_length:
        decoded = network.decode(state, previous)
        rows.append(nn.functional.gumbel_softmax(bounds.restrict(decoded.logits), hard=True))
        state, previous = decoded.state, rows[-1].argmax(dim=-1)
        lengths, going = lengths + going, going & (previous[:, 0] != END)
    network.train()
    soft = torch.cat(rows, dim=1)
    return Tokens(soft.argmax(dim=-1), lengths, soft)


def plain_step(task: JointTask, weights: list[float], sizes: list[int], to_corpus: bool) -> Step:
    generator, parser, examples = task.generator, task.parser, task.examples
    parameters = [*generator.parameters(), *parser.parameters()]
    optimiser = torch.optim.Adam(parameters, task.settings.learning_rate)
    stream = random.Random(0)
    record_width, text_width = (max(map(len, pool)) for pool in (examples.records, examples.texts))

    def padded(sequences: list[list[int]], width: int) -> Tokens:
        tokens = Tokens.of(sequences)
        extra = max(0, width - tokens.ids.shape[1]) if to_corpus else 0
        return Tokens(nn.functional.pad(tokens.ids, (0, extra), value=PAD), tokens.lengths)

    def step() -> int:
        pairs = stream.sample(examples.pairs, sizes[0])
        records = padded([pair.record for pair in pairs], record_width)
        texts = padded([pair.text for pair in pairs], text_width)
        unpaired_texts = padded(stream.sample(examples.texts, sizes[2]), text_width)
        unpaired_records = padded(stream.sample(examples.records, sizes[3]), record_width)
        losses = (
            unrolled_loss(generator, records, texts),
            unrolled_loss(parser, texts, records),
            unrolled_loss(generator, unrolled_sample(parser, unpaired_texts, task.record_bounds), unpaired_texts),
            unrolled_loss(parser, unrolled_sample(generator, unpaired_records, task.text_bounds), unpaired_records),
        )
        sum(weight * loss for weight, loss in zip(weights, losses, strict=True)).backward()
        nn.utils.clip_grad_norm_(parameters, task.settings.clip)
        optimiser.step()
        optimiser.zero_grad()
        return sum(sizes[1:])

    return step


def measure(way: str, arguments: argparse.Namespace) -> tuple[float, float]:
    """Examples a second, and gigabytes. An example is a pair, an unpaired text or an unpaired record."""
    system = sayback.load(arguments.model, device="cpu")._system
    files = (arguments.data / f"{name}.jsonl" for name in ("pairs", "records", "texts", "dev"))
    data = read_data(*files, dev_size=1, seed=0, say=print)
    examples = data.encode(system.tokenizer, system.config.tokens.max_length)
    bounds = system.text_bounds, system.record_bounds
    task = JointTask(system.generator, system.parser, *bounds, examples, system.config.training, len(system.tokenizer))
    losses = joint_losses(task, system.config.joint)
    system.networks.train()
    torch.manual_seed(0)

    if way == "sayback":
        weights = Weights(system.networks, task.settings)
        upcoming = zip(*(loss.train.forever("speed") for loss in losses), strict=True)

        def step() -> int:
            batches = next(upcoming)
            for loss, batch in zip(losses, batches, strict=True):
                (loss.weight * loss.compute(batch).mean()).backward()
            weights.update(step=1000)
            return sum(map(len, batches[1:]))  # the two paired losses read the same batch
    else:
        sizes = [loss.train.mean_size() for loss in losses]
        step = plain_step(task, [loss.weight for loss in losses], sizes, to_corpus=way == WAYS[2])

    step()
    began, read = time.perf_counter(), 0
    while (seconds := time.perf_counter() - began) < arguments.seconds:
        read += step()
    return read / seconds, machine.peak_gigabytes()


def publish(report: tables.Report) -> None:
    columns: tables.Columns = {
        "Examples a second": ("median", "{:.1f}"),
        "Slowest round": ("slowest", "{:.1f}"),
        "Fastest round": ("fastest", "{:.1f}"),
        "sayback's lead": ("lead", "{:.1f} times"),
        "Memory": ("peak_gigabytes", "{:.1f} GB"),
    }
    tables.publish("joint-step", [{"Way": way} | tables.cells(columns, each) for way, each in report["scores"].items()])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a joint model of the paper's size")
    parser.add_argument("data", type=Path, help="the folder that `sayback data` wrote")
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--rounds", type=int, default=3)
    tables.add_option(parser)
    arguments = parser.parse_args()
    runs: dict[str, list[tuple[float, float]]] = {way: [] for way in WAYS}
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
        for way in WAYS * arguments.rounds:
            runs[way].append(pool.submit(measure, way, arguments).result())
    ours = median(speed for speed, _ in runs["sayback"])
    scores = {}
    for way, measured in runs.items():
        speeds, memory = zip(*measured, strict=True)
        scores[way] = {"median": median(speeds), "slowest": min(speeds), "fastest": max(speeds)}
        scores[way]["peak_gigabytes"] = max(memory)
        if way != "sayback":
            scores[way]["lead"] = ours / median(speeds)
    tables.report(arguments, scores, publish)


if __name__ == "__main__":
    main()
