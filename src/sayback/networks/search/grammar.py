"""Decoding within a finite grammar: the target must be a sequence of given phrases.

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

from sayback.networks.interface import Decoded, Memory, Network, State, Tokens
from sayback.networks.search.beam import beam_search
from sayback.networks.search.targets import Bounds
from sayback.networks.search.unroll import unroll
from sayback.networks.tokens.tokenizer import END, PAD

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

    @cached_property
    def sole(self) -> dict[int, "Node"]:
        """Its child, if it is within a phrase and has just one, which is no slot. Most nodes are such."""
        is_forced = self.ids and len(self.children) == 1 and self.children[0][0] not in self.grammar.slots
        return dict(self.children) if is_forced else {}


class Parse(NamedTuple):
    """A target, as the node at which each of its phrases ends."""

    nodes: Sequence[Node]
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

    def usable(self, allowed: frozenset[int]) -> int:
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

    def beam(
        self, network: Network[Any], sources: Sequence[Run], bounds: Bounds, width: int, length_penalty: float
    ) -> list[Sequence[Node]]:
        """For each source, the nodes of the best target of a beam, or none. The `bounds` must ban PAD."""
        source = Tokens.of(sources, network.device)
        found = beam_search(_Constrained(network, self), source, bounds, width, length_penalty)
        best = (own[0].ids if own and not own[0].truncated else () for own in found)
        return [reduce(_Walk.after, ids, _Walk(self, own)).done for ids, own in zip(best, sources, strict=True)]

    def _safe(self, source: Run) -> int:
        safe = -1
        for token in (token for token in source if token in self.slots and token not in self._alone):
            safe &= reduce(or_, (phrases for tokens, phrases in self._needing.items() if token in tokens), 0)
        return safe


class _Walk:
    """One target's way through the trie. It begins with one of `openers`, which by default are all.

    `options` has the tokens that some usable phrase has next, each with the node that it leads to.
    """

    def __init__(self, grammar: Grammar, source: Run, openers: int = -1) -> None:
        self._grammar = grammar
        self._due = self._allowed = frozenset(token for token in source if token in grammar.slots)
        self._usable = grammar.usable(self._allowed) & openers
        self.done: tuple[Node, ...] = ()
        self.is_finished = False
        self.options: dict[int, Node] = {}
        self._reach(grammar.first)

    def _reach(self, node: Node) -> None:
        if node.sole:
            self.options = node.sole
            return
        allowed, slots, usable = self._allowed, self._grammar.slots, self._usable
        self.options = {
            token: child
            for token, child in node.children
            if child.phrases & usable and (token in allowed or token not in slots)
        }

    def take(self, token: int) -> None:
        node = self.options[token]
        if token in self._allowed:
            self._due -= {token}
            self._allowed -= {token} - self._grammar.repeatable
        if node.ended:
            self.done, self.is_finished = (*self.done, node), not self._due
            node, self._usable = self._grammar.later, self._grammar.usable(self._allowed) if self._due else 0
        if self.is_finished:
            self.options = {}
        else:
            self._reach(node)

    def after(self, token: int) -> "_Walk":
        """A copy that has taken this token, or itself if the token is no option."""
        if token not in self.options:
            return self
        following = object.__new__(_Walk)  # several times as fast as `copy`
        vars(following).update(vars(self))
        following.take(token)
        return following

    def step(self, scores: np.ndarray[Any, Any], row: int) -> int:
        """Take the likeliest option by this row of `scores`. With none, give END."""
        chosen, best = END, -np.inf
        for token in (options := self.options):
            if (score := scores.item(row, token) if len(options) > 1 else 0) > best:
                chosen, best = token, score
        if chosen != END:
            self.take(chosen)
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


class _ConstrainedState(NamedTuple):
    inner: State
    walks: list[_Walk]

    def select(self, rows: Tensor) -> "_ConstrainedState":
        return _ConstrainedState(self.inner.select(rows), [self.walks[row] for row in rows.tolist()])


class _Constrained(Network[_ConstrainedState]):
    """A network for search alone, a step at a time. The probability of all but the grammar's tokens moves to PAD."""

    def __init__(self, network: Network[Any], grammar: Grammar) -> None:
        super().__init__()
        self.network, self._grammar = network, grammar

    def encode(self, source: Tokens, memory: Memory | None = None) -> _ConstrainedState:
        walks = [_Walk(self._grammar, ids) for ids in source.tolist()]
        return _ConstrainedState(self.network.encode(source, memory), walks)

    def decode(
        self, state: _ConstrainedState, previous: Tensor, *, attention: bool = False
    ) -> Decoded[_ConstrainedState]:
        decoded = self.network.decode(state.inner, previous)
        walks = list(map(_Walk.after, state.walks, previous[:, 0].tolist()))
        scores = decoded.logits[:, 0].log_softmax(dim=-1)  # [B, V]
        width = scores.shape[1]
        places = [row * width + token for row, walk in enumerate(walks) for token in walk.options]
        places += [row * width + END for row, walk in enumerate(walks) if walk.is_finished]
        index = torch.tensor(places, dtype=torch.long, device=scores.device)
        allowed, kept = scores.view(-1)[index], torch.full_like(scores, -torch.inf)
        kept.view(-1)[index] = allowed
        mass = scores.new_zeros(len(walks)).index_add_(0, index // width, allowed.exp())
        kept[:, PAD] = (1 - mass).clamp(min=0).log()
        return Decoded(kept[:, None], _ConstrainedState(decoded.state, walks), None)
