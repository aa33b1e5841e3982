"""Loading the `System` that a model folder holds."""

from pathlib import Path
from typing import Any

from sayback.files.model_folder import opened, read_log
from sayback.grounded.fields.parser_system import ParserSystem
from sayback.grounded.fields.system import FieldSystem
from sayback.grounded.migration import from_format_1, require_consistent
from sayback.grounded.triples.system import TripleSystem
from sayback.joint.system import SequenceSystem
from sayback.model_config import read_config
from sayback.networks.catalogue import PRETRAINED
from sayback.networks.storing import load_weights
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.system import System


def load_system(folder: Path) -> System:
    with opened(folder, None) as (about, files):
        tokenizer = PretrainedTokenizer if about["network"] == PRETRAINED else Tokenizer
        common: dict[str, Any] = {name: about[name] for name in ("method", "network", "training")} | {
            "config": read_config(dict(about["config"]), about["network"]),
            "tokenizer": tokenizer(files["tokenizer.json"].decode(), about["fields"]),
            "longest_text": int(about["longest_text"]),
            "log": read_log(folder),
        }
        system: System
        if about.get("only"):
            system = ParserSystem.restore(about, files, **common)
        elif about["method"] == "grounded":
            if about["format"] == 1:
                about, files = from_format_1(about, files)
            system = (TripleSystem if about.get("triples") else FieldSystem).restore(about, files, **common)
        else:
            system = SequenceSystem(**common, longest_record=int(about["longest_record"]))
        for name, network in system.networks.items():
            load_weights(network, files[f"{name}.safetensors"])
        system.networks.eval()
        if about["format"] == 1 and isinstance(system, FieldSystem):
            require_consistent(system)
    return system
