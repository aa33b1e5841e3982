"""Linearising a graph: select its most informative parts within a token budget, and list them breadth first."""

import heapq
from collections import deque
from collections.abc import Callable, Iterator
from math import sqrt
from typing import NamedTuple

from sayback.longform.knowledge import Edge, Graph, Node
from sayback.text.language import ENGLISH
from sayback.text.passages import content_words

_EDGE_WORTH = 3.0  # the factor by which an edge is preferred to a bare phrase, since it also states a relation


class Piece(NamedTuple):
    """A stretch of the linearised graph, with its weight and its document's rank. Both are 0 for punctuation."""

    text: str
    weight: int = 0
    rank: int = 0


def linearise(graph: Graph, budget: int, length: Callable[[str], int]) -> list[Piece]:
    """Linearise the graph in at most `budget` tokens, as counted by `length`.

    Each subject appears once, followed by all its edges. Noun phrases that were selected alone come last.
    """
    edges, phrases = _select(graph, budget, length)
    pieces = []
    for subject, own in breadth_first(edges):
        pieces.append(_named(subject))
        for at, edge in enumerate(own, 1):
            predicate = Piece(f" {edge.predicate}", edge.weight, edge.rank)
            pieces += [predicate, _named(edge.object), Piece("." if at == len(own) else ";")]
    return pieces + [piece for node in phrases for piece in (_named(node), Piece(","))]


def _named(node: Node) -> Piece:
    return Piece(f" {node.name}", node.weight, node.rank)


def _select(graph: Graph, budget: int, length: Callable[[str], int]) -> tuple[list[Edge], list[Node]]:
    """Greedily select the edges and nodes whose new words have the most importance per token."""
    parts: list[Edge | Node] = [*graph.edges, *graph.nodes]
    said, subjects, chosen = set[str](), set[Node](), list[Edge | Node]()

    def words(part: Edge | Node) -> str:
        if isinstance(part, Node):
            return f" {part.name},"
        subject = "" if part.subject in subjects else f" {part.subject.name}"
        return f"{subject} {part.predicate} {part.object.name};"

    def worth(part: Edge | Node) -> float:
        new = (word for word in dict.fromkeys(content_words(words(part))) if word not in said)
        gain = sum(graph.importance.get(ENGLISH.stem(word), 0) for word in new)
        return gain * sqrt(part.relevance) * (_EDGE_WORTH if isinstance(part, Edge) else 1) / (len(words(part)) / 4 + 2)

    waiting = [(-worth(part), at) for at, part in enumerate(parts)]
    heapq.heapify(waiting)
    while waiting and budget > 1:
        _, at = heapq.heappop(waiting)
        part = parts[at]
        if not (now := worth(part)):
            continue
        if waiting and now < -waiting[0][0]:
            heapq.heappush(waiting, (-now, at))
        elif (cost := length(words(part)[:-1]) + 1) <= budget:
            budget -= cost
            said.update(content_words(words(part)))
            chosen.append(part)
            if isinstance(part, Edge):
                subjects.add(part.subject)
    return [part for part in chosen if isinstance(part, Edge)], [part for part in chosen if isinstance(part, Node)]


def breadth_first(edges: list[Edge]) -> Iterator[tuple[Node, list[Edge]]]:
    """Yield each subject with its outgoing edges, breadth first from the heaviest node."""
    leaving: dict[Node, list[Edge]] = {}
    for edge in sorted(edges, key=lambda edge: -edge.weight):
        leaving.setdefault(edge.subject, []).append(edge)
    for start in sorted(leaving, key=lambda node: (-node.weight, -len(leaving[node]))):
        queue = deque([start])
        while queue:
            if own := leaving.pop(node := queue.popleft(), None):
                yield node, own
                queue.extend(edge.object for edge in own)
