"""A network's weights as safetensors. Tied weights are stored once, under the first of their names."""

import safetensors.torch
from torch import Tensor, nn

from sayback.errors import SaybackError


def dump_weights(network: nn.Module) -> bytes:
    if not all(weight.isfinite().all() for weight in network.parameters()):
        raise SaybackError("the weights are not finite, so they were not saved", "Train again.")
    aliases = _aliases(network)
    return safetensors.torch.save({n: w.contiguous() for n, w in network.state_dict().items() if n not in aliases})


def load_weights(network: nn.Module, content: bytes) -> None:
    weights: dict[str, Tensor] = safetensors.torch.load(content)
    network.load_state_dict(weights | {alias: weights[name] for alias, name in _aliases(network).items()})


def _aliases(network: nn.Module) -> dict[str, str]:
    firsts = {id(weight): name for name, weight in network.named_parameters()}
    named = network.named_parameters(remove_duplicate=False)
    return {name: firsts[id(weight)] for name, weight in named if name != firsts[id(weight)]}
