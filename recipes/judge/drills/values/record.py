"""The record that a drill's topics write their facts into."""

from random import Random
from typing import Any

from recipes.judge.drills.values.words import Spec


class DraftRecord:
    """A record of some domain, such as a hotel. It spells all its keys in one way, and may nest them under its noun."""

    def __init__(self, domain: Spec, noun: str, rng: Random) -> None:
        self.domain = domain
        self.fields: dict[str, Any] = {}
        self._key_style = rng.choice(("snake", "snake", "camel", "pascal", "title"))
        self._root = [noun.lower().replace("é", "e")] if rng.random() < 0.12 else []

    def key(self, words: str) -> str:
        """The words as this record spells a key."""
        plain = words.split()
        titled = [word.capitalize() for word in plain]
        return {
            "snake": "_".join(plain),
            "camel": "".join(plain[:1] + titled[1:]),
            "pascal": "".join(titled),
            "title": " ".join(titled),
        }[self._key_style]

    def put(self, *keys: str, value: object) -> str:
        """Store the value under nested keys, and return its path."""
        steps = [self.key(key) for key in (*self._root, *keys)]
        node = self.fields
        for step in steps[:-1]:
            node = node.setdefault(step, {})
        node[steps[-1]] = value
        return "/".join(steps)
