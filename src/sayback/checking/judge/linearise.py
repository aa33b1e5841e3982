"""A record as the judge reads it: one line, and the place of each leaf value in that line.

    {"name": "Orlo", "sizes": ["S", "M"], "waterproof": false}   ->   name: Orlo; sizes: [ S; M ]; waterproof: no

The shipped weights were trained on exactly this form, so a change here needs new weights.
"""

import re
from collections.abc import Iterable, Sequence
from enum import Enum
from functools import lru_cache
from typing import Any, NamedTuple

from sayback.records.nested import pointer_step


class _Omitted(Enum):
    OMITTED = 0


OMITTED = _Omitted.OMITTED  # in place of a node that is left out, so that its siblings keep their paths

# What would read as the line's own punctuation: the start of another field, or the edge of an object or an array.
_NEW_FIELD = re.compile(r";( [^;:]{1,60}):(?= )")
_EDGE = re.compile(r"(?<!\S)[{}\[\]](?![^\s;])")
_ROUND = str.maketrans("{}[]", "()()")


class Leaf(NamedTuple):
    path: str  # a JSON Pointer
    start: int
    end: int


class Line(NamedTuple):
    text: str
    leaves: tuple[Leaf, ...]


def linearise(tree: Any) -> Line:
    """Write any JSON as a line. A null, an empty array and an empty object are leaves too.

    >>> linearise({"inStock": True, "size": {"cm": 20, "note": None}}).text
    'in stock: yes; size: { cm: 20; note: unknown }'
    """
    writer = _LineWriter()
    writer.walk(tree, "", "")
    return writer.line()


def linearise_triples(triples: Iterable[Sequence[Any] | _Omitted]) -> Line:
    """Write [subject, field, value] triples as a line. Each is one leaf, with the path of its value.

    >>> linearise_triples([["Ada", "birthPlace", "Pell"]])
    Line(text='Ada, birth place: Pell', leaves=(Leaf(path='/0/2', start=0, end=22),))
    """
    writer = _LineWriter()
    for number, triple in enumerate(triples):
        if triple is not OMITTED and triple[2] is not OMITTED:
            writer.add("; " if writer.leaves else "")
            writer.add_leaf(f"/{number}/2", f"{_shown(triple[0])}, {key_words(triple[1])}: {_shown(triple[2])}")
    return writer.line()


@lru_cache(1 << 14)
def key_words(key: str) -> str:
    """A key with spaces between its words."""
    spaced = re.sub(r"(?<=[a-z])[A-Z](?=[a-z])", lambda capital: f" {capital[0].lower()}", key)
    return _escaped(" ".join(spaced.replace("_", " ").split())).replace(";", ",")


class _LineWriter:
    def __init__(self) -> None:
        self.leaves: list[Leaf] = []
        self._parts: list[str] = []
        self._length = 0

    def line(self) -> Line:
        return Line("".join(self._parts), tuple(self.leaves))

    def add(self, words: str) -> None:
        self._parts.append(words)
        self._length += len(words)

    def add_leaf(self, path: str, words: str) -> None:
        self.leaves.append(Leaf(path, self._length, self._length + len(words)))
        self.add(words)

    def walk(self, node: Any, path: str, label: str) -> None:
        if not (isinstance(node, dict | list) and node):
            self.add_leaf(path, label + _shown(node))
            return
        is_object = isinstance(node, dict)
        opening, closing = ("", "") if not path else ("{ ", " }") if is_object else ("[ ", " ]")
        members = node.items() if isinstance(node, dict) else enumerate(node)
        self.add(label + opening)
        for number, (key, child) in enumerate((str(key), child) for key, child in members if child is not OMITTED):
            self.add("; " if number else "")
            self.walk(child, f"{path}/{pointer_step(key)}", f"{key_words(key)}: " if is_object else "")
        self.add(closing)


def _shown(value: object) -> str:
    if value is None or value == "":
        return "unknown"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "none" if value in ([], {}) else _escaped(" ".join(str(value).split()))


def _escaped(words: str) -> str:
    """Change the punctuation with which a user's words could pass for the record's structure."""
    plain, count = _NEW_FIELD.subn(r",\1", _EDGE.sub(lambda edge: edge[0].translate(_ROUND), words))
    return f'"{plain}"' if count else plain
