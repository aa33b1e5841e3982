"""Can the multilingual judge tell whether a text means an AMR graph? It reads the graph as a nested record.

Each development text is paired with its own graph, and with copies in which one concept, two roles or one number are
changed, so that the text is wrong in just that. A threshold is chosen on half of the graphs, and scored on the others.
"""

import argparse
import random
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import torch

from benchmarks import tables
from sayback.amr.graphs import Part, concept_words, linearise
from sayback.checking.judge import linearise as lines
from sayback.checking.judge.loading import open_judge
from sayback.checking.judge.protocol import Answer, Question
from sayback.checking.scores import logit
from sayback.corpora.massive import read_massive
from sayback.text.language import language_of

_CHANGES = "concept", "role", "number"
_ROLES = {"ARG0": "agent", "ARG1": "object", "ARG2": "second object", "mod": "kind", "poss": "owner", "quant": "amount"}
_ROLES |= {"domain": "subject", "ARG0-of": "does", "ARG1-of": "undergoes", "polarity": "true"}
_CONCEPTS = {"amr-unknown": "asked", "-": "no", "imperative": "request"}
_UNSAID = re.compile(r"amr-.*|.*-(?:entity|quantity)|have-.*|be-.*|you|i|thing|person|imperative|and")


@dataclass
class Node:
    label: Part
    name: str = ""
    edges: list[tuple[str, "Node"]] = field(default_factory=list)

    def walk(self) -> Iterator["Node"]:
        yield self
        for _, child in self.edges:
            yield from child.walk()


def tree_of(graph: str) -> Node:
    parts = linearise(graph)[::-1]

    def read(is_root: bool = False) -> Node:
        is_open = parts[-1].kind == "open" and parts.pop()
        node = Node(parts.pop())
        while parts and parts[-1].kind == "name":
            node.name = parts.pop().text
        while (is_open or is_root) and parts and (part := parts.pop()).kind == "role":
            node.edges.append((part.text[1:], read()))
        return node

    return read(is_root=True)


def changed(graph: str, change: str, concepts: list[str], stream: random.Random) -> Node | None:
    """The graph with one change of this kind, or None if it allows none. Concepts that no word states are kept."""
    nodes = list((root := tree_of(graph)).walk())
    if change == "role":
        swaps = [
            (node.edges, first, second)
            for node in nodes
            for (first, one), (second, other) in combinations(enumerate(node.edges), 2)
            if one[0] != other[0] and one[0].startswith("ARG") and other[0].startswith("ARG") and one[1] != other[1]
        ]
        if not swaps:
            return None
        edges, first, second = stream.choice(swaps)
        edges[first], edges[second] = (edges[first][0], edges[second][1]), (edges[second][0], edges[first][1])
        return root
    if not (due := [n for n in nodes if (_is_said(n) if change == "concept" else n.label.text.isdigit())]):
        return None
    old = (node := stream.choice(due)).label.text
    others = [c for c in concepts if c not in graph] if change == "concept" else [int(old) + n for n in range(1, 10)]
    node.label = node.label._replace(text=str(stream.choice(others)))
    return root


def _is_said(node: Node) -> bool:
    return node.label.is_word and not (node.name or _UNSAID.fullmatch(node.label.text))


def _word(node: Node) -> str:
    return _CONCEPTS.get(node.label.text) or concept_words(node.label.text)


def as_amr(node: Node) -> Any:
    own = {"concept": node.label.text} | ({"name": node.name} if node.name else {})
    return own | _roles(node, as_amr, {}) if node.name or node.edges else node.label.text


def in_words(node: Node) -> Any:
    own = node.name or _word(node)
    return {"what": own} | _roles(node, in_words, _ROLES) if node.edges else own


def under_concepts(node: Node) -> Any:
    own = node.name or _word(node)
    return {own: _roles(node, under_concepts, _ROLES)} if node.edges else own


def _roles(node: Node, write: Callable[[Node], Any], words: dict[str, str]) -> dict[str, Any]:
    roles: dict[str, list[Any]] = {}
    for role, child in node.edges:
        roles.setdefault(words.get(role, role), []).append(write(child))
    return {role: children if children[1:] else children[0] for role, children in roles.items()}


_FORMS = {"AMR's own roles": as_amr, "Roles as words": in_words, "Concepts as keys": under_concepts}
# How much an answer doubts its text, in log-odds.
_DOUBTS: dict[str, Callable[[Answer], float]] = {
    "worst word": lambda answer: logit(max(token.fault for token in answer.tokens)),
    "least stated value": lambda answer: logit(1 - min(answer.stated.values())),
    "both": lambda answer: _DOUBTS["worst word"](answer) + _DOUBTS["least stated value"](answer),
}


class Case(NamedTuple):
    graph: Node
    text: str
    change: str | None
    is_held_out: bool


def cases_of(rows: list[dict[str, Any]], languages: int) -> Iterator[Case]:
    """Each graph in some of its languages. Few graphs have a number, so those are taken in three times as many."""
    stream, by_id = random.Random(0), dict[str, list[dict[str, Any]]]()
    for row in rows:
        by_id.setdefault(row["id"], []).append(row)
    concepts = sorted({n.label.text for own in by_id.values() for n in tree_of(own[0]["graph"]).walk() if _is_said(n)})
    for number, own in enumerate(by_id.values()):
        has_number = changed(own[0]["graph"], "number", concepts, stream)
        for row in stream.sample(own, min(len(own), languages * (3 if has_number else 1))):
            for change in (None, *_CHANGES):
                if graph := changed(row["graph"], change, concepts, stream) if change else tree_of(row["graph"]):
                    yield Case(graph, row["text"], change, number % 2 == 1)


def accuracies(doubts: list[tuple[Case, float]], threshold: float) -> dict[str, float]:
    """In the balanced accuracy, the true texts count for one half, and the three kinds of change share the other."""
    caught = {kind: fmean(d > threshold for case, d in doubts if case.change == kind) for kind in (None, *_CHANGES)}
    passed = 1 - caught.pop(None)
    return {"passed": passed, **caught, "balanced": (passed + fmean(caught.values())) / 2}


def score(cases: list[Case], doubts: list[float]) -> dict[str, float]:
    pairs = list(zip(cases, doubts, strict=True))
    tuning, held_out = ([pair for pair in pairs if pair[0].is_held_out == half] for half in (False, True))
    tuned, threshold = max((accuracies(tuning, doubt)["balanced"], doubt) for _, doubt in tuning)
    return {"tuned": tuned, "threshold": threshold, "cases": len(held_out), **accuracies(held_out, threshold)}


def publish(report: tables.Report) -> None:
    """Each form has a row, with the measure of doubt that did best on the half for tuning."""
    columns: tables.Columns = {
        "True texts passed": ("passed", tables.percent),
        **{f"Changed {change} caught": (change, tables.percent) for change in _CHANGES},
        "Balanced accuracy": ("balanced", "{:.2f}"),
    }
    rows = []
    for form, scores in report["scores"].items():
        best = max(scores, key=lambda doubt: scores[doubt]["tuned"])
        rows.append({"The graph as a record": form, "Doubt": best} | tables.cells(columns, scores[best]))
    tables.publish("amr-judge", rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--languages", type=int, default=2, help="how many of its 16 each graph is taken in")
    parser.add_argument("--from", dest="folder", type=Path, help="holds a folder for each corpus; no download")
    tables.add_option(parser)
    arguments = parser.parse_args()

    rows = read_massive(arguments.folder and arguments.folder / "amr-massive")["dev"]
    cases, judge = list(cases_of(rows, arguments.languages)), open_judge(None, language_of("de"), torch.device("cpu"))
    if not judge:
        parser.error("this needs a judge")
    scores = {}
    for form, write in _FORMS.items():
        answers = judge.ask([Question(lines.linearise(write(case.graph)), case.text) for case in cases])
        scores[form] = {name: score(cases, list(map(doubt, answers))) for name, doubt in _DOUBTS.items()}
    tables.report(arguments, scores, publish)


if __name__ == "__main__":
    main()
