"""The triple reader's scorer. Shapes: B batch, S words, P pairs of mentions, L labels."""

import torch
from torch import Tensor, nn

from sayback.networks.embedding import Dropout, SourceEmbedding
from sayback.networks.interface import Tokens
from sayback.networks.lstm import BiLstm

TURNS = 8  # entities are numbered in order of first mention, up to this number
LAYOUTS = 64
_WIDTH = 96
_HIDDEN = 192


class RelationScorer(nn.Module):
    """Scores the relations between pairs of mentions. Mentions are masked, so it cannot memorise facts."""

    def __init__(self, vocabulary: int, labels: int) -> None:
        super().__init__()
        self.embedding = SourceEmbedding(vocabulary, _WIDTH, {"kind": vocabulary, "turn": TURNS + 1})
        self.context = nn.ModuleList([BiLstm(_WIDTH, _HIDDEN), BiLstm(_HIDDEN, _HIDDEN)])
        self.roles = nn.Linear(_HIDDEN, 4 * _HIDDEN)
        self.layout = nn.Embedding(LAYOUTS, _HIDDEN)
        self.output = nn.Linear(_HIDDEN, labels)
        self.dropout = Dropout(0.15)
        for weight in (*self.embedding.parameters(), self.layout.weight):
            nn.init.normal_(weight, std=0.3)
        nn.init.constant_(self.output.bias, -6)

    def forward(self, words: Tokens, pairs: Tensor) -> Tensor:
        """Logits [P, L], relative to a fixed logit of 0 for no relation.

        A row of `pairs` has a text's index, the subject's and the value's word indices, and a layout from
        `MaskedText.pairs`.
        """
        first = self.context[0](self.dropout(self.embedding(words)), words.lengths)
        vectors = self.dropout(first + self.context[1](first, words.lengths))  # [B, S, H]
        texts, subjects, values, layouts = pairs.unbind(dim=1)
        places, numbers = torch.cat([texts * vectors.shape[1] + at for at in (subjects, values)]).unique(
            return_inverse=True
        )
        as_subject, as_value = self.roles(vectors.flatten(0, 1)[places]).chunk(2, dim=-1)
        subject, subject_key = as_subject[numbers[: len(pairs)]].chunk(2, dim=-1)
        value, value_key = as_value[numbers[len(pairs) :]].chunk(2, dim=-1)
        hidden = (subject + value + subject_key * value_key + self.layout(layouts)).relu()
        logits: Tensor = self.output(hidden).float()
        return logits
