"""The cycles' reconstruction losses (equations 8 and 9), with each estimator of the discrete sample's gradient."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from sayback.joint.training.gumbel import draw, like_lengths, straight_through_sample
from sayback.networks.interface import Network, Tokens
from sayback.networks.search.targets import Bounds
from sayback.training.examples import Ids
from sayback.training.losses import token_losses


@dataclass(frozen=True)
class Cycle:
    """One network samples an output for an unpaired sequence, and the other reconstructs the sequence from it.

    Args:
        there: The network that samples.
        back: The network that reconstructs.
        bounds: The limits on the sample.
        estimator: How the gradient reaches `there`: "gumbel" or "argmax" (straight-through), "policy" (REINFORCE), or
            "back-translation", which gives it none.
        temperature: Of the straight-through estimators' softmax.
        word_dropout: The share of its earlier tokens that is hidden from the decoder of `back`.
        reward: For "policy": scores an original and its sample. By default, the mean log-probability of the
            reconstruction.
        keeps: For "back-translation": given the originals and their outputs, which of these pairs to learn from.
    """

    there: Network[Any]
    back: Network[Any]
    bounds: Bounds
    estimator: str
    temperature: float = 1.0
    word_dropout: float = 0.0
    reward: Callable[[Ids, Ids], float] | None = None
    keeps: Callable[[list[Ids], list[Ids]], list[bool]] | None = None

    def losses(self, sequences: list[Ids]) -> Tensor:
        """The reconstruction loss of each token of the `sequences`, whatever the estimator."""
        original = Tokens.of(sequences, self.there.device)
        if self.estimator == "policy":
            return self._by_policy(original)
        if self.estimator == "back-translation":
            with torch.no_grad(), self.there.evaluating():
                drawn, _ = draw(self.there, self.there.encode(original), len(sequences), self.bounds, noisy=False)
            if self.keeps:
                kept = torch.tensor(self.keeps(sequences, drawn.tolist()), device=self.there.device).nonzero()[:, 0]
                if not len(kept):
                    return torch.zeros(1, device=self.there.device, requires_grad=True)
                original, drawn = original.select(kept), drawn.select(kept)
            groups = [(rows, drawn.select(rows)) for rows in like_lengths(drawn.lengths)]
        else:
            noisy = self.estimator == "gumbel"
            groups = straight_through_sample(self.there, original, self.bounds, self.temperature, noisy=noisy)
        return torch.cat([self._back(between, original.select(rows)) for rows, between in groups])

    def _back(self, between: Tokens, original: Tokens) -> Tensor:
        return token_losses(self.back, between, original, self.word_dropout)

    def _by_policy(self, original: Tokens) -> Tensor:
        """REINFORCE, whose baseline is the reward of the greedy output (Rennie et al. 2017)."""
        state, batch = self.there.encode(original), len(original.ids)
        sampled, greedy = (draw(self.there, state, batch, self.bounds, noisy=noisy)[0] for noisy in (True, False))
        advantages = self._rewards(original, sampled) - self._rewards(original, greedy)  # [B]
        logits = self.bounds.restrict(self.there.decode(state, sampled.shifted()).logits)
        chosen = logits.log_softmax(dim=-1).gather(2, sampled.ids[..., None])[..., 0]  # [B, T]
        surrogate = -(advantages * chosen.masked_fill(~sampled.mask, 0).sum(dim=1)).sum()
        terms = self._back(sampled, original)
        return terms + (surrogate - surrogate.detach()) / len(terms)  # its gradient, and none of its value

    @torch.no_grad()
    def _rewards(self, original: Tokens, drawn: Tokens) -> Tensor:
        """[B]. By default, the mean log-probability of the original's tokens on the way back."""
        if self.reward:
            rewards = [self.reward(*both) for both in zip(original.tolist(), drawn.tolist(), strict=True)]
            return torch.tensor(rewards, device=self.there.device)
        with self.back.evaluating():  # dropout would drown the difference between two rewards
            terms = self._back(drawn, original)
        return -torch.stack([own.mean() for own in terms.split(original.lengths.tolist())])
