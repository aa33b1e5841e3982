"""A decoding constraint that allows only known names and numbers, such as those in the source documents."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import regex
import torch
from torch import Tensor

from sayback.networks.interface import Decoded, Memory, Network, State, Tokens

WORD = regex.compile(r"\d+|\p{L}+")
_BETWEEN = regex.compile(r"[^\p{L}\d]|(?<=\d)(?=\p{L})|(?<=\p{L})(?=\d)")


@dataclass(frozen=True)
class KnownWordsState:
    inner: State
    begun: list[str]  # each row's last word, so far

    def select(self, rows: Tensor) -> "KnownWordsState":
        return KnownWordsState(self.inner.select(rows), [self.begun[row] for row in rows.tolist()])


class KnownWords(Network[KnownWordsState]):
    """Requires each word that starts with a capital or a digit to be in `words`. Decode one step at a time.

    `pieces` has each token's spelling. A token with an empty spelling, such as END, ends a word.
    """

    def __init__(self, network: Network[Any], pieces: Sequence[str], words: Iterable[str]) -> None:
        super().__init__()
        self.network, self._pieces, self._words = network, [piece or " " for piece in pieces], sorted(set(words))
        self._by_start: dict[str, list[int]] = {}
        for token, piece in enumerate(self._pieces):
            self._by_start.setdefault(piece[0], []).append(token)
        self._banned = cache(self._ban)

    def encode(self, source: Tokens, memory: Memory | None = None) -> KnownWordsState:
        return KnownWordsState(self.network.encode(source, memory), [""] * len(source.ids))

    def decode(self, state: KnownWordsState, previous: Tensor, *, attention: bool = False) -> Decoded[KnownWordsState]:
        decoded = self.network.decode(state.inner, previous, attention=attention)
        added = (self._pieces[token] for token in previous[:, -1].tolist())
        begun = [_BETWEEN.split(word + piece)[-1] for word, piece in zip(state.begun, added, strict=True)]
        banned = torch.stack([self._banned("a" if word[:1].islower() else word) for word in begun])  # [B, V]
        logits = decoded.logits.masked_fill(banned[:, None], -torch.inf)
        is_stuck = logits.isneginf().all(dim=-1, keepdim=True)  # where another constraint bans all that is left
        logits = torch.where(is_stuck, decoded.logits, logits)
        return Decoded(logits, KnownWordsState(decoded.state, begun), decoded.attention)

    def _ban(self, begun: str) -> Tensor:
        """[V]: the tokens banned after the partial word `begun`.

        A piece either continues that word, or ends it and is then treated as if it followed a space.
        """
        if not begun:
            return torch.tensor([not self._allows(piece) for piece in self._pieces], device=self.network.device)
        banned = self._banned("").clone() if self._allows(f"{begun} ") else torch.ones_like(self._banned(""))
        for start, tokens in self._by_start.items():
            if len(_BETWEEN.split(begun[-1] + start)) == 1:
                may_go_on = self._allows(begun + start)
                own = [not (may_go_on and self._allows(begun + self._pieces[token])) for token in tokens]
                banned[tokens] = torch.tensor(own, device=banned.device)
        return banned

    def _allows(self, text: str) -> bool:
        *whole, begun = _BETWEEN.split(text)
        is_known = all(_is_free(word) or self._next(word) == word for word in whole)
        return is_known and (_is_free(begun) or self._next(begun).startswith(begun))

    def _next(self, start: str) -> str:
        at = bisect_left(self._words, start)
        return self._words[at] if at < len(self._words) else ""


def _is_free(word: str) -> bool:
    return not (word[:1].isupper() or word[:1].isdigit())
