"""The steps of grounded training that fields and triples share."""

import math
import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from torch import nn

from sayback.grounded.system import GroundedSystem
from sayback.grounded.training.generator import generator_stage
from sayback.networks.tokens.tokenizer import END, Tokenizer
from sayback.settings import TrainingSettings
from sayback.system import System
from sayback.training.budget import Budget
from sayback.training.checkpoint import CHECKPOINT, READER_CHECKPOINT
from sayback.training.examples import PairIds
from sayback.training.loop import Outcome
from sayback.training.record_run import RecordRun
from sayback.training.stage import Stage
from sayback.training.weights import OtherShapes

READER_SHARE = 0.3  # of the run's minutes, at most
_GENERATOR_SHARE = 0.3  # of the run's minutes, at least, even if the run then goes over
SCAN_BATCH = 128


def usable_texts(run: RecordRun) -> tuple[list[str], Counter[str]]:
    """The distinct texts, up to the most that the settings allow, and how many others there are for each reason."""
    given = [pair.text for pair in run.data.pairs] + [item.text or "" for item in run.data.texts]
    texts = distinct = list(dict.fromkeys(map(str.strip, given)))
    most = run.config.grounded.most_characters
    if (characters := sum(map(len, texts))) > most:
        texts = random.Random(run.seed).sample(texts, math.ceil(len(texts) * most / characters))
    reasons = {"an identical text": len(given) - len(distinct), "most_characters reached": len(distinct) - len(texts)}
    return texts, Counter(reasons)


def train_reader(
    run: RecordRun, networks: nn.Module, stage: Stage, settings: TrainingSettings, steps: int, share: float = 1.0
) -> list[dict[str, Any]]:
    """Train the reader with `run_reader` and return its log. A resumed run with a saved model skips the training."""
    if run.saved:  # the generator has begun to learn from the saved model's reader
        return [entry for entry in run.saved.log if entry["stage"] == stage.name]
    return run_reader(run, networks, stage, settings, steps, share).log


def run_reader(
    run: RecordRun, networks: nn.Module, stage: Stage, settings: TrainingSettings, steps: int, share: float = 1.0
) -> Outcome:
    """Train `networks` on a `share` of the reader's budget, which is `steps` and `READER_SHARE` of the minutes."""
    budget = Budget(run.budget.minutes and run.budget.minutes * READER_SHARE * share, math.ceil(steps * share))
    if run.can_resume(CHECKPOINT):
        budget = Budget(steps=1)  # already spent: the generator has begun to train on this reader as it is
    precision = run.config.training.precision
    # The reader is too small to gain from a CPU's bf16.
    settings = replace(settings, precision="auto" if precision == "native" else precision)
    loop = run.loop(networks, [stage], settings, budget, READER_CHECKPOINT)
    try:
        outcome: Outcome = loop.run(resume=run.resume)
    except OtherShapes:
        run.say("The reader's checkpoint is from a release that split texts otherwise, so the reader starts again.")
        outcome = loop.run()
    if outcome.stopped == "interrupted":
        raise KeyboardInterrupt  # there is no model yet to hand over
    return outcome


def generator_tokenizer(run: RecordRun, fields: Sequence[str], words: Iterable[str]) -> Tokenizer:
    """The pretrained network's tokenizer, or else one learned from `words`, the text between the slots."""
    if pretrained := run.pretrained_tokenizer(fields):
        return pretrained
    return Tokenizer(Tokenizer.learn([], words, run.config.tokens).pieces_json, fields)


def with_something_to_learn(
    run: RecordRun, train: list[PairIds], dev: list[PairIds]
) -> tuple[RecordRun, list[PairIds], list[PairIds]]:
    """Make sure that neither `train` nor `dev` is empty.

    With no example, every text will be plain. The generator takes one step on a dummy only so that the model is
    complete.
    """
    if not train:
        train, run = [PairIds([END], [END])], replace(run, budget=replace(run.budget, steps=1))
    return run, train, dev or list(train)


def train_generator(run: RecordRun, system: System, train: list[PairIds], dev: list[PairIds], began: float) -> None:
    """Train the generator on the rest of the budget. `began` is the run's start, by `time.monotonic`."""
    minutes, steps = run.budget.minutes, run.budget.steps
    if minutes:
        minutes = run.processes.follow(max(minutes - (time.monotonic() - began) / 60, minutes * _GENERATOR_SHARE))
    budget = Budget(minutes, steps if steps or minutes else run.config.grounded.generator_steps)
    run.train(system, system.generator, [generator_stage(system.generator, train, dev, run.config.training)], budget)


def finish(run: RecordRun, system: System, report: list[str], measure: Callable[[], list[str]]) -> None:
    """Print the report and store it on the system.

    `measure` gives the report's slow part. Ctrl-C skips or interrupts that part, and the model is still kept.
    """
    system.networks.eval()
    if system.training["stopped"] != "interrupted":
        run.say("Trying the model out, for its report.")
        try:
            report = report + measure()
        except KeyboardInterrupt:
            system.training["stopped"] = "interrupted"
    if isinstance(system, GroundedSystem):
        system.keep_scores()
    system.training["report"] = report
    for line in report:
        run.say(line)
