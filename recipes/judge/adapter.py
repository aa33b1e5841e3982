"""The adapter: what is trained on top of a frozen base.

It is a low-rank update (LoRA) of each linear layer of the encoder, the norms, the embedding of the two sides, and the
heads. Its file has these parameters in float16, under the names that the product's `read_weights` expects.
"""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from sayback.checking.judge.network import JudgeNetwork, read_weights
from sayback.errors import SaybackError

RANK = 32
_DROPOUT = 0.1


class LowRank(nn.Module):
    """A frozen linear layer, plus the learned product of two thin matrices. The product starts at zero."""

    def __init__(self, base: nn.Linear, rank: int) -> None:
        super().__init__()
        self.base = base.requires_grad_(False)
        self.down = nn.Parameter(torch.randn(rank, base.in_features) / base.in_features**0.5)
        self.up = nn.Parameter(torch.zeros(base.out_features, rank))

    def forward(self, inputs: Tensor) -> Tensor:
        return nn.functional.linear(inputs, self.base.weight + self.up @ self.down, self.base.bias)


def new_network(base: Path, rank: int = RANK) -> JudgeNetwork:
    """The base with an untrained adapter."""
    network = JudgeNetwork(dict(read_weights(base)), _DROPOUT)
    for layer in network.layers:
        for name, module in list(layer.named_children()):
            if isinstance(module, nn.Linear):
                setattr(layer, name, LowRank(module, rank))
    return network


def resumed_network(base: Path, adapter: Path) -> JudgeNetwork:
    """The base with a saved adapter, to be trained further."""
    remedy = "Give an adapter that was trained on this base."
    try:
        weights = load_file(adapter)
    except SafetensorError as error:
        raise SaybackError(f"it is not a file of weights ({error})", remedy, adapter) from None
    network = new_network(base, next((len(weights[name]) for name in weights if name.endswith(".down")), RANK))
    shapes = {name: parameter.shape for name, parameter in adapter_parameters(network).items()}
    if shapes != {name: weight.shape for name, weight in weights.items()}:
        raise SaybackError("its weights do not fit the base", remedy, adapter)
    network.load_state_dict(weights, strict=False)
    return network


def adapter_parameters(network: JudgeNetwork) -> dict[str, nn.Parameter]:
    return {name: parameter for name, parameter in network.named_parameters() if parameter.requires_grad}


def save_adapter(network: JudgeNetwork, path: Path) -> None:
    save_file({name: parameter.detach().half().cpu() for name, parameter in adapter_parameters(network).items()}, path)
