"""The settings of a dialog model and its training."""

from dataclasses import dataclass, fields

from sayback.model_config import ConfigSource, Sections, read_sections
from sayback.networks.search.strategy import SearchSettings
from sayback.settings import TrainingSettings, require_positive, require_range
from sayback.t5_writer import TRAINING

_DEFAULTS: Sections = {
    "training": TRAINING | {"batch_size": 8, "batch_tokens": 2048, "validate_every": 100, "dev_size": 100},
    "search": {"beam": 1},
}


@dataclass(frozen=True)
class DialogSettings:
    knowledge: int = 5  # sentences fetched for a reply; 0 turns the source off
    utterances: int = 3  # training replies fetched for a reply; 0 turns the source off
    tokens: bool = True  # the decoder sees each fetched token, and not only the gated sum
    guidance: float = 0.7  # the share of training turns whose gold sentence is put first among what is fetched
    leaning: float = 3.0  # the logit bonus for each token of the nearest sentence that the reply has not used yet
    steps: int = 200  # of a run that is given neither minutes nor steps

    def __post_init__(self) -> None:
        require_range(self, "knowledge", "utterances", "leaning", below=51)
        require_range(self, "guidance", below=1)
        require_positive(self, "steps")

    @property
    def sources(self) -> dict[str, int]:
        """The number of items to fetch from each source that is turned on."""
        return {name: count for name in ("knowledge", "utterances") if (count := getattr(self, name))}


@dataclass(frozen=True)
class DialogConfig:
    training: TrainingSettings
    search: SearchSettings
    dialog: DialogSettings


def read_dialog_config(source: ConfigSource) -> DialogConfig:
    return DialogConfig(**read_sections(source, {f.name: f.type for f in fields(DialogConfig)}, _DEFAULTS))
