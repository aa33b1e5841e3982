"""One run of training: what it may spend, where it is kept, and how it drives the loop."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import torch
from torch import nn

from sayback.devices import pick_device
from sayback.errors import SaybackError
from sayback.files.model_folder import MANIFEST, write_log
from sayback.settings import TrainingSettings
from sayback.training.budget import Budget
from sayback.training.checkpoint import CHECKPOINT, CHECKPOINTS, Checkpoints
from sayback.training.distributed import Processes, join_processes
from sayback.training.loop import Loop
from sayback.training.progress import Progress
from sayback.training.stage import Stage


class Trainee(Protocol):
    training: dict[str, Any]
    log: list[dict[str, Any]]

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Run:
    budget: Budget
    seed: int
    device: torch.device
    folder: Path | None
    resume: bool
    quiet: bool
    processes: Processes
    identity: dict[str, Any] = field(default_factory=dict)  # what a resumed run may not change

    def begin(self, identity: Mapping[str, Any]) -> None:
        """Once the data have been read and found usable. Until then, an earlier run's files are left alone."""
        self.identity.update(identity, seed=self.seed)
        if (
            self.processes.size > 1
            and self.processes.total([self.processes.follow(identity["data"]) != identity["data"]])[0]
        ):
            raise SaybackError("the processes were given different data", "Give each the same files.")
        if self.folder and self.processes.leads and not self.resume:
            for name in CHECKPOINTS:
                (self.folder / name).unlink(missing_ok=True)
        self.reseed()

    def end(self, trainee: Trainee) -> None:
        if self.folder and self.processes.leads:
            trainee.save(self.folder)
        self.processes.total([0])  # no member returns before the model is saved

    def say(self, message: str) -> None:
        Progress(self.budget, quiet=self.quiet).say(message)

    def reseed(self) -> None:
        """Before a network is made, so that its first weights do not depend on which stages this process ran."""
        torch.manual_seed(self.seed % 2**63)

    def can_resume(self, checkpoint: str) -> bool:
        return self.processes.follow(self.resume and self.folder is not None and (self.folder / checkpoint).exists())

    def loop(
        self,
        modules: nn.Module,
        stages: Sequence[Stage],
        settings: TrainingSettings,
        budget: Budget,
        checkpoint: str | None,
    ) -> Loop:
        loop = Loop(modules.to(self.device), stages, settings, budget, self.seed, Progress(budget, quiet=self.quiet))
        loop.processes = self.processes
        if self.folder and checkpoint:
            loop.checkpoints = Checkpoints(self.folder, self.identity, checkpoint)
            if self.processes.leads and not self.resume:
                write_log(self.folder, [])  # a folder that cannot be written fails now, not after the training
        return loop

    def finish(self, trainee: Trainee, loop: Loop, samples: Callable[[], list[str]]) -> None:
        """Run the last loop, throughout which the trainee is whole and its best state is saved."""
        loop.show_samples = samples
        if self.folder:
            loop.on_best = partial(trainee.save, self.folder)
        if loop.checkpoints:
            loop.checkpoints.earlier_log = trainee.log
        earlier, trainee.log = trainee.log, []
        outcome = asdict(loop.run(resume=self.can_resume(CHECKPOINT)))
        trainee.log = earlier + outcome.pop("log")
        trainee.training = {**outcome, "seed": self.seed}


@contextmanager
def start_run(
    out: str | os.PathLike[str] | None,
    budget: Budget,
    seed: int,
    device: str | None,
    *,
    resume: bool,
    overwrite: bool,
    quiet: bool,
) -> Iterator[Run]:
    """The caller's random draws are left alone."""
    where, folder = pick_device(device), _output_folder(out, resume, overwrite)
    with join_processes(where) as processes, torch.random.fork_rng([where] if where.type == "cuda" else []):
        yield Run(budget, seed, where, folder, resume, quiet or not processes.leads, processes)


def _output_folder(out: str | os.PathLike[str] | None, resume: bool, overwrite: bool) -> Path | None:
    if resume and (out is None or overwrite):
        raise SaybackError("resuming needs the folder of the run, as it is", "Give --out, and no --overwrite.")
    if out is None:
        return None
    folder = Path(out)
    if any(path.is_file() for path in (folder, *folder.parents)):
        raise SaybackError("a file stands where this folder would be", "Choose another folder.", folder)
    if resume and not any((folder / name).exists() for name in CHECKPOINTS):
        raise SaybackError("there is no checkpoint to resume from", "Train without --resume.", folder)
    if not (resume or overwrite) and any((folder / name).exists() for name in (MANIFEST, *CHECKPOINTS)):
        remedy = "Go on with --resume, replace it with --overwrite, or choose another folder."
        raise SaybackError("the folder already holds a model", remedy, folder)
    return folder
