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
from sayback.search.strategy import SearchSettings
from sayback.settings import build, require_choice
from sayback.tokens.tokenizer import TokenSettings
from sayback.training.grounded.generator import GroundedSettings
from sayback.training.joint import JointSettings
from sayback.training.settings import TrainingSettings

ConfigSource = str | os.PathLike[str] | Mapping[str, Any] | None
Sections = Mapping[str, Mapping[str, Any]]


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
    kind = network_kind(network)
    kinds: dict[str, Any] = {field.name: field.type for field in fields(Config)} | {"network": kind.settings}
    return Config(**read_sections(source, kinds, kind.defaults, defaults or {}))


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
