"""The paper's method: the paired losses, and two cycles that learn from unpaired records and texts."""

import math
from dataclasses import dataclass, replace
from typing import Any

from sayback.errors import SaybackError
from sayback.search.targets import Bounds
from sayback.settings import require_choice, require_positive, require_range
from sayback.training.batches import Batches
from sayback.training.cycles import ESTIMATORS, Cycle
from sayback.training.paired import paired_losses
from sayback.training.stage import Loss, Stage
from sayback.training.task import Ids, Task

_WARM_UP_SHARE = 1 / 3  # of the run's minutes, at most
_MOST_SCORES = 12_000_000  # in a batch of a cycle, should every sample run to its limit


@dataclass(frozen=True)
class JointSettings:
    alpha: float = 1.0  # record -> text
    beta: float = 0.1  # text -> record
    gamma: float = 1.0  # text -> record -> text
    delta: float = 0.1  # record -> text -> record
    estimator: str = "gumbel"
    temperature: float = 1.0
    warm_up_epochs: float = 3.0  # on the pairs alone, so that the cycles' first samples are not noise

    def __post_init__(self) -> None:
        require_range(self, "alpha", "beta", "gamma", "delta", "warm_up_epochs")
        require_positive(self, "temperature")
        require_choice("estimator", self.estimator, ESTIMATORS)
        if not self.alpha + self.beta:
            raise SaybackError("the weights alpha and beta are both 0", "Give one of them a weight above 0.")


def joint_losses(task: Task, settings: JointSettings) -> tuple[Loss[Any], ...]:
    """The terms of equation 10 that have both a weight and examples."""
    reward, way = task.reward, (settings.estimator, settings.temperature)
    text_reward = (lambda text, record: reward(record, text)) if reward else None
    text_cycle = Cycle(task.parser, task.generator, task.record_bounds, *way, reward=text_reward)
    record_cycle = Cycle(task.generator, task.parser, task.text_bounds, *way, task.settings.record_dropout, reward)
    generate, parse = paired_losses(task, settings.alpha, settings.beta)
    # A record's cost is that of the text drawn for it, so a batch holds as many as one of pairs does.
    records = replace(task.unpaired_batches(task.examples.records), size=generate.train.mean_size())
    texts = task.unpaired_batches(task.examples.texts)
    losses: tuple[Loss[Any], ...] = (
        generate,
        parse,
        Loss("text cycle", settings.gamma, text_cycle.losses, _bounded(texts, task, task.record_bounds)),
        Loss("record cycle", settings.delta, record_cycle.losses, _bounded(records, task, task.text_bounds)),
    )
    return tuple(loss for loss in losses if loss.weight and loss.train.examples)


def _bounded(batches: Batches[Ids], task: Task, drawn: Bounds) -> Batches[Ids]:
    """A cycle holds several scores for each token of the vocabulary, at each step of each sample."""
    return replace(batches, size=min(batches.size, math.ceil(_MOST_SCORES / (drawn.max_length * task.vocabulary))))


def joint_stages(task: Task, settings: JointSettings) -> list[Stage]:
    joint = Stage("joint", joint_losses(task, settings))
    paired = tuple(loss for loss in joint.losses if loss.dev is not None)
    steps = math.ceil(settings.warm_up_epochs * len(paired[0].train.epoch("count")))
    if not steps or paired == joint.losses:
        return [joint]
    return [Stage("warm-up", paired, steps, _WARM_UP_SHARE), joint]
