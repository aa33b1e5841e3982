"""`train`: from users' data and options, through the loop, to a model."""

import os
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

import torch

from sayback.config import Config, ConfigSource, read_config
from sayback.errors import SaybackError
from sayback.files.items import Pair, Source
from sayback.folder import MANIFEST
from sayback.model import Model, Parts
from sayback.records.objects import format_line, parse_json
from sayback.settings import require_choice
from sayback.training.checkpoint import CHECKPOINT, Checkpoints, write_log
from sayback.training.devices import pick_device
from sayback.training.examples import read_material
from sayback.training.joint import joint_stages
from sayback.training.loop import Loop
from sayback.training.paired import paired_stages
from sayback.training.progress import Progress
from sayback.training.settings import Budget
from sayback.training.task import Task

METHODS = ("joint", "paired")
_HEADROOM = 1.25  # an output may be this much longer than the longest in training
_SAMPLES = 2


def train(
    pairs: Source,
    records: Source | None = None,
    texts: Source | None = None,
    dev: Source | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    method: str = "joint",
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
    network = network or "lstm"
    settings = _with_weights(read_config(config, network), method, weights)
    budget, where = Budget(minutes, steps), pick_device(device)
    folder = _output_folder(out, resume, overwrite)
    progress = Progress(budget, quiet=quiet)
    if method == "paired" and (records is not None or texts is not None):
        progress.say("The paired method learns from the pairs alone: the unpaired records and texts are not read.")
        records = texts = None

    material = read_material(
        pairs, records, texts, dev, dev_size=settings.training.dev_size, seed=seed, say=progress.say
    )
    tokenizer = material.learn_tokenizer(settings.tokens)
    examples = material.encode(tokenizer, settings.tokens.max_length)
    longest_text = max(map(len, [*(pair.text for pair in examples.pairs), *examples.texts]))
    longest_record = max(map(len, [*(pair.record for pair in examples.pairs), *examples.records]))
    progress.say(
        f"Training {method} on {where}: {len(examples.pairs):,} pairs, {len(examples.records):,} unpaired records, "
        f"{len(examples.texts):,} unpaired texts, a vocabulary of {len(tokenizer):,}."
    )

    with torch.random.fork_rng([where] if where.type == "cuda" else []):  # the caller's draws are left alone
        torch.manual_seed(seed % 2**63)
        parts = Parts(
            method, network, settings, tokenizer, int(_HEADROOM * longest_text), int(_HEADROOM * longest_record)
        )
        parts.networks.to(where)
        model = Model(parts)
        task = Task(parts.generator, parts.parser, parts.text_bounds, parts.record_bounds, examples, settings.training)
        stages = joint_stages(task, settings.joint) if method == "joint" else paired_stages(task)
        loop = Loop(parts.networks, stages, settings.training, budget, seed, progress)
        loop.show_samples = partial(_samples, model, material.dev[:_SAMPLES])
        if folder:
            identity = {"method": method, "seed": seed, "data": material.checksums(), "config": asdict(settings)}
            loop.checkpoints = Checkpoints(folder, identity)
            loop.on_best = partial(model.save, folder)
            if not resume:
                (folder / CHECKPOINT).unlink(missing_ok=True)
                write_log(folder, [])  # a folder that cannot be written fails now, not after the training
        outcome = asdict(loop.run(resume=resume))

    parts.log = outcome.pop("log")
    parts.training = {**outcome, "seed": seed}
    if outcome["stage"] != stages[-1].name:
        progress.say("The run ended in its warm-up, before any unpaired data was used. Resume it with more to spend.")
    earlier = min((entry["dev_loss"] for entry in parts.log if entry["best"]), default=outcome["dev_loss"])
    if earlier < outcome["dev_loss"]:
        progress.say(
            f"The warm-up reached a lower development loss ({earlier:.3f}) than joint learning did. "
            "For these data, --method paired may do better."
        )
    if folder:
        model.save(folder)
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
    if not (resume or overwrite) and any((folder / name).exists() for name in (MANIFEST, CHECKPOINT)):
        remedy = "Go on with --resume, replace it with --overwrite, or choose another folder."
        raise SaybackError("the folder already holds a model", remedy, folder)
    return folder


def _samples(model: Model, pairs: list[Pair]) -> list[str]:
    generated = model.generate([pair.record for pair in pairs], beam=1)
    parsed = model.parse([pair.text for pair in pairs], beam=1)
    return [
        *(f"{format_line(parse_json(result.record))} -> {result.text}" for result in generated),
        *(f"{result.text} -> {format_line(parse_json(result.record))}" for result in parsed),
    ]
