"""Decoding one sequence for each source: greedy, sampling and Gumbel differ only in how they choose."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from sayback.networks.interface import Network, State, Tokens
from sayback.networks.search.targets import Bounds, Hypothesis
from sayback.networks.tokens.tokenizer import END, PAD, START

# From the log-probabilities [R, V] of the unfinished rows, and those rows' numbers [R], to tokens [R].
Choice = Callable[[Tensor, Tensor], Tensor]


@torch.no_grad()
def unroll(network: Network[Any], state: State, batch: int, bounds: Bounds, choose: Choice) -> tuple[Tokens, Tensor]:
    """Decode step by step, and return the sequences and their log-probabilities [B]. Finished rows leave the batch.

    Args:
        network: The network to decode with.
        state: What `network.encode` gave for the sources.
        batch: The number of rows in `state`, B.
        bounds: The length limit and the banned tokens.
        choose: Picks the next token of each unfinished row.
    """
    device = network.device
    ids = torch.full((batch, bounds.max_length), PAD, device=device)
    lengths = torch.zeros(batch, dtype=torch.long, device=device)
    totals = torch.zeros(batch, device=device)
    rows = torch.arange(batch, device=device)
    tokens = torch.full((batch,), START, device=device)
    for step in range(bounds.max_length):
        decoded = network.decode(state, tokens[:, None])
        log_probabilities = bounds.log_probabilities(decoded.logits[:, 0])
        state, tokens = decoded.state, choose(log_probabilities, rows)
        ids[rows, step] = tokens
        lengths[rows] = step + 1
        totals[rows] += log_probabilities.gather(1, tokens[:, None])[:, 0]
        going = (tokens != END).nonzero()[:, 0]
        if len(going) == 0:
            break
        if len(going) < len(rows):
            state, rows, tokens = state.select(going), rows[going], tokens[going]
    return Tokens(ids[:, : int(lengths.max())], lengths), totals


def greedy(network: Network[Any], source: Tokens, bounds: Bounds) -> list[Hypothesis]:
    """One target for each row of `source`, made of the likeliest token that `bounds` allows at each step."""
    return _search(network, source, bounds, _likeliest)


def _likeliest(log_probabilities: Tensor, _: Tensor) -> Tensor:
    if log_probabilities.is_cpu:  # NumPy's is vectorised, and ten times as fast
        return torch.from_numpy(log_probabilities.numpy().argmax(axis=-1))
    return log_probabilities.argmax(dim=-1)


def sample(
    network: Network[Any], source: Tokens, bounds: Bounds, seeds: Sequence[Sequence[int]], temperature: float = 1.0
) -> list[Hypothesis]:
    """Sample one target for each source.

    Args:
        network: The network to decode with.
        source: The batch of sources.
        bounds: The length limit and the banned tokens.
        seeds: For each row, the integers that seed its own random generator, so that the rest of the batch does not
            affect it.
        temperature: Divides the log-probabilities. It must be above 0.
    """
    streams = [np.random.default_rng(seed) for seed in seeds]

    def choose(log_probabilities: Tensor, rows: Tensor) -> Tensor:
        best = log_probabilities.amax(dim=-1, keepdim=True)  # taken off, or a tiny temperature would leave only -inf
        cumulative = ((log_probabilities.double() - best) / temperature).softmax(dim=-1).cumsum(dim=-1)
        # Draws in (0, 1], scaled to the total, can never land on a token of probability 0.
        draws = cumulative.new_tensor([[1 - streams[row].random()] for row in rows.tolist()])
        return torch.searchsorted(cumulative, draws * cumulative[:, -1:])[:, 0]

    return _search(network, source, bounds, choose)


@torch.inference_mode()
def _search(network: Network[Any], source: Tokens, bounds: Bounds, choose: Choice) -> list[Hypothesis]:
    found, totals = unroll(network, network.encode(source), len(source.ids), bounds, choose)
    return list(map(Hypothesis, found.tolist(), totals.tolist()))
