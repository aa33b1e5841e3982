"""Embedding ids or soft one-hot rows, with their per-token features."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn

from sayback.networks.interface import Tokens


class SourceEmbedding(nn.Module):
    def __init__(self, vocabulary: int, width: int, features: Mapping[str, int]) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, width)
        self.features = nn.ModuleDict({name: nn.Embedding(size, width) for name, size in features.items()})

    def forward(self, tokens: Tokens) -> Tensor:
        vectors: Tensor  # [B, S, width]
        if tokens.soft is None:
            vectors = self.words(tokens.ids)
        elif tokens.straight_through:
            looked_up, table = self.words(tokens.ids), self.words.weight.detach()
            vectors = _StraightThrough.apply(looked_up, tokens.soft, table)  # type: ignore[no-untyped-call]
        else:
            vectors = tokens.soft @ self.words.weight
        for name, ids in tokens.features.items():
            vectors = vectors + self.features[name](ids)
        return vectors


class _StraightThrough(torch.autograd.Function):
    """`(one_hot + soft - soft.detach()) @ table`, for the price of a look-up going forward."""

    @staticmethod
    def forward(context: Any, looked_up: Tensor, soft: Tensor, table: Tensor) -> Tensor:
        context.save_for_backward(table)
        return looked_up.clone()

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None]:
        (table,) = context.saved_tensors
        return gradient, gradient @ table.T, None
