"""Leaning any network towards telling a given sentence."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from sayback.networks.checklist import Checklist
from sayback.networks.interface import Decoded, Memory, Network, State, Tokens
from sayback.tokens.tokenizer import PAD


@dataclass(frozen=True)
class LeaningState:
    inner: State
    checklist: Checklist
    step: int = 0

    def select(self, rows: Tensor) -> "LeaningState":
        return LeaningState(self.inner.select(rows), self.checklist.select(rows), self.step)


class Leaning(Network[LeaningState]):
    """After a `free` start, each unsaid token of a row's sentence has `bonus` added to its logit, and the
    next in order twice that. It decodes a step at a time.
    """

    def __init__(self, network: Network[Any], sentences: Tokens, bonus: float, free: int) -> None:
        super().__init__()
        self.network, self._sentences, self._bonus, self._free = network, sentences, bonus, free

    def encode(self, source: Tokens, memory: Memory | None = None) -> LeaningState:
        return LeaningState(self.network.encode(source, memory), Checklist.of(self._sentences))

    def decode(self, state: LeaningState, previous: Tensor, *, attention: bool = False) -> Decoded[LeaningState]:
        decoded = self.network.decode(state.inner, previous, attention=attention)
        _, checklist = state.checklist.tick(previous)
        logits, (ids, pending) = decoded.logits[:, 0], checklist  # [B, V], [B, S]
        if state.step >= self._free:
            bonuses = self._bonus * pending.float() * (1 + (previous == pad(ids, (1, -1), value=PAD)))
            logits = logits + torch.zeros_like(logits).scatter_reduce_(1, ids, bonuses, "amax")
        return Decoded(logits[:, None], LeaningState(decoded.state, checklist, state.step + 1), decoded.attention)
