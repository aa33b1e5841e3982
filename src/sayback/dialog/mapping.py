"""From a conversation into a source's space. Shapes: B batch, D the frozen encoder's width."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from sayback.dialog.embedding_cache import vectors_of
from sayback.dialog.encoder import FrozenEncoder

# The last turn, the two before it, the first, which sets the topic, the mean of the latest, and the last four as one.
VIEWS = 6
LAST, FIRST, MEAN, JOINED = 0, 3, 4, 5
_REMEMBERED = 8  # turns
_DAMPING = 0.1


def views_of(histories: Sequence[Sequence[str]], encoder: FrozenEncoder) -> Tensor:
    """[B, VIEWS, D]. A turn that has not been said is all zeros."""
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
    """[B, D]: what a mapping gives before it has learned anything, and the key of a training turn."""
    return nn.functional.normalize(views[:, LAST] + views[:, JOINED], dim=-1)


class Mapping(nn.Module):
    """How alike the views are decides how much each counts: a turn that keeps to the topic leans on the earlier ones.

    It is small on purpose. From a few thousand turns, a full matrix learns their topics, and fetches worse for others.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.shares = nn.Linear(VIEWS * VIEWS, VIEWS)
        self.offset = nn.Parameter(torch.zeros(width))  # towards the kind of sentence that replies draw on
        for weight in self.shares.parameters():
            nn.init.zeros_(weight)

    def forward(self, views: Tensor) -> Tensor:
        """[B, D], of length 1."""
        shares = self.shares((views @ views.mT).flatten(1))  # [B, VIEWS]
        mixed = views[:, LAST] + views[:, JOINED] + (shares[..., None] * views).sum(dim=1)
        return nn.functional.normalize(nn.functional.normalize(mixed, dim=-1) + _DAMPING * self.offset, dim=-1)
