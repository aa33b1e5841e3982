"""The processes that `torchrun` starts to train one model. Without it, there is just one."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
from torch import Tensor, distributed

T = TypeVar("T")


@dataclass(frozen=True)
class Processes:
    """Data parallelism: each process has all the data and weights, takes part of each batch, and sums gradients."""

    rank: int = 0
    size: int = 1
    cpu_group: Any = None  # for numbers and objects. A caller's own group may be NCCL's, which takes no CPU tensor

    @property
    def leads(self) -> bool:
        """Only the leader writes files and shows progress."""
        return self.rank == 0

    def share(self, batch: Sequence[T]) -> list[T]:
        """This process's part of the batch."""
        return list(batch[self.rank :: self.size])

    def total(self, numbers: Sequence[float]) -> list[float]:
        """Sum each number over all processes. It also serves as a barrier."""
        if self.size == 1:
            return list(numbers)
        distributed.all_reduce(summed := torch.tensor(numbers, dtype=torch.float64), group=self.cpu_group)
        return summed.tolist()

    def follow(self, value: T) -> T:
        """Broadcast the leader's value. Use it for anything that depends on a clock or a file."""
        if self.size > 1:
            distributed.broadcast_object_list(values := [value], group=self.cpu_group, device=torch.device("cpu"))
            return values[0]
        return value

    def add_gradients(self, weights: Iterable[Tensor]) -> None:
        """Sum the gradients over all processes. A weight with no gradient in any keeps none, as in one process."""
        if self.size == 1:
            return
        weights = list(weights)
        counts = self.total([weight.grad is not None for weight in weights])
        reached = [weight for weight, count in zip(weights, counts, strict=True) if count]
        own = [torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in reached]
        flat = torch.cat([gradient.flatten() for gradient in own])
        distributed.all_reduce(flat, group=self.cpu_group if flat.is_cpu else None)
        for weight, part in zip(reached, flat.split([weight.numel() for weight in reached]), strict=True):
            weight.grad = part.view_as(weight)


@contextmanager
def join_processes(device: torch.device) -> Iterator[Processes]:
    """The processes that torchrun's environment describes, or that the caller has already set up."""
    is_new = int(os.environ.get("WORLD_SIZE", "1")) > 1 and not distributed.is_initialized()
    if is_new:
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group("cpu:gloo,cuda:nccl" if device.type == "cuda" else "gloo")
    if not (distributed.is_available() and distributed.is_initialized()):
        yield Processes()
        return
    cpu_group = None if is_new else distributed.new_group(backend="gloo")
    try:
        yield Processes(distributed.get_rank(), distributed.get_world_size(), cpu_group)
    finally:
        distributed.destroy_process_group(cpu_group)  # with none, all that were made here
