"""The grounded method's settings, and the stage in which its generator learns."""

import random
from dataclasses import dataclass
from functools import partial
from typing import Any

from sayback.networks.interface import Network
from sayback.settings import require_positive
from sayback.training.grounded.lessons import Lesson
from sayback.training.paired import generate_losses
from sayback.training.settings import TrainingSettings
from sayback.training.stage import Loss, Stage
from sayback.training.task import PairIds, paired_batches


@dataclass(frozen=True)
class GroundedSettings:
    reader_steps: int = 500
    generator_steps: int = 2000  # at most, when neither --steps nor --minutes is given
    most_characters: int = 30_000_000  # of texts; from more, the generator takes a sample

    def __post_init__(self) -> None:
        require_positive(self, "reader_steps", "generator_steps", "most_characters")


def hold_lessons(lessons: list[Lesson], most: int, seed: int) -> tuple[list[Lesson], list[Lesson]]:
    """The lessons to learn from, and those to validate on."""
    shuffled = random.Random(seed).sample(lessons, len(lessons))
    held = min(most, len(lessons) // 20)
    return shuffled[held:], shuffled[:held] or shuffled


def generator_stage(
    generator: Network[Any], train: list[PairIds], dev: list[PairIds], settings: TrainingSettings
) -> Stage:
    batches = paired_batches(train, settings), paired_batches(dev, settings)
    return Stage("generator", (Loss("generate", 1, partial(generate_losses, generator), *batches),))
