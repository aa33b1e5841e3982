"""The domains, units and phrasings in words.toml, whose comments describe each section."""

import tomllib
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

Spec = dict[str, Any]  # an entry of words.toml


@cache
def vocabulary() -> Spec:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"), parse_float=Decimal)
