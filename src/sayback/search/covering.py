"""Holding any network to its source: a target must repeat each of the source's marks, and may have no other."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from sayback.networks.checklist import Checklist
from sayback.networks.interface import Decoded, Memory, Network, State, Tokens
from sayback.tokens.tokenizer import END, PAD


@dataclass(frozen=True)
class CoveringState:
    inner: State
    checklist: Checklist

    def select(self, rows: Tensor) -> "CoveringState":
        return CoveringState(self.inner.select(rows), self.checklist.select(rows))


class Covering(Network[CoveringState]):
    """Each mark comes once, unless it is `repeatable`. What is ruled out has its probability moved to PAD."""

    def __init__(self, network: Network[Any], marks: Collection[int], repeatable: Collection[int] = ()) -> None:
        super().__init__()
        self.network = network
        self._marks = torch.tensor(sorted(marks), dtype=torch.long, device=network.device)
        self._repeatable = torch.tensor(sorted(repeatable), dtype=torch.long, device=network.device)

    def encode(self, source: Tokens, memory: Memory | None = None) -> CoveringState:
        return CoveringState(self.network.encode(source, memory), Checklist.of(source))

    def decode(self, state: CoveringState, previous: Tensor, *, attention: bool = False) -> Decoded[CoveringState]:
        decoded = self.network.decode(state.inner, previous, attention=attention)
        ids = state.checklist.ids[:, None]  # [B, 1, S]
        pending, checklist = state.checklist.tick(previous)  # [B, T, S]
        due = pending & torch.isin(ids, self._marks)
        allowed = torch.where(due | torch.isin(ids, self._repeatable), ids, PAD)
        ruled_out = torch.zeros_like(decoded.logits, dtype=torch.bool).index_fill_(2, self._marks, True)
        ruled_out.scatter_(2, allowed, False)
        ruled_out[..., END], ruled_out[..., PAD] = due.any(dim=-1), True
        logits = decoded.logits.masked_fill(ruled_out, -torch.inf)
        logits[..., PAD] = decoded.logits.masked_fill(~ruled_out, -torch.inf).logsumexp(dim=-1)
        return Decoded(logits, CoveringState(decoded.state, checklist), decoded.attention)
