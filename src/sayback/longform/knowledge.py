"""Building a query's local knowledge graph: similar nodes and edges are merged, and irrelevant sentences left out."""

from collections import ChainMap, Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sayback.checking.sources import Citation
from sayback.errors import SaybackError, excerpt
from sayback.longform.extraction import ParsedSentence, Triple
from sayback.longform.merging import Merger, full_names
from sayback.longform.relevance import Rarity
from sayback.text.passages import stems
from sayback.text.words import keys_of

_NEAR = 0.15  # a sentence is near the query if its overlap with it is at least this share of the best overlap
_SHARED = 0.15  # any other sentence is kept if this share of its IDF weight is in words of the near ones
_LINKED = 0.25  # the maximum relevance of a sentence that is kept only for that reason
_IDLE = frozenset("has have had is are was were been also a an the".split())  # noqa: SIM905


@dataclass(eq=False)
class Node:
    """An entity or a noun phrase.

    `weight` counts the sentences that mention it, and `rank` is that of the most relevant document that does, from 1.
    """

    name: str
    weight: int = 0
    rank: int = 0
    relevance: float = 0.0  # of its most relevant sentence


@dataclass(eq=False)
class Edge:
    """A triple, with the sentences that state it. `weight`, `rank` and `relevance` are as for `Node`."""

    subject: Node
    predicate: str
    object: Node
    rank: int
    relevance: float = 0.0
    sources: list[Citation] = field(default_factory=list)

    @property
    def weight(self) -> int:
        return len(self.sources)


@dataclass
class Graph:
    """The knowledge graph of a query's documents. A node without edges is a noun phrase that is in no triple."""

    query: str
    documents: list[str]  # the most relevant first
    nodes: list[Node]  # the heaviest first
    edges: list[Edge]
    importance: dict[str, float]  # of each stem, from the relevance of the sentences that have it
    relevance: dict[Citation, float]  # of each sentence that the graph was built from

    def to_dict(self) -> dict[str, Any]:
        """The graph as the command writes it in JSON."""
        return {
            "query": self.query,
            "documents": self.documents,
            "nodes": [{"name": node.name, "weight": node.weight, "rank": node.rank} for node in self.nodes],
            "edges": [
                {"subject": edge.subject.name, "predicate": edge.predicate, "object": edge.object.name}
                | {"weight": edge.weight, "rank": edge.rank, "sources": [each._asdict() for each in edge.sources]}
                for edge in self.edges
            ],
        }


class _Statement(NamedTuple):
    source: Citation
    is_whole: bool  # whether it is a table's row or a full sentence
    rank: int
    triples: list[Triple]
    names: list[str]  # of its nodes
    stems: list[str]


def require_query(query: str) -> None:
    """Refuse a query that has no content word."""
    if not stems(query):
        raise SaybackError(f"the query {excerpt(query)} names no subject", "Give a title or a question.")


def build_graph(query: str, documents: Sequence[tuple[str, Sequence[ParsedSentence]]]) -> Graph:
    """Build the graph from each document's name and extracted sentences."""
    wanted = set(stems(query))
    stemmed = [[stems(sentence.quote) for sentence in sentences] for _, sentences in documents]
    rarity = Rarity([sentence for document in stemmed for sentence in document])
    nearness = [rarity.similarity(wanted, (stem for each in document for stem in each)) for document in stemmed]
    ranked = [documents[at] for at in sorted(range(len(documents)), key=lambda at: -nearness[at])]
    statements = [each for rank, document in enumerate(ranked, 1) for each in _statements(*document, rank)]
    prose = [each for each in statements if each.is_whole]
    if any(wanted.intersection(each.stems) for each in prose):  # or else fall back on headings and notes
        statements = prose

    merger, nodes, spellings = Merger(rarity), dict[object, Node](), dict[Node, Counter[str]]()
    edges, mentions = dict[object, Edge](), dict[str, dict[int, float]]()
    relevant = list(_relevant(statements, wanted, rarity))
    for statement, relevance in relevant:
        own = {name: nodes.setdefault(merger.node(name), Node(name, 0, statement.rank)) for name in statement.names}
        for node, name in {node: name for name, node in reversed(own.items())}.items():
            node.weight, node.relevance = node.weight + 1, max(node.relevance, relevance)
            spellings.setdefault(node, Counter())[name] += 1
        for subject, predicate, object_ in statement.triples:
            if own[subject] is not own[object_]:
                edge = Edge(own[subject], predicate, own[object_], statement.rank)
                edge = edges.setdefault((edge.subject, _predicate_key(predicate), edge.object), edge)
                edge.relevance = max(edge.relevance, relevance)
                edge.sources += [statement.source] * (statement.source not in edge.sources[-1:])
        for stem in set(statement.stems):
            mentions.setdefault(stem, defaultdict(float))[statement.rank] += relevance
    in_triples = {name for statement in statements for triple in statement.triples for name in triple[::2]}
    for node, counts in spellings.items():
        node.name = max(counts, key=lambda name: (name in in_triples, counts[name]))
    return Graph(
        query,
        [name for name, _ in ranked],
        sorted(nodes.values(), key=lambda node: -node.weight),
        sorted(edges.values(), key=lambda edge: -edge.weight),
        # The square root makes a mention in another document count for more than a repeat in the same one.
        {stem: sum(total**0.5 for total in by_document.values()) for stem, by_document in mentions.items()},
        {statement.source: relevance for statement, relevance in relevant},
    )


def _statements(document: str, sentences: Sequence[ParsedSentence], rank: int) -> Iterator[_Statement]:
    """One document's sentences with their node names, in which a surname is expanded to an earlier full name."""
    known = full_names(name for sentence in sentences for name in sentence.people)
    met: dict[str, str] = {}
    for text, triples, phrases, people, places, lead, is_source, _, is_fragment, _ in sentences:
        met |= {surname: name for surname, name in full_names(people).items() if surname in known}
        full = ChainMap({place: place for place in places}, met)
        triples = [Triple(full.get(s, s), predicate, full.get(o, o)) for s, predicate, o in triples]
        ends = [name for subject, _, object_ in triples for name in (subject, object_)]
        phrases = [full.get(phrase, phrase) for phrase in phrases if stems(phrase)]
        names = [*ends, *(phrase for phrase in phrases if not any(phrase.lower() in end.lower() for end in ends))]
        own_stems = stems(" ".join([lead, text, *ends]))
        yield _Statement(
            Citation(lead + text, document), is_source and not is_fragment, rank, triples, names, own_stems
        )


def _relevant(statements: Sequence[_Statement], query: set[str], rarity: Rarity) -> Iterator[tuple[_Statement, float]]:
    """The statements that overlap the query, or overlap the statements that do, each with its relevance.

    A resolved pronoun counts as its antecedent.
    """
    overlaps = [rarity.mass(query.intersection(statement.stems)) for statement in statements]
    best = max(overlaps, default=0) or 1
    near = (statement for statement, overlap in zip(statements, overlaps, strict=True) if overlap >= _NEAR * best)
    context = {stem for statement in near for stem in statement.stems}
    for statement, overlap in zip(statements, overlaps, strict=True):
        shared = rarity.mass(context.intersection(statement.stems)) / (rarity.mass(set(statement.stems)) or 1)
        if shared >= _SHARED:
            yield statement, max(overlap / best, _LINKED * shared)


def _predicate_key(predicate: str) -> tuple[str, ...]:
    """The key by which predicates are merged: "has won" equals "won", but "was" differs from "is"."""
    keys = keys_of(predicate)
    return tuple(key for key in keys if key not in _IDLE) or keys
