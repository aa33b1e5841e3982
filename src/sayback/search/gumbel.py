"""Samples that a gradient can pass through: straight-through Gumbel-softmax, or straight-through argmax."""

from typing import Any

import torch
from torch import Tensor

from sayback.errors import SaybackError
from sayback.networks.interface import Network, Tokens
from sayback.search.targets import Bounds
from sayback.search.unroll import unroll


def gumbel_noise(uniform: Tensor) -> Tensor:
    """Equation 13, kept finite where the draw is exactly 0 or 1."""
    limits = torch.finfo(uniform.dtype)
    return uniform.clamp(limits.tiny, 1 - limits.eps).log_().neg_().log_().neg_()


def relax(logits: Tensor, temperature: float) -> Tensor:
    """Equation 12, of logits that already hold their noise."""
    if not temperature > 0:
        raise SaybackError(f"temperature is {temperature}", "Give a number above 0.")
    return (logits if temperature == 1 else logits / temperature).softmax(dim=-1)


def straight_through_sample(
    network: Network[Any], source: Tokens, bounds: Bounds, temperature: float = 1.0, *, noisy: bool = True
) -> Tokens:
    """A target for each source, through which another network's loss reaches this network.

    The target is drawn without gradients, then scored in one teacher-forced pass with the same noise.
    The gradient is that of unrolling with the fed-back tokens detached, at a fraction of the cost.
    Without noise, the target is the argmax.
    """
    noises: list[tuple[Tensor, Tensor]] = []

    def choose(log_probabilities: Tensor, rows: Tensor) -> Tensor:
        if not noisy:
            return log_probabilities.argmax(dim=-1)
        noise = gumbel_noise(torch.rand_like(log_probabilities))
        noises.append((rows, noise))
        return (log_probabilities + noise).argmax(dim=-1)

    state = network.encode(source)
    drawn, _ = unroll(network, state, len(source.ids), bounds, choose)
    # Dropout may move this pass's argmax; the ids stay those that were drawn.
    logits = network.decode(state, drawn.shifted()).logits  # [B, T, V]
    offsets = torch.zeros_like(logits)
    for step, (rows, noise) in enumerate(noises):
        offsets[rows, step] = noise
    soft = relax(logits + bounds.restrict(offsets), temperature)
    return Tokens(drawn.ids, drawn.lengths, soft, straight_through=True)
