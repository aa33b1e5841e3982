"""What search may produce, and what it returns."""

from dataclasses import dataclass
from functools import cached_property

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
        """A copy of the logits, with the banned tokens at -inf."""
        return logits.index_fill(-1, self._index.to(logits.device), -torch.inf)

    def log_probabilities(self, logits: Tensor) -> Tensor:
        """For search, with no gradient. The ban follows the softmax, so what a banned token was given is lost."""
        return logits.log_softmax(dim=-1).index_fill_(-1, self._index.to(logits.device), -torch.inf)

    @cached_property
    def _index(self) -> Tensor:
        with torch.inference_mode(False):  # training uses it too
            return torch.tensor(self.banned, dtype=torch.long)


@dataclass(frozen=True)
class Hypothesis:
    """A decoded target. Its ids have no START, and end with END unless it reached the length limit."""

    ids: list[int]
    log_probability: float

    @property
    def truncated(self) -> bool:
        return self.ids[-1] != END
