"""The pointer-generator and coverage of See, Liu and Manning (2017). Shapes: B batch, T target, S source, H hidden."""

import torch
from torch import Tensor, nn

_FLOOR = 1e-12  # the least probability, so that its logarithm stays finite


class Pointer(nn.Module):
    """At each step, a gate shares the probability between the vocabulary and the source's tokens."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.gate = nn.Linear(hidden, 1)

    def forward(self, logits: Tensor, states: Tensor, attention: Tensor, source: Tensor) -> Tensor:
        """Log-probabilities [B, T, V]. Extra memory, which follows the `source` [B, S] ids, has nothing to copy."""
        copied = self.gate(states).float().sigmoid() * attention[..., : source.shape[1]]  # [B, T, S]
        generated: Tensor = logits.softmax(dim=-1) * (1 - copied.sum(dim=-1, keepdim=True))
        return generated.scatter_add(2, source[:, None].expand_as(copied), copied).clamp_min(_FLOOR).log()


class Coverage(nn.Module):
    """Attention that is conditioned on each position's attention so far, with a loss for attending to it again."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.pull = nn.Linear(hidden, 1)

    def forward(self, scores: Tensor, states: Tensor, covered: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The attention [B, T, S], the coverage loss [B, T], and what is `covered` [B, S] after the last step."""
        steps, before = [], []
        for score, pull in zip(scores.float().unbind(1), self.pull(states).float().unbind(1), strict=True):
            before.append(covered)
            steps.append((score + pull * covered).softmax(dim=-1))
            covered = covered + steps[-1]
        attention = torch.stack(steps, dim=1)
        return attention, attention.minimum(torch.stack(before, dim=1)).sum(dim=-1), covered
