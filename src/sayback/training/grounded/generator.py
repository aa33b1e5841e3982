"""The grounded method's settings, and the stage in which its generator learns."""

import random
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from sayback.networks.interface import Network, Tokens
from sayback.settings import require_positive
from sayback.training.batches import Batches
from sayback.training.paired import token_losses
from sayback.training.settings import TrainingSettings
from sayback.training.stage import Loss, Stage
from sayback.training.task import PairIds


@dataclass(frozen=True)
class GroundedSettings:
    reader_steps: int = 500
    generator_steps: int = 2000  # at most, when neither --steps nor --minutes is given

    def __post_init__(self) -> None:
        require_positive(self, "reader_steps", "generator_steps")


def generator_stage(generator: Network[Any], lessons: list[PairIds], settings: TrainingSettings, seed: int) -> Stage:
    def compute(batch: list[PairIds]) -> Tensor:
        records, texts = zip(*batch, strict=True)
        return token_losses(generator, Tokens.of(records, generator.device), Tokens.of(texts, generator.device))

    def batches(part: list[PairIds]) -> Batches[PairIds]:
        return Batches(part, lambda p: (len(p.text), len(p.record)), settings.batch_size, settings.batch_tokens)

    shuffled = random.Random(seed).sample(lessons, len(lessons))
    held = min(settings.dev_size, len(lessons) // 20)
    loss = Loss("generate", 1, compute, batches(shuffled[held:]), batches(shuffled[:held] or shuffled))
    return Stage("generator", (loss,))
