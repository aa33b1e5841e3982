"""`train`: read the user's data and options, run the chosen method, and return a `Model`."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any, Unpack

from sayback.api import tasks
from sayback.api.loading import load_system
from sayback.api.model import Model
from sayback.api.writing import UntrainedWriting
from sayback.checking.judge.loading import JudgeChoice, judges, open_judge
from sayback.errors import SaybackError
from sayback.files.input import Input, Use
from sayback.files.item import Item, Pair
from sayback.files.model_folder import MANIFEST
from sayback.files.reading import Source, for_use
from sayback.grounded.training.fields.run import train_fields, train_parser
from sayback.grounded.training.triples.run import train_triples
from sayback.joint.training.run import train_sequence
from sayback.model_config import Config, ConfigSource, read_config
from sayback.networks.catalogue import PRETRAINED, names_pretrained
from sayback.networks.origin import Origin
from sayback.option_names import option
from sayback.parsing.gaps import without_gaps
from sayback.records import Record
from sayback.records.statements import read_given
from sayback.settings import require_choice
from sayback.system import System
from sayback.training.checkpoint import CHECKPOINT, Checkpoints
from sayback.training.data import read_data
from sayback.training.distillation import ASKED, Teacher, usual_fields
from sayback.training.options import RUN_OPTIONS, RunOptions
from sayback.training.record_run import RecordRun, Reward
from sayback.training.relexicalising import DistilledPairs
from sayback.training.run import Run, start_run
from sayback.writing import loop
from sayback.writing.instruction import InstructionWriter
from sayback.writing.settings import WriterOptions, WriterSettings
from sayback.writing.unread import UnreadColumns

METHODS = ("grounded", "joint", "paired")

_FORMAT_1_JOINT = {"field_dropout": 0.0, "value_swap": 0.0}  # settings that its checkpoints do not name
# A writer's texts are few and alike, so fewer steps suffice, and always using the best wording would be monotonous.
_WITH_WRITER = {"grounded": {"variety": 6, "generator_steps": 800}}


class TrainOptions(RunOptions, WriterOptions):
    """The keywords of `train` that it shares with other functions."""


def train(
    pairs: Source | None = None,
    records: Source | None = None,
    texts: Source | None = None,
    dev: Source | None = None,
    *,
    method: str = "grounded",
    only: str | None = None,
    network: str | None = None,
    weights: Sequence[float] | None = None,
    reward: Reward | None = None,
    config: ConfigSource = None,
    judge: JudgeChoice = None,
    writer_texts: int = ASKED,
    **options: Unpack[TrainOptions],
) -> Model:
    """Train a model on pairs, and on any unpaired records and texts.

    Args:
        pairs: Records with their texts. Like all data, a path, a binary file, a data frame, an iterable or an `Input`.
        records: Unpaired records.
        texts: Unpaired texts.
        dev: Pairs for early stopping. By default, some are held out. The grounded method only reports on them.
        method: "grounded", or the paper's "joint" or "paired".
        only: "parse" trains a grounded model that can only parse, and needs no judge.
        network: "compact", "lstm", "transformer", or a pretrained model's hub name or folder. By default, "compact" for
            the grounded method and "lstm" for the others.
        weights: The joint method's four loss weights: alpha, beta, gamma and delta.
        reward: A function `reward(record, text)`. With one, the joint method learns from its cycles by policy gradient.
        config: Sizes and other settings, as a TOML file or a dict. docs/training.md lists them.
        judge: As for `sayback.check`. It vets a grounded model, and serves the joint method's `filter`.
        writer_texts: How many of the records the writer is asked to describe.
        options: The keywords below, and `writer` and later options of `sayback.generate`. The writer's texts that pass
            the checks become training pairs, so `pairs` may be left out.

    Keyword Args:
        out: A folder that holds the best model so far, the log and a checkpoint throughout the run. With one, Ctrl-C
            ends the run and returns that model. The grounded method has no model until its generator starts training.
        minutes: Stop after this long, counting the time before a resume.
        steps: Stop at this step, counting the steps before a resume.
        seed: The random seed. By default, 0.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA where there is one.
        resume: Continue from the checkpoint in `out`. The data, seed and settings must be the same.
        overwrite: Replace the model in `out`, once this run has ended.
        quiet: Print no progress.
    """
    require_choice("method", method, METHODS)
    if only is not None:
        require_choice("part to train alone", only, ("parse",))
        if method != "grounded" or network:
            remedy = f"Leave out {option('method')} and {option('network')}."
            raise SaybackError("only the grounded method trains a parser alone, with networks of its own", remedy)
    network = network or ("compact" if method == "grounded" else "lstm")
    writer_options: dict[str, Any] = dict(options)
    run_options = {name: writer_options.pop(name) for name in RUN_OPTIONS if name in options}
    with start_run(**run_options) as run:
        origin = Origin.fetch(network) if names_pretrained(network) else None
        network = PRETRAINED if origin else network
        defaults = {**(origin.defaults() if origin else {}), **(_WITH_WRITER if writer_options.get("writer") else {})}
        saved = run.saved_settings("joint")
        defaults["joint"] = saved and _FORMAT_1_JOINT | saved
        settings = _with_weights(read_config(config, network, defaults), method, weights)
        settings = _for_reward(settings, method) if reward else settings
        # The grounded method holds out some of its generator's texts for early stopping, so it needs no dev pairs.
        dev_size = None if method == "grounded" else settings.training.dev_size
        writer_settings = WriterSettings(**writer_options)
        use: Use = "examined" if only and not writer_settings.writer else tasks.use_by(writer_settings)
        marked = partial(_marked, sources=(pairs, records, texts, dev))
        pairs, records, dev = marked(pairs, use), marked(records, use), marked(dev, "examined" if only else "published")
        distil = _distiller(writer_settings, writer_texts, judge, settings, run)
        unread = UnreadColumns(writer_settings.open_template())
        data = read_data(
            pairs,
            records,
            texts,
            dev,
            dev_size=dev_size,
            seed=run.seed,
            say=run.say,
            distil=distil,
            narrow=unread.set_aside_for_training,
        )
        del distil  # frees a local writer, which is the largest thing in memory
        is_export = only and isinstance(pairs, Input) and pairs.layout
        if is_export and len(whole := without_gaps(data.pairs)) < len(data.pairs):
            run.say(f"{len(data.pairs) - len(whole):,} products are left out, as their texts may fill an empty cell.")
            data = replace(data, pairs=whole)
        if method == "paired" and (data.records or data.texts):
            run.say("The paired method learns from the pairs alone: the unpaired records and texts are not used.")
            data = replace(data, records=[], texts=[])
        identity: dict[str, object] = {
            "method": method,
            "network": network,
            "data": data.checksums(),
            "reward": bool(reward),
            "only": only,
        }
        language = data.language()
        filters = method == "joint" and settings.joint.filter
        found = open_judge(judge, language, run.device) if (method == "grounded" and not only) or filters else None
        if filters and not (found and data.texts and settings.joint.gamma):
            raise SaybackError("the filter needs a judge, unpaired texts and gamma", "Give them, or leave it out.")
        sections = asdict(settings)
        if not filters:
            del sections["joint"]["filter"]  # so that a resumed run may take it up
        identity |= {"filtered_by" if filters else "judged_by": found and found.version, "has_markup": data.has_markup}
        run.begin(identity | {"config": sections, "fields": sorted(settings.fields.items())})
        shared = f", in {run.processes.size} processes" if run.processes.size > 1 else ""
        run.say(
            f"Training {method} on {run.device}{shared}: "
            f"{len(data.pairs):,} pairs, {len(data.records):,} unpaired records, "
            f"{len(data.texts):,} unpaired texts."
        )
        grounded = train_triples if any(record.has_subjects for record in data.all_records()) else train_fields
        if only and grounded is train_triples:
            raise SaybackError("a parser of triples cannot be trained alone", f"Leave out {option('only', only)}.")
        record_run = RecordRun(
            **vars(run),
            method=method,
            network=network,
            config=settings,
            data=data,
            origin=origin,
            reward=reward,
            language=language,
            only=only,
            judge=found,
            saved=_saved(run) if method == "grounded" else None,
        )
        system: System
        if only:
            system = train_parser(record_run)
        elif method == "grounded":
            system = grounded(record_run)
        else:
            system = train_sequence(record_run)
        layouts = (each.remembered() for each in (records, pairs) if isinstance(each, Input))
        if layout := next(filter(None, layouts), None):
            system.training |= {"layout": layout}
        system.training |= {"unread": unread.names} if unread.names else {}
        run.end(system)
    return Model(system, judges(judge, run.device), run.device, has_judge=True)


def _marked(source: Source | None, use: Use, sources: Sequence[Source | None]) -> Source | None:
    """One of a run's `sources`, marked with its use. An option may name a column that only another of them has."""
    if source is None:
        return None
    others = [each for each in sources if each is not source and isinstance(each, Input)]
    has_names = isinstance(source, Input) and (source.keep or source.text_column or source.remembered())
    return for_use(source, use, others if has_names else ())


def _distiller(
    writer_settings: WriterSettings, count: int, judge: JudgeChoice, config: Config, run: Run
) -> Callable[[Sequence[Item | Pair]], DistilledPairs] | None:
    """Return the function that makes training pairs from the writer's texts, or None if there is no writer."""
    if not (writer := writer_settings.open(run.device)):
        if writer_settings != WriterSettings():
            raise SaybackError("there is no writer to steer", f"Name one with {option('writer')}.")
        return None
    if run.processes.size > 1:
        raise SaybackError("a writer cannot be shared among processes", "Train in one.")
    untrained = UntrainedWriting(writer_settings, writer, judges(judge, run.device), read_given(config.fields))

    def write(own: loop.Writer, records: Sequence[Record]) -> list[str | None]:
        """For each record: a text that passed, "" if every attempt failed, or None if none was made."""
        usable = [Record() if untrained.split_usable(each)[1] else each for each in records]
        drafts = loop.write(usable, [own], untrained.checker)
        return [each.passed[0].text if each.passed else "" if each.attempts else None for each in drafts]

    def distil(items: Sequence[Item | Pair]) -> DistilledPairs:
        own = writer
        if isinstance(own, InstructionWriter):  # another record is likelier to pass than a second try
            columns = usual_fields([item.record for item in items if item.record])
            own = replace(own, tries=1, prompt=replace(own.prompt, columns=columns))
        identity = writer_settings.identity | {"checked_by": untrained.checker.signature}
        may_split = isinstance(own, InstructionWriter)
        return Teacher(partial(write, own), identity, count, run.seed, run.out, run.say, may_split).distil(items)

    return distil


def _saved(run: Run) -> System | None:
    """Load the best model so far, if the run resumes after its generator began training.

    That model fixes the run's reader and vocabulary.
    """
    if not (run.folder and run.can_resume(CHECKPOINT) and (run.folder / MANIFEST).exists()):
        return None
    Checkpoints(run.folder, run.identity).open()
    saved = load_system(run.folder)
    saved.networks.to(run.device).eval()
    return saved


def _with_weights(config: Config, method: str, weights: Sequence[float] | None) -> Config:
    if weights is None:
        return config
    if method != "joint":
        raise SaybackError(f"the {method} method has no weights", "Leave them out, or use the joint method.")
    if len(weights) != 4:
        raise SaybackError(f"there are {len(weights)} weights", "Give four: alpha, beta, gamma and delta.")
    alpha, beta, gamma, delta = map(float, weights)
    return replace(config, joint=replace(config.joint, alpha=alpha, beta=beta, gamma=gamma, delta=delta))


def _for_reward(config: Config, method: str) -> Config:
    if method != "joint":
        raise SaybackError(f"the {method} method takes no reward", "Leave it out, or use the joint method.")
    return replace(config, joint=replace(config.joint, estimator="policy"))
