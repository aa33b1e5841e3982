"""Embedding ids or soft one-hot rows, with their per-token features; and dropout."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from sayback.networks.interface import Tokens


class SourceEmbedding(nn.Module):
    """Embeds `Tokens`, as ids or as soft one-hot rows, and adds an embedding for each of their features.

    Args:
        vocabulary: The number of token ids.
        width: The size of each vector.
        features: The number of values of each per-token feature, by name.
    """

    def __init__(self, vocabulary: int, width: int, features: Mapping[str, int]) -> None:
        super().__init__()
        self.words = nn.Embedding(vocabulary, width)
        self.features = nn.ModuleDict({name: nn.Embedding(size, width) for name, size in features.items()})

    def forward(self, tokens: Tokens) -> Tensor:
        """[B, S, width]: the vector of each of the `tokens`, plus those of its features."""
        return embed(tokens, self.words, self.features, self.words.weight)


class GatedEmbedding(SourceEmbedding):
    """Each word decides how much of each feature to take (Fan et al. 2019)."""

    def __init__(self, vocabulary: int, width: int, features: Mapping[str, int]) -> None:
        super().__init__(vocabulary, width, features)
        self.gates = nn.ModuleDict({name: nn.Linear(width, width) for name in features})

    def forward(self, tokens: Tokens) -> Tensor:
        vectors = words = super().forward(replace(tokens, features={}))
        for name, ids in tokens.features.items():
            feature = self.features[name](ids)
            vectors = vectors + self.gates[name](words + feature).sigmoid() * feature
        return vectors


def embed(tokens: Tokens, words: nn.Module, features: nn.ModuleDict, table: Tensor) -> Tensor:
    """Embed ids or soft rows, and add their features: [B, S, width]. `table` has the output of `words` for each id."""
    vectors: Tensor
    if tokens.soft is None:
        vectors = words(tokens.ids)
    elif tokens.straight_through:
        vectors = _StraightThrough.apply(words(tokens.ids), tokens.soft, table.detach())  # type: ignore[no-untyped-call]
    else:
        vectors = tokens.soft @ table
    for name, ids in tokens.features.items():
        vectors = vectors + features[name](ids)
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


class Dropout(nn.Dropout):
    """Dropout from uniform draws, which a CPU makes faster than Bernoulli ones."""

    def forward(self, vectors: Tensor) -> Tensor:
        if not (self.training and self.p):
            return vectors
        return vectors * torch.rand_like(vectors).ge_(self.p).div_(1 - self.p)
