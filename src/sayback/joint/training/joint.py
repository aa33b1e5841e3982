"""The paper's method: the paired losses, and two cycles that learn from unpaired records and texts."""

import math
from dataclasses import replace
from typing import Any

from torch import Tensor

from sayback.joint.training.cycles import Cycle
from sayback.joint.training.paired import paired_losses
from sayback.joint.training.task import JointTask
from sayback.model_config import JointSettings
from sayback.networks.search.targets import Bounds
from sayback.training.batches import Batches
from sayback.training.examples import Ids
from sayback.training.stage import Loss, Stage

WARM_UP = "warm-up"
_WARM_UP_SHARE = 1 / 3  # of the run's minutes, at most
_MOST_SCORES = 12_000_000  # in a batch of a cycle, should every sample run to its limit


def joint_losses(task: JointTask, settings: JointSettings) -> tuple[Loss[Any], ...]:
    """The terms of equation 10 that have both a weight and examples."""
    reward, way = task.reward, (settings.estimator, settings.temperature)
    text_reward = (lambda text, record: reward(record, text)) if reward else None
    text_cycle = Cycle(task.parser, task.generator, task.record_bounds, *way, reward=text_reward, keeps=task.faithful)
    record_cycle = Cycle(task.generator, task.parser, task.text_bounds, *way, task.settings.record_dropout, reward)
    generate, parse = paired_losses(task, settings.alpha, settings.beta)
    # A record's cost is that of the text drawn for it, so a batch holds as many as one of pairs does.
    records = replace(task.unpaired_batches(task.examples.records), size=generate.train.mean_size())
    texts = task.unpaired_batches(task.examples.texts)

    def record_losses(batch: list[Ids]) -> Tensor:
        return record_cycle.losses(list(map(task.recombined, batch)))

    losses: tuple[Loss[Any], ...] = (
        generate,
        parse,
        Loss("text cycle", settings.gamma, text_cycle.losses, _bounded(texts, task, task.record_bounds)),
        Loss("record cycle", settings.delta, record_losses, _bounded(records, task, task.text_bounds)),
    )
    return tuple(loss for loss in losses if loss.weight and loss.train.examples)


def _bounded(batches: Batches[Ids], task: JointTask, drawn: Bounds) -> Batches[Ids]:
    """A cycle holds several scores for each token of the vocabulary, at each step of each sample."""
    return replace(batches, size=min(batches.size, math.ceil(_MOST_SCORES / (drawn.max_length * task.vocabulary))))


def joint_stages(task: JointTask, settings: JointSettings) -> list[Stage]:
    """A warm-up on the pairs, and then the joint stage. There is no warm-up if it has no steps, or no cycle follows.

    The filter has a stage of its own, so that a resumed run can take it up, and ends with a model that it has shaped.
    """
    joint = Stage("joint", joint_losses(replace(task, faithful=None), settings))
    stages = [replace(joint, steps=0), Stage("filtered", joint_losses(task, settings))] if task.faithful else [joint]
    paired = tuple(loss for loss in joint.losses if loss.dev is not None)
    steps = math.ceil(settings.warm_up_epochs * len(paired[0].train.epoch("count")))
    if not steps or paired == joint.losses:
        return stages
    return [Stage(WARM_UP, paired, steps, _WARM_UP_SHARE), *stages]
