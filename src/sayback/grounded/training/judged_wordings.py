"""After the generator has learned, the judge is asked about the wordings that it gives for the training records.

Their answers are stored with the model and search prefers them, so that `generate` seldom needs the judge at all.
"""

import random
from collections.abc import Sequence

from sayback.grounded.system import GroundedSystem
from sayback.grounded.writer import MODEL
from sayback.records import Record
from sayback.settings import BATCH_SIZE

_MOST_RECORDS = 4000  # of which no two share a search
_FIRST = 200  # records. Search has no preference among these, so that the wordings are the generator's own choice
_CHUNK = 100


def judge_wordings(system: GroundedSystem, records: Sequence[Record], most_questions: int, seed: int) -> None:
    """It stops when the records or the questions run out."""
    if not (system.judge and system.fluency.seen):
        return
    usable = (system.sort_out(record, to_write=True)[0] for record in dict.fromkeys(records))
    distinct = list(
        {tuple(system.slots.encode_record(each)): each for each in usable if system.can_write(each)}.values()
    )
    chosen = random.Random(seed).sample(distinct, min(len(distinct), _MOST_RECORDS))
    last = system.judge.asked + most_questions
    for start in (0, *range(_FIRST, len(chosen), _CHUNK)):
        if system.judge.asked >= last:
            break
        generator = system.searcher(system.config.search, BATCH_SIZE)
        for written in system.write_with(generator, chosen[start : start + _CHUNK if start else _FIRST]):
            if written.writer == MODEL and written.text in generator.templates:
                system.wordings.add(generator.templates[written.text], generator.statements)
