"""One run of training: what it was given, and how it drives the loop."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import torch
from torch import nn

from sayback.config import Config
from sayback.records.objects import format_line
from sayback.search.strategy import SearchSettings
from sayback.systems.base import System
from sayback.training.checkpoint import CHECKPOINT, Checkpoints, write_log
from sayback.training.examples import Material
from sayback.training.loop import Loop
from sayback.training.progress import Progress
from sayback.training.settings import Budget, TrainingSettings
from sayback.training.stage import Stage
from sayback.training.team import Team

_SAMPLES = 2


@dataclass(frozen=True)
class Run:
    method: str
    network: str
    config: Config
    material: Material
    budget: Budget
    seed: int
    device: torch.device
    folder: Path | None
    resume: bool
    quiet: bool
    team: Team

    def say(self, message: str) -> None:
        Progress(self.budget, quiet=self.quiet).say(message)

    def reseed(self) -> None:
        """Before a network is made, so that its first weights do not depend on which stages this process ran."""
        torch.manual_seed(self.seed % 2**63)

    def can_resume(self, checkpoint: str) -> bool:
        return self.team.follow(self.resume and self.folder is not None and (self.folder / checkpoint).exists())

    def loop(
        self, modules: nn.Module, stages: Sequence[Stage], settings: TrainingSettings, budget: Budget, checkpoint: str
    ) -> Loop:
        loop = Loop(modules.to(self.device), stages, settings, budget, self.seed, Progress(budget, quiet=self.quiet))
        loop.team = self.team
        if self.folder:
            data, config = self.material.checksums(), asdict(self.config)
            identity = {"method": self.method, "seed": self.seed, "data": data, "config": config}
            loop.checkpoints = Checkpoints(self.folder, identity, checkpoint)
            if self.team.leads and not self.resume:
                write_log(self.folder, [])  # a folder that cannot be written fails now, not after the training
        return loop

    def train(self, system: System, modules: nn.Module, stages: Sequence[Stage], budget: Budget) -> None:
        """The last loop of a run, throughout which the system is whole and its best state is saved."""
        loop = self.loop(modules, stages, self.config.training, budget, CHECKPOINT)
        loop.show_samples = partial(self._samples, system)
        if self.folder:
            loop.on_best = partial(system.save, self.folder)
        if loop.checkpoints:
            loop.checkpoints.earlier_log = system.log
        earlier, system.log = system.log, []
        outcome = asdict(loop.run(resume=self.can_resume(CHECKPOINT)))
        system.log = earlier + outcome.pop("log")
        system.training = {**outcome, "seed": self.seed}

    def _samples(self, system: System) -> list[str]:
        pairs, greedy = (self.material.dev or self.material.pairs)[:_SAMPLES], SearchSettings(beam=1)
        records = [pair.record for pair in pairs if all(system.tokenizer.knows(fact.field) for fact in pair.record)]
        written = system.write(records, greedy, _SAMPLES, 1)
        readings = system.text_parser(greedy).read([pair.text for pair in pairs], _SAMPLES)
        return [
            *(f"{format_line(record)} -> {made.text}" for record, made in zip(records, written, strict=True)),
            *(f"{pair.text} -> {format_line(read.record)}" for pair, read in zip(pairs, readings, strict=True)),
        ]
