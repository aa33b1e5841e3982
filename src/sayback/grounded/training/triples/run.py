"""Training a grounded system on records with subjects."""

import time

from sayback.errors import SaybackError
from sayback.files.item import Item, Pair
from sayback.grounded.fluency import Fluency
from sayback.grounded.training.generator import hold_examples
from sayback.grounded.training.report import count_parsed, report_check, report_generate, report_parse, report_use
from sayback.grounded.training.stages import (
    SCAN_BATCH,
    finish,
    generator_tokenizer,
    train_generator,
    train_reader,
    usable_texts,
    with_something_to_learn,
)
from sayback.grounded.training.triples.examples import (
    Read,
    example,
    learn_lexicon,
    learn_places,
    sort_examples,
)
from sayback.grounded.training.triples.labels import LabelledTriples, label_pairs, label_texts
from sayback.grounded.training.triples.reader import READER_TRAINING, make_reader, reader_stage
from sayback.grounded.triples.knowledge import Knowledge
from sayback.grounded.triples.reader import MaskedText, TripleReader
from sayback.grounded.triples.system import TripleSystem, stated_triples, triple_vocabulary
from sayback.networks.search.targets import HEADROOM
from sayback.option_names import option
from sayback.records import Record
from sayback.records.statements import Learned
from sayback.records.templates import Style
from sayback.text.language import ENGLISH
from sayback.training.examples import PairIds
from sayback.training.record_run import RecordRun

_WRITTEN = 30  # records for the report: their wordings seldom repeat, so each needs new questions to the judge
_NO_DEV = "parse and check: not measured. Give {} for that."
_EPOCHS = 8  # of the reader, unless that is under `reader_steps` or over `_MOST_STEPS` times it
_MOST_STEPS = 6
_COMMON_ENOUGH = 0.002  # a record is written unsplit only if this share of the examples are at least as large


def train_triples(run: RecordRun) -> TripleSystem:
    """Train a grounded system on the run's triples and texts, and report on it.

    The reader trains first, on the pairs and on unpaired texts labelled by distant supervision. The generator then
    trains on the delexicalised texts that the reader can fully explain.

    Args:
        run: The data, settings, budget and judge. If it is resumed, its saved reader and tokenizer are reused.
    """
    began, config, data = time.monotonic(), run.config, run.data
    _require_triples(run)
    pairs = [(stated_triples(pair.record), pair.text.strip()) for pair in data.pairs]
    records = [record for record, _ in pairs] + [stated_triples(item.record or Record()) for item in data.records]
    knowledge = Knowledge(list(dict.fromkeys(fact for record in records for fact in record)))
    texts, left_out = usable_texts(run)
    paired = label_pairs(pairs)
    if not paired:
        raise SaybackError("no pair's text spells out both ends of a triple", "Give entities as texts name them.")
    of_pairs = {each.masked.text for each in paired}
    unpaired = [text for text in texts if text not in of_pairs]
    labelled = label_texts(unpaired, knowledge)

    run.reseed()
    saved = run.saved if isinstance(run.saved, TripleSystem) else None
    reader = saved.reader if saved else make_reader(knowledge, paired + labelled)
    stage = reader_stage(reader, paired, labelled, run.seed)
    least = config.grounded.reader_steps
    steps = min(max(least, _EPOCHS * len(stage.losses[-1].train.epoch("count"))), _MOST_STEPS * least)
    log = train_reader(run, reader.networks, stage, READER_TRAINING, steps)
    read = _read(reader, paired, unpaired)
    reader.lexicon = learn_lexicon([(masked, facts) for masked, facts in read if facts])
    usable, unfit = sort_examples(reader, read, run.language)
    sizes = sorted((len(facts) for _, facts in usable), reverse=True) or [1]
    most_facts = saved.most_facts if saved else sizes[int(_COMMON_ENOUGH * len(sizes))]
    around = (word for masked, _ in usable for word in _around(masked))
    tokenizer = (
        saved.tokenizer
        if saved
        else generator_tokenizer(run, knowledge.fields, [*around, *sorted(knowledge.kinds) * config.tokens.min_count])
    )
    slots = triple_vocabulary(tokenizer, knowledge, most_facts)
    examples = [
        example(masked, facts, slots.slot_values(Record(tuple(facts))))
        for masked, facts in usable
        if slots.fits(Record(tuple(facts)))
    ]
    unfit["too many triples"] = len(usable) - len(examples)
    train, dev = (
        [PairIds(slots.encode_record(record), slots.encode_template(template)) for record, template in part]
        for part in hold_examples(examples, config.training.dev_size, run.seed)
    )
    run, train, dev = with_something_to_learn(run, train, dev)
    run.reseed()
    system = TripleSystem(
        method=run.method,
        network=run.network,
        config=config,
        tokenizer=tokenizer,
        longest_text=int(HEADROOM * max(len(example.text) for example in train + dev)),
        log=log,
        reader=reader,
        style=Style(english=run.language is ENGLISH),
        learned=Learned(run.language.code, is_vetted=True),
        judge=run.judge,
        fluency=Fluency.learn(template for _, template in examples),
        places=learn_places(usable),
        most_facts=most_facts,
    )
    train_generator(run, system, train, dev, began)

    def measure() -> list[str]:
        held_out = [pair._replace(record=stated_triples(pair.record)) for pair in data.dev]
        tried = (
            [*report_parse(count_parsed(system, held_out)), *report_check(system, held_out)]
            if held_out
            else [_NO_DEV.format(option("dev"))]
        )
        return [*report_generate(system, records, run.seed, _WRITTEN), *tried]

    finish(run, system, report_use(len(examples), left_out + unfit), measure)
    return system


def _require_triples(run: RecordRun) -> None:
    items: list[Pair | Item] = [*run.data.pairs, *run.data.records]
    for item in items:
        if any(fact.subject is None for fact in item.record or ()):
            cause = "this record has a fact without a subject, but others are triples"
            raise SaybackError(cause, "Give every fact a subject, or train on each kind of record apart.", *item.place)


def _read(reader: TripleReader, paired: list[LabelledTriples], unpaired: list[str]) -> list[Read]:
    masked_texts = reader.mask(unpaired, SCAN_BATCH)
    found = map(reader.facts, reader.score(masked_texts, SCAN_BATCH))
    return [*((each.masked, each.facts) for each in paired), *zip(masked_texts, found, strict=True)]


def _around(masked: MaskedText) -> list[str]:
    return [masked.text[word.start : word.end] for at, word in enumerate(masked.words) if at not in masked.entities]
