"""The registry of networks by name. A model folder stores such a name, never code to import."""

import dataclasses
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sayback.errors import SaybackError, excerpt
from sayback.networks.compact import Compact, CompactSettings
from sayback.networks.interface import Network
from sayback.networks.lstm import Lstm, LstmSettings
from sayback.networks.pretrained import Pretrained, PretrainedSettings
from sayback.networks.transformer import Transformer, TransformerSettings

PRETRAINED = "pretrained"

# From the vocabulary's size, the settings, and the number of values of each per-token feature.
Make = Callable[[int, Any, Mapping[str, int]], Network[Any]]


class NetworkKind(NamedTuple):
    """A registered network: the dataclass of its `[network]` settings, and the function that builds it."""

    settings: type
    make: Make
    defaults: dict[str, dict[str, Any]]  # for other sections of the config


_BUILT_IN = {
    "compact": NetworkKind(CompactSettings, Compact, {"training": {"learning_rate": 0.004}, "search": {"beam": 10}}),
    "lstm": NetworkKind(LstmSettings, Lstm, {}),
    "transformer": NetworkKind(TransformerSettings, Transformer, {"training": {"precision": "native"}}),
    PRETRAINED: NetworkKind(
        PretrainedSettings,
        Pretrained,
        {
            "training": {
                "batch_tokens": 512,
                "clip": 1.0,
                "validate_every": 100,
                "dev_size": 200,
                "precision": "native",
            },
            "grounded": {"generator_steps": 800},
            "search": {"beam": 4, "samples": 2},
        },
    ),
}
_networks = dict(_BUILT_IN)


@dataclasses.dataclass(frozen=True)
class _NoSettings:
    pass


def register_network(name: str, make: Make, settings: type = _NoSettings) -> None:
    """Let `train(network=name)` and `load` use a network of your own, in this process.

    `make(vocabulary_size, settings, feature_sizes)` builds the network. `settings` is a dataclass with a default for
    each field, which the config's [network] section fills in.
    """
    if name in _BUILT_IN or not re.fullmatch(r"[\w-]+", name):
        raise SaybackError(f"a network cannot be called {excerpt(name)}", "Choose a new name, of letters and digits.")
    fields = dataclasses.fields(settings) if dataclasses.is_dataclass(settings) else None
    if fields is None or not all(isinstance(field.default, bool | int | float | str) for field in fields):
        raise SaybackError("the settings cannot be saved", "Give a dataclass whose defaults are numbers or strings.")
    _networks[name] = NetworkKind(settings, make, {})


def names_pretrained(name: str) -> bool:
    """Whether this is the name of a model on the hub, or of its folder."""
    return name == PRETRAINED or (name not in _networks and ("/" in name or Path(name).is_dir()))


def network_kind(name: str) -> NetworkKind:
    if name not in _networks:
        known = ", ".join(known for known in _networks if known != PRETRAINED)
        remedy = (
            f"Choose from: {known}, or give a pretrained model's folder or full name, such as google-t5/t5-small. "
            "A network of your own must first be given to sayback.networks.register_network."
        )
        raise SaybackError(f"there is no network {excerpt(name)}", remedy)
    return _networks[name]
