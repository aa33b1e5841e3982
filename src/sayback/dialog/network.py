"""KNN-based information fetching (Fan et al. 2021). Shapes: B batch, K fetched items, W the network's width."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from sayback.dialog.mapping import Mapping
from sayback.networks.interface import Decoded, Memory, Network, Tokens
from sayback.networks.transformer import Transformer, TransformerSettings, TransformerState

_INVERSE_TEMPERATURE = 5.0  # multiplies the cosines, which for the nearest few differ by only 0.1 or 0.2
_ITEM_BATCH = 12  # items of similar length that are encoded at once


class Items(NamedTuple):
    """What one conversation fetched from one source."""

    ids: list[list[int]]
    nearness: Tensor  # [K]


class Fetcher(nn.Module):
    """The generator, a Transformer, with a query mapping and a learned embedding for each source.

    The weights of the generator are stored under `writer`, and those embeddings under `marks`.
    """

    def __init__(self, vocabulary: int, sizes: TransformerSettings, key_width: int, sources: Iterable[str]) -> None:
        super().__init__()
        self.writer = Transformer(vocabulary, sizes)
        self.mappings = nn.ModuleDict({name: Mapping(key_width) for name in sources})
        self.marks = nn.ParameterDict({name: torch.zeros(sizes.width) for name in self.mappings})

    def with_memory(self, fetched: dict[str, list[Items]], *, tokens: bool) -> Network[Any]:
        """Return the generator, with what each conversation of a batch fetched appended to its encoder's output.

        With `tokens`, that includes each fetched token's vector, and not only the items' gated sum.
        """
        parts = [self._joined(name, batch, tokens) for name, batch in fetched.items()]
        if not parts:
            return self.writer
        rows = [torch.cat(row) for row in zip(*parts, strict=True)]
        lengths = torch.tensor([len(row) for row in rows], device=self.writer.device)
        mask = torch.arange(int(lengths.max()), device=lengths.device) < lengths[:, None]
        return _WithMemory(self.writer, Memory(nn.utils.rnn.pad_sequence(rows, batch_first=True), mask))

    def _joined(self, name: str, batch: list[Items], tokens: bool) -> list[Tensor]:
        """Build the vectors that one source adds to each conversation's encoder output.

        First comes σ(S)·S, where S is the items' weighted sum. With `tokens`, each item's token vectors follow, scaled
        by its weight.
        """
        encoded, rows = iter(self._read([ids for items in batch for ids in items.ids])), []
        for items in batch:
            vectors = [next(encoded) for _ in items.ids]
            if not vectors:
                rows.append(self.marks[name][None][:0])
                continue
            weights = (_INVERSE_TEMPERATURE * items.nearness).softmax(
                dim=0
            )  # gradients reach the mapping through these
            total = weights @ torch.stack([each.mean(dim=0) for each in vectors])  # [W]
            scaled = [each * weight for each, weight in zip(vectors, weights / weights.max(), strict=True) if tokens]
            rows.append(torch.cat([(total.sigmoid() * total)[None], *scaled]) + self.marks[name])
        return rows

    @torch.no_grad()
    def _read(self, items: Sequence[list[int]]) -> list[Tensor]:
        """Encode the items with the generator's own encoder, without gradients.

        The encoder thus learns from the conversation alone, which halves the cost of a step.
        """
        order, vectors = sorted(range(len(items)), key=lambda at: len(items[at])), dict[int, Tensor]()
        for start in range(0, len(order), _ITEM_BATCH):
            group = order[start : start + _ITEM_BATCH]
            read = self.writer.read(Tokens.of([items[at] for at in group], self.writer.device)).vectors
            vectors |= {at: row[: len(items[at])] for at, row in zip(group, read, strict=True)}
        return [vectors[at] for at in range(len(items))]


class _WithMemory(Network[TransformerState]):
    """The generator, with a fixed `memory` appended to its encoder's output."""

    def __init__(self, writer: Transformer, memory: Memory) -> None:
        super().__init__()
        self.writer, self._memory, self.training = writer, memory, writer.training

    def encode(self, source: Tokens, memory: Memory | None = None) -> TransformerState:
        return self.writer.encode(source, self._memory.followed_by(memory))

    def decode(
        self, state: TransformerState, previous: Tensor, *, attention: bool = False
    ) -> Decoded[TransformerState]:
        return self.writer.decode(state, previous, attention=attention)
