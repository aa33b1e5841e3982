"""A decoding constraint that blocks repeated n-grams and enforces a minimum length."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from sayback.networks.interface import Decoded, Memory, Network, State, Tokens
from sayback.networks.tokens.tokenizer import END, PAD

_LENIENCE = 4  # a spared token is blocked only if it ends a repeat this many times as long


@dataclass(frozen=True)
class NoRepeatNgramState:
    inner: State
    said: Tensor  # [B, steps so far]

    def select(self, rows: Tensor) -> "NoRepeatNgramState":
        return NoRepeatNgramState(self.inner.select(rows), self.said[rows])


class NoRepeatNgram(Network[NoRepeatNgramState]):
    """Blocks any repeated n-gram of `run` tokens, and END before `shortest` tokens. Decode one step at a time.

    `spared` [V] marks tokens that are blocked only in longer repeats. Banning the rest of a word would only misspell
    it.
    """

    def __init__(self, network: Network[Any], run: int, spared: Tensor, shortest: int = 0) -> None:
        super().__init__()
        self.network, self._shortest = network, shortest
        self._runs = {run: spared.to(network.device), _LENIENCE * run: torch.zeros_like(spared, device=network.device)}

    def encode(self, source: Tokens, memory: Memory | None = None) -> NoRepeatNgramState:
        return NoRepeatNgramState(self.network.encode(source, memory), source.ids[:, :0])

    def decode(
        self, state: NoRepeatNgramState, previous: Tensor, *, attention: bool = False
    ) -> Decoded[NoRepeatNgramState]:
        decoded = self.network.decode(state.inner, previous, attention=attention)
        said, logits = torch.cat([state.said, previous], dim=1), decoded.logits
        for run, spared in self._runs.items():
            if said.shape[1] < run:
                break
            runs = said.unfold(1, run, 1)  # [B, runs, run]
            again = (runs[..., :-1] == said[:, None, 1 - run :]).all(dim=-1) & ~spared[runs[..., -1]]
            logits[:, -1].scatter_(1, runs[..., -1].masked_fill(~again, PAD), -torch.inf)
        if said.shape[1] <= self._shortest:
            logits[:, -1, END] = -torch.inf
        return Decoded(logits, NoRepeatNgramState(decoded.state, said), decoded.attention)
