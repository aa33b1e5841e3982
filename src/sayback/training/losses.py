"""Cross-entropy, for any network and any direction."""

from typing import Any

import torch
from torch import Tensor, nn

from sayback.networks.interface import Network, Tokens
from sayback.networks.tokens.tokenizer import PAD
from sayback.training.examples import PairIds


def token_losses(network: Network[Any], source: Tokens, target: Tokens, word_dropout: float = 0.0) -> Tensor:
    """-log P(token | source, earlier tokens) for each target token: equations 6 to 9 of Qader et al. (2019).

    In training, a share `word_dropout` of the earlier tokens is hidden from the decoder, and the network's own penalty,
    if it has one, is added.
    """
    previous = target.shifted()
    if word_dropout and network.training:
        previous = previous.masked_fill(torch.rand(previous.shape, device=previous.device) < word_dropout, PAD)
    decoded = network.decode(network.encode(source), previous)
    logits = decoded.logits.flatten(0, 1)
    losses = nn.functional.cross_entropy(logits, target.ids.flatten(), ignore_index=PAD, reduction="none")
    if decoded.penalty is not None and network.training:
        losses = losses + decoded.penalty.flatten()
    return losses[target.mask.flatten()]


def generate_losses(generator: Network[Any], pairs: list[PairIds]) -> Tensor:
    """The record-to-text loss for each token (equation 6)."""
    records, texts = as_tokens(pairs, generator)
    return token_losses(generator, records, texts)


def as_tokens(pairs: list[PairIds], network: Network[Any]) -> tuple[Tokens, Tokens]:
    """The pairs' records and their texts, as two padded batches on the network's device."""
    records, texts = zip(*pairs, strict=True)
    return Tokens.of(records, network.device), Tokens.of(texts, network.device)
