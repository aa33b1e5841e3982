"""Training a grounded system: its reader first, then its generator on what the reader finds."""

import math
import random
import time
from collections import Counter
from dataclasses import replace
from typing import Any

from sayback.errors import SaybackError
from sayback.files.item import Pair
from sayback.files.splits import hold_out
from sayback.reading.comparison import check_texts, sort_out
from sayback.reading.evidence import EvidenceReader
from sayback.reading.fluency import Fluency
from sayback.records import Record
from sayback.records.schema import Field, itemise, learn_schema
from sayback.systems.base import HEADROOM
from sayback.systems.grounded import GroundedSystem
from sayback.systems.run import Run
from sayback.tokens.marks import Marks
from sayback.tokens.tokenizer import Tokenizer
from sayback.training.checkpoint import CHECKPOINT, READER_CHECKPOINT
from sayback.training.grounded.generator import generator_stage, hold_lessons
from sayback.training.grounded.lessons import Lesson, learn_style, prepare_lessons
from sayback.training.grounded.lexicon import learn_lexicon
from sayback.training.grounded.reader import READER_TRAINING, ReaderTraining
from sayback.training.grounded.report import Checked, write_report
from sayback.training.grounded.silences import find_silences
from sayback.training.grounded.swaps import swap_values
from sayback.training.loop import Outcome
from sayback.training.settings import Budget, TrainingSettings
from sayback.training.task import PairIds

_READER_SHARE = 0.3  # of the run's minutes, at most
_TRIAL_SHARE = 0.6  # of what the reader may spend, for the one that the report measures
_FEWEST_HELD_OUT = 10
_SCAN_BATCH = 128


def train_grounded(run: Run) -> GroundedSystem:
    began, config, material = time.monotonic(), run.config, run.material
    records = [pair.record for pair in material.pairs] + [item.record for item in material.records if item.record]
    if any(record.has_subjects for record in records):
        raise SaybackError("the grounded method cannot learn triples", "Use --method joint.")
    texts, left_out = _usable_texts(run)
    schema = _learn_schema(run, records)
    reader, signs, log = _train_reader(run, schema, records)
    scans = reader.scan(texts, _SCAN_BATCH)
    scan_of = dict(zip(texts, scans, strict=True))
    paired = [(sort_out(p.record, schema)[0], scan) for p in material.pairs if (scan := scan_of.get(p.text.strip()))]
    reader.lexicon = learn_lexicon(scans, paired, schema, signs)
    lessons, wordy, unfit = prepare_lessons(reader, texts, scans)
    if not lessons:
        words = Counter(w.key for s in scans for span in reader.lexicon.unexplained(s) for w in s.words[slice(*span)])
        commonest = ", ".join(repr(word) for word, _ in words.most_common(5))
        raise SaybackError(
            f"the reader could account for none of the texts (it failed most on {commonest or 'a repeated fact'})",
            "Give more pairs or texts, or see each field's kind with `sayback inspect` and set it under [fields].",
        )

    taught, held = hold_lessons(lessons, config.training.dev_size, run.seed)
    taught += swap_values(taught, schema, run.seed)
    literals = (literal.strip() for lesson in taught + wordy for literal in lesson.template.literals)
    tokenizer = Tokenizer(Tokenizer.learn([], literals, config.tokens).pieces_json, list(reader.schema))
    spell = Marks(tokenizer, schema).encode_template
    pieces = sorted({token for _, text in taught + wordy + held for token in spell(text) if token < len(tokenizer)})
    marks = Marks(tokenizer, schema, pieces)
    train, dev = _encode(taught, marks) + _encode(wordy, marks, wordy=True), _encode(held, marks)
    run.reseed()
    system = GroundedSystem(
        method=run.method,
        network=run.network,
        config=config,
        tokenizer=tokenizer,
        longest_text=int(HEADROOM * max(len(example.text) for example in train + dev)),
        log=log,
        reader=reader,
        style=learn_style(schema, texts, scans),
        fluency=Fluency.learn(lesson.template for lesson in lessons + wordy),
        pieces=pieces,
    )
    held_out, trained_on = _check_held_out(run, reader, records), _check(reader, material.pairs)
    report = write_report(schema, held_out, trained_on, lessons, left_out + unfit)
    minutes, steps = run.budget.minutes, run.budget.steps
    if minutes:
        minutes = run.team.follow(max(minutes - (time.monotonic() - began) / 60, minutes * _READER_SHARE))
    budget = Budget(minutes, steps if steps or minutes else config.grounded.generator_steps)
    run.train(system, system.generator, [generator_stage(system.generator, train, dev, config.training)], budget)
    system.training["report"] = report
    for line in report:
        run.say(line)
    return system


def _usable_texts(run: Run) -> tuple[list[str], Counter[str]]:
    """The distinct texts, up to the most that the settings allow, and how many others there are for each reason."""
    given = [pair.text for pair in run.material.pairs] + [item.text or "" for item in run.material.texts]
    texts = distinct = list(dict.fromkeys(map(str.strip, given)))
    most = run.config.grounded.most_characters
    if (characters := sum(map(len, texts))) > most:
        texts = random.Random(run.seed).sample(texts, math.ceil(len(texts) * most / characters))
    reasons = {"an identical text": len(given) - len(distinct), "most_characters reached": len(distinct) - len(texts)}
    return texts, Counter(reasons)


def _learn_schema(run: Run, records: list[Record]) -> dict[str, Field]:
    pairs, given = [(pair.record, pair.text) for pair in run.material.pairs], run.config.fields
    schema = learn_schema(records, pairs, given)
    silences = find_silences(schema, [(sort_out(record, schema)[0], text) for record, text in pairs])
    if silences.fields:
        run.say(
            f"The pairs' texts hardly ever state these fields, so records that have them will not be verified: "
            f"{', '.join(silences.fields)}. Carry such a column through with --keep."
        )
    if flags := [name for name in silences.false_flags if "stated" not in given.get(name, {})]:
        run.say(f"These flags will be stated only when true, as in the pairs: {', '.join(flags)}.")
    return schema | {name: replace(schema[name], stated="when-true") for name in flags}


def _encode(lessons: list[Lesson], marks: Marks, *, wordy: bool = False) -> list[PairIds]:
    return [PairIds(marks.encode_record(record, wordy=wordy), marks.encode_template(text)) for record, text in lessons]


def _train_reader(
    run: Run, schema: dict[str, Field], records: list[Record]
) -> tuple[EvidenceReader, dict[str, list[str]], list[dict[str, Any]]]:
    training = _reader_training(run, schema, run.material.pairs, records)
    budget = Budget(run.budget.minutes and run.budget.minutes * _READER_SHARE, run.config.grounded.reader_steps)
    if run.can_resume(CHECKPOINT):
        budget = Budget(steps=1)  # long since spent: the generator has begun to learn from this reader as it is
    loop = run.loop(training.reader.networks, [training.stage()], _reader_settings(run), budget, READER_CHECKPOINT)
    return training.reader, training.anchors.telling_words(), _uninterrupted(loop.run(resume=run.resume)).log


def _check_held_out(run: Run, reader: EvidenceReader, records: list[Record]) -> Checked:
    """Without development pairs, a second reader learns from half of the pairs and is tried on the others.

    So the model itself loses no pair, and the report errs on the side of caution.
    """
    if run.material.dev:
        return _check(reader, run.material.dev)
    seen, held = hold_out(run.material.pairs, 0.5, run.seed)
    if len(held) < _FEWEST_HELD_OUT:
        return []
    run.say("Training a second reader on half of the pairs, to measure it on the other half.")
    training = _reader_training(run, reader.schema, seen, records)
    steps = math.ceil(run.config.grounded.reader_steps * _TRIAL_SHARE)
    budget = Budget(run.budget.minutes and run.budget.minutes * _READER_SHARE * _TRIAL_SHARE, steps)
    trial = replace(run, folder=None, quiet=True)
    _uninterrupted(trial.loop(training.reader.networks, [training.stage()], _reader_settings(run), budget, "").run())
    return _check(training.reader, held)


def _reader_settings(run: Run) -> TrainingSettings:
    return replace(READER_TRAINING, precision=run.config.training.precision)


def _reader_training(run: Run, schema: dict[str, Field], pairs: list[Pair], records: list[Record]) -> ReaderTraining:
    run.reseed()
    return ReaderTraining(
        schema,
        [(sort_out(pair.record, schema)[0], pair.text) for pair in pairs],
        [itemise(record, schema) for record in records],
        [item.text or "" for item in run.material.texts],
        run.seed,
    )


def _check(reader: EvidenceReader, pairs: list[Pair]) -> Checked:
    records = [Record(tuple(fact for fact in pair.record if fact.field in reader.schema)) for pair in pairs]
    return list(zip(pairs, check_texts(reader, records, [pair.text for pair in pairs], _SCAN_BATCH), strict=True))


def _uninterrupted(outcome: Outcome) -> Outcome:
    if outcome.stopped == "interrupted":
        raise KeyboardInterrupt  # there is no model yet to hand over
    return outcome
