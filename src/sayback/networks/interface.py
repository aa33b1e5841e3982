"""The interface between networks and search or training. Shapes: B batch, S source, T target, V vocabulary."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np
import torch
from torch import Tensor, nn

from sayback.networks.tokens.tokenizer import PAD, START


@dataclass(frozen=True)
class Tokens:
    """A batch of sequences, padded on the right."""

    ids: Tensor  # [B, S]
    lengths: Tensor  # [B]
    soft: Tensor | None = None  # [B, S, V]: soft one-hot rows, read in place of the ids
    straight_through: bool = False  # read the ids going forward, and send their gradient to `soft`
    features: Mapping[str, Tensor] = field(default_factory=dict)  # each [B, S]: an id for each token

    @classmethod
    def of(
        cls, sequences: Sequence[Sequence[int]], device: torch.device | str = "cpu", **features: Sequence[Sequence[int]]
    ) -> "Tokens":
        """Pad sequences of ids into a batch on `device`. Each keyword gives a feature, with one id for each token."""
        lengths = [len(sequence) for sequence in sequences]
        width = max(lengths)
        padded = np.full((len(lengths), width), PAD, dtype=np.int64)  # NumPy reads lists several times as fast
        for row, sequence in zip(padded, sequences, strict=True):
            row[: len(sequence)] = sequence
        named = {name: cls.of(ids, device).ids for name, ids in features.items()}
        return cls(torch.from_numpy(padded).to(device), torch.tensor(lengths, device=device), features=named)

    @property
    def mask(self) -> Tensor:
        """[B, S]: true where there is a token."""
        return torch.arange(self.ids.shape[1], device=self.ids.device) < self.lengths[:, None]

    @property
    def hard(self) -> Tensor:
        """[B, S]: the ids, or the likeliest of each soft row that is read in their place."""
        return self.ids if self.soft is None or self.straight_through else self.soft.argmax(dim=-1)

    def tolist(self) -> list[list[int]]:
        return [ids[:length] for ids, length in zip(self.ids.tolist(), self.lengths.tolist(), strict=True)]

    def select(self, rows: Tensor) -> "Tokens":
        """These rows, padded only to the longest of them."""
        lengths = self.lengths[rows]
        part = rows, slice(int(lengths.max()))
        soft = None if self.soft is None else self.soft[part]
        features = {name: ids[part] for name, ids in self.features.items()}
        return Tokens(self.ids[part], lengths, soft, self.straight_through, features)

    def shifted(self) -> Tensor:
        """[B, S]: the decoder's input for teacher forcing, which is START and then all but the last token."""
        return nn.functional.pad(self.ids[:, :-1], (1, 0), value=START)


class Memory(NamedTuple):
    """Vectors for a decoder to attend to."""

    vectors: Tensor  # [B, M, width]
    mask: Tensor  # [B, M]: true where there is a vector

    def select(self, rows: Tensor) -> "Memory":
        """Keep these `rows` of the batch, in this order."""
        return Memory(self.vectors.index_select(0, rows), self.mask.index_select(0, rows))

    def followed_by(self, more: "Memory | None") -> "Memory":
        """Append the vectors of `more`, if any, to each row's."""
        return self if more is None else Memory(*(torch.cat(parts, dim=1) for parts in zip(self, more, strict=True)))


class State(Protocol):
    """All that a decoder carries from one call to the next."""

    def select(self, rows: Tensor) -> Self:
        """The state of these rows, which may repeat or leave some out."""


S = TypeVar("S", bound=State)


@dataclass(frozen=True)
class Decoded(Generic[S]):
    """What `Network.decode` returns. `state` is the one to go on decoding from."""

    logits: Tensor  # [B, T, V]
    state: S
    attention: Tensor | None  # [B, T, S + M], when asked for
    penalty: Tensor | None = None  # [B, T]: what training adds to each token's loss


class Network(nn.Module, ABC, Generic[S]):
    """The base class of encoder-decoders. It is generic in the type of its decoder's state."""

    width: int  # of the vectors that its decoder attends to

    @abstractmethod
    def encode(self, source: Tokens, memory: Memory | None = None) -> S:
        """The decoder's first state. It attends to the source, followed by any extra `memory`."""

    @abstractmethod
    def decode(self, state: S, previous: Tensor, *, attention: bool = False) -> Decoded[S]:
        """Predict what follows each of the `previous` [B, T] tokens: a whole target, or one step.

        `state` is from `encode` or from the last step. With `attention`, the result has the weights on the source too.
        """

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @contextmanager
    def evaluating(self) -> Iterator[None]:
        """Temporarily switch to evaluation mode, which turns off dropout."""
        training = self.training
        self.eval()
        try:
            yield
        finally:
            self.train(training)
