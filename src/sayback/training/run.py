"""One training run: its budget, its folder, and how it starts, resumes and ends."""

import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Protocol, Unpack

import torch
from torch import nn

from sayback.devices import pick_device
from sayback.errors import SaybackError
from sayback.files.atomic import writing_to
from sayback.files.model_folder import MANIFEST, REPLACEMENT, claimed, write_log
from sayback.option_names import option
from sayback.settings import TrainingSettings
from sayback.training.budget import Budget
from sayback.training.checkpoint import CHECKPOINT, CHECKPOINTS, Checkpoints
from sayback.training.distillation import WRITTEN
from sayback.training.distributed import Processes, join_processes
from sayback.training.loop import Loop
from sayback.training.options import RunOptions, with_defaults
from sayback.training.progress import Progress
from sayback.training.stage import Stage


class Trainee(Protocol):
    """The model that a run trains and saves."""

    training: dict[str, Any]
    log: list[dict[str, Any]]

    def save(self, folder: Path) -> None: ...


@dataclass
class Run:
    budget: Budget
    seed: int
    device: torch.device
    out: Path | None
    folder: Path | None  # the working folder: `out`, or a subfolder if the run is to replace a model there
    resume: bool
    quiet: bool
    processes: Processes
    identity: dict[str, Any] = field(default_factory=dict)  # what a resumed run may not change

    def begin(self, identity: Mapping[str, Any]) -> None:
        """Fix the run's `identity`, which a resumed run must match, and prepare its folder.

        Call this once the data have been read and found usable. Until then, an earlier run's files are left alone.
        """
        self.identity.update(identity, seed=self.seed)
        if (
            self.processes.size > 1
            and self.processes.total([self.processes.follow(identity["data"]) != identity["data"]])[0]
        ):
            raise SaybackError("the processes were given different data", "Give each the same files.")
        if self.out and self.resume and self.folder == self.out and self._is_of(self.out / REPLACEMENT):
            self.folder = self.out / REPLACEMENT
        elif self.folder and self.folder != self.out and self.processes.leads and not self.resume:
            shutil.rmtree(self.folder, ignore_errors=True)
        self.reseed()

    def saved_settings(self, section: str) -> dict[str, Any]:
        """One section of the config that a resumed run began with.

        Using these as its defaults lets a run resume after sayback's own defaults have changed.
        """
        folders = (self.out / REPLACEMENT, self.out) if self.resume and self.out else ()
        saved = (Checkpoints(folder, {}).settings(section) for folder in folders)
        return self.processes.follow(next(filter(None, saved), {}))

    def _is_of(self, folder: Path) -> bool:
        """Whether this run has a checkpoint there."""
        saved = (Checkpoints(folder, self.identity, name) for name in CHECKPOINTS)
        return self.processes.follow(any(each.is_of_this_run() for each in saved))

    def end(self, trainee: Trainee) -> None:
        """Save the model. An earlier model in `out` is replaced only now, and only if this run was not interrupted."""
        if self.out and self.folder and self.processes.leads:
            replaces = self.folder != self.out and trainee.training["stopped"] != "interrupted"
            trainee.save(self.out if replaces else self.folder)
            if replaces:
                with writing_to(self.out):
                    for name in CHECKPOINTS:
                        (self.out / name).unlink(missing_ok=True)
                        if (self.folder / name).exists():
                            (self.folder / name).replace(self.out / name)
                    shutil.rmtree(self.folder)
        self.processes.total([0])  # a barrier: no process returns before the model is saved

    def say(self, message: str) -> None:
        Progress(self.budget, quiet=self.quiet).say(message)

    def reseed(self) -> None:
        """Reset PyTorch's seed. Call this before making a network, so its weights do not depend on earlier stages."""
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
        """Make a loop for this run. `checkpoint` is its file within the run's folder, or None to save none."""
        loop = Loop(modules.to(self.device), stages, settings, budget, self.seed, Progress(budget, quiet=self.quiet))
        loop.processes = self.processes
        if self.folder and checkpoint:
            loop.checkpoints = Checkpoints(self.folder, self.identity, checkpoint)
            if self.processes.leads and not self.resume:
                write_log(self.folder, [])  # a folder that cannot be written fails now, not after the training
        return loop

    def finish(self, trainee: Trainee, loop: Loop, samples: Callable[[], list[str]]) -> None:
        """Run the final loop, and save `trainee` at each new best. `samples` gives outputs to show at a validation."""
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
def start_run(**given: Unpack[RunOptions]) -> Iterator[Run]:
    """Pick the device, join any other processes and lock the folder `out`. The caller's random state is restored.

    If `out` already holds a model, `resume` continues its run and `overwrite` replaces it.
    """
    options = with_defaults(given)
    budget, where = Budget(options["minutes"], options["steps"]), pick_device(options["device"])
    target = None if options["out"] is None else Path(options["out"])
    if target and any(path.is_file() for path in (target, *target.parents)):
        raise SaybackError("a file stands where this folder would be", "Choose another folder.", target)
    with (
        join_processes(where) as processes,
        claimed(target) if target and processes.leads else nullcontext(),
        torch.random.fork_rng([where] if where.type == "cuda" else []),
    ):
        folder = _working_folder(target, options["resume"], options["overwrite"])
        processes.total([0])  # a barrier: each process has seen the folder before the leader writes to it
        quiet = options["quiet"] or not processes.leads
        yield Run(budget, options["seed"], where, target, folder, options["resume"], quiet, processes)


def _working_folder(out: Path | None, resume: bool, overwrite: bool) -> Path | None:
    if out is None:
        if resume:
            raise SaybackError("resuming needs the folder of the run", f"Give {option('out')}.")
        return None
    if resume:
        folders = (out / REPLACEMENT, out) if overwrite else (out, out / REPLACEMENT)
        if not (folder := next((each for each in folders if _holds(each, *CHECKPOINTS, WRITTEN)), None)):
            raise SaybackError("there is no checkpoint to resume from", f"Train without {option('resume', True)}.", out)
        return folder
    if not _holds(out, MANIFEST, *CHECKPOINTS):
        return out
    if not overwrite:
        remedy = (
            f"Go on with {option('resume', True)}, replace it with {option('overwrite', True)}, "
            "or choose another folder."
        )
        raise SaybackError("the folder already holds a model", remedy, out)
    return out / REPLACEMENT


def _holds(folder: Path, *names: str) -> bool:
    return any((folder / name).exists() for name in names)
