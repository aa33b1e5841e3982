"""Greedy decoding within a finite grammar: the target must be a sequence of given phrases.

A phrase is a row of parts, and a part is a choice among runs of tokens. With words for tokens:

    [It is]  [a | an]  [<food:Thai> Thai | <food:Indian> Indian]  [place .]

Each of the source's slot tokens must come once, as under `SlotConstraints`. A set of phrases is an integer's bits.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import or_
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from sayback.networks.interface import Network, Tokens
from sayback.networks.search.targets import Bounds
from sayback.networks.search.unroll import unroll
from sayback.networks.tokens.tokenizer import END

Run = Sequence[int]
Phrase = Sequence[Sequence[Run]]

_MOST_NODES = 100_000  # kept between searches


class _Place(NamedTuple):
    phrase: int
    part: int  # the next to begin
    rest: Run  # of the part before it


@dataclass(eq=False)
class Node:
    """A node of a trie of the phrases, whose children are made when they are first needed."""

    grammar: "Grammar"
    ids: tuple[int, ...]  # the tokens that lead to it
    places: list[_Place]
    phrases: int = field(init=False)  # those that begin with these tokens
    ended: list[int] = field(init=False)  # the numbers of those that end here

    def __post_init__(self) -> None:
        self.phrases = sum({1 << place.phrase for place in self.places})
        every = self.grammar.phrases
        self.ended = [at for at, part, rest in self.places if not rest and part == len(every[at])]
        self.grammar.nodes += 1

    @cached_property
    def children(self) -> list[tuple[int, "Node"]]:
        following: dict[int, list[_Place]] = {}
        for at, part, rest in self.places:
            for run in [rest] if rest else self.grammar.phrases[at][part]:
                following.setdefault(run[0], []).append(_Place(at, part + (not rest), run[1:]))
        return [(token, Node(self.grammar, (*self.ids, token), places)) for token, places in following.items()]


class Parse(NamedTuple):
    """A target, as the node at which each of its phrases ends."""

    nodes: list[Node]
    regret: float  # the log-probability that its tokens lost against the likeliest token of each step


class Grammar:
    """The first `openers` of the `phrases` may only begin a target, and the others only go on with one.

    `slots` are all the slot tokens, and `repeatable` those that may come more than once.
    """

    def __init__(
        self, phrases: Sequence[Phrase], openers: int, slots: Collection[int], repeatable: Collection[int]
    ) -> None:
        self.phrases, self._openers, self.slots, self.repeatable = phrases, openers, slots, frozenset(repeatable)
        self._needing: dict[frozenset[int], int] = {}  # from some slot tokens to the phrases that need one of them
        for at, phrase in enumerate(phrases):
            for part in (part for part in phrase if part[0][0] in slots):
                tokens = frozenset(run[0] for run in part)
                self._needing[tokens] = self._needing.get(tokens, 0) | 1 << at
        self._alone = {  # the slot tokens that a later phrase has with no other
            run[0]
            for phrase in phrases[openers:]
            if len(parts := [part for part in phrase if part[0][0] in slots and part[0][0] not in repeatable]) == 1
            for run in parts[0]
        }
        self._plant()

    def _plant(self) -> None:
        self.nodes, places = 0, [_Place(at, 0, ()) for at in range(len(self.phrases))]
        self.first, self.later = Node(self, (), places[: self._openers]), Node(self, (), places[self._openers :])

    def usable(self, allowed: set[int]) -> int:
        """The phrases that need no slot token but the `allowed` ones."""
        barred = 0
        for tokens, phrases in self._needing.items():
            if tokens.isdisjoint(allowed):
                barred |= phrases
        return ~barred

    def greedy(self, network: Network[Any], sources: Sequence[Run], bounds: Bounds) -> list[Parse | None]:
        """For each source, the greedy target, or None if no phrase was left for some slot.

        Such a source is tried again, with a first phrase that has every slot that could not be added alone later.
        """
        if self.nodes > _MOST_NODES:
            self._plant()
        parses = _walk(network, sources, [_Walk(self, source) for source in sources], bounds)
        if stuck := [at for at, parse in enumerate(parses) if parse is None]:
            walks = [_Walk(self, sources[at], self._safe(sources[at])) for at in stuck]
            for at, parse in zip(stuck, _walk(network, [sources[at] for at in stuck], walks, bounds), strict=True):
                parses[at] = parse
        return parses

    def _safe(self, source: Run) -> int:
        safe = -1
        for token in (token for token in source if token in self.slots and token not in self._alone):
            safe &= reduce(or_, (phrases for tokens, phrases in self._needing.items() if token in tokens), 0)
        return safe


class _Walk:
    """One target's way through the trie. It begins with one of `openers`, which by default are all."""

    def __init__(self, grammar: Grammar, source: Run, openers: int = -1) -> None:
        self._grammar, self._node, self._slots = grammar, grammar.first, grammar.slots
        self._due = {token for token in source if token in grammar.slots}
        self._allowed = set(self._due)
        self._usable = grammar.usable(self._allowed) & openers
        self.done: list[Node] = []
        self.is_finished = False

    def step(self, scores: np.ndarray[Any, Any], row: int) -> int:
        """Take the likeliest token that some usable phrase has next, or else END."""
        if self._node.ended:
            self.done.append(self._node)
            if not self._due:
                self.is_finished = True
                return END
            self._node, self._usable = self._grammar.later, self._grammar.usable(self._allowed)
        chosen, best = END, -np.inf
        for token, child in self._node.children:
            is_allowed = token in self._allowed or token not in self._slots
            if is_allowed and child.phrases & self._usable and (score := scores.item(row, token)) > best:
                chosen, best, self._node = token, score, child
        if chosen in self._slots:
            self._due.discard(chosen)
            if chosen not in self._grammar.repeatable:
                self._allowed.remove(chosen)
        return chosen


@torch.inference_mode()
def _walk(network: Network[Any], sources: Sequence[Run], walks: list[_Walk], bounds: Bounds) -> list[Parse | None]:
    regrets = np.zeros(len(walks))

    def choose(log_probabilities: Tensor, rows: Tensor) -> Tensor:
        scores, numbers = log_probabilities.cpu().numpy(), rows.tolist()
        tokens = np.array([walks[number].step(scores, row) for row, number in enumerate(numbers)])
        regrets[numbers] += scores.max(axis=1) - scores[np.arange(len(tokens)), tokens]
        return torch.from_numpy(tokens).to(rows.device)

    unroll(network, network.encode(Tokens.of(sources, network.device)), len(sources), bounds, choose)
    found = zip(walks, regrets.tolist(), strict=True)
    return [Parse(walk.done, regret) if walk.is_finished else None for walk, regret in found]
