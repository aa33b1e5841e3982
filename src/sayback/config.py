"""All the settings of a model and its training, from a TOML file or a dict of the same shape."""

import os
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from sayback.errors import SaybackError
from sayback.networks.catalogue import NetworkKind, network_kind
from sayback.search.strategy import SearchSettings
from sayback.settings import build, require_choice
from sayback.tokens.tokenizer import TokenSettings
from sayback.training.grounded.generator import GroundedSettings
from sayback.training.joint import JointSettings
from sayback.training.settings import TrainingSettings

ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | None


@dataclass(frozen=True)
class Config:
    network: Any  # the settings of whichever network was named
    tokens: TokenSettings
    training: TrainingSettings
    joint: JointSettings
    grounded: GroundedSettings
    search: SearchSettings
    fields: dict[str, Any]  # for a field, what to take in place of what the schema would learn


def read_config(source: ConfigSource, network: str) -> Config:
    kind = network_kind(network)
    if source is None or isinstance(source, Mapping):
        return _config(source or {}, kind)
    try:
        return _config(tomllib.loads(Path(source).read_text(encoding="utf-8-sig")), kind)
    except SaybackError as error:
        raise error.at(source) from None
    except OSError as error:
        raise SaybackError(f"cannot be read ({error.strerror})", "Check the path.", source) from error
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise SaybackError(f"not valid TOML ({error})", "Mend it there.", source) from error


def _config(sections: Mapping[str, Any], network: NetworkKind) -> Config:
    kinds: dict[str, Any] = {field.name: field.type for field in fields(Config)} | {"network": network.settings}
    for name, section in sections.items():
        require_choice("section", name, tuple(kinds))
        if not isinstance(section, Mapping):
            raise SaybackError(f"{name!r} is not a table of settings", f"Put its settings under [{name}].")
    tables = {name: {**network.defaults.get(name, {}), **sections.get(name, {})} for name in kinds}
    built = {name: build(kind, tables[name], name) for name, kind in kinds.items() if name != "fields"}
    return Config(**built, fields=dict(sections.get("fields", {})))
