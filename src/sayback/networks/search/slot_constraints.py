"""A decoding constraint: the target must have each of the source's slot tokens, and no other slot token."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from sayback.networks.checklist import so_far
from sayback.networks.interface import Decoded, Memory, Network, State, Tokens
from sayback.networks.tokens.tokenizer import END, PAD


@dataclass(frozen=True)
class SlotConstraintsState:
    """The columns are the M slot tokens, then END, then PAD."""

    inner: State
    due: Tensor  # [B, M + 2]: the source's slot tokens that have not been output yet
    free: Tensor  # [B, M + 2]: those that may come again

    def select(self, rows: Tensor) -> "SlotConstraintsState":
        return SlotConstraintsState(self.inner.select(rows), self.due[rows], self.free[rows])


class SlotConstraints(Network[SlotConstraintsState]):
    """Wraps a network, so that it outputs each slot token of its source, and END only after them all.

    The probability of the tokens that are ruled out is moved to PAD, so that the others are not renormalised.

    Args:
        network: The network to constrain.
        slot_ids: The ids of all slot tokens.
        repeatable: Those that may come more than once.
    """

    def __init__(self, network: Network[Any], slot_ids: Collection[int], repeatable: Collection[int] = ()) -> None:
        super().__init__()
        self.network = network
        columns = [*sorted(slot_ids), END, PAD]
        self._columns = torch.tensor(columns, device=network.device)
        self._is_slot = torch.tensor([token in slot_ids for token in columns], device=network.device)
        self._is_repeatable = torch.tensor([token in repeatable for token in columns], device=network.device)

    def encode(self, source: Tokens, memory: Memory | None = None) -> SlotConstraintsState:
        due = (source.ids[..., None] == self._columns).any(dim=1) & self._is_slot
        return SlotConstraintsState(self.network.encode(source, memory), due, due & self._is_repeatable)

    def decode(
        self, state: SlotConstraintsState, previous: Tensor, *, attention: bool = False
    ) -> Decoded[SlotConstraintsState]:
        decoded = self.network.decode(state.inner, previous, attention=attention)
        due = state.due[:, None] & ~so_far(previous[..., None] == self._columns)  # [B, T, M + 2]
        allowed = due | state.free[:, None]
        allowed[..., -2] = ~due.any(dim=-1)
        logits = decoded.logits.index_select(2, self._columns)
        kept = logits.masked_fill(~allowed, -torch.inf)
        kept[..., -1] = logits.masked_fill(allowed, -torch.inf).logsumexp(dim=-1)
        following = SlotConstraintsState(decoded.state, due[:, -1], state.free)
        return Decoded(decoded.logits.index_copy(2, self._columns, kept), following, decoded.attention)
