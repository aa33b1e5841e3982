"""Samples that a gradient can pass through: straight-through Gumbel-softmax, or straight-through argmax."""

from typing import Any

import torch
from torch import Tensor

from sayback.errors import SaybackError
from sayback.networks.interface import Network, State, Tokens
from sayback.networks.search.targets import Bounds
from sayback.networks.search.unroll import unroll

_GROUP_COST = 6  # one more pass through a network costs about as much as this many more rows


def gumbel_noise(uniform: Tensor) -> Tensor:
    """Equation 13, kept finite where the draw is exactly 0 or 1."""
    limits = torch.finfo(uniform.dtype)
    return uniform.clamp(limits.tiny, 1 - limits.eps).log_().neg_().log_().neg_()


def relax(logits: Tensor, temperature: float) -> Tensor:
    """Equation 12, of logits that already hold their noise."""
    if not temperature > 0:
        raise SaybackError(f"temperature is {temperature}", "Give a number above 0.")
    return (logits if temperature == 1 else logits / temperature).softmax(dim=-1)


def draw(
    network: Network[Any], state: State, batch: int, bounds: Bounds, *, noisy: bool
) -> tuple[Tokens, list[Tensor]]:
    """Sample a target for each row by the Gumbel-max trick, or decode greedily if not `noisy`.

    Return the targets, and each step's noise [B, V], which is -inf at the banned tokens. The other arguments are those
    of `unroll`.
    """
    noises: list[Tensor] = []

    def choose(log_probabilities: Tensor, rows: Tensor) -> Tensor:
        noise = gumbel_noise(torch.rand_like(log_probabilities)) if noisy else torch.zeros_like(log_probabilities)
        noises.append(noise.new_zeros(batch, noise.shape[1]).index_copy_(0, rows, bounds.restrict(noise)))
        return (log_probabilities + noise).argmax(dim=-1)

    with network.evaluating():  # the decoder's dropout would only garble it
        return unroll(network, state, batch, bounds, choose)[0], noises


def straight_through_sample(
    network: Network[Any], source: Tokens, bounds: Bounds, temperature: float = 1.0, *, noisy: bool = True
) -> list[tuple[Tensor, Tokens]]:
    """A target for each source, through which another network's loss reaches this network.

    The targets are drawn without gradients, then scored by teacher forcing with the same noise. The
    gradient is that of unrolling with the fed-back tokens detached, at a fraction of the cost.
    Without noise, a target is the argmax.

    Drawn lengths cannot be bucketed beforehand, so the targets come in groups of like length, each
    with the numbers of its rows in `source`.
    """
    state = network.encode(source)
    drawn, noises = draw(network, state, len(source.ids), bounds, noisy=noisy)
    groups = []
    for rows in like_lengths(drawn.lengths):
        target = drawn.select(rows)
        scores = noises[0].new_empty(*target.ids.shape, noises[0].shape[1])  # [rows, T, V]: large, so filled in place
        for step in range(scores.shape[1]):
            scores[:, step] = noises[step][rows]
        # Dropout may move this pass's argmax; the ids stay those that were drawn.
        soft = relax(scores.add_(network.decode(state.select(rows), target.shifted()).logits), temperature)
        groups.append((rows, Tokens(target.ids, target.lengths, soft, straight_through=True)))
    return groups


def like_lengths(lengths: Tensor) -> list[Tensor]:
    """The rows as a short group and a long one, cut where that saves the most padding, if anywhere."""
    ordered, rows = lengths.sort(stable=True)
    short = torch.arange(1, len(rows) + 1, device=rows.device)
    savings = short * (ordered[-1] - ordered) - _GROUP_COST * ordered
    cut = int(savings.argmax()) + 1
    return [rows[:cut], rows[cut:]] if savings.max() > 0 else [rows]
