"""Leaning any network towards the words of a given sentence."""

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

    def select(self, rows: Tensor) -> "LeaningState":
        return LeaningState(self.inner.select(rows), self.checklist.select(rows))


class Leaning(Network[LeaningState]):
    """An unsaid token of a row's sentence has `bonus` added to its logit, and the next in order twice that."""

    def __init__(self, network: Network[Any], sentences: Tokens, bonus: float) -> None:
        super().__init__()
        self.network, self._sentences, self._bonus = network, sentences, bonus

    def encode(self, source: Tokens, memory: Memory | None = None) -> LeaningState:
        return LeaningState(self.network.encode(source, memory), Checklist.of(self._sentences))

    def decode(self, state: LeaningState, previous: Tensor, *, attention: bool = False) -> Decoded[LeaningState]:
        decoded = self.network.decode(state.inner, previous, attention=attention)
        pending, checklist = state.checklist.tick(previous)  # [B, T, S]
        ids = checklist.ids[:, None].expand_as(pending)
        follows = (previous[..., None] == pad(ids, (1, -1), value=PAD)) & (ids != PAD)
        bonuses = self._bonus * torch.where(follows, 2.0, pending.float())
        logits = decoded.logits + torch.zeros_like(decoded.logits).scatter_reduce_(2, ids, bonuses, "amax")
        return Decoded(logits, LeaningState(decoded.state, checklist), decoded.attention)
