"""Batched beam search. Shapes: R sources still being searched, K beam, N rows being decoded, V vocabulary."""

import math
from typing import Any

import torch

from sayback.networks.interface import Network, Tokens
from sayback.networks.search.targets import Bounds, Hypothesis
from sayback.networks.tokens.tokenizer import END, START


@torch.inference_mode()
def beam_search(
    network: Network[Any],
    source: Tokens,
    bounds: Bounds,
    beam: int,
    length_penalty: float = 1.0,
    margin: float = math.inf,
) -> list[list[Hypothesis]]:
    """For each source, up to `beam` hypotheses, best first by log-probability / length ** length_penalty.

    A hypothesis that ends keeps its place, so the beam narrows until all have ended. One whose log-probability is
    more than `margin` below the best of its step is dropped.
    """
    device = network.device
    state = network.encode(source)
    found: list[list[Hypothesis]] = [[] for _ in source.ids]
    sources = torch.arange(len(found), device=device)  # [R]
    places = torch.full((len(found), 1), beam, device=device)  # [R, 1]: places that no finished hypothesis holds
    totals = torch.zeros(len(found), 1, device=device)  # [R, K]: -inf where a place has no row; K is 1 at first
    history = torch.full((len(found), 1), START, device=device)  # [N, steps so far]

    for length in range(1, bounds.max_length + 1):
        decoded = network.decode(state, history[:, -1:])
        log_probabilities = bounds.log_probabilities(decoded.logits[:, 0])  # [N, V]
        rows = totals.isfinite().flatten().cumsum(dim=0).view_as(totals).sub(1).clamp(min=0)  # [R, K]: each place's row
        vocabulary = log_probabilities.shape[1]
        candidates = log_probabilities.index_select(0, rows.flatten()).add_(totals.reshape(-1, 1))  # [R * K, V]
        totals, best = candidates.view(len(sources), -1).topk(min(beam, totals.shape[1] * vocabulary))
        is_out = (torch.arange(totals.shape[1], device=device) >= places) | (totals < totals[:, :1] - margin)
        totals = totals.masked_fill(is_out, -math.inf)
        parents = rows.gather(1, best // vocabulary)  # [R, K]
        extended = torch.cat([history[parents], best[..., None] % vocabulary], dim=-1)  # [R, K, length + 1]

        ended = totals.isfinite() & ((extended[..., -1] == END) | (length == bounds.max_length))
        owners = sources[ended.nonzero()[:, 0]].tolist()
        for owner, ids, total in zip(owners, extended[ended].tolist(), totals[ended].tolist(), strict=True):
            found[owner].append(Hypothesis(ids[1:], total))
        totals = totals.masked_fill(ended, -math.inf)
        places = places - ended.sum(dim=1, keepdim=True)

        is_live = totals.isfinite()
        going = is_live.any(dim=1)
        if not going.any():
            break
        sources, places, totals = sources[going], places[going], totals[going]
        state, history = decoded.state.select(parents[is_live]), extended[is_live]

    def merit(hypothesis: Hypothesis) -> tuple[bool, float]:
        return not hypothesis.truncated, hypothesis.log_probability / len(hypothesis.ids) ** length_penalty

    return [sorted(hypotheses, key=merit, reverse=True) for hypotheses in found]
