"""Asking the judge, after training, about the wordings that the generator produces for the training records.

The answers are stored with the model and search prefers those wordings, so `generate` seldom needs the judge at all.
How often each wording is used is stored too, for `sayback wordings`.
"""

import random
from collections.abc import Iterator, Sequence

from sayback.checking.verdict import Evidence
from sayback.grounded.system import GroundedSystem
from sayback.grounded.training.generator import Example
from sayback.grounded.training.phrasebook import learn_phrasebook
from sayback.grounded.wording_counts import count_usage
from sayback.grounded.wordings import Wordings
from sayback.grounded.writer import MODEL
from sayback.records import Record
from sayback.settings import BATCH_SIZE

_MOST_RECORDS = 4000  # each with a different delexicalised input
_CHUNK = 50
_FREE = 0.8  # the share of questions asked before search starts to prefer judged wordings, so most are its first choice
_COUNTED = 1000  # records on which usage is counted
_TO_COUNT = 0.1  # further questions allowed while counting, as a share of `most_questions`


def judge_wordings(system: GroundedSystem, records: Sequence[Record], most_questions: int, seed: int) -> None:
    """Judge the wordings generated for `records`, in about `most_questions` questions, and count their usage.

    The results are stored on `system`. `seed` picks the sample of records.
    """
    system.phrasebook = learn_phrasebook(system, _judge(system, records, most_questions, seed))
    texts = _texts_to_count(system, records, _TO_COUNT * most_questions, seed)
    system.usage = [each.to_json() for each in count_usage(texts, system.statements)]


def _texts_to_count(
    system: GroundedSystem, records: Sequence[Record], most_questions: float, seed: int
) -> Iterator[tuple[str, list[Evidence]]]:
    """The texts and evidence that `generate` gives for a random sample of the records."""
    distinct = list(dict.fromkeys(records))
    chosen = random.Random(f"usage {seed}").sample(distinct, min(len(distinct), _COUNTED))
    first = system.scores.asked
    for start in range(0, len(chosen), _CHUNK):
        if system.judge and system.scores.asked - first >= most_questions:
            break
        for written in system.write(chosen[start : start + _CHUNK], system.config.search, BATCH_SIZE, 1):
            yield written.text, written.verdict.evidence


def _judge(system: GroundedSystem, records: Sequence[Record], most_questions: int, seed: int) -> list[Example]:
    """Generate until the records or the questions run out. Record the wordings that pass, and return the texts."""
    if not (system.judge and system.fluency.seen):
        return []
    usable = (system.split_usable(record, to_write=True)[0] for record in dict.fromkeys(records))
    distinct = list(
        {tuple(system.slots.encode_record(each)): each for each in usable if system.can_write(each)}.values()
    )
    chosen = random.Random(seed).sample(distinct, min(len(distinct), _MOST_RECORDS))
    first, passed, verified = system.scores.asked, Wordings(), []
    for start in range(0, len(chosen), _CHUNK):
        if (spent := system.scores.asked - first) >= most_questions:
            break
        if spent >= _FREE * most_questions:
            system.wordings = passed
        generator = system.searcher(system.config.search, BATCH_SIZE, system.config.grounded.variety)
        records = chosen[start : start + _CHUNK]
        for record, written in zip(records, system.write_with(generator, records), strict=True):
            for text in (written.text, *written.variants):
                if written.writer == MODEL and text in generator.templates:
                    passed.add(generator.templates[text], generator.statements)
                    verified.append(Example(record, generator.templates[text]))
    system.wordings = passed
    return verified
