"""What search may produce, and what it returns."""

from dataclasses import dataclass

import torch
from torch import Tensor

from sayback.networks.tokens.tokenizer import END

HEADROOM = 1.25  # a target may be this much longer than the longest in training


@dataclass(frozen=True)
class Bounds:
    """The limits on a target: its length, and the ids that it may not have."""

    max_length: int  # tokens, END included
    banned: tuple[int, ...] = ()

    def restrict(self, logits: Tensor) -> Tensor:
        """Set the banned tokens to -inf.

        Search applies this after the softmax, so a hypothesis loses the probability that it gave to banned tokens.
        """
        banned = torch.tensor(self.banned, dtype=torch.long, device=logits.device)
        return logits.index_fill(-1, banned, -torch.inf)


@dataclass(frozen=True)
class Hypothesis:
    """A decoded target. Its ids have no START, and end with END unless it reached the length limit."""

    ids: list[int]
    log_probability: float

    @property
    def truncated(self) -> bool:
        return self.ids[-1] != END
