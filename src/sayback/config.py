"""All the settings of a model and its training, from a TOML file or a dict of the same shape."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from sayback.errors import SaybackError
from sayback.networks.catalogue import network_kind
from sayback.search.strategy import SearchSettings
from sayback.settings import build, require_choice
from sayback.tokens.tokenizer import TokenSettings
from sayback.training.joint import JointSettings
from sayback.training.settings import TrainingSettings

ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Config:
    network: Any  # the settings of whichever network was named
    tokens: TokenSettings
    training: TrainingSettings
    joint: JointSettings
    search: SearchSettings


def read_config(source: ConfigSource, network: str) -> Config:
    kinds = {field.name: field.type for field in fields(Config)} | {"network": network_kind(network).settings}
    if source is None or isinstance(source, Mapping):
        return _config(source or {}, kinds)
    try:
        return _config(tomllib.loads(Path(source).read_text(encoding="utf-8-sig")), kinds)
    except SaybackError as error:
        raise error.at(source) from None
    except OSError as error:
        raise SaybackError(f"cannot be read ({error.strerror})", "Check the path.", source) from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SaybackError(f"not valid TOML ({error})", "Mend it there.", source) from error


def _config(sections: Mapping[str, Any], kinds: Mapping[str, Any]) -> Config:
    for name in sections:
        require_choice("section", name, tuple(kinds))
    return Config(**{name: build(kind, sections.get(name, {}), name) for name, kind in kinds.items()})
