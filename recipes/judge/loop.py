"""The training loop."""

import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

from recipes.judge.adapter import adapter_parameters
from recipes.judge.batches import Batch, on_device, token_count
from recipes.judge.losses import loss_terms
from sayback.checking.judge.network import JudgeNetwork


@dataclass(frozen=True)
class Schedule:
    """How long to train, and at what rate. The run ends at whichever of `steps` and `seconds` comes first."""

    steps: float = float("inf")
    seconds: float = float("inf")
    peak_rate: float = 6e-4
    warmup_steps: int = 60
    decay_share: float = 0.7  # the last part of the run, over which the rate falls to zero

    def progress(self, steps_done: int, seconds: float) -> float:
        return max(steps_done / self.steps, seconds / self.seconds)

    def rate(self, step: int, progress: float) -> float:
        return self.peak_rate * min(1, step / self.warmup_steps) * min(1, (1 - progress) / self.decay_share)


class Step(NamedTuple):
    number: int  # from 1
    progress: float
    tokens: int
    terms: dict[str, Tensor]  # of the loss


def train(network: JudgeNetwork, batches: Sequence[Batch], schedule: Schedule, device: torch.device) -> Iterator[Step]:
    """Train the network's adapter in place, going round the batches. Each step is yielded once it is taken."""
    on_gpu = device.type == "cuda"
    if on_gpu:
        torch.backends.cuda.enable_cudnn_sdp(False)  # it would make a new plan for each shape of batch
    parameters = list(adapter_parameters(network.to(device).train()).values())
    optimiser = torch.optim.AdamW(parameters, schedule.peak_rate, betas=(0.9, 0.98), weight_decay=0.0, fused=on_gpu)
    start = time.monotonic()
    for number, stored_batch in enumerate(itertools.cycle(batches), 1):
        progress = schedule.progress(number - 1, time.monotonic() - start)
        if progress >= 1:
            return
        optimiser.param_groups[0]["lr"] = schedule.rate(number, progress)
        batch = on_device(stored_batch, device)
        with torch.autocast(device.type, torch.bfloat16, enabled=on_gpu):
            terms = loss_terms(network(batch["ids"], batch["sides"], batch["fact_of"]), batch)
        torch.stack(list(terms.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0)
        optimiser.step()
        optimiser.zero_grad()
        yield Step(number, progress, token_count(stored_batch), {name: term.detach() for name, term in terms.items()})
