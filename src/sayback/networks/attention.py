"""Multi-head attention on PyTorch's fused kernel. Shapes: B batch, H heads, T queries, S keys, D a head's width."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn

BUCKETS = 32
FARTHEST = 128  # positions further apart share a bucket


class Keys(NamedTuple):
    """The projected keys and values that a layer attends to. A decoder caches them between steps."""

    keys: Tensor  # [B, H, S, D]
    values: Tensor  # [B, H, S, D]
    mask: Tensor | None  # [B, S]: true where there is a key; None if everywhere
    extremes: Tensor | None = None  # of each chunk of the keys, for attention that chooses among chunks

    def select(self, rows: Tensor) -> "Keys":
        return Keys._make(None if part is None else part.index_select(0, rows) for part in self)

    def followed_by(self, more: "Keys") -> "Keys":
        return Keys(torch.cat([self.keys, more.keys], dim=2), torch.cat([self.values, more.values], dim=2), None)


class Positions(nn.Module):
    """Relative position bias: what each head adds to a score for the query-key distance (T5; Raffel et al. 2020)."""

    def __init__(self, heads: int, *, causal: bool) -> None:
        super().__init__()
        self.causal = causal
        # Each head starts with its own preference for near keys. From a random start, word order is learned late.
        side = BUCKETS if causal else BUCKETS // 2
        slopes = 2.0 ** -torch.arange(heads)
        self.table = nn.Parameter(-(torch.arange(BUCKETS) % side)[:, None] * slopes)  # [BUCKETS, H]
        if not causal:
            with torch.no_grad():
                self.table[:side, 0::2] *= 2  # and half of them look ahead more than back
                self.table[side:, 1::2] *= 2

    def forward(self, queries: Tensor, keys: Tensor) -> Tensor:
        """From query positions [T] and key positions [S] to the bias [H, T, S]."""
        ahead = keys[None] - queries[:, None]
        side = BUCKETS if self.causal else BUCKETS // 2
        distance, exact = ahead.abs(), side // 2
        coarse = exact + ((distance.clamp(min=1) / exact).log() / math.log(FARTHEST / exact) * (side - exact)).long()
        buckets = torch.where(distance < exact, distance, coarse.clamp(max=side - 1))
        if self.causal:
            return self.table[buckets].permute(2, 0, 1).masked_fill(ahead > 0, -torch.inf)
        return self.table[buckets + side * (ahead > 0)].permute(2, 0, 1)


def fused_attention(queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor | None) -> Tensor:
    """Scaled dot-product attention, [B, H, T, D]. `bias` is added to the scores, or if Boolean, masks them."""
    if not queries.is_cpu:  # the fused CUDA kernel takes only a bias whose last dimension has a stride of 1
        bias = None if bias is None else bias.contiguous()
        return nn.functional.scaled_dot_product_attention(queries, keys, values, bias)
    with torch.autocast("cpu", enabled=False):  # a CPU's kernel is several times slower in bf16
        return nn.functional.scaled_dot_product_attention(queries.float(), keys.float(), values.float(), bias)


class Attention(nn.Module):
    """Full attention. To make another kind, override `mix`, and if need be `remember`."""

    def __init__(self, width: int, heads: int, head_width: int) -> None:
        super().__init__()
        self.heads = heads
        self.query, self.key, self.value = (nn.Linear(width, heads * head_width, bias=False) for _ in range(3))
        self.output = nn.Linear(heads * head_width, width, bias=False)

    def remember(self, vectors: Tensor, mask: Tensor | None) -> Keys:
        """Project vectors [B, S, width] to keys and values."""
        return Keys(self._split(self.key(vectors)), self._split(self.value(vectors)), mask)

    def forward(self, vectors: Tensor, keys: Keys, positions: Positions | None = None) -> Tensor:
        """Attend from `vectors` [B, T, width]. With `positions`, they must be the last T that made the keys."""
        mixed = self.mix(self._split(self.query(vectors)), keys, positions)
        output: Tensor = self.output(mixed.transpose(1, 2).flatten(2))
        return output

    def mix(self, queries: Tensor, keys: Keys, positions: Positions | None) -> Tensor:
        """The attention-weighted sum of the values, [B, H, T, D]."""
        bias = None if keys.mask is None else keys.mask[:, None, None]
        if positions is not None:
            places = torch.arange(keys.keys.shape[2], device=queries.device)
            distances = positions(places[-queries.shape[2] :], places)[None]
            bias = distances if bias is None else torch.where(bias, distances, -torch.inf)
        return fused_attention(queries, keys.keys, keys.values, bias)

    def weights(self, vectors: Tensor, keys: Keys) -> Tensor:
        """The weights [B, T, S], averaged over heads. The fused kernel returns none, so it is given one-hot values."""
        each = torch.eye(keys.keys.shape[2], device=vectors.device, dtype=keys.values.dtype)
        one_hot = keys._replace(values=each.expand(*keys.keys.shape[:2], -1, -1))
        return self.mix(self._split(self.query(vectors)), one_hot, None).mean(dim=1)

    def _split(self, vectors: Tensor) -> Tensor:
        return torch.unflatten(vectors, -1, (self.heads, -1)).transpose(1, 2)
