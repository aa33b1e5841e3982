"""Training a grounded system on records of fields: its reader first, then its generator on what the reader finds."""

import copy
import sys
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import TypeVar

from sayback.checking.usable import split_usable
from sayback.files.item import Pair
from sayback.grounded.fields.lexicon import Lexicon, Scan
from sayback.grounded.fields.parser_system import ParserSystem
from sayback.grounded.fields.reader import EvidenceReader
from sayback.grounded.fields.statement_learning import learn_statements
from sayback.grounded.fields.system import FieldSystem
from sayback.grounded.fluency import Fluency
from sayback.grounded.training.fields import report
from sayback.grounded.training.fields.examples import GeneratorExamples, learn_style, prepare_examples
from sayback.grounded.training.fields.lexicon import learn_lexicon
from sayback.grounded.training.fields.notices import without_notices
from sayback.grounded.training.fields.reader import READER_TRAINING, ReaderTraining
from sayback.grounded.training.fields.swaps import swap_values
from sayback.grounded.training.fields.tagger_choice import add_tagger, without_path
from sayback.grounded.training.fields.unstated_fields import find_unstated
from sayback.grounded.training.fields.vetting import vet_lexicon
from sayback.grounded.training.generator import Example, hold_examples
from sayback.grounded.training.judged_wordings import judge_wordings
from sayback.grounded.training.report import FEW, report_check, report_generate, report_parse, report_use
from sayback.grounded.training.stages import (
    SCAN_BATCH,
    finish,
    generator_tokenizer,
    run_reader,
    train_generator,
    train_reader,
    usable_texts,
    with_something_to_learn,
)
from sayback.grounded.wordings import split_wordings
from sayback.networks.search.targets import HEADROOM
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.option_names import layout_option, option
from sayback.records import ACT, Record
from sayback.records.schema import Field, find_subject, itemise, learn_schema
from sayback.records.statements import Learned, Statements, read_given
from sayback.system import System
from sayback.text.words import keys_of
from sayback.training.dev_split import hold_out
from sayback.training.examples import PairIds
from sayback.training.record_run import RecordRun

Parsing = TypeVar("Parsing", FieldSystem, ParserSystem)

_TRIAL_SHARE = 0.6  # the share of the reader's budget for the second reader, which the report measures
_ON_HALF = "The next figures are of a reader that had half of the pairs. To measure the model's own, give {}."
_DECLARATIVE = 0.25  # an act is conversational if this share of its texts are questions or in the first person


def train_fields(run: RecordRun) -> FieldSystem:
    began, config, given_pairs = time.monotonic(), run.config, run.data.pairs
    whole = run  # the reader must see the notices, to learn that they hold no value
    data, notices = without_notices(run.data)
    run, records = replace(run, data=data), data.all_records()
    saved = run.saved if isinstance(run.saved, FieldSystem) else None
    texts, left_out = usable_texts(run)
    schema = saved.reader.schema if saved else _learn_schema(run, records)
    training = _reader_training(whole, schema, given_pairs, records)
    reader, signs = saved.reader if saved else training.reader, training.anchors.indicator_words()
    log = train_reader(run, reader.networks, training.stage(), READER_TRAINING, config.grounded.reader_steps)
    del training  # its labels are the largest thing in memory

    reader.lexicon = Lexicon()
    scans = reader.scan(texts, SCAN_BATCH)
    statements, (examples, wordy, unfit) = _vetted(run, reader, texts, scans, signs)
    train_examples, dev_examples = hold_examples(examples, config.training.dev_size, run.seed)
    train_examples += swap_values(train_examples, schema, run.seed)
    if saved:
        tokenizer, pieces = saved.tokenizer, saved.pieces
    else:
        tokenizer, pieces = _vocabulary(run, schema, train_examples + wordy, dev_examples)
    slots = SlotVocabulary(tokenizer, schema, pieces)
    train, dev = _encode(train_examples, slots), _encode(dev_examples, slots)
    fluency = Fluency.learn(example.template for example in examples + wordy if train)
    run, train, dev = with_something_to_learn(run, train, dev)
    train += _encode(wordy, slots, wordy=True)
    run.reseed()
    system = FieldSystem(
        method=run.method,
        network=run.network,
        config=without_path(config),
        tokenizer=tokenizer,
        longest_text=int(HEADROOM * max(len(example.text) for example in train + dev)),
        log=log,
        reader=reader,
        style=statements.style,
        fluency=fluency,
        learned=statements.learned,
        judge=run.judge,
        pieces=pieces,
    )
    train_generator(run, system, train, dev, began)

    def measure() -> list[str]:
        judge_wordings(system, records, config.grounded.judged_questions, run.seed)
        trial, held_out = _held_out(whole, system, records)
        return [
            *report_generate(system, records, run.seed),
            *_report_parse(whole, system, trial, held_out),
            *report_check(trial, held_out),
            *report.report_statements(system),
            *report.report_mislabelled(system, whole.data.own_pairs),
            *report.report_needs(schema, examples),
        ]

    finish(run, system, report_use(len(examples), left_out + unfit, notices), measure)
    return system


def train_parser(run: RecordRun) -> ParserSystem:
    """Train only the reader, and a tagger if the reader parses badly. The run's step limit applies to each."""
    settings, most = run.config.grounded, run.budget.steps or sys.maxsize
    limited = replace(
        settings, reader_steps=min(settings.reader_steps, most), tagger_steps=min(settings.tagger_steps, most)
    )
    config, run = without_path(run.config), replace(run, config=replace(run.config, grounded=limited))
    pairs, records = run.data.pairs, run.data.all_records()
    schema = learn_schema(records, [(pair.record, pair.text) for pair in pairs], config.fields)
    training = _reader_training(run, schema, pairs, records)
    reader, texts = training.reader, usable_texts(run)[0]
    ending = asdict(run_reader(run, reader.networks, training.stage(), READER_TRAINING, limited.reader_steps))
    _learn_lexicon(run, reader, texts, reader.scan(texts, SCAN_BATCH), training.anchors.indicator_words())
    system = ParserSystem(
        method=run.method,
        network=run.network,
        config=config,
        tokenizer=generator_tokenizer(run, list(schema), []),
        longest_text=0,
        log=ending.pop("log"),
        training=ending | {"seed": run.seed},
        reader=reader,
        language=run.language.code,
    )
    finish(run, system, [], lambda: _report_parse(run, system, *_held_out(run, system, records)))
    return system


def _report_parse(
    run: RecordRun, system: FieldSystem | ParserSystem, trial: FieldSystem | ParserSystem, held_out: list[Pair]
) -> list[str]:
    """The report's lines on `parse`. As a side effect, `system` gets a tagger if it needs one."""
    counts, lines = add_tagger(run, system, trial, held_out)
    if trial is not system:
        lines.append(_ON_HALF.format(option("dev")))
    return lines + report_parse(counts)


def _learn_schema(run: RecordRun, records: list[Record]) -> dict[str, Field]:
    pairs, given = [(pair.record, pair.text) for pair in run.data.pairs], run.config.fields
    read_given(given)  # refuses a bad statement before anything trains
    schema = learn_schema(records, pairs, given)
    closed = [name for name in schema if name in run.data.copied and schema[name].kind == "closed"]
    schema = learn_schema(records, pairs, given | {name: {"kind": "open", **given.get(name, {})} for name in closed})
    unstated = find_unstated(schema, [(split_usable(record, schema)[0], text) for record, text in pairs])
    if unstated.fields:
        run.say(
            f"The pairs' texts hardly ever state these fields, so new texts will state them in plain words: "
            f"{', '.join(unstated.fields)}. To hold one back, carry it through with {layout_option('keep')}."
        )
    if flags := [name for name in unstated.false_flags if "stated" not in given.get(name, {})]:
        run.say(f"These flags will be stated only when true, as in the pairs: {', '.join(flags)}.")
    return schema | {name: replace(schema[name], stated="when-true") for name in flags}


def _vetted(
    run: RecordRun, reader: EvidenceReader, texts: list[str], scans: list[Scan], signs: dict[str, list[str]]
) -> tuple[Statements, GeneratorExamples]:
    """Learn the statements and prepare the generator's examples. This also sets the reader's vetted lexicon."""
    schema, data = reader.schema, run.data
    pairs = _learn_lexicon(run, reader, texts, scans, signs)
    unvetted = prepare_examples(reader, texts, scans).plain
    if run.judge:
        run.say("The judge is vetting what the reader has learned.")
    learned = Learned(run.language.code, find_subject(schema, data.all_records()), conversational=_conversational(run))
    statements = Statements(schema, learned, learn_style(schema, texts, scans, run.language))
    declarative = (template for record, template in unvetted if not statements.is_conversational(record))
    wordings = (wording for template in declarative for wording in split_wordings(template))
    learned = run.processes.follow(learn_statements(wordings, statements, run.judge, pairs))
    statements = replace(statements, learned=learned, given=read_given(run.config.fields))
    reader.lexicon = run.processes.follow(vet_lexicon(reader.lexicon, unvetted, statements, run.judge))
    return statements, prepare_examples(reader, texts, list(map(reader.lexicon.without_refuted, scans)))


def _learn_lexicon(
    run: RecordRun, reader: EvidenceReader, texts: list[str], scans: list[Scan], signs: dict[str, list[str]]
) -> list[tuple[Record, str]]:
    """Learn and set the reader's lexicon. Return the pairs, with only their usable facts."""
    pairs = [(split_usable(pair.record, reader.schema)[0], pair.text.strip()) for pair in run.data.pairs]
    scan_of = dict(zip(texts, scans, strict=True))
    scanned = [(record, scan_of[text]) for record, text in pairs if text in scan_of]
    reader.lexicon = learn_lexicon(scans, scanned, reader.schema, signs)
    return pairs


def _conversational(run: RecordRun) -> list[str]:
    acts, talking = Counter[str](), Counter[str]()
    for record in run.data.all_records():
        acts.update(dict.fromkeys((fact.value for fact in record if fact.field == ACT), 0))
    for pair in run.data.pairs:
        for act in (fact.value for fact in pair.record if fact.field == ACT):
            acts[act] += 1
            talking[act] += not run.language.speakers.union("?").isdisjoint(keys_of(pair.text))
    return sorted(act for act, count in acts.items() if talking[act] >= _DECLARATIVE * count)


def _vocabulary(
    run: RecordRun, schema: dict[str, Field], train: list[Example], dev: list[Example]
) -> tuple[Tokenizer, list[int]]:
    literals = (literal.strip() for example in train for literal in example.template.literals)
    tokenizer = generator_tokenizer(run, list(schema), literals)
    spell = SlotVocabulary(tokenizer, schema).encode_template
    return tokenizer, sorted({token for _, text in train + dev for token in spell(text) if token < len(tokenizer)})


def _encode(examples: Sequence[Example], slots: SlotVocabulary, *, wordy: bool = False) -> list[PairIds]:
    """Encode the examples that the vocabulary can spell. A run resumed from another release may lack some pieces."""
    return [
        PairIds(slots.encode_record(record, wordy=wordy), slots.encode_template(text))
        for record, text in examples
        if slots.can_spell(text)
    ]


def _held_out(run: RecordRun, system: Parsing, records: list[Record]) -> tuple[Parsing, list[Pair]]:
    """A system, and pairs that it has not learned from.

    Without development pairs, a second reader learns from half of the pairs and is tried on the others. So the model
    itself loses no pair, and the report's figures are conservative.
    """
    if run.data.dev:
        return system, [pair._replace(record=_known(pair.record, system)) for pair in run.data.dev]
    own = run.data.own_pairs  # a writer's texts are too much alike to measure anything by
    train, dev = hold_out(own, 0.5, run.seed)
    if len(dev) < FEW:
        return system, []
    train += run.data.pairs[len(own) :]
    run.say("Training a second reader on half of the pairs, to measure it on the other half.")
    training = _reader_training(run, system.reader.schema, train, records)
    alone, steps = replace(run, folder=None, resume=False, quiet=True, saved=None), run.config.grounded.reader_steps
    train_reader(alone, training.reader.networks, training.stage(), READER_TRAINING, steps, _TRIAL_SHARE)
    trial = copy.copy(system)
    trial.reader = training.reader
    trial.reader.lexicon = system.reader.lexicon
    return trial, dev


def _known(record: Record, system: System) -> Record:
    return Record(tuple(fact for fact in record if system.accepts(fact, to_write=False)))


def _reader_training(
    run: RecordRun, schema: dict[str, Field], pairs: list[Pair], records: list[Record]
) -> ReaderTraining:
    run.reseed()
    return ReaderTraining(
        schema,
        [(split_usable(pair.record, schema)[0], pair.text) for pair in pairs],
        [itemise(record, schema) for record in records],
        [item.text or "" for item in run.data.texts],
        run.seed,
    )
