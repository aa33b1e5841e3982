"""What is particular to writing records of fields, and to writing triples."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sayback.checking.problems import Problem
from sayback.grounded.fields.comparison import compare
from sayback.grounded.fields.reader import EvidenceReader
from sayback.grounded.triples.comparison import check_triples
from sayback.grounded.triples.reader import TripleReader
from sayback.grounded.writer import Writer
from sayback.records import ACT, Record
from sayback.records.triples import components


@dataclass
class FieldWriter(Writer):
    reader: EvidenceReader

    def problems(self, records: Sequence[Record], texts: Sequence[str]) -> list[list[Problem]]:
        readings = self.reader.read(texts, self.batch_size, records)
        return [compare(*pair, self.reader.schema) for pair in zip(records, readings, strict=True)]

    def halves(self, record: Record) -> list[Record]:
        """Each with what the record is about."""
        schema = self.reader.schema
        fields = [name for name in schema if name in record.by_field()]
        subject = next((name for name in fields if schema[name].is_name), None)
        rest = [name for name in fields if name not in (ACT, subject)]
        if len(rest) < 2:
            return []
        left_out = rest[(len(rest) + 1) // 2 :], rest[: (len(rest) + 1) // 2]
        return [replace(record, facts=tuple(fact for fact in record if fact.field not in out)) for out in left_out]

    def plainest(self, record: Record) -> str | None:
        """One value alone is just named."""
        if len(record) > 1 or self.reader.schema[(fact := record.facts[0]).field].kind != "open":
            return None
        return fact.value if fact.value.endswith(tuple(".!?")) else f"{fact.value}."


@dataclass
class TripleWriter(Writer):
    reader: TripleReader

    def problems(self, records: Sequence[Record], texts: Sequence[str]) -> list[list[Problem]]:
        return check_triples(self.reader, records, texts, self.batch_size)

    def halves(self, record: Record) -> list[Record]:
        """Cut near the middle, where fewest entities are on both sides."""
        if len(apart := components(record)) > 1:
            sides = apart[: len(apart) // 2], apart[len(apart) // 2 :]
            return [Record(tuple(fact for part in side for fact in part)) for side in sides]

        def parts(cut: int) -> list[Record]:
            return [Record(record.facts[:cut]), Record(record.facts[cut:])]

        def shared(cut: int) -> int:
            return len(set.intersection(*(set(part.strings()) for part in parts(cut))))

        middle = len(record) // 2
        cuts = [cut for cut in (middle, middle + 1, middle - 1) if 0 < cut < len(record)]
        return parts(min(cuts, key=shared)) if cuts else []

    def plainest(self, record: Record) -> str | None:
        return None
