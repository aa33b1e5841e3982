"""Train an adapter on batches that `recipes.judge.mix` drew. A GPU is used if there is one."""

import argparse
import pickle
import sys
from collections.abc import Iterable
from pathlib import Path
from random import Random

import torch

from recipes.judge.adapter import RANK, new_network, resumed_network, save_adapter
from recipes.judge.batches import Batch
from recipes.judge.loop import Schedule, Step, train
from recipes.judge.paths import base_folder, existing_file, output_file
from sayback.errors import SaybackError

_REPORT_EVERY = 200  # steps


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m recipes.judge.train", description=__doc__)
    parser.add_argument("base", type=base_folder, help="the folder of the checkpoint that the batches were drawn for")
    parser.add_argument("out", type=output_file, help="the adapter to write")
    parser.add_argument("batches", type=existing_file, nargs="+")
    length = parser.add_mutually_exclusive_group(required=True)
    length.add_argument("--steps", type=int, default=Schedule.steps)
    length.add_argument("--seconds", type=float, default=Schedule.seconds)
    origin = parser.add_mutually_exclusive_group()
    origin.add_argument("--rank", type=int, default=RANK, help="of a new adapter")
    origin.add_argument("--start", type=existing_file, help="an adapter to train further")
    parser.add_argument("--rate", type=float, default=Schedule.peak_rate, help="the highest learning rate")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    for name in ("steps", "seconds", "rank", "rate"):
        if not getattr(arguments, name) > 0:
            parser.error(f"--{name} must be more than 0")
    return arguments


def _read_batches(path: Path) -> list[Batch]:
    try:
        batches: list[Batch] = torch.load(path, weights_only=True)
    except (pickle.UnpicklingError, RuntimeError, EOFError):
        raise SaybackError("it is not a file of batches", "Make one with recipes.judge.mix.", path) from None
    return batches


def _report(steps: Iterable[Step]) -> None:
    """Take the steps. Print the mean of each term of the loss at intervals, and at the end."""
    recent: list[Step] = []
    tokens = 0

    def print_means() -> None:
        last = recent[-1]
        means = (f"{name} {torch.stack([step.terms[name] for step in recent]).mean():.4f}" for name in last.terms)
        print(f"{last.progress:.0%}, step {last.number:,}, {tokens:,} tokens: {', '.join(means)}", flush=True)
        recent.clear()

    for step in steps:
        recent.append(step)
        tokens += step.tokens
        if len(recent) == _REPORT_EVERY:
            print_means()
    if recent:
        print_means()


def main() -> None:
    arguments = _parse_arguments()
    torch.manual_seed(arguments.seed)
    try:
        batches = [batch for path in arguments.batches for batch in _read_batches(path)]
        if arguments.start:
            network = resumed_network(arguments.base, arguments.start)
        else:
            network = new_network(arguments.base, arguments.rank)
    except SaybackError as error:
        sys.exit(str(error))
    Random(arguments.seed).shuffle(batches)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    _report(train(network, batches, Schedule(arguments.steps, arguments.seconds, arguments.rate), device))
    save_adapter(network, arguments.out)


if __name__ == "__main__":
    main()
