"""The settings of a long-input model and its training."""

from dataclasses import dataclass, fields

from sayback.errors import SaybackError
from sayback.model_config import ConfigSource, Sections, read_sections
from sayback.networks.search.strategy import SearchSettings
from sayback.settings import TrainingSettings, require_choice, require_positive
from sayback.t5_writer import TRAINING

BUDGETS = range(16, 20_001)

_DEFAULTS: Sections = {
    "training": TRAINING | {"batch_size": 2, "batch_tokens": 4096, "validate_every": 100, "dev_size": 16},
    "search": {"beam": 1},
}


@dataclass(frozen=True)
class LongformSettings:
    """The `[longform]` section of a config."""

    budget: int = 600  # tokens of the graph that the network reads; training takes time in proportion
    source: str = "graph"  # or "truncated", a baseline that reads the documents' first tokens
    epochs: float = 2.0  # of a run that is given neither minutes nor steps

    def __post_init__(self) -> None:
        require_positive(self, "epochs")
        require_choice("source", self.source, ("graph", "truncated"))
        if self.budget not in BUDGETS:
            raise SaybackError(f"budget is {self.budget}", f"Give a number from {BUDGETS[0]} to {BUDGETS[-1]:,}.")


@dataclass(frozen=True)
class LongformConfig:
    training: TrainingSettings
    search: SearchSettings
    longform: LongformSettings


def read_longform_config(source: ConfigSource) -> LongformConfig:
    """Read `[training]`, `[search]` and `[longform]` from a TOML file or a dict, over this system's defaults."""
    return LongformConfig(**read_sections(source, {f.name: f.type for f in fields(LongformConfig)}, _DEFAULTS))
