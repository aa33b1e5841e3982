"""Add a logit bonus to the tokens of a retrieved sentence that the output has not used yet."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import pad

from sayback.networks.checklist import Checklist
from sayback.networks.interface import Decoded, Memory, Network, State, Tokens
from sayback.networks.tokens.tokenizer import PAD


@dataclass(frozen=True)
class LogitBiasState:
    inner: State
    checklist: Checklist
    is_on: Tensor  # [B, 1]: whether the output has reached its first pause

    def select(self, rows: Tensor) -> "LogitBiasState":
        return LogitBiasState(self.inner.select(rows), self.checklist.select(rows), self.is_on[rows])


class LogitBias(Network[LogitBiasState]):
    """Wraps a network, and adds `bonus` to the logit of each token of a row's sentence that is not yet in the output.

    The token that comes next in the sentence gets twice the bonus. The bias starts after the output's first pause, such
    as a comma; `pauses` [V] flags those tokens. Starting within a clause would splice two clauses together. `decode`
    takes one step at a time.
    """

    def __init__(self, network: Network[Any], sentences: Tokens, bonus: float, pauses: Tensor) -> None:
        super().__init__()
        self.network, self._sentences, self._bonus = network, sentences, bonus
        self._pauses = pauses.to(network.device)

    def encode(self, source: Tokens, memory: Memory | None = None) -> LogitBiasState:
        is_on = torch.zeros_like(source.mask[:, :1])
        return LogitBiasState(self.network.encode(source, memory), Checklist.of(self._sentences), is_on)

    def decode(self, state: LogitBiasState, previous: Tensor, *, attention: bool = False) -> Decoded[LogitBiasState]:
        decoded = self.network.decode(state.inner, previous, attention=attention)
        _, checklist = state.checklist.tick(previous)
        logits, (ids, pending) = decoded.logits[:, 0], checklist  # [B, V], [B, S]
        is_next = previous == pad(ids, (1, -1), value=PAD)
        is_next[:, :1] = self._pauses[previous]
        is_on = state.is_on | is_next[:, :1]
        bonuses = self._bonus * (pending & is_on).float() * (1 + is_next)
        logits = logits + torch.zeros_like(logits).scatter_reduce_(1, ids, bonuses, "amax")
        return Decoded(logits[:, None], LogitBiasState(decoded.state, checklist, is_on), decoded.attention)
