"""The networks that a name can ask for. A model folder holds such a name, never code to import."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sayback.networks.compact import Compact, CompactSettings
from sayback.networks.interface import Network
from sayback.networks.lstm import Lstm, LstmSettings
from sayback.settings import require_choice


class NetworkKind(NamedTuple):
    settings: type
    make: Callable[[int, Any], Network[Any]]  # from the vocabulary's size and the settings
    defaults: dict[str, dict[str, Any]]  # for other sections of the config


_NETWORKS = {
    "compact": NetworkKind(CompactSettings, Compact, {"training": {"learning_rate": 0.004}, "search": {"beam": 10}}),
    "lstm": NetworkKind(LstmSettings, Lstm, {}),
}


def network_kind(name: str) -> NetworkKind:
    require_choice("network", name, tuple(_NETWORKS))
    return _NETWORKS[name]
