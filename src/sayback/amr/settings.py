"""The settings of an AMR model and its training."""

from dataclasses import dataclass, fields

from sayback.errors import SaybackError
from sayback.model_config import ConfigSource, Sections, read_sections
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.tokens.tokenizer import TokenSettings
from sayback.networks.transformer import TransformerSettings
from sayback.settings import TrainingSettings, require_positive, require_range

_DEFAULTS: Sections = {
    "network": {"dropout": 0.15},
    "tokens": {"vocabulary": 6000},
    "training": {
        "learning_rate": 0.004,
        "matrix_rate": 0.01,
        "batch_size": 128,
        "batch_tokens": 1536,
        "clip": 1.0,
        "validate_every": 200,
        "patience": 3,
        "precision": "native",
    },
}
FORMAT_1 = {"embeddings": "none", "rare": 1}  # what a model or a checkpoint that lacks these settings was made with


@dataclass(frozen=True)
class AmrSettings:
    embeddings: str = "sentence-transformers/LaBSE"  # a multilingual encoder's hub name or folder, or "none"
    rare: int = 3  # a concept in at most this many of a language's pairs is delexicalised
    graph_embeddings: bool = False  # embed each token's depth, and the branch of the root that it lies under
    denoising: float = 0.0  # the share of the run spent on pretraining as a denoising autoencoder of graphs
    language_model: float = 0.0  # the share spent on pretraining the decoder as a language model
    graph_dropout: float = 0.1  # the share of a graph's tokens that are masked in training on pairs
    steps: int = 2500  # of a run that is given neither minutes nor steps

    def __post_init__(self) -> None:
        require_range(self, "denoising", "language_model", "graph_dropout", below=1)
        require_positive(self, "steps", "rare")
        if self.denoising + self.language_model >= 1:
            raise SaybackError("pretraining would take the whole run", "Lower denoising or language_model.")


@dataclass(frozen=True)
class AmrConfig:
    network: TransformerSettings
    tokens: TokenSettings
    training: TrainingSettings
    search: SearchSettings
    amr: AmrSettings


def read_amr_config(source: ConfigSource, *defaults: Sections) -> AmrConfig:
    """Read the settings from a TOML file or a dict. `defaults` override the built-in ones, and `source` both."""
    kinds = {field.name: field.type for field in fields(AmrConfig)}
    return AmrConfig(**read_sections(source, kinds, _DEFAULTS, *defaults))
