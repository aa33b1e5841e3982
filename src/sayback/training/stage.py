"""What a method hands the loop: stages, each with its own losses."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic

import torch
from torch import Tensor

from sayback.training.batches import Batches, E


@dataclass(frozen=True)
class Loss(Generic[E]):
    """One weighted term of a stage's objective, with the batches that it is computed on."""

    name: str
    weight: float
    compute: Callable[[list[E]], Tensor]  # from a batch to a loss for each target token, which the loop averages
    train: Batches[E]
    dev: Batches[E] | None = None  # without it, the loss has no part in the development loss


@dataclass(frozen=True)
class Stage:
    """Losses trained together, until the development loss stops falling or the stage reaches one of its limits."""

    name: str
    losses: tuple[Loss[Any], ...]
    steps: int | None = None
    until: float = 1.0  # the share of the run's minutes by which it must have ended


def step_stream() -> random.Random:
    """A random generator for a loss's own choices, seeded from PyTorch's, which the loop seeds at each step."""
    return random.Random(int(torch.randint(2**62, ())))
