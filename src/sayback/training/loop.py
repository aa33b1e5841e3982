"""The one training loop: it runs stages over any modules."""

import math
import random
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice
from statistics import fmean
from typing import Any

import torch
from torch import nn

from sayback.devices import mixed_precision
from sayback.errors import SaybackError
from sayback.settings import TrainingSettings
from sayback.training.budget import Budget
from sayback.training.checkpoint import Checkpoints, Position
from sayback.training.distributed import Processes
from sayback.training.progress import Progress
from sayback.training.stage import Loss, Stage
from sayback.training.weights import Weights

_MOST_SKIPPED_STEPS = 10  # in a row, for a loss or a gradient that is not finite
_LEAST_GAIN = 1e-4  # a development loss that falls by less has stopped falling


@dataclass(frozen=True)
class Outcome:
    """How a training loop ended."""

    stopped: str  # "converged", "steps", "minutes" or "interrupted"
    stage: str
    steps: int
    seconds: float
    dev_loss: float
    log: list[dict[str, Any]]


@dataclass
class Loop:
    """Trains `modules` through `stages`, with validation, early stopping and checkpoints.

    `show_samples` is called at each validation, and `on_best` at each new best. The modules then hold the averaged
    weights that are being validated.
    """

    modules: nn.Module
    stages: Sequence[Stage]
    settings: TrainingSettings
    budget: Budget
    seed: int
    progress: Progress
    checkpoints: Checkpoints | None = None
    processes: Processes = field(default_factory=Processes)
    on_best: Callable[[], None] = lambda: None
    show_samples: Callable[[], list[str]] = list

    def run(self, *, resume: bool = False) -> Outcome:
        """Train, and leave the modules holding the best weights of the last stage that was reached."""
        self._weights = Weights(self.modules, self.settings)
        self._at = self.checkpoints.restore(self._weights) if self.checkpoints and resume else Position()
        self._is_interrupted = False
        self._began = time.monotonic() - self._at.seconds
        with _deferred_interrupt() as self._interrupt, self.progress:
            while (stopped := self._run_stage()) is None:
                self._at.stage += 1
                self._at.stage_step, self._at.stale, self._at.best_loss, self._at.recent = 0, 0, None, {}
            return self._finish(stopped)

    @property
    def _stage(self) -> Stage:
        return self.stages[self._at.stage]

    def _run_stage(self) -> str | None:
        """Run the current stage. Return why the run stops, or None if the next stage follows."""
        stage, at = self._stage, self._at
        seed = f"{self.seed} {stage.name}"
        batches = zip(*(loss.train.forever(seed) for loss in stage.losses), strict=True)
        upcoming = islice(batches, at.stage_step, None)
        skipped = 0
        while not (stopped := self._run_limit()):
            if self._stage_limit():
                return "converged" if stage is self.stages[-1] else None
            skipped = 0 if self._step(next(upcoming)) else skipped + 1
            if skipped >= _MOST_SKIPPED_STEPS:
                raise SaybackError(
                    f"the loss has not been finite for {skipped} steps", "Lower learning_rate, and train again."
                )
            if at.stage_step % self.settings.validate_every == 0:
                self._validate()
        return stopped

    def _run_limit(self) -> str | None:
        if self._is_interrupted:
            return "interrupted"
        if self.budget.steps and self._at.step >= self.budget.steps:
            return "steps"
        return "minutes" if self._time_spent() >= 1 else None

    def _stage_limit(self) -> bool:
        at, stage = self._at, self._stage
        is_spent = (stage.steps is not None and at.stage_step >= stage.steps) or self._time_spent() >= stage.until
        return is_spent or at.stale >= self.settings.patience

    def _time_spent(self) -> float:
        """The share of the time budget that has been used, or 0 if there is none."""
        return self._at.seconds / (60 * self.budget.minutes) if self.budget.minutes else 0.0

    def _step(self, batches: tuple[list[Any], ...]) -> bool:
        at = self._at
        torch.manual_seed(random.Random(f"{self.seed} {at.step}").getrandbits(63) ^ self.processes.rank)
        self.modules.train()
        values = {}
        for loss, batch in zip(self._stage.losses, batches, strict=True):
            values[loss.name] = self._backward(loss, self.processes.share(batch))
        self.processes.add_gradients(self.modules.parameters())
        applied = self._weights.update(at.step, usable=all(map(math.isfinite, values.values())))
        if applied:
            for name, number in values.items():
                at.recent.setdefault(name, []).append(number)
        else:
            self.progress.say(f"Step {at.step + 1} was skipped: its loss or gradient is not finite.")
        at.step += 1
        at.stage_step += 1
        at.seconds, self._is_interrupted = self.processes.follow(
            (time.monotonic() - self._began, self._interrupt.is_set())
        )
        self.progress.step(self._stage.name, at)
        return applied

    def _backward(self, loss: Loss[Any], share: list[Any]) -> float:
        """Backpropagate one loss, and return its mean over all processes.

        Taking the losses one at a time gives the same gradient, with only one graph in memory.
        """
        device = next(self.modules.parameters()).device
        with mixed_precision(device, self.settings.precision):
            terms = loss.compute(share).float() if share else torch.zeros(0)
        total, count = self.processes.total([terms.sum().item(), terms.numel()])
        if share:
            (loss.weight * (terms.sum() / count)).backward()
        return total / count

    def _validate(self) -> None:
        at = self._at
        with self._weights.averaged():
            entry = self._measure()
            at.stale += 1
            if entry["best"]:
                if at.best_loss is None or entry["dev_loss"] < at.best_loss - _LEAST_GAIN:
                    at.stale = 0
                at.best_loss = entry["dev_loss"]
                self._weights.mark_best()
                if self.processes.leads:
                    self.on_best()
        at.log.append(entry)
        at.recent = {}
        self._save()

    def _finish(self, stopped: str) -> Outcome:
        """Save a checkpoint, validate any steps since the last validation, and load the best weights.

        The checkpoint is written first, so that a resumed run goes on as if it had never stopped.
        """
        at = self._at
        self._save()
        self._weights.adopt(best=False)
        log, loss, last_is_best = list(at.log), at.best_loss, False
        if at.stage_step % self.settings.validate_every or loss is None:
            log.append(entry := self._measure())
            if last_is_best := entry["best"]:
                loss = entry["dev_loss"]
        if loss is None:
            raise SaybackError("the development loss is not finite", "Lower learning_rate, and train again.")
        self._weights.adopt(best=not last_is_best)
        self.modules.eval()
        return Outcome(stopped, self._stage.name, at.step, time.monotonic() - self._began, loss, log)

    @torch.no_grad()
    def _measure(self) -> dict[str, Any]:
        """Compute the development losses with the modules' current weights, as an entry for the log."""
        at = self._at
        self.modules.eval()
        dev, total = {}, 0.0
        for loss in self._stage.losses:
            if loss.dev is not None:
                dev[loss.name] = torch.cat([loss.compute(batch) for batch in loss.dev.epoch("dev")]).mean().item()
                total += loss.weight * dev[loss.name]
        total = self.processes.follow(total)  # or machines that round differently could stop at different steps
        finite = math.isfinite(total)
        entry = {
            "stage": self._stage.name,
            "step": at.step,
            "seconds": round(time.monotonic() - self._began, 1),
            "train": {name: fmean(values) for name, values in at.recent.items()},
            "dev": dev if finite else {},
            "dev_loss": total if finite else None,
            "best": finite and (at.best_loss is None or total < at.best_loss),
            "samples": self.show_samples() if finite else [],
        }
        self.progress.validation(entry)
        return entry

    def _save(self) -> None:
        self._at.seconds = self.processes.follow(time.monotonic() - self._began)
        if self.checkpoints and self.processes.leads:
            self.checkpoints.save(self._at, self._weights)


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """Defer a first Ctrl-C until the current step ends. A second one acts at once."""
    asked = threading.Event()
    if threading.current_thread() is not threading.main_thread():  # only that thread gets signals
        yield asked
        return

    def note(*_: object) -> None:
        asked.set()
        signal.signal(signal.SIGINT, usual)

    usual = signal.signal(signal.SIGINT, note)
    try:
        yield asked
    finally:
        signal.signal(signal.SIGINT, usual)
