"""The Transformer encoder-decoder, in T5's form: pre-norm, no biases, and relative positions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal, cast

from torch import Tensor, nn

from sayback.networks.attention import Attention, Keys, Positions
from sayback.networks.embedding import Dropout, SourceEmbedding
from sayback.networks.interface import Decoded, Memory, Network, Tokens
from sayback.settings import require_positive, require_range

# Gives the attention class for a role and a layer number.
Attentions = Callable[[Literal["encoder", "decoder", "cross"], int], Callable[[int, int, int], Attention]]

_EPSILON = 1e-6


@dataclass(frozen=True)
class TransformerSettings:
    width: int = 192
    heads: int = 4
    head_width: int = 48
    inner: int = 512  # of the feed-forward layers
    encoder_layers: int = 2
    decoder_layers: int = 2
    gated: bool = False  # gated GELU in place of ReLU
    tied: bool = True  # the output layer is the embedding
    dropout: float = 0.1

    def __post_init__(self) -> None:
        require_positive(self, "width", "heads", "head_width", "inner", "encoder_layers", "decoder_layers")
        require_range(self, "dropout", below=1)


@dataclass(frozen=True)
class TransformerState:
    source: tuple[Keys, ...]  # for each decoder layer
    past: tuple[Keys | None, ...]  # the same, of the target so far

    def select(self, rows: Tensor) -> "TransformerState":
        past = tuple(None if keys is None else keys.select(rows) for keys in self.past)
        return TransformerState(tuple(keys.select(rows) for keys in self.source), past)


class Transformer(Network[TransformerState]):
    """The Transformer, with a choice of attention for each layer.

    Args:
        vocabulary: The number of token ids, which source and target share.
        settings: The network's sizes.
        features: The number of values of each per-token feature of the source, by name.
        attentions: Gives the attention class for a role and a layer number. By default, full attention.
        embedding: The class of the source's embedding.
    """

    def __init__(
        self,
        vocabulary: int,
        settings: TransformerSettings,
        features: Mapping[str, int] | None = None,
        attentions: Attentions = lambda *_: Attention,
        embedding: type[SourceEmbedding] = SourceEmbedding,
    ) -> None:
        super().__init__()
        self.width = width = settings.width
        sizes = width, settings.heads, settings.head_width
        self.embedding = embedding(vocabulary, width, features or {})
        self.encoder = nn.ModuleList(
            _Layer(settings, attentions("encoder", layer)(*sizes)) for layer in range(settings.encoder_layers)
        )
        self.decoder = nn.ModuleList(
            _Layer(settings, attentions("decoder", layer)(*sizes), attentions("cross", layer)(*sizes))
            for layer in range(settings.decoder_layers)
        )
        self.encoder_positions = Positions(settings.heads, causal=False)
        self.decoder_positions = Positions(settings.heads, causal=True)
        self.encoder_norm, self.decoder_norm = nn.RMSNorm(width, _EPSILON), nn.RMSNorm(width, _EPSILON)
        self.output = None if settings.tied else nn.Linear(width, vocabulary, bias=False)
        self.dropout = Dropout(settings.dropout)
        for weight in self.embedding.parameters():
            nn.init.normal_(weight, std=width**-0.5)

    def encode(self, source: Tokens, memory: Memory | None = None) -> TransformerState:
        return self.attend_to(self.read(source).followed_by(memory))

    def read(self, source: Tokens) -> Memory:
        """The encoder's output."""
        vectors, mask = self.dropout(self.embedding(source) * self.width**0.5), source.mask  # [B, S, width]
        for layer in _layers(self.encoder):
            normed = layer.own_norm(vectors)
            vectors = vectors + self.dropout(
                layer.own(normed, layer.own.remember(normed, mask), self.encoder_positions)
            )
            vectors = vectors + self.dropout(layer.feed_forward(vectors))
        return Memory(self.encoder_norm(vectors), mask)

    def attend_to(self, memory: Memory) -> TransformerState:
        """The decoder's first state, with the cross-attention keys and values for `memory`."""
        source = tuple(layer.cross.remember(*memory) for layer in _layers(self.decoder))
        return TransformerState(source, (None,) * len(source))

    def decode(
        self, state: TransformerState, previous: Tensor, *, attention: bool = False
    ) -> Decoded[TransformerState]:
        vectors = self.dropout(self.embedding.words(previous) * self.width**0.5)  # [B, T, width]
        cache = []
        for layer, source, past in zip(_layers(self.decoder), state.source, state.past, strict=True):
            normed = layer.own_norm(vectors)
            keys = layer.own.remember(normed, None)
            cache.append(keys if past is None else past.followed_by(keys))
            vectors = vectors + self.dropout(layer.own(normed, cache[-1], self.decoder_positions))
            normed = layer.cross_norm(vectors)
            vectors = vectors + self.dropout(layer.cross(normed, source))
            vectors = vectors + self.dropout(layer.feed_forward(vectors))
        logits = self.decoder_norm(vectors) @ (self.output or self.embedding.words).weight.T
        weights = layer.cross.weights(normed, source) if attention else None  # of the last layer
        return Decoded(logits.float(), TransformerState(state.source, tuple(cache)), weights)


class _Layer(nn.Module):
    def __init__(self, settings: TransformerSettings, own: Attention, cross: Attention | None = None) -> None:
        super().__init__()
        self.own_norm, self.own = nn.RMSNorm(settings.width, _EPSILON), own
        if cross is not None:
            self.cross_norm, self.cross = nn.RMSNorm(settings.width, _EPSILON), cross
        self.feed_forward = _FeedForward(settings)


def _layers(layers: nn.ModuleList) -> list[_Layer]:
    return cast(list[_Layer], layers)


class _FeedForward(nn.Module):
    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__()
        self.norm = nn.RMSNorm(settings.width, _EPSILON)
        self.gate = nn.Linear(settings.width, settings.inner, bias=False) if settings.gated else None
        self.up = nn.Linear(settings.width, settings.inner, bias=False)
        self.down = nn.Linear(settings.inner, settings.width, bias=False)

    def forward(self, vectors: Tensor) -> Tensor:
        normed = self.norm(vectors)
        inner = self.up(normed)
        inner = inner.relu() if self.gate is None else inner * nn.functional.gelu(self.gate(normed), approximate="tanh")
        output: Tensor = self.down(inner)
        return output
