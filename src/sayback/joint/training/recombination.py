"""New records for the record cycle, made from the facts of the unpaired ones.

A generator leaves facts out. On the way back the parser must still give them, so from records as they are, it learns
to guess a fact from those that usually go with it. In a recombined record, no fact can be guessed from the others.
"""

import random
from collections import defaultdict
from collections.abc import Sequence

from sayback.records import Fact, Record


class Recombiner:
    """`dropout` is the chance that a field is left out, and `swap` that it takes its values from another record.

    A field that every record has is never left out. Triples stay as they are, since their names chain them.
    """

    def __init__(self, records: Sequence[Record], dropout: float, swap: float) -> None:
        self._records, self._dropout, self._swap = records, dropout, swap
        self._holders: dict[str, list[Record]] = defaultdict(list)
        for record in records:
            if not record.has_subjects:
                for field in record.by_field():
                    self._holders[field].append(record)

    def vary(self, record: Record, stream: random.Random) -> Record:
        """A copy of the record with fields dropped and values swapped at random. It is never left empty."""
        if record.has_subjects:
            return record
        facts: list[Fact] = []
        for field in record.by_field():
            holders = self._holders[field]
            if len(holders) == len(self._records) or stream.random() >= self._dropout:
                donor = stream.choice(holders) if stream.random() < self._swap else record
                facts += (fact for fact in donor if fact.field == field)
        return Record(tuple(facts)) if facts else record
