"""A linear layer in 8-bit integers, which x86 processors multiply fast. Shapes: N tokens, I inputs, O outputs.

Each token has its own scale, and sums of integers are exact. So a token's output does not depend on its batch.
"""

import torch
from torch import Tensor, nn

# Without VNNI, two products are added in 16 bits, which weights of more than 7 bits would overflow.
_WEIGHT_STEPS = 127 if torch.cpu.get_capabilities().get("avx512_vnni") else 63
_INPUT_STEPS = 254  # one of the 255 steps is left for rounding


def is_fast_here(device: torch.device) -> bool:
    """Whether the device is a CPU with fast 8-bit matrix products."""
    has_vectors = torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return device.type == "cpu" and has_vectors and torch.backends.mkldnn.is_available()


class Int8Linear(nn.Module):
    """A quantised copy of `layer`.

    A few outlier weights would leave the rest of their row no precision. So the `apart` input features with the largest
    weights are quantised separately, with scales of their own.
    """

    def __init__(self, layer: nn.Linear, apart: int = 0) -> None:
        super().__init__()
        weight = layer.weight.detach()  # [O, I]
        self._apart = weight.abs().amax(dim=0).topk(apart).indices
        self._large = _Product(weight[:, self._apart]) if apart else None
        self._small = _Product(weight.index_fill(1, self._apart, 0))
        self._sums = self._small.sums + (self._large.sums if self._large else 0)
        self._bias = torch.zeros(len(weight)) if layer.bias is None else layer.bias.detach().clone()

    def forward(self, vectors: Tensor) -> Tensor:
        rows = vectors.flatten(0, -2)  # [N, I]
        least = rows.amin(dim=1, keepdim=True)
        step = (rows.amax(dim=1, keepdim=True) - least).clamp_(min=1e-6) / _INPUT_STEPS  # [N, 1]
        offset = (least / step).round_()  # a whole number of steps, so that 0, the commonest input, stays exact
        steps = (rows / step).sub_(offset - 0.5).to(torch.uint8)
        outputs = self._product(steps)  # [N, O]
        return outputs.addcmul_(offset, self._sums).mul_(step).add_(self._bias).view(*vectors.shape[:-1], -1)

    def _product(self, steps: Tensor) -> Tensor:
        outputs = self._small(steps)
        return outputs.add_(self._large(steps[:, self._apart])) if self._large else outputs


class FineInt8Linear(Int8Linear):
    """An `Int8Linear` that gives each input a second byte, for the rounding error of the first.

    A language model has a few outlier activations. With only one byte, it garbles the names that it copies.
    """

    def forward(self, vectors: Tensor) -> Tensor:
        rows, half = vectors.flatten(0, -2), _INPUT_STEPS // 2
        step = rows.abs().amax(dim=1, keepdim=True).clamp_(min=1e-6) / half  # [N, 1]
        coarse = (exact := rows / step).round()
        steps = torch.cat([coarse, exact.sub_(coarse).mul_(_INPUT_STEPS).round_()]).add_(half).to(torch.uint8)
        first, second = self._product(steps).sub_(self._sums, alpha=half).chunk(2)  # [N, O] each
        return first.add_(second, alpha=1 / _INPUT_STEPS).mul_(step).add_(self._bias).view(*vectors.shape[:-1], -1)


class _Product:
    def __init__(self, weight: Tensor) -> None:
        self._scales = weight.abs().amax(dim=1).clamp(min=1e-12) / _WEIGHT_STEPS  # [O]
        steps = (weight / self._scales[:, None]).round()
        self._weight = torch.ops.onednn.qlinear_prepack(steps.to(torch.int8), None)
        self._zeros = torch.zeros(len(weight), dtype=torch.long)
        self.sums = steps.sum(dim=1) * self._scales

    def __call__(self, steps: Tensor) -> Tensor:
        outputs: Tensor = torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, 0, self._weight, self._scales, self._zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return outputs
