"""Training a grounded system: its reader first, then its generator on what the reader finds."""

import time
from collections import Counter
from dataclasses import replace

from sayback.errors import SaybackError
from sayback.files.item import Pair
from sayback.grounded.fields.comparison import check_texts, sort_out
from sayback.grounded.fields.reader import EvidenceReader
from sayback.grounded.fields.system import FieldSystem
from sayback.grounded.fluency import Fluency
from sayback.grounded.training.fields.examples import learn_style, prepare_examples
from sayback.grounded.training.fields.lexicon import learn_lexicon
from sayback.grounded.training.fields.reader import READER_TRAINING, ReaderTraining
from sayback.grounded.training.fields.swaps import swap_values
from sayback.grounded.training.fields.unstated_fields import find_unstated
from sayback.grounded.training.generator import Example, hold_examples
from sayback.grounded.training.report import Checked, write_report
from sayback.grounded.training.stages import (
    SCAN_BATCH,
    generator_tokenizer,
    train_generator,
    train_reader,
    usable_texts,
)
from sayback.networks.search.targets import HEADROOM
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.records import Record
from sayback.records.schema import Field, itemise, learn_schema
from sayback.training.dev_split import hold_out
from sayback.training.examples import PairIds
from sayback.training.record_run import RecordRun

_TRIAL_SHARE = 0.6  # of what the reader may spend, for the one that the report measures
_FEWEST_HELD_OUT = 10


def train_fields(run: RecordRun) -> FieldSystem:
    began, config, material = time.monotonic(), run.config, run.material
    records = material.all_records()
    texts, left_out = usable_texts(run)
    schema = _learn_schema(run, records)
    training = _reader_training(run, schema, material.pairs, records)
    reader, signs = training.reader, training.anchors.telling_words()
    log = train_reader(run, reader.networks, training.stage(), READER_TRAINING, config.grounded.reader_steps)
    del training  # its labels are the largest thing in memory
    scans = reader.scan(texts, SCAN_BATCH)
    scan_of = dict(zip(texts, scans, strict=True))
    paired = [(sort_out(p.record, schema)[0], scan) for p in material.pairs if (scan := scan_of.get(p.text.strip()))]
    reader.lexicon = learn_lexicon(scans, paired, schema, signs)
    examples, wordy, unfit = prepare_examples(reader, texts, scans)
    if not examples:
        words = Counter(w.key for s in scans for span in reader.lexicon.unexplained(s) for w in s.words[slice(*span)])
        commonest = ", ".join(repr(word) for word, _ in words.most_common(5))
        raise SaybackError(
            f"the reader could account for none of the texts (it failed most on {commonest or 'a repeated fact'})",
            "Give more pairs or texts, or see each field's kind with `sayback inspect` and set it under [fields].",
        )

    taught, held = hold_examples(examples, config.training.dev_size, run.seed)
    taught += swap_values(taught, schema, run.seed)
    literals = (literal.strip() for example in taught + wordy for literal in example.template.literals)
    tokenizer = generator_tokenizer(run, list(schema), literals)
    spell = SlotVocabulary(tokenizer, schema).encode_template
    pieces = sorted({token for _, text in taught + wordy + held for token in spell(text) if token < len(tokenizer)})
    slots = SlotVocabulary(tokenizer, schema, pieces)
    train, dev = _encode(taught, slots) + _encode(wordy, slots, wordy=True), _encode(held, slots)
    run.reseed()
    system = FieldSystem(
        method=run.method,
        network=run.network,
        config=config,
        tokenizer=tokenizer,
        longest_text=int(HEADROOM * max(len(example.text) for example in train + dev)),
        log=log,
        reader=reader,
        style=learn_style(schema, texts, scans),
        fluency=Fluency.learn(example.template for example in examples + wordy),
        pieces=pieces,
    )
    held_out, trained_on = _check_held_out(run, reader, records), _check(reader, material.pairs)
    report = write_report(schema, held_out, trained_on, examples, left_out + unfit)
    train_generator(run, system, train, dev, began, report)
    return system


def _learn_schema(run: RecordRun, records: list[Record]) -> dict[str, Field]:
    pairs, given = [(pair.record, pair.text) for pair in run.material.pairs], run.config.fields
    schema = learn_schema(records, pairs, given)
    unstated = find_unstated(schema, [(sort_out(record, schema)[0], text) for record, text in pairs])
    if unstated.fields:
        run.say(
            f"The pairs' texts hardly ever state these fields, so records that have them will not be verified: "
            f"{', '.join(unstated.fields)}. Carry such a column through with --keep."
        )
    if flags := [name for name in unstated.false_flags if "stated" not in given.get(name, {})]:
        run.say(f"These flags will be stated only when true, as in the pairs: {', '.join(flags)}.")
    return schema | {name: replace(schema[name], stated="when-true") for name in flags}


def _encode(examples: list[Example], slots: SlotVocabulary, *, wordy: bool = False) -> list[PairIds]:
    return [PairIds(slots.encode_record(record, wordy=wordy), slots.encode_template(text)) for record, text in examples]


def _check_held_out(run: RecordRun, reader: EvidenceReader, records: list[Record]) -> Checked:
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
    trial, steps = replace(run, folder=None, resume=False, quiet=True), run.config.grounded.reader_steps
    train_reader(trial, training.reader.networks, training.stage(), READER_TRAINING, steps, _TRIAL_SHARE)
    return _check(training.reader, held)


def _reader_training(
    run: RecordRun, schema: dict[str, Field], pairs: list[Pair], records: list[Record]
) -> ReaderTraining:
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
    return list(zip(pairs, check_texts(reader, records, [pair.text for pair in pairs], SCAN_BATCH), strict=True))
