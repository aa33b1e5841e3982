"""The generator's training examples and its training stage."""

from functools import partial
from typing import Any, NamedTuple

from sayback.networks.interface import Network
from sayback.records import Record
from sayback.records.templates import Template
from sayback.settings import TrainingSettings
from sayback.training.dev_split import hold_out_items
from sayback.training.examples import PairIds, paired_batches
from sayback.training.losses import generate_losses
from sayback.training.stage import Loss, Stage

_DEV_SHARE = 0.05


class Example(NamedTuple):
    record: Record
    template: Template


def hold_examples(examples: list[Example], most: int, seed: int) -> tuple[list[Example], list[Example]]:
    """Split into training and development examples: a twentieth is held out, up to `most`.

    If that is none, the training examples serve as both.
    """
    kept, held_out = hold_out_items(examples, _DEV_SHARE, most, seed)
    return kept, held_out or list(kept)


def generator_stage(
    generator: Network[Any], train: list[PairIds], dev: list[PairIds], settings: TrainingSettings
) -> Stage:
    batches = paired_batches(train, settings), paired_batches(dev, settings)
    return Stage("generator", (Loss("generate", 1, partial(generate_losses, generator), *batches),))
