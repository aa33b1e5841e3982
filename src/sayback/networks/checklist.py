"""A checklist of the source tokens that a decoder has not yet output."""

from typing import NamedTuple

from torch import Tensor

from sayback.networks.interface import Tokens


class Checklist(NamedTuple):
    ids: Tensor  # [B, S]
    pending: Tensor  # [B, S]

    @classmethod
    def of(cls, source: Tokens) -> "Checklist":
        return cls(source.hard, source.mask)

    def select(self, rows: Tensor) -> "Checklist":
        return Checklist(self.ids[rows], self.pending[rows])

    def tick(self, previous: Tensor) -> tuple[Tensor, "Checklist"]:
        """Tick off the `previous` [B, T] tokens. Return what is pending after each, [B, T, S], and the final list."""
        pending = self.pending[:, None] & ~so_far(previous[:, :, None] == self.ids[:, None])
        return pending, Checklist(self.ids, pending[:, -1])


def so_far(happens: Tensor) -> Tensor:
    """A cumulative "or" over the steps of [B, T, N]: whether each event has happened at this step or before."""
    return happens if happens.shape[1] == 1 else happens.cumsum(dim=1) > 0
