"""Parsing AMR graphs in PENMAN notation, and simplifying and linearising them."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from babel.dates import get_month_names

from sayback import limits
from sayback.amr.extra import library
from sayback.errors import SaybackError, excerpt

_REMEDY = "Write it like (w / want-01 :ARG0 (b / boy))."
_BRACKET_OR_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*+"|[()"]')
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\\n]|\\.)*+"?)|(?<![^\s)])#.*')
_ARG_OF = re.compile(r":ARG\d-of")
_NUMBER = re.compile(r"[+-]?\d[\d.,:/]*")


class Part(NamedTuple):
    """One token of a linearised graph."""

    kind: Literal["concept", "role", "name", "number", "open", "close"]
    text: str
    depth: int  # 0 at the root
    branch: int  # which of the root's edges it lies under, counted from 1

    @property
    def is_word(self) -> bool:
        """Whether it is a concept that a word can stand for, unlike the "-" of `:polarity -`."""
        return self.kind == "concept" and self.text not in ("-", "+")


def linearise(graph: str) -> list[Part]:
    """Linearise a PENMAN graph depth first, without variables, sense numbers and wiki links.

    A re-entrant node is repeated as its concept alone.

    >>> parts = linearise('(w / want-01 :ARG0 (p / person :name (n / name :op1 "Ada")) :ARG1 (g / go-02 :ARG0 p))')
    >>> " ".join(part.text for part in parts)
    'want :ARG0 person Ada :ARG1 ( go :ARG0 person )'
    """
    tree = parse_tree(graph)
    concepts: dict[str, str] = {}
    recalled = {_bare(t) for _, edges in tree.nodes() for role, t in edges if role != "/" and isinstance(t, str)}
    inverted = {t[0] if isinstance(t, tuple) else t for _, edges in tree.nodes() for r, t in edges if _ARG_OF.match(r)}
    for variable, edges in tree.nodes():
        concept = _concept(variable, edges, variable in inverted)
        if concepts.setdefault(variable, concept) != concept and variable in recalled:
            raise SaybackError(f"two nodes are called {excerpt(variable)}", "Rename one.")
    return list(_parts(tree.node, concepts, inverted, 0, 0))


def parse_tree(graph: str) -> Any:
    """Parse one PENMAN graph into a `penman.Tree`."""
    graph = without_comments(graph)
    _require_one_graph(graph.strip())
    penman = library("penman")
    try:
        return penman.parse(graph)
    except penman.DecodeError as error:
        raise SaybackError(f"the graph is not PENMAN ({error.message}, in its line {error.lineno})", _REMEDY) from None


def without_comments(graph: str) -> str:
    return _STRING_OR_COMMENT.sub(r"\1", graph)


def open_brackets(line: str) -> int:
    """The brackets that a line opens minus those that it closes, outside strings and comments."""
    return sum((found == "(") - (found == ")") for found in _BRACKET_OR_STRING.findall(without_comments(line)))


def name_of(node: Any) -> str | None:
    """The name that a node such as (n / name :op1 "New" :op2 "York") spells, or None for any other node."""
    edges = dict(node[1]) if isinstance(node, tuple) else {}
    concept, _ = edges.pop("/", None), edges.pop(":wiki", None)
    is_spelled = all(role.startswith(":op") and isinstance(word, str) for role, word in edges.items())
    if _bare(concept or "") != "name" or not is_spelled:
        return None
    return " ".join(_constant(edges[role]) for role in sorted(edges, key=lambda role: (len(_bare(role)), role))) or None


def concept_words(concept: str) -> str:
    return concept.replace("-", " ").strip()


def _require_one_graph(graph: str) -> None:
    """Refuse anything but one balanced graph. `penman` itself ignores whatever follows the last bracket."""
    if not graph:
        raise SaybackError("there is no graph", _REMEDY)
    if not graph.startswith("("):
        raise SaybackError(f"the graph does not start with a bracket: {excerpt(graph, 30)}", _REMEDY)
    depth = 0
    for found in _BRACKET_OR_STRING.finditer(graph):
        depth += (found[0] == "(") - (found[0] == ")")
        if found[0] == '"':
            raise SaybackError("a quotation mark in the graph is never closed", "Close it.")
        if depth > limits.NESTING:
            raise SaybackError(f"the graph is more than {limits.NESTING} nodes deep", "Split it.")
        if depth == 0 and (rest := graph[found.end() :].strip()):
            raise SaybackError(f"{excerpt(rest, 30)} follows the graph's last bracket", "Balance the brackets.")
    if depth:
        raise SaybackError(f"the graph lacks {depth} of its closing brackets", "Balance the brackets.")


def _concept(variable: str, edges: list[Any], has_arguments: bool) -> str:
    """A node's concept, without its sense number.

    A suffix from 10 to 89 counts as a sense only in a frame, which is a node with :ARG roles. So covid-19 stays whole.
    """
    if not (concept := dict(edges).get("/")):
        raise SaybackError(f"the node {excerpt(variable)} has no concept", _REMEDY)
    is_frame = has_arguments or any(re.fullmatch(r":ARG\d", _bare(role)) for role, _ in edges)
    return re.sub(r"(?<=.)-\d\d$" if is_frame else r"(?<=.)-[09]\d$", "", _constant(concept))


def _parts(node: Any, concepts: Mapping[str, str], inverted: set[str], depth: int, branch: int) -> Iterator[Part]:
    variable, edges = node
    names = [name for role, target in edges if _bare(role) == ":name" and (name := name_of(target))]
    edges = [(r, t) for r, t in edges if _bare(r) not in ("/", ":wiki") and not (_bare(r) == ":name" and name_of(t))]
    if depth and edges:
        yield Part("open", "(", depth, branch)
    own = name_of(node)
    yield (
        Part("name", own, depth, branch)
        if own
        else Part("concept", _concept(node[0], node[1], variable in inverted), depth, branch)
    )
    yield from (Part("name", name, depth, branch) for name in names)
    for number, (role, target) in enumerate([] if own else edges, 1):
        place = depth + 1, branch or number
        yield Part("role", _bare(role), *place)
        if not target or target[0] is None:
            raise SaybackError(f"the role {role} of {excerpt(variable)} leads nowhere", _REMEDY)
        if isinstance(target, tuple):
            yield from _parts(target, concepts, inverted, *place)
        elif re.fullmatch(r"[a-z]\d*", _bare(target)) and _bare(target) not in concepts:
            raise SaybackError(f"no node is called {excerpt(target)}", "Give it a concept, or quote it.")
        elif _bare(role) == ":month" and re.fullmatch(r"0?[1-9]|1[0-2]", _bare(target)):  # so that it is translated
            yield Part("concept", get_month_names(locale="en")[int(_bare(target))], *place)
        elif _NUMBER.fullmatch(text := _constant(target)):
            yield Part("number", text, *place)
        else:
            yield Part("name", text, *place) if target[0] == '"' else Part("concept", concepts.get(text, text), *place)
    if depth and edges:
        yield Part("close", ")", depth, branch)


def _bare(token: str) -> str:
    """The token without its alignment marker, such as ~e.3."""
    return re.sub(r"~(?:[a-z]\.?)?[\d,]+$", "", token)


def _constant(token: str) -> str:
    token = _bare(token)
    return re.sub(r"\\(.)", r"\1", token[1:-1]) if token.startswith('"') else token
