"""The grounded method's settings, and the stage in which its generator learns."""

import random
from dataclasses import dataclass
from functools import partial
from typing import Any

from sayback.networks.interface import Network
from sayback.settings import require_positive
from sayback.training.paired import generate_losses
from sayback.training.settings import TrainingSettings
from sayback.training.stage import Loss, Stage
from sayback.training.task import PairIds, paired_batches


@dataclass(frozen=True)
class GroundedSettings:
    reader_steps: int = 500
    generator_steps: int = 2000  # at most, when neither --steps nor --minutes is given

    def __post_init__(self) -> None:
        require_positive(self, "reader_steps", "generator_steps")


def generator_stage(generator: Network[Any], lessons: list[PairIds], settings: TrainingSettings, seed: int) -> Stage:
    shuffled = random.Random(seed).sample(lessons, len(lessons))
    held = min(settings.dev_size, len(lessons) // 20)
    train, dev = paired_batches(shuffled[held:], settings), paired_batches(shuffled[:held] or shuffled, settings)
    return Stage("generator", (Loss("generate", 1, partial(generate_losses, generator), train, dev),))
