"""Which of a source's tokens a decoder has not yet repeated."""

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
        """What is pending after each of the `previous` [B, T] tokens, as [B, T, S], and the list after the last."""
        pending = self.pending[:, None] & ~so_far(previous[:, :, None] == self.ids[:, None])
        return pending, Checklist(self.ids, pending[:, -1])


def so_far(happens: Tensor) -> Tensor:
    """[B, T, N]: whether each has happened at this step or before."""
    return happens if happens.shape[1] == 1 else happens.cumsum(dim=1) > 0
