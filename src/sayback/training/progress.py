"""Showing a run's progress on standard error."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

from rich import progress
from rich.console import Console
from rich.table import Column

from sayback.training.budget import Budget
from sayback.training.checkpoint import Position

_SMOOTHING = 20  # steps


class Progress:
    """Prints a few lines at each validation, and also a progress bar on a terminal."""

    def __init__(self, budget: Budget, *, quiet: bool = False) -> None:
        self._budget = budget
        self._console = Console(stderr=True, quiet=quiet, markup=False, emoji=False, highlight=False)
        self._bar = progress.Progress(
            progress.BarColumn(bar_width=12),
            progress.TextColumn("{task.description}", markup=False, table_column=Column(overflow="fold")),
            console=self._console,
            transient=True,
            refresh_per_second=2,
            disable=quiet or not self._console.is_terminal,
        )
        self._task = self._bar.add_task("starting", total=1 if budget.minutes or budget.steps else None)

    def __enter__(self) -> None:
        self._bar.start()

    def __exit__(self, *_: object) -> None:
        self._bar.stop()

    def say(self, message: str) -> None:
        self._console.print(message, soft_wrap=True)

    def step(self, stage: str, at: Position) -> None:
        minutes, steps = self._budget.minutes, self._budget.steps
        done = max(at.seconds / (60 * minutes) if minutes else 0, at.step / steps if steps else 0)
        clock = f"{_clock(at.seconds * (1 - done) / done)} left" if done else f"{_clock(at.seconds)} so far"
        losses = _losses({name: fmean(values[-_SMOOTHING:]) for name, values in at.recent.items()})
        self._bar.update(self._task, completed=done, description=f"{clock}  {stage}, step {at.step}  {losses}")

    def validation(self, entry: Mapping[str, Any]) -> None:
        self.say(
            f"{_clock(entry['seconds'])} {entry['stage']}, step {entry['step']}. "
            f"Train: {_losses(entry['train'])}. Dev: {_losses(entry['dev'])}{' (best)' if entry['best'] else ''}"
        )
        for sample in entry["samples"]:
            self.say(f"    {sample}")


def _losses(losses: Mapping[str, float]) -> str:
    return ", ".join(f"{name} {value:.3f}" for name, value in losses.items()) or "none"


def _clock(seconds: float) -> str:
    minutes, rest = divmod(max(0, round(seconds)), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
