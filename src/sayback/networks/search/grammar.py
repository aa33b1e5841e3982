"""Decoding within a finite grammar: the target must be a sequence of given phrases.

A phrase is a row of parts, and a part is a choice among runs of tokens. With words for tokens:

    [It is]  [a | an]  [<food:Thai> Thai | <food:Indian> Indian]  [place .]

Each of the source's slot tokens must come once, as under `SlotConstraints`. A set of phrases is an integer's bits.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, reduce
from operator import or_
from typing import Any, NamedTuple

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
_MOST_SETS = 4096  # of slots that are left after a phrase, whose usable phrases are kept
_MARGIN = 2.0  # a beam drops what is this far behind its best, in log-probability. Tuned on E2E's development set


class _Place(NamedTuple):
    phrase: int
    part: int  # the next to begin
    rest: Run  # of the part before it


@dataclass(eq=False)
class TrieNode:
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
    def children(self) -> dict[int, "TrieNode"]:
        following: dict[int, list[_Place]] = {}
        for at, part, rest in self.places:
            for run in [rest] if rest else self.grammar.phrases[at][part]:
                following.setdefault(run[0], []).append(_Place(at, part + (not rest), run[1:]))
        return {token: TrieNode(self.grammar, (*self.ids, token), places) for token, places in following.items()}


Parse = Sequence[TrieNode]  # a target, as the node at which each of its phrases ends; empty if none was found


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
        self.first, self.later = (
            TrieNode(self, (), places[: self._openers]),
            TrieNode(self, (), places[self._openers :]),
        )
        self.usable = lru_cache(_MOST_SETS)(self._usable)

    def _usable(self, allowed: frozenset[int]) -> int:
        """The phrases that need no slot token but the `allowed` ones."""
        barred = 0
        for tokens, phrases in self._needing.items():
            if tokens.isdisjoint(allowed):
                barred |= phrases
        return ~barred

    def greedy(
        self, network: Network[Any], sources: Sequence[Run], bounds: Bounds, most_regret: float, *, safe: bool = False
    ) -> list[Parse]:
        """For each source, the greedy target. There is none if no phrase was left for some slot.

        A target is given up once its regret exceeds `most_regret`. That is the log-probability which its tokens have
        lost against the likeliest token of each step. If `safe`, the first phrase must have every slot that could not
        be added alone later.
        """
        if self.nodes > _MOST_NODES:
            self._plant()
        walks = [self.start(source, self._safe(source) if safe else -1) for source in sources]
        return _greedy(network, sources, walks, bounds, most_regret)

    def beam(
        self, network: Network[Any], sources: Sequence[Run], bounds: Bounds, width: int, length_penalty: float
    ) -> list[Parse]:
        """For each source, the best target of a beam. The `bounds` must ban PAD."""
        source = Tokens.of(sources, network.device)
        found = beam_search(_Constrained(network, self), source, bounds, width, length_penalty, _MARGIN)
        best = (own[0].ids if own and not own[0].truncated else () for own in found)
        return [reduce(_Walk.after, ids, self.start(own)).done for ids, own in zip(best, sources, strict=True)]

    def start(self, source: Run, openers: int = -1) -> "_Walk":
        """A walk that begins with one of `openers`, which by default are all."""
        slots = frozenset(token for token in source if token in self.slots)
        return _Walk(self.first, slots, slots, self._usable(slots) & openers, ())

    def _safe(self, source: Run) -> int:
        safe = -1
        for token in (token for token in source if token in self.slots and token not in self._alone):
            safe &= reduce(or_, (phrases for tokens, phrases in self._needing.items() if token in tokens), 0)
        return safe


class _Walk(NamedTuple):
    """One target's way through the trie."""

    node: TrieNode
    due: frozenset[int]  # the slot tokens that have yet to come
    allowed: frozenset[int]  # those, and any that may come again
    usable: int  # the phrases that could be begun when this one was; none once the target is whole
    done: tuple[TrieNode, ...]

    @property
    def is_finished(self) -> bool:
        return bool(self.done) and not self.due and not self.node.ids

    def options(self) -> list[int]:
        """The tokens that some usable phrase has next."""
        node, _, allowed, usable, _ = self
        if not usable and self.is_finished:
            return [END]
        slots = node.grammar.slots
        return [
            token
            for token, child in node.children.items()
            if (token in allowed or token not in slots) and child.phrases & usable
        ]

    def after(self, token: int) -> "_Walk":
        """The walk once it has taken this token, or itself if the token is no option."""
        node, due, allowed, usable, done = self  # this runs for each token of each text, hence `tuple.__new__` below
        grammar, child = node.grammar, node.children.get(token)
        if child is None or not child.phrases & usable:
            return self
        if token in allowed:
            due, allowed = due - {token}, allowed if token in grammar.repeatable else allowed - {token}
        elif token in grammar.slots:
            return self
        if child.ended:
            return _Walk(grammar.later, due, allowed, grammar.usable(allowed) if due else 0, (*done, child))
        return tuple.__new__(_Walk, (child, due, allowed, usable, done))


@torch.inference_mode()
def _greedy(
    network: Network[Any], sources: Sequence[Run], walks: list[_Walk], bounds: Bounds, most_regret: float
) -> list[Parse]:
    regrets = [0.0] * len(walks)

    def choose(log_probabilities: Tensor, rows: Tensor) -> Tensor:
        scores = log_probabilities.cpu().numpy()
        tokens = scores.argmax(axis=1).tolist()
        for row, at in enumerate(rows.tolist()):
            walk, likeliest = walks[at], tokens[row]
            walks[at] = walk.after(likeliest)
            if walks[at] is walk:
                token = max(walk.options(), key=scores[row].item, default=END)
                regrets[at] += scores.item(row, likeliest) - scores.item(row, token)
                walks[at], tokens[row] = walk.after(token), token if regrets[at] <= most_regret else END
        return torch.tensor(tokens, device=rows.device)

    unroll(network, network.encode(Tokens.of(sources, network.device)), len(sources), bounds, choose)
    found = zip(walks, regrets, strict=True)
    return [walk.done if walk.is_finished and regret <= most_regret else () for walk, regret in found]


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
        walks = list(map(self._grammar.start, source.tolist()))
        return _ConstrainedState(self.network.encode(source, memory), walks)

    def decode(
        self, state: _ConstrainedState, previous: Tensor, *, attention: bool = False
    ) -> Decoded[_ConstrainedState]:
        decoded = self.network.decode(state.inner, previous)
        walks = list(map(_Walk.after, state.walks, previous[:, 0].tolist()))
        scores = decoded.logits[:, 0].log_softmax(dim=-1)  # [B, V]
        width = scores.shape[1]
        places = [row * width + token for row, walk in enumerate(walks) for token in walk.options()]
        index = torch.tensor(places, dtype=torch.long, device=scores.device)
        allowed, kept = scores.view(-1)[index], torch.full_like(scores, -torch.inf)
        kept.view(-1)[index] = allowed
        mass = scores.new_zeros(len(walks)).index_add_(0, index // width, allowed.exp())
        kept[:, PAD] = (1 - mass).clamp(min=0).log()
        return Decoded(kept[:, None], _ConstrainedState(decoded.state, walks), None)
