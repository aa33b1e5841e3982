"""Trying a pretrained tagger where the reader parses held-out pairs badly, and keeping it where it does better."""

import copy
import os
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from sayback.checking.judge.loading import JUDGE_VARIABLE, NO_JUDGE
from sayback.errors import SaybackError
from sayback.files.item import Pair
from sayback.grounded.fields.parser_system import ParserSystem
from sayback.grounded.fields.system import FieldSystem
from sayback.grounded.training.report import FEW, FIT, USABLE, ParseCounts, count_parsed
from sayback.grounded.training.stages import train_reader
from sayback.model_config import Config
from sayback.parsing.spelling import count_values
from sayback.records.schema import itemise
from sayback.settings import MINI_LM
from sayback.tagger.labels import label, spelled_fields
from sayback.tagger.linear_training import LINEAR_STEPS, LINEAR_TRAINING, LinearTraining
from sayback.tagger.network import EncoderNetwork
from sayback.tagger.training import TAGGER_TRAINING, TaggerTraining
from sayback.training.record_run import RecordRun

_TRIAL_SHARE = 0.5  # the share of the tagger's budget for its trial, on the pairs that are not held out
_KEPT_VALUES = 100  # of each field


def add_tagger(
    run: RecordRun, system: FieldSystem | ParserSystem, trial: FieldSystem | ParserSystem, held_out: Sequence[Pair]
) -> tuple[ParseCounts, list[str]]:
    """Train a tagger if the reader parses badly, and add it to `system` for the fields where it does better.

    `trial` is the system to measure, which must not have been trained on `held_out`. Return the chosen parser's counts
    on `held_out`, and the report's lines about the choice. Either parser fills cells in the records' spellings, so this
    also keeps those.
    """
    system.training["values"] = count_values(run.data.all_records(), _KEPT_VALUES)
    counts, pairs = count_parsed(trial, held_out), run.data.pairs
    fields = spelled_fields(system.schema, [(itemise(pair.record, system.schema), pair.text) for pair in pairs])
    share = run.processes.follow(counts.share(fields))
    if len(held_out) < FEW or share >= (FIT if run.only else USABLE):
        return counts, []
    finding = f"The reader parses {share:.0%} of the spelled-out values rightly"
    if not (source := _source(run)):
        return counts, [f'{finding}. To try a pretrained tagger, set tagger = "{MINI_LM}" under [grounded].']
    run.say(f"{finding}, so a tagger is trained from {_name(source)}.")
    try:
        run.reseed()
        ranked = [name for name in fields if not system.schema[name].takes_several]
        tagger = EncoderNetwork.fetch(source, fields, ranked, run.config.grounded.tagger_layers)
    except SaybackError as error:
        remedy = "Give a folder with a copy of it as tagger under [grounded]."
        cause = error.cause.replace(source, _name(source))
        return counts, [f"{finding}, but stays, as {_name(source)} cannot be had: {cause}. {remedy}"]

    unseen = set(held_out)
    seen = [pair for pair in pairs if pair not in unseen] if trial is not system else pairs
    log = _train(run, system, tagger, seen, _TRIAL_SHARE if trial is not system else 1)
    trial = copy.copy(trial)
    trial.tagger = tagger
    tagger.trusted = run.processes.follow(_better(count_parsed(trial, held_out), counts, fields))
    if not tagger.trusted:
        return counts, [f"{finding}, but stays, as a tagger from {_name(source)} did no better."]
    counts = count_parsed(trial, held_out)
    if seen is not pairs:
        run.say("The tagger does better, and goes on to learn from all the pairs.")
        log = _train(run, system, tagger, pairs, 1)
    system.tagger = system.networks["tagger"] = tagger
    system.log = [*system.log, *log]
    return counts, [f"{finding}, so a tagger from {_name(source)} parses these fields: {', '.join(tagger.trusted)}."]


def without_path(config: Config) -> Config:
    """The config with the tagger's folder cut to its name. The model stores the whole tagger, and needs no path."""
    return replace(config, grounded=replace(config.grounded, tagger=_name(config.grounded.tagger)))


def _name(source: str) -> str:
    return Path(source).name if Path(source).is_absolute() or Path(source).is_dir() else source


def _source(run: RecordRun) -> str | None:
    """The encoder to start the tagger from, or None.

    A user who turns off the judge expects no download, so "auto" then gives None, unless only a parser is trained.
    """
    choice = run.config.grounded.tagger
    if choice == "auto":
        is_offline = run.judge is None or os.environ.get(JUDGE_VARIABLE, "").casefold() == NO_JUDGE
        return None if is_offline and not run.only else MINI_LM
    return None if choice == "none" else choice


def _train(
    run: RecordRun, system: FieldSystem | ParserSystem, tagger: EncoderNetwork, pairs: Sequence[Pair], share: float
) -> list[dict[str, object]]:
    itemised = [(itemise(pair.record, system.schema), pair.text) for pair in pairs]
    texts = [label(record, text, tagger.fields) for record, text in itemised]
    stage, alone = TaggerTraining(tagger, texts).stage(), replace(run, folder=None, resume=False, saved=None)
    tagger.linear = None  # a trial's knows only some of the pairs
    log = train_reader(alone, tagger, stage, TAGGER_TRAINING, run.config.grounded.tagger_steps, share)
    if tagger.ranked:
        linear = LinearTraining(itemised, tagger.ranked, run.seed)
        log += train_reader(alone, linear.scorer, linear.stage(), LINEAR_TRAINING, LINEAR_STEPS)
        tagger.linear = linear.scorer
    return log


def _better(tagged: ParseCounts, read: ParseCounts, fields: Collection[str]) -> list[str]:
    """The fields to parse with the tagger: none, unless it makes fewer mistakes in all than the reader.

    Then it gets each field where it is no worse, or that has too few values to tell.
    """
    if tagged.mistakes(fields) >= read.mistakes(fields):
        return []
    return [name for name in fields if read.tried[name] < FEW or tagged.mistakes([name]) <= read.mistakes([name])]
