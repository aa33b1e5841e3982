"""The paper's baseline: each network learns from the pairs alone."""

from functools import partial
from typing import Any

from torch import Tensor

from sayback.joint.training.task import JointTask
from sayback.networks.interface import Network
from sayback.training.examples import PairIds, paired_batches
from sayback.training.losses import as_tokens, generate_losses, token_losses
from sayback.training.stage import Loss, Stage


def parse_losses(parser: Network[Any], pairs: list[PairIds], word_dropout: float = 0.0) -> Tensor:
    """The text-to-record loss for each token (equation 7). `word_dropout` is as for `token_losses`."""
    records, texts = as_tokens(pairs, parser)
    return token_losses(parser, texts, records, word_dropout)


def paired_losses(task: JointTask, alpha: float = 1.0, beta: float = 1.0) -> tuple[Loss[PairIds], Loss[PairIds]]:
    """The record-to-text loss with the weight `alpha`, and the text-to-record loss with the weight `beta`."""
    train, dev = paired_batches(task.examples.pairs, task.settings), paired_batches(task.examples.dev, task.settings)
    return (
        Loss("generate", alpha, partial(generate_losses, task.generator), train, dev),
        Loss("parse", beta, partial(parse_losses, task.parser, word_dropout=task.settings.record_dropout), train, dev),
    )


def paired_stages(task: JointTask) -> list[Stage]:
    return [Stage("paired", paired_losses(task))]
