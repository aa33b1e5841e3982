"""`train`: from users' data and options, through the loop, to a model."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from sayback.config import Config, ConfigSource, read_config
from sayback.errors import SaybackError
from sayback.files.items import Source
from sayback.folder import MANIFEST
from sayback.model import Model
from sayback.settings import require_choice
from sayback.systems.grounded_training import train_grounded
from sayback.systems.run import Run
from sayback.systems.sequence import train_sequence
from sayback.training.checkpoint import CHECKPOINTS
from sayback.training.devices import pick_device
from sayback.training.examples import read_material
from sayback.training.progress import Progress
from sayback.training.settings import Budget
from sayback.training.team import join_team

METHODS = ("grounded", "joint", "paired")


def train(
    pairs: Source | None = None,
    records: Source | None = None,
    texts: Source | None = None,
    dev: Source | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    method: str = "grounded",
    network: str | None = None,
    weights: Sequence[float] | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    seed: int = 0,
    device: str | None = None,
    config: ConfigSource = None,
    resume: bool = False,
    overwrite: bool = False,
    quiet: bool = False,
) -> Model:
    """Learn a model from pairs, and from any unpaired records and texts.

    With `out`, that folder holds the best model so far, the log and a checkpoint throughout the run.
    Ctrl-C ends the run and returns the best model.
    """
    require_choice("method", method, METHODS)
    network = network or ("compact" if method == "grounded" else "lstm")
    settings = _with_weights(read_config(config, network), method, weights)
    budget, where = Budget(minutes, steps), pick_device(device)
    folder = _output_folder(out, resume, overwrite)
    # The grounded generator stops on texts of its own, so no pair need be held out for it.
    dev_size = None if method == "grounded" else settings.training.dev_size
    with join_team(where) as team, torch.random.fork_rng([where] if where.type == "cuda" else []):
        quiet = quiet or not team.leads
        say = Progress(budget, quiet=quiet).say
        material = read_material(pairs, records, texts, dev, dev_size=dev_size, seed=seed, say=say)
        if method == "paired" and (material.records or material.texts):
            say("The paired method learns from the pairs alone: the unpaired records and texts are not used.")
            material = replace(material, records=[], texts=[])
        if team.size > 1 and team.total([team.follow(sums := material.checksums()) != sums])[0]:
            raise SaybackError("the processes were given different data", "Give each the same files.")
        say(
            f"Training {method} on {where}{f', in {team.size} processes' if team.size > 1 else ''}: "
            f"{len(material.pairs):,} pairs, {len(material.records):,} unpaired records, "
            f"{len(material.texts):,} unpaired texts."
        )
        if folder and overwrite and team.leads:
            for name in CHECKPOINTS:
                (folder / name).unlink(missing_ok=True)
        run = Run(method, network, settings, material, budget, seed, where, folder, resume, quiet, team)
        run.reseed()  # within fork_rng, which leaves the caller's draws alone
        model = Model(train_grounded(run) if method == "grounded" else train_sequence(run))
        if folder and team.leads:
            model.save(folder)
        team.total([0])  # no member returns before the model is saved
    return model


def _with_weights(config: Config, method: str, weights: Sequence[float] | None) -> Config:
    if weights is None:
        return config
    if method != "joint":
        raise SaybackError(f"the {method} method has no weights", "Leave them out, or use the joint method.")
    if len(weights) != 4:
        raise SaybackError(f"there are {len(weights)} weights", "Give four: alpha, beta, gamma and delta.")
    alpha, beta, gamma, delta = map(float, weights)
    return replace(config, joint=replace(config.joint, alpha=alpha, beta=beta, gamma=gamma, delta=delta))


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
