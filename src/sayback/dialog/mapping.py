"""Mapping a conversation to a query in a source's embedding space.

A "view" is one embedding of the conversation, such as that of its last turn. Shapes: B batch, D the frozen encoder's
width.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from sayback.dialog.embedding_cache import vectors_of
from sayback.dialog.encoder import FrozenEncoder

# The views, in order: the last turn, the two before it, the first turn (which sets the topic), the mean of the latest
# turns, and the last four turns joined into one text.
VIEWS = 6
LAST, FIRST, MEAN, JOINED = 0, 3, 4, 5
_REMEMBERED = 8  # the latest turns, over which the mean is taken
_DAMPING = 0.1  # scales the learned offset


def views_of(histories: Sequence[Sequence[str]], encoder: FrozenEncoder) -> Tensor:
    """Embed each history as its views, [B, VIEWS, D]. The view of a turn that does not exist is all zeros."""
    parts = [(history[0], " ".join(history[-4:]), *history[-_REMEMBERED:][::-1]) for history in histories]
    texts = list(dict.fromkeys(text for own in parts for text in own))
    vectors = dict(zip(texts, vectors_of(texts, encoder), strict=True))
    views = torch.zeros(len(histories), VIEWS, encoder.width)
    for own, (first, joined, *turns) in zip(views, parts, strict=True):
        latest = torch.stack([vectors[turn] for turn in turns])
        own[: len(turns[:FIRST])], own[MEAN] = latest[:FIRST], latest.mean(dim=0)
        own[FIRST], own[JOINED] = vectors[first], vectors[joined]
    return views


def plain_query(views: Tensor) -> Tensor:
    """Return the query [B, D] that an untrained `Mapping` gives. It is also a training reply's key in the store."""
    return nn.functional.normalize(views[:, LAST] + views[:, JOINED], dim=-1)


class Mapping(nn.Module):
    """Mixes the views into a query, with weights computed from the similarities between the views.

    So a turn that keeps to the topic can draw on the earlier ones. The module is small on purpose: from a few thousand
    turns, a full matrix overfits their topics, and fetches worse for others.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.shares = nn.Linear(VIEWS * VIEWS, VIEWS)
        self.offset = nn.Parameter(torch.zeros(width))  # towards the kind of sentence that replies draw on
        for weight in self.shares.parameters():
            nn.init.zeros_(weight)

    def forward(self, views: Tensor) -> Tensor:
        """Map views [B, VIEWS, D] to unit queries [B, D]."""
        shares = self.shares((views @ views.mT).flatten(1))  # [B, VIEWS]
        mixed = views[:, LAST] + views[:, JOINED] + (shares[..., None] * views).sum(dim=1)
        return nn.functional.normalize(nn.functional.normalize(mixed, dim=-1) + _DAMPING * self.offset, dim=-1)
