"""Any record as a tree of JSON, which is what the judge and the exact values read.

Fields, triples and nested JSON differ only here. A path names a leaf of the tree, and most leaves are facts.
"""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, NamedTuple

from sayback.checking.judge.linearise import Line, linearise, linearise_triples
from sayback.records import ACT, Fact, Record
from sayback.records.fields import field_words
from sayback.records.nested import as_json, pointer_step

_PROSE = 150  # characters
_BOOLEANS = {"true": True, "false": False}
_EPOCH = re.compile(r"(1[0-9]{9})(?:[0-9]{3}|\.[0-9]+)?")  # seconds or milliseconds, from 2001 to 2033
_MOMENT = re.compile(  # the end of a key whose value may be a Unix time
    r"\b(?:at|on|time|date|timestamp|ts|dt|epoch|unix|since|until|expires|expiry|created|updated|modified)"
    r"(?: \w{1,3})?$"
)


class TreeLeaf(NamedTuple):
    keys: tuple[str, ...]  # from the root, without the indices of arrays
    value: str | bool | None  # None for a null, an empty array or an empty object
    parent: str  # the path of the object or array that holds it


class RecordTree:
    """`glosses` gives some facts a sentence that says what they mean. The judge reads it in place of the value.

    `units` gives some fields the unit that their bare amounts are known to have.
    """

    def __init__(
        self, record: Record, glosses: Mapping[Fact, str] | None = None, units: Mapping[str, str] | None = None
    ) -> None:
        self.record, self._glosses, self.units = record, glosses or {}, units or {}
        self.is_triples = record.has_subjects
        if self.is_triples:
            self.root: Any = [[fact.subject or "", fact.field, fact.value] for fact in record]
            self.leaves = {f"/{at}/2": TreeLeaf((f.field,), f.value, "") for at, f in enumerate(record)}
            self.facts = dict(zip(self.leaves, record, strict=True))
            return
        flat = _flat(record) if record.cells is None else as_json(record.cells)
        self.root = _readable(flat if record.nested is None else record.nested, "")
        self.leaves = dict(_leaves(self.root, "", ()))
        self.facts = _facts_of_flat(flat) if record.nested is None else {f.path or "": f for f in record}

    @cached_property
    def shown(self) -> Any:
        """The tree as the judge is shown it."""

        def glossed(node: Any, path: str) -> Any:
            if isinstance(node, dict):
                return {key: glossed(child, f"{path}/{pointer_step(key)}") for key, child in node.items()}
            if isinstance(node, list):
                return [glossed(child, f"{path}/{at}") for at, child in enumerate(node)]
            return self._glosses.get(self.facts[path], node) if path in self.facts else node

        return glossed(self.root, "") if self._glosses else self.root

    @cached_property
    def prose(self) -> set[str]:
        """The paths of the values that are running text."""
        return {path for path, leaf in self.leaves.items() if isinstance(leaf.value, str) and len(leaf.value) > _PROSE}

    def line(self, part: Any) -> Line:
        """Linearise `shown`, or a copy of it with some nodes left out."""
        return linearise_triples(part) if self.is_triples else linearise(part)

    def fact_at(self, path: str) -> Fact | None:
        """The fact at a leaf. A leaf that only gives its sibling's unit or name counts as that sibling."""
        return self.facts.get(path) or self._only_facts.get(
            self.leaves[path].parent if self.leaves[path].value else "?"
        )

    def null_at(self, path: str) -> Fact | None:
        """The field at a leaf that is null."""
        return self._nulls.get(path)

    @cached_property
    def _only_facts(self) -> dict[str, Fact | None]:
        only: dict[str, Fact | None] = {}
        for path, fact in self.facts.items():
            parent = path.rpartition("/")[0]
            only[parent] = None if parent in only else fact
        return only

    @cached_property
    def _nulls(self) -> dict[str, Fact]:
        return {fact.path or f"/{pointer_step(fact.field)}": fact for fact in self.record.unknown}


def _flat(record: Record) -> dict[str, Any]:
    fields = {name: values if values[1:] else values[0] for name, values in record.by_field().items()}
    return fields | {fact.field: None for fact in record.unknown}


def _facts_of_flat(fields: Mapping[str, Any]) -> dict[str, Fact]:
    facts = {}
    for path, leaf in _leaves(fields, "", ()):
        if leaf.value is not None and leaf.keys[0] != ACT:
            facts[path] = Fact(
                leaf.keys[0].strip(), str(leaf.value).lower() if isinstance(leaf.value, bool) else leaf.value
            )
    return facts


def _readable(node: Any, key: str) -> Any:
    """Drop a dialogue act, which is no fact, and write Unix times as dates."""
    if isinstance(node, dict):
        return {inner: _readable(child, inner) for inner, child in node.items() if inner != ACT}
    if isinstance(node, list):
        return [_readable(child, key) for child in node]
    if not isinstance(node, str):
        return node
    if (epoch := _EPOCH.fullmatch(node)) and _MOMENT.search(field_words(key).casefold()):
        return f"{datetime.fromtimestamp(int(epoch[1]), UTC):%Y-%m-%dT%H:%M:%SZ}"
    return _BOOLEANS.get(node.casefold(), node)


def _leaves(node: Any, path: str, keys: tuple[str, ...]) -> Iterator[tuple[str, TreeLeaf]]:
    if isinstance(node, dict) and node:
        for key, child in node.items():
            yield from _leaves(child, f"{path}/{pointer_step(key)}", (*keys, key))
    elif isinstance(node, list) and node:
        for number, child in enumerate(node):
            yield from _leaves(child, f"{path}/{number}", keys)
    else:
        yield path, TreeLeaf(keys or ("",), node if node or node is False else None, path.rpartition("/")[0])
