"""The evidence reader's networks. Shapes: B batch, S words, L labels, M members of an ensemble."""

import torch
from torch import Tensor, nn

from sayback.networks.embedding import SourceEmbedding
from sayback.networks.interface import Tokens
from sayback.networks.lstm import BiLstm
from sayback.text.words import NEGATION_REACH, SHAPES

WINDOW = 5
MEMBERS = 2
_WIDTH = 48
_HIDDEN = 96
_ACT_FEATURES = 1 << 15
_HASH = 7919  # a prime, for hashing bigrams into the features


class Tagger(nn.Module):
    """A Bi-LSTM tagger. Its BIO tags mark the words that spell out a value, and that value's field."""

    def __init__(self, vocabulary: int, tags: int) -> None:
        super().__init__()
        self.embedding = SourceEmbedding(vocabulary, _WIDTH, {"shape": SHAPES})
        self.context = BiLstm(_WIDTH, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, tags)

    def forward(self, words: Tokens) -> Tensor:
        logits: Tensor = self.output(self.context(self.embedding(words), words.lengths))
        return logits  # [B, S, tags]


class WindowScorer(nn.Module):
    """Scores each worded fact from a few neighbouring words alone, so it cannot guess from the rest of a text."""

    def __init__(self, vocabulary: int, labels: int) -> None:
        super().__init__()
        self.embedding = SourceEmbedding(vocabulary, MEMBERS * _WIDTH, {"negation": NEGATION_REACH + 1})
        # Groups keep the members apart: each has its own slice of the embedding and its own weights.
        self.window = nn.Conv1d(MEMBERS * _WIDTH, MEMBERS * _HIDDEN, WINDOW, padding="same", groups=MEMBERS)
        self.output = nn.Conv1d(MEMBERS * _HIDDEN, MEMBERS * max(1, labels), 1, groups=MEMBERS)
        self.labels = labels
        for table in (self.embedding.words, *self.embedding.features.values()):
            nn.init.normal_(table.get_parameter("weight"), std=0.1)  # small, so an untrained word has no effect
        nn.init.constant_(self.output.get_parameter("bias"), -3)

    def forward(self, words: Tokens) -> Tensor:
        mask = words.mask[:, None]  # [B, 1, S]
        hidden = self.window(self.embedding(words).transpose(1, 2) * mask).relu()
        logits: Tensor = self.output(hidden).float().masked_fill(~mask, -torch.inf)
        return logits.view(len(logits), MEMBERS, -1, logits.shape[-1])[:, :, : self.labels]  # [B, M, L, S]


class ActScorer(nn.Module):
    """A linear classifier of dialogue acts over a text's hashed unigrams and bigrams."""

    def __init__(self, acts: int) -> None:
        super().__init__()
        self.weights = nn.Embedding(_ACT_FEATURES if acts else 1, acts)
        nn.init.zeros_(self.weights.weight)

    def forward(self, words: Tokens) -> Tensor:
        features = torch.stack([words.ids, words.ids + _HASH * words.shifted()], dim=-1) % _ACT_FEATURES  # [B, S, 2]
        kept = nn.functional.dropout(words.mask[..., None, None].expand(-1, -1, 2, 1).float(), 0.4, self.training)
        scores: Tensor = (self.weights(features) * kept).sum(dim=(1, 2))
        return scores  # [B, acts]
