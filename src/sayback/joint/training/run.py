"""Training the paper's two networks, by either method."""

import math
from collections.abc import Callable
from functools import partial
from statistics import fmean

from sayback.checking.checker import STRICT, Witnesses
from sayback.devices import limit_kernel_cache
from sayback.files.item import Pair
from sayback.joint.system import SequenceSystem
from sayback.joint.training.filtering import faithful
from sayback.joint.training.joint import WARM_UP, joint_stages
from sayback.joint.training.paired import paired_stages
from sayback.joint.training.recombination import Recombiner
from sayback.joint.training.rewards import on_ids
from sayback.joint.training.task import JointTask
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.search.targets import HEADROOM
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.option_names import option
from sayback.records import Record
from sayback.records.fields import summarise
from sayback.scoring.slots import score_records
from sayback.training.examples import Ids
from sayback.training.record_run import RecordRun
from sayback.training.stage import step_stream

_TRIED = 64  # development pairs, for the report
_USABLE = 0.7


def train_sequence(run: RecordRun) -> SequenceSystem:
    """Train a generator and a parser by the run's method, `paired` or `joint`, and report on them."""
    limit_kernel_cache()  # samples come in every length
    config = run.config
    tokenizer = run.pretrained_tokenizer(list(summarise(run.data.all_records()))) or run.data.learn_tokenizer(
        config.tokens
    )
    examples = run.data.encode(tokenizer, config.tokens.max_length)
    system = SequenceSystem(
        method=run.method,
        network=run.network,
        config=config,
        tokenizer=tokenizer,
        longest_text=int(HEADROOM * max(map(len, [*(pair.text for pair in examples.pairs), *examples.texts]))),
        longest_record=int(HEADROOM * max(map(len, [*(pair.record for pair in examples.pairs), *examples.records]))),
    )
    checker = Witnesses(lambda _: run.judge, {}, strictness=STRICT, language=run.language)
    task = JointTask(
        system.generator,
        system.parser,
        system.text_bounds,
        system.record_bounds,
        examples,
        config.training,
        len(tokenizer),
        on_ids(run.reward, tokenizer) if run.reward else None,
        _recombined(run, tokenizer, examples.records),
        partial(faithful, checker, tokenizer, run.device) if run.judge else None,
    )
    stages = joint_stages(task, config.joint) if run.method == "joint" else paired_stages(task)
    run.train(system, system.networks, stages, run.budget)

    if system.training["stage"] == WARM_UP:
        run.say("The run ended in its warm-up, before any unpaired data was used. Resume it with more to spend.")
    warm_up = (entry["dev_loss"] for entry in system.log if entry["best"] and entry["stage"] == WARM_UP)
    if (lowest := min(warm_up, default=math.inf)) < system.training["dev_loss"]:
        run.say(
            f"The warm-up reached a lower development loss ({lowest:.3f}) than joint learning did. "
            f"For these data, {option('method', 'paired')} may do better."
        )
    system.networks.eval()
    if system.training["stopped"] != "interrupted":
        system.training["report"] = _report(system, (run.data.dev or run.data.pairs)[:_TRIED])
        for line in system.training["report"]:
            run.say(line)
    return system


def _recombined(run: RecordRun, tokenizer: Tokenizer, sequences: list[Ids]) -> Callable[[Ids], Ids]:
    settings, records = run.config.joint, [item.record or Record() for item in run.data.records]
    if not (settings.field_dropout or settings.value_swap):
        return list
    recombiner = Recombiner(records, settings.field_dropout, settings.value_swap)
    by_ids = dict(zip(map(tuple, sequences), records, strict=True))

    def encoded(ids: Ids) -> Ids:
        record = recombiner.vary(by_ids[tuple(ids)], step_stream())
        own = tokenizer.for_item(record.strings())
        return own.encode_record(own.arrange(record))

    return encoded


def _report(system: SequenceSystem, pairs: list[Pair]) -> list[str]:
    """A run that was too short to learn anything says so."""
    pairs = [pair for pair in pairs if all(system.accepts(fact, to_write=True) for fact in pair.record)]
    if not pairs:
        return []
    texts = system.samples([pair.record for pair in pairs])
    readings = system.text_parser(SearchSettings(beam=1, samples=0)).read([pair.text for pair in pairs], _TRIED)
    spelled = [
        value.casefold() in text.casefold()
        for pair, text in zip(pairs, texts, strict=True)
        for value in pair.record.strings()
        if value.casefold() in pair.text.casefold()
    ]
    f_score = score_records([each.record for each in readings], [pair.record for pair in pairs])["f_score"]
    writing, parsing = (
        "not fit to use" if share < _USABLE else "needs proofreading" for share in (fmean(spelled or [1]), f_score)
    )
    return [
        f"generate: {writing}. Its texts have {sum(spelled)} of {len(spelled)} values that references spell out.",
        f"parse: {parsing}. Its F-score on {len(pairs)} development pairs is {f_score:.2f}.",
    ]
