"""All the settings of a model and its training, from a TOML file or a dict of the same shape."""

import os
import tomllib
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any

from sayback.errors import SaybackError
from sayback.networks.catalogue import network_kind
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.tokens.tokenizer import TokenSettings
from sayback.settings import TrainingSettings, build, require_choice, require_positive, require_range

ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | None
Sections = Mapping[str, Mapping[str, Any]]


ESTIMATORS = ("gumbel", "argmax", "policy", "back-translation")


@dataclass(frozen=True)
class JointSettings:
    alpha: float = 1.0  # record -> text
    beta: float = 0.1  # text -> record
    gamma: float = 1.0  # text -> record -> text
    delta: float = 0.1  # record -> text -> record
    estimator: str = "back-translation"  # the paper's is "gumbel"
    temperature: float = 1.0
    warm_up_epochs: float = 8.0  # on the pairs alone, so that the cycles' first samples are not noise
    # The record cycle reads recombined records. With both at 0, it is the paper's.
    field_dropout: float = 0.3
    value_swap: float = 1.0
    filter: bool = False  # whether the text cycle learns only from the pairs that the judge passes

    def __post_init__(self) -> None:
        require_range(self, "alpha", "beta", "gamma", "delta", "warm_up_epochs")
        require_range(self, "field_dropout", below=1)
        if not 0 <= self.value_swap <= 1:
            raise SaybackError(f"value_swap is {self.value_swap}", "Give a number from 0 to 1.")
        require_positive(self, "temperature")
        require_choice("estimator", self.estimator, ESTIMATORS)
        if self.filter and self.estimator != "back-translation":
            raise SaybackError("the filter is for back-translation", "Leave it out, or the estimator and any reward.")
        if not self.alpha + self.beta:
            raise SaybackError("the weights alpha and beta are both 0", "Give one of them a weight above 0.")


@dataclass(frozen=True)
class GroundedSettings:
    reader_steps: int = 500
    generator_steps: int = 2000  # at most, when neither --steps nor --minutes is given
    judged_questions: int = 2000  # at most, about the wordings that the trained generator gives
    variety: int = 1  # records with the same fields share out this many of the best wordings
    most_characters: int = 30_000_000  # of texts; from more, the generator takes a sample
    tagger: str = "auto"  # the encoder to parse with where the reader falls short: a hub name, a folder, or "none"
    tagger_layers: int = 3  # of that encoder, from the first
    tagger_steps: int = 300

    def __post_init__(self) -> None:
        require_positive(self, "reader_steps", "generator_steps", "most_characters", "tagger_layers", "tagger_steps")
        require_positive(self, "variety")
        require_range(self, "judged_questions")
        require_range(self, "variety", below=101)


@dataclass(frozen=True)
class Config:
    network: Any  # the settings of whichever network was named
    tokens: TokenSettings
    training: TrainingSettings
    joint: JointSettings
    grounded: GroundedSettings
    search: SearchSettings
    fields: dict[str, Any]  # for a field, what to take in place of what the schema would learn


def read_config(source: ConfigSource, network: str, defaults: Sections | None = None) -> Config:
    """Read and validate all the settings.

    Args:
        source: A TOML file, a dict of the same shape, or None for the defaults.
        network: The name of a registered network. It decides what `[network]` takes, and some other sections' defaults.
        defaults: Further defaults, by section. They override the network's, and `source` overrides them.
    """
    kind = network_kind(network)
    kinds: dict[str, Any] = {field.name: field.type for field in fields(Config)} | {"network": kind.settings}
    return Config(**read_sections(source, kinds, kind.defaults, defaults or {}))


def read_fields(source: ConfigSource) -> dict[str, Any]:
    """Just `[fields]`. The other sections are for training, and may be there too."""
    fields_: dict[str, Any] = read_sections(source, {field.name: dict for field in fields(Config)})["fields"]
    return fields_


def read_sections(source: ConfigSource, kinds: Mapping[str, Any], *defaults: Sections) -> dict[str, Any]:
    """For each name in `kinds`, its settings. The source overrides the defaults, and later defaults the earlier."""
    if source is None or isinstance(source, Mapping):
        return _built(source or {}, kinds, defaults)
    try:
        return _built(tomllib.loads(Path(source).read_text(encoding="utf-8-sig")), kinds, defaults)
    except SaybackError as error:
        raise error.at(source) from None
    except OSError as error:
        raise SaybackError(f"cannot be read ({error.strerror})", "Check the path.", source) from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SaybackError(f"not valid TOML ({error})", "Mend it there.", source) from error


def _built(sections: Mapping[str, Any], kinds: Mapping[str, Any], defaults: Sequence[Sections]) -> dict[str, Any]:
    for name, section in sections.items():
        require_choice("section", name, tuple(kinds))
        if not isinstance(section, Mapping):
            raise SaybackError(f"{name!r} is not a table of settings", f"Put its settings under [{name}].")
    tables = {
        name: dict(ChainMap(*(dict(each.get(name, {})) for each in (sections, *defaults[::-1])))) for name in kinds
    }
    return {
        name: build(kinds[name], table, name) if is_dataclass(kinds[name]) else table for name, table in tables.items()
    }
