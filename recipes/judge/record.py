"""A record of the training data, and the JSON Pointers that name its facts. A fact is a leaf of the record."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from sayback.checking.judge.linearise import OMITTED, Line, linearise, linearise_triples
from sayback.errors import SaybackError, excerpt
from sayback.records.nested import pointer_step

JSON = json.JSONDecoder(parse_float=str, parse_int=str)  # a number stays as it was written: 1.50 is not 1.5


@dataclass
class Record:
    """Any JSON object or array, or an array of [subject, field, value] triples. A node may be `OMITTED`."""

    tree: Any
    is_triples: bool = False

    @classmethod
    def from_json(cls, tree: object) -> "Record":
        """A record as the data files hold it. In them, an array of arrays is always triples, and never a table."""
        if not isinstance(tree, dict | list) or not tree:
            raise SaybackError(f"{excerpt(tree)} is not a record", "Give an object or an array that is not empty.")
        if isinstance(tree, dict) or not all(isinstance(row, list) for row in tree):
            return cls(tree)
        for row in tree:
            if len(row) != 3 or not all(isinstance(name, str) for name in row[:2]) or isinstance(row[2], dict | list):
                remedy = "Write [subject, field, value]. Put a table of arrays under a key."
                raise SaybackError(f"{excerpt(row)} is not a triple", remedy)
        return cls(tree, is_triples=True)

    @property
    def is_object(self) -> bool:
        return isinstance(self.tree, dict)

    def copy(self) -> "Record":
        return Record(_copied(self.tree), self.is_triples)

    def line(self) -> Line:
        return linearise_triples(self.tree) if self.is_triples else linearise(self.tree)

    def nodes(self) -> dict[str, Any]:
        """Every node but the root, by its path."""
        return dict(_descendants(self.tree, ""))

    def facts(self) -> dict[str, Any]:
        """The value of each fact, by its path. The fact of a triple has the path of its value."""
        if self.is_triples:
            return {f"/{index}/2": value for index, (_, _, value) in enumerate(self.tree) if value is not OMITTED}
        return {path: node for path, node in self.nodes().items() if not (node and isinstance(node, dict | list))}

    def put(self, path: str, value: object) -> None:
        *parent_steps, last_step = steps_of(path)
        node = self.tree
        for step in parent_steps:
            node = node[int(step) if isinstance(node, list) else step]
        node[int(last_step) if isinstance(node, list) else last_step] = value


def _descendants(node: Any, path: str) -> Iterator[tuple[str, Any]]:
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        if child is not OMITTED:
            child_path = f"{path}/{pointer_step(str(key))}"
            yield child_path, child
            if isinstance(child, dict | list):
                yield from _descendants(child, child_path)


def _copied(node: Any) -> Any:
    if isinstance(node, dict):
        return {key: _copied(child) for key, child in node.items()}
    return [_copied(child) for child in node] if isinstance(node, list) else node


def path_of(key: str) -> str:
    """The path of a field at the top of a record."""
    return f"/{pointer_step(key)}"


def steps_of(path: str) -> list[str]:
    """The keys and indexes of a path."""
    return [step.replace("~1", "/").replace("~0", "~") for step in path.split("/")[1:]]


def overlap(path: str, other: str) -> bool:
    """True if two paths are the same, or one leads into the other."""
    return path == other or path.startswith(f"{other}/") or other.startswith(f"{path}/")


def shown(value: object) -> str:
    """A fact's value as the judge reads it: "yes" for true, for example."""
    return linearise(value).text


def is_unknown(value: object) -> bool:
    return shown(value) == shown(None)
