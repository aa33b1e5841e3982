"""The paper's baseline: each network learns from the pairs alone."""

from typing import Any

from torch import Tensor, nn

from sayback.networks.interface import Network, Tokens
from sayback.tokens.tokenizer import PAD
from sayback.training.stage import Loss, Stage
from sayback.training.task import PairIds, Task


def token_losses(network: Network[Any], source: Tokens, target: Tokens) -> Tensor:
    """-log P(token | source, the tokens before it) for each target token: the terms of equations 6 to 9."""
    logits = network.decode(network.encode(source), target.shifted()).logits
    losses = nn.functional.cross_entropy(logits.flatten(0, 1), target.ids.flatten(), ignore_index=PAD, reduction="none")
    return losses[target.mask.flatten()]


def paired_losses(task: Task, alpha: float = 1.0, beta: float = 1.0) -> tuple[Loss[PairIds], Loss[PairIds]]:
    def sides(pairs: list[PairIds]) -> tuple[Tokens, Tokens]:
        records, texts = zip(*pairs, strict=True)
        return Tokens.of(records, task.generator.device), Tokens.of(texts, task.generator.device)

    def generate(pairs: list[PairIds]) -> Tensor:
        """Equation 6."""
        records, texts = sides(pairs)
        return token_losses(task.generator, records, texts)

    def parse(pairs: list[PairIds]) -> Tensor:
        """Equation 7."""
        records, texts = sides(pairs)
        return token_losses(task.parser, texts, records)

    train, dev = task.paired_batches(task.examples.pairs), task.paired_batches(task.examples.dev)
    return Loss("generate", alpha, generate, train, dev), Loss("parse", beta, parse, train, dev)


def paired_stages(task: Task) -> list[Stage]:
    return [Stage("paired", paired_losses(task))]
