"""Muon (Jordan et al. 2024): momentum, with each matrix's step made nearly orthogonal.

PyTorch's own works in bf16, which most CPUs only emulate.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.9
_ROUNDS = 4
_QUINTIC = 3.4445, -4.775, 2.0315  # repeated, it takes every singular value close to 1
_DECAY = 0.05


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[Tensor], rate: float) -> None:
        super().__init__(matrices, {"lr": rate})

    @torch.no_grad()
    def step(self, closure: Any = None) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            if matrix.grad is not None:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                direction = matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - _MOMENTUM), _MOMENTUM)
                scale = max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5
                matrix.mul_(1 - group["lr"] * _DECAY).sub_(orthogonalised(direction), alpha=group["lr"] * scale)


def orthogonalised(matrix: Tensor) -> Tensor:
    """Approximately orthogonalise a matrix, by Newton-Schulz iteration."""
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    first, third, fifth = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(_ROUNDS):
        square = matrix @ matrix.T
        matrix = matrix.addmm(square.addmm(square, square, beta=third, alpha=fifth), matrix, beta=first)
    return matrix
