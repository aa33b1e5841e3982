"""The generators by name. Each takes a seed, and yields examples in the corpus format without end."""

import json
from collections import Counter
from collections.abc import Callable, Iterator
from random import Random

from recipes.judge.drills.tables.drawing import draw_table
from recipes.judge.drills.tables.layout import lay_out
from recipes.judge.drills.tables.statements import Ledger
from recipes.judge.drills.tables.text import write_text
from recipes.judge.drills.values.marks import Marker
from recipes.judge.drills.values.text import draw_record_and_text


def table_drills(seed: int) -> Iterator[str]:
    rng = Random(seed)
    ledger: Ledger = Counter()
    while True:
        table = draw_table(rng)
        layout = lay_out(table, rng)
        if text := write_text(table, layout, ledger, rng):
            yield _example(layout.record, text)


def value_drills(seed: int) -> Iterator[str]:
    marker = Marker(Random(seed))
    while True:
        yield _example(*draw_record_and_text(marker))


def _example(record: object, text: str) -> str:
    line = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
    return f"=== en\n{line}\n{text}\n"


GENERATORS: dict[str, Callable[[int], Iterator[str]]] = {"tables": table_drills, "values": value_drills}
