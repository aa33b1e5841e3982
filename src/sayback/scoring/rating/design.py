"""The questions of a rating study, and the sample of texts to rate."""

import random
from collections.abc import Mapping
from typing import NamedTuple

from sayback.errors import SaybackError
from sayback.files.reading import Source, read_items, read_pairs, source_name
from sayback.records import Record
from sayback.scoring.alignment import align, group_pairs

REFERENCE = "reference"
SCALE = range(1, 6)
QUESTIONS = {
    "coverage": ("Information coverage", "How much of the record does the text state?"),
    "non_redundancy": ("Non-redundancy", "How well does it avoid saying the same thing twice?"),
    "semantic_adequacy": ("Semantic adequacy", "How well does it make sense, and keep true to the record?"),
    "grammar": ("Grammatical correctness", "How correct is its language?"),
}
MOST_SYSTEMS = 20


class Sample(NamedTuple):
    record: Record
    texts: dict[str, str]  # by system, the reference first


def draw_samples(outputs: Mapping[str, Source], references: Source, count: int, seed: int) -> list[Sample]:
    """Up to `count` random records, each with one of its references and every system's text.

    `outputs` has each system's texts, by the system's name. `references` are pairs.
    """
    if len(outputs) > MOST_SYSTEMS:
        raise SaybackError(f"there are {len(outputs)} systems", f"Give at most {MOST_SYSTEMS}: a page shows them all.")
    if REFERENCE in map(str.casefold, outputs):
        raise SaybackError(f"a system is called {REFERENCE!r}", "Name it otherwise, as NAME=FILE.")
    rows = list(read_items(references, "pairs"))
    records, wordings = group_pairs(read_pairs(rows, source_name(references, "references")))
    written = {}
    for system, source in outputs.items():
        try:
            written[system], _ = align(list(read_items(source, "texts")), rows)
        except SaybackError as error:
            raise error.at(source_name(source, system)) from None
    stream = random.Random(seed)
    return [
        Sample(records[at], {REFERENCE: stream.choice(wordings[at])} | {name: own[at] for name, own in written.items()})
        for at in stream.sample(range(len(records)), min(count, len(records)))
    ]
