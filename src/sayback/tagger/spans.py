"""Scores for all the spans of a text. Shapes: N tokens, L lengths, R ranked fields.

Entry [n, l] is for the span of `l + 1` tokens from token `n`. To have no value scores 0.
"""

from collections.abc import Iterable, Sequence

import torch
from torch import Tensor

from sayback.records import Fact
from sayback.text.words import Span

_NEVER = -1e4  # the score of a span that runs past the text's end


def span_scores(roles: Tensor, longest: int) -> Tensor:
    """Add up, for each span, the `roles` [N, 3, R] of its tokens: as its first, as one of it, and as its last."""
    opening, member, closing = roles.float().unbind(dim=1)
    count, totals = len(roles), member.cumsum(dim=0)
    lasts = torch.arange(count, device=roles.device)[:, None] + torch.arange(longest, device=roles.device)
    scores = (opening + member - totals)[:, None] + (totals + closing)[lasts.clamp(max=count - 1)]
    return scores.masked_fill((lasts >= count)[..., None], _NEVER)  # [N, L, R]


def log_total(scores: Tensor) -> Tensor:
    """The normaliser [R] of each field's softmax over the spans and no value."""
    return torch.nn.functional.softplus(scores.flatten(0, 1).logsumexp(dim=0))


def ranking_loss(scores: Tensor, mentions: Iterable[tuple[Span, Fact]], fields: Sequence[str]) -> Tensor:
    """Cross-entropy, summed over the fields. A field's mentions share its probability, or else no value has it all."""
    wanted = torch.zeros_like(scores)
    for (first, last), fact in mentions:
        if fact.field in fields and last - first <= scores.shape[1]:
            wanted[first, last - first - 1, fields.index(fact.field)] = 1
    counts = wanted.sum(dim=(0, 1)).clamp(min=1)
    return (log_total(scores) - (scores * wanted).sum(dim=(0, 1)) / counts - counts.log()).sum()
