"""The network of Qader, Portet and Labbé (2019): a Bi-LSTM encoder, an LSTM decoder, dot attention."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from sayback.errors import SaybackError
from sayback.networks.embedding import Dropout, SourceEmbedding
from sayback.networks.interface import Decoded, Memory, Network, Tokens
from sayback.networks.pointing import Coverage, Pointer
from sayback.settings import require_positive, require_range

_OUTPUT_GAIN = 2.4


@dataclass(frozen=True)
class LstmSettings:
    embedding: int = 500
    hidden: int = 256  # dot attention needs one width on both sides, so each encoder direction has half
    encoder_layers: int = 2
    decoder_layers: int = 2
    dropout: float = 0.2
    pointer: bool = False
    coverage: float = 0.0  # the weight of the coverage loss; 0 turns coverage off

    def __post_init__(self) -> None:
        require_positive(self, "embedding", "hidden", "encoder_layers", "decoder_layers")
        require_range(self, "dropout", below=1)
        require_range(self, "coverage")
        if self.hidden % 2:
            raise SaybackError(f"hidden is {self.hidden}", "Give an even number: two directions share it.")


@dataclass(frozen=True)
class LstmState:
    memory: Memory
    hidden: Tensor  # [layers, B, H]
    cell: Tensor  # [layers, B, H]
    source: Tensor | None = None  # [B, S]: the ids that a pointer copies
    covered: Tensor | None = None  # [B, S + M]: the attention so far, for coverage

    def select(self, rows: Tensor) -> "LstmState":
        layers = self.hidden.index_select(1, rows), self.cell.index_select(1, rows)
        extras = (None if part is None else part.index_select(0, rows) for part in (self.source, self.covered))
        return LstmState(self.memory.select(rows), *layers, *extras)


class Lstm(Network[LstmState]):
    def __init__(self, vocabulary: int, settings: LstmSettings, features: Mapping[str, int] | None = None) -> None:
        super().__init__()
        embedding, hidden = settings.embedding, settings.hidden
        self.width = hidden
        self.source_embedding = SourceEmbedding(vocabulary, embedding, features or {})
        self.encoder = nn.ModuleList(
            BiLstm(hidden if layer else embedding, hidden) for layer in range(settings.encoder_layers)
        )
        self.target_embedding = nn.Embedding(vocabulary, embedding)
        self.decoder = nn.ModuleList(
            _DecoderLayer(hidden if layer else embedding, hidden) for layer in range(settings.decoder_layers)
        )
        self.combine = nn.Linear(2 * hidden, hidden)
        self.output = nn.Linear(hidden, vocabulary)
        self.dropout = Dropout(settings.dropout)
        # With the usual small start, the quickest way to fit the words' frequencies is to saturate the
        # tanh before this layer, and learning then stalls for hundreds of steps.
        nn.init.normal_(self.output.weight, std=_OUTPUT_GAIN / hidden**0.5)
        self.pointer = Pointer(hidden) if settings.pointer else None
        self.coverage = Coverage(hidden) if settings.coverage else None
        self._coverage_weight = settings.coverage

    def encode(self, source: Tokens, memory: Memory | None = None) -> LstmState:
        vectors = self.source_embedding(source)  # [B, S, E]
        for layer in self.encoder:
            vectors = layer(self.dropout(vectors), source.lengths)  # eq. 1: [B, S, H]

        # Every decoder layer starts from the state in which each encoder direction ended.
        forwards, backwards = vectors.chunk(2, dim=-1)
        rows = torch.arange(len(vectors), device=vectors.device)
        last = torch.cat([forwards[rows, source.lengths - 1], backwards[:, 0]], dim=-1)  # [B, H]
        hidden = last.repeat(len(self.decoder), 1, 1)
        memory = Memory(vectors, source.mask).followed_by(memory)
        covered = torch.zeros_like(memory.mask, dtype=torch.float32) if self.coverage else None
        return LstmState(memory, hidden, torch.zeros_like(hidden), source.hard if self.pointer else None, covered)

    def decode(self, state: LstmState, previous: Tensor, *, attention: bool = False) -> Decoded[LstmState]:
        return self.attend(state, self.target_embedding(previous), self.output, attention=attention)

    def attend(
        self, state: LstmState, states: Tensor, output: Callable[[Tensor], Tensor], *, attention: bool
    ) -> Decoded[LstmState]:
        """Like `decode`, but from embedded decoder inputs `states` [B, T, E], and with `output` as the last layer."""
        # The context is not fed back into the decoder, so a whole target is one fused call a layer.
        cells, hiddens = [], []
        for layer, hidden, cell in zip(self.decoder, state.hidden, state.cell, strict=True):
            states, cell = layer(self.dropout(states), hidden, cell)  # [B, T, H]
            hiddens.append(states[:, -1])
            cells.append(cell)
        vectors, mask = state.memory
        scores = (states @ vectors.transpose(1, 2)).masked_fill(~mask[:, None], -torch.inf)  # eq. 5: [B, T, S]
        penalty, covered = None, None
        if self.coverage:
            weights, repeated, covered = self.coverage(scores, states, state.covered)
            penalty = self._coverage_weight * repeated
        else:
            weights = scores.softmax(dim=-1)  # eq. 4
        context = weights @ vectors  # eq. 3: [B, T, H]
        combined = self.dropout(self.combine(torch.cat([states, context], dim=-1)).tanh())
        logits = output(combined).float()  # eq. 2: [B, T, V]
        if self.pointer:
            logits = self.pointer(logits, combined, weights, state.source)
        following = LstmState(state.memory, torch.stack(hiddens), torch.stack(cells), state.source, covered)
        return Decoded(logits, following, weights if attention else None, penalty)


class BiLstm(nn.Module):
    """One bidirectional layer whose outputs do not depend on the padding.

    Packed sequences do the same, but on a CPU they miss the fused kernel. Here each row is mirrored
    within its own length, so the padding comes last in both directions.
    """

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.forwards = nn.LSTM(width, hidden // 2, batch_first=True)
        self.backwards = nn.LSTM(width, hidden // 2, batch_first=True)

    def forward(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        batch, width = vectors.shape[:2]
        positions = torch.arange(width, device=vectors.device)
        starts = torch.arange(batch, device=vectors.device)[:, None] * width
        mirrored = (starts + (lengths[:, None] - 1 - positions) % width).flatten()  # [B * S], its own inverse

        def mirror(sequences: Tensor) -> Tensor:
            return sequences.flatten(0, 1).index_select(0, mirrored).view(batch, width, -1)

        with _in_float32(vectors):
            vectors = vectors.float()
            return torch.cat([self.forwards(vectors)[0], mirror(self.backwards(mirror(vectors))[0])], dim=-1)


class _DecoderLayer(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(width, hidden, batch_first=True)

    def forward(self, vectors: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """The hidden states [B, T, H], and the last cell [B, H]."""
        with _in_float32(vectors):
            vectors = vectors.float()
            if vectors.shape[1] == 1:  # the fused kernel repacks its weights at each call, which one step cannot repay
                hidden, cell = torch.lstm_cell(vectors[:, 0], (hidden, cell), *self.lstm.parameters())
                return hidden[:, None], cell
            states, (_, cell) = self.lstm(vectors, (hidden[None].contiguous(), cell[None].contiguous()))
            return states, cell[0]


def _in_float32(vectors: Tensor) -> AbstractContextManager[object]:
    """Turn off autocast. Rounding errors add up in a recurrence, and in cuDNN's float16 its gradients vanish."""
    kind = vectors.device.type
    return torch.autocast(kind, enabled=False) if torch.is_autocast_enabled(kind) else nullcontext()
