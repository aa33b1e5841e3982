"""The schemas, names and phrasings in words.toml, whose comments describe each section."""

import tomllib
from functools import cache
from pathlib import Path
from random import Random
from typing import Any

Spec = dict[str, Any]  # an entry of words.toml


@cache
def _sections() -> dict[str, Spec]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def section(name: str) -> Spec:
    return _sections()[name]


@cache
def choices(entry: str) -> tuple[str, ...]:
    """The choices in an entry such as "costs #; sells for #"."""
    return tuple(part.strip() for part in entry.split(";"))


def pick(entry: str, rng: Random) -> str:
    return rng.choice(choices(entry))


@cache
def direction_words(sign: int) -> dict[str, tuple[str, ...]]:
    """The words for more (1) or for less (-1), by slot."""
    return {slot: choices(entry) for slot, entry in section("up" if sign > 0 else "down").items()}
