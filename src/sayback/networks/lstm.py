"""The network of Qader, Portet and Labbé (2019): a Bi-LSTM encoder, an LSTM decoder, dot attention."""

from collections.abc import Mapping
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from sayback.errors import SaybackError
from sayback.networks.embedding import SourceEmbedding
from sayback.networks.interface import Decoded, Memory, Network, Tokens
from sayback.settings import require_positive, require_range


@dataclass(frozen=True)
class LstmSettings:
    embedding: int = 500
    hidden: int = 256  # dot attention needs one width on both sides, so each encoder direction has half
    encoder_layers: int = 2
    decoder_layers: int = 2
    dropout: float = 0.2

    def __post_init__(self) -> None:
        require_positive(self, "embedding", "hidden", "encoder_layers", "decoder_layers")
        require_range(self, "dropout", below=1)
        if self.hidden % 2:
            raise SaybackError(f"hidden is {self.hidden}", "Give an even number: two directions share it.")


@dataclass(frozen=True)
class LstmState:
    memory: Memory
    hidden: Tensor  # [layers, B, H]
    cell: Tensor  # [layers, B, H]

    def select(self, rows: Tensor) -> "LstmState":
        memory = Memory(self.memory.vectors[rows], self.memory.mask[rows])
        return LstmState(memory, self.hidden[:, rows], self.cell[:, rows])


class Lstm(Network[LstmState]):
    def __init__(self, vocabulary: int, settings: LstmSettings, features: Mapping[str, int] | None = None) -> None:
        super().__init__()
        embedding, hidden = settings.embedding, settings.hidden
        self.source_embedding = SourceEmbedding(vocabulary, embedding, features or {})
        self.encoder = nn.ModuleList(
            _BiLstm(hidden if layer else embedding, hidden) for layer in range(settings.encoder_layers)
        )
        self.target_embedding = nn.Embedding(vocabulary, embedding)
        between_layers = settings.dropout if settings.decoder_layers > 1 else 0.0
        self.decoder = nn.LSTM(embedding, hidden, settings.decoder_layers, batch_first=True, dropout=between_layers)
        self.combine = nn.Linear(2 * hidden, hidden)
        self.output = nn.Linear(hidden, vocabulary)
        self.dropout = nn.Dropout(settings.dropout)

    def encode(self, source: Tokens, memory: Memory | None = None) -> LstmState:
        vectors = self.source_embedding(source)  # [B, S, E]
        for layer in self.encoder:
            vectors = layer(self.dropout(vectors), source.lengths)  # eq. 1: [B, S, H]

        # Every decoder layer starts from the state in which each encoder direction ended.
        forwards, backwards = vectors.chunk(2, dim=-1)
        rows = torch.arange(len(vectors), device=vectors.device)
        last = torch.cat([forwards[rows, source.lengths - 1], backwards[:, 0]], dim=-1)  # [B, H]
        hidden = last.repeat(self.decoder.num_layers, 1, 1)

        mask = source.mask
        if memory is not None:
            vectors, mask = torch.cat([vectors, memory.vectors], dim=1), torch.cat([mask, memory.mask], dim=1)
        return LstmState(Memory(vectors, mask), hidden, torch.zeros_like(hidden))

    def decode(self, state: LstmState, previous: Tensor, *, attention: bool = False) -> Decoded[LstmState]:
        # The context is not fed back into the decoder, so a whole target is one fused LSTM call.
        embedded = self.dropout(self.target_embedding(previous))
        states, (hidden, cell) = self.decoder(embedded, (state.hidden, state.cell))  # [B, T, H]
        vectors, mask = state.memory
        scores = states @ vectors.transpose(1, 2)  # eq. 5: [B, T, S]
        weights = scores.masked_fill(~mask[:, None], -torch.inf).softmax(dim=-1)  # eq. 4
        context = weights @ vectors  # eq. 3: [B, T, H]
        combined = self.combine(torch.cat([states, context], dim=-1)).tanh()
        logits = self.output(self.dropout(combined))  # eq. 2: [B, T, V]
        return Decoded(logits, LstmState(state.memory, hidden, cell), weights if attention else None)


class _BiLstm(nn.Module):
    """One bidirectional layer that padding cannot reach.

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
            return sequences.flatten(0, 1).index_select(0, mirrored).unflatten(0, (batch, width))

        return torch.cat([self.forwards(vectors)[0], mirror(self.backwards(mirror(vectors))[0])], dim=-1)
