"""A small LSTM encoder-decoder whose decoder is given a checklist of the source tokens that it has yet to output."""

from collections.abc import Mapping
from dataclasses import dataclass

from torch import Tensor, nn

from sayback.networks.checklist import Checklist
from sayback.networks.interface import Decoded, Memory, Network, Tokens
from sayback.networks.lstm import Lstm, LstmSettings, LstmState


@dataclass(frozen=True)
class CompactSettings(LstmSettings):
    embedding: int = 64
    hidden: int = 128
    encoder_layers: int = 1
    decoder_layers: int = 1
    dropout: float = 0.3


@dataclass(frozen=True)
class CompactState:
    lstm: LstmState
    checklist: Checklist

    def select(self, rows: Tensor) -> "CompactState":
        return CompactState(self.lstm.select(rows), self.checklist.select(rows))


class Compact(Network[CompactState]):
    def __init__(self, vocabulary: int, settings: CompactSettings, features: Mapping[str, int] | None = None) -> None:
        super().__init__()
        self.lstm = Lstm(vocabulary, settings, features)
        self.width = self.lstm.width
        self.pending_embedding = nn.Embedding(vocabulary, settings.embedding)
        self.copy_gate = nn.Linear(settings.hidden, 1)
        nn.init.normal_(self.pending_embedding.weight, std=0.3)  # several are summed
        nn.init.constant_(self.copy_gate.bias, 3)

    def encode(self, source: Tokens, memory: Memory | None = None) -> CompactState:
        return CompactState(self.lstm.encode(source, memory), Checklist.of(source))

    def decode(self, state: CompactState, previous: Tensor, *, attention: bool = False) -> Decoded[CompactState]:
        ids = state.checklist.ids  # [B, S]
        pending, checklist = state.checklist.tick(previous)  # [B, T, S]
        inputs = self.lstm.target_embedding(previous) + pending.float() @ self.pending_embedding(ids)  # [B, T, E]

        def output(combined: Tensor) -> Tensor:
            """Add one gated bonus to every pending token's logit, so that rare tokens are copied as well as any."""
            logits: Tensor = self.lstm.output(combined)
            return logits.scatter_add_(2, ids[:, None].expand_as(pending), self.copy_gate(combined) * pending)

        decoded = self.lstm.attend(state.lstm, inputs, output, attention=attention)
        return Decoded(decoded.logits, CompactState(decoded.state, checklist), decoded.attention, decoded.penalty)
