"""Efficient attention for very long input (Liu et al. 2018; Fan et al. 2019).

On a short input each variant equals full attention, so a pretrained model loses nothing by the change.
Shapes are as in `sayback.networks.attention`, with N groups of tokens and K selected keys.
"""

import math

import torch
from torch import Tensor, nn

from sayback.networks.attention import FARTHEST, Attention, Keys, Positions, fused_attention

_BLOCK = FARTHEST  # tokens; relative position buckets do not distinguish longer distances
_STRIDE = 8
_CHUNK = 16
_CHOSEN = 32  # chunks that each query attends to
_HIDDEN = -1e9  # the logit of a masked key. With -inf, a block that is all padding would give NaN


class Local(Attention):
    """Local attention: each block of queries attends to its own block and to the two beside it."""

    def mix(self, queries: Tensor, keys: Keys, positions: Positions | None) -> Tensor:
        assert positions is not None and keys.mask is not None, "it serves an encoder"
        places, far = torch.arange(queries.shape[2], device=queries.device), self.compress(keys)
        blocks = []
        for start in range(0, len(places), _BLOCK):
            own, near = slice(start, start + _BLOCK), slice(max(0, start - _BLOCK), start + 2 * _BLOCK)
            seen = keys.keys[:, :, near], keys.values[:, :, near]
            bias = torch.where(keys.mask[:, None, None, near], positions(places[own], places[near]), _HIDDEN)
            if far is not None and far.mask is not None:
                starts = places[::_STRIDE]
                outside = far.mask & ((starts < near.start) | (starts >= near.stop))  # [B, N]
                added = torch.where(outside[:, None, None], positions(places[own][:1], starts), _HIDDEN)
                seen = torch.cat([seen[0], far.keys], dim=2), torch.cat([seen[1], far.values], dim=2)
                bias = torch.cat([bias, (added + math.log(_STRIDE)).expand(-1, -1, bias.shape[2], -1)], dim=3)
            blocks.append(fused_attention(queries[:, :, own], *seen, bias))
        return torch.cat(blocks, dim=2)

    def compress(self, keys: Keys) -> Keys | None:
        """Shortened keys and values for the tokens beyond the neighbouring blocks, or None to ignore those tokens."""
        return None


class Compressed(Local):
    """Memory-compressed attention: local attention that also sees the rest of the input, in compressed form.

    A strided convolution pools the keys and values of every `_STRIDE` tokens. It is initialised to take their mean.
    """

    def __init__(self, width: int, heads: int, head_width: int) -> None:
        super().__init__(width, heads, head_width)
        self.kernels = nn.Parameter(torch.full((2, heads, 1, _STRIDE, head_width), 1 / _STRIDE))

    def compress(self, keys: Keys) -> Keys | None:
        if keys.mask is None or keys.mask.shape[1] <= 2 * _BLOCK:
            return None
        present = keys.mask[:, None, :, None]
        short = [
            (_grouped(part * present, _STRIDE, 0) * kernel).sum(dim=3)
            for part, kernel in zip(keys[:2], self.kernels, strict=True)
        ]
        return Keys(short[0], short[1], keys.mask[:, ::_STRIDE])


class TopK(Attention):
    """Hierarchical top-k attention: each query scores the source's chunks, and then attends within the best ones.

    A chunk's score is an upper bound on that of its keys, computed from their elementwise minimum and maximum.
    Scoring the mean key instead would miss the one token that a head wants to copy.
    """

    def remember(self, vectors: Tensor, mask: Tensor | None) -> Keys:
        keys = super().remember(vectors, mask)
        if mask is None or mask.shape[1] <= _CHUNK * _CHOSEN:
            return keys
        both = torch.cat([keys.keys, -keys.keys], dim=-1).detach().masked_fill(~mask[:, None, :, None], _HIDDEN)
        return keys._replace(extremes=_grouped(both, _CHUNK, _HIDDEN).amax(dim=3))  # [B, H, N, 2D]

    def mix(self, queries: Tensor, keys: Keys, positions: Positions | None) -> Tensor:
        if keys.extremes is None or keys.mask is None:
            return super().mix(queries, keys, positions)
        scores = torch.cat([queries, -queries], dim=-1).detach().relu() @ keys.extremes.mT  # [B, H, T, N]
        best, length = scores.topk(_CHOSEN).indices, keys.mask.shape[1]
        if queries.shape[2] > 1:  # together the queries select nearly every chunk, so mask rather than gather
            chosen = torch.zeros_like(scores, dtype=torch.bool).scatter_(3, best, True)
            allowed = chosen.repeat_interleave(_CHUNK, dim=3)[..., :length] & keys.mask[:, None, None]
            return fused_attention(queries, keys.keys, keys.values, allowed)
        places = (best[:, :, 0, :, None] * _CHUNK + torch.arange(_CHUNK, device=best.device)).flatten(2)  # [B, H, K]
        rows, heads = (torch.arange(size, device=best.device) for size in places.shape[:2])
        at = rows[:, None, None], heads[:, None], places.clamp(max=length - 1)
        allowed = keys.mask[at[0], at[2]] & (places < length)
        return fused_attention(queries, keys.keys[at], keys.values[at], allowed[:, :, None])


def long_attentions(where: str, layer: int) -> type[Attention]:
    """Choose a `Transformer` layer's attention: alternately local and compressed in the encoder, top-k across."""
    return {"encoder": Compressed if layer % 2 else Local, "cross": TopK}.get(where, Attention)


def _grouped(vectors: Tensor, size: int, filler: float) -> Tensor:
    """Pad with `filler` and group the tokens: from [B, H, S, D] to [B, H, N, size, D]."""
    padded = nn.functional.pad(vectors, (0, 0, 0, -vectors.shape[2] % size), value=filler)
    return torch.unflatten(padded, 2, (-1, size))
