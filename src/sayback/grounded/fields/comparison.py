"""The comparison of a record with what was read in its text, which yields the problems."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from sayback.checking.parser import Evidence, Reading
from sayback.checking.problems import Kind, Problem
from sayback.grounded.fields.lexicon import label
from sayback.grounded.fields.reader import EvidenceReader
from sayback.records import Fact, Record
from sayback.records.schema import Schema, itemise


def check_texts(
    reader: EvidenceReader, records: Sequence[Record], texts: Sequence[str], batch_size: int
) -> list[list[Problem]]:
    """The problems of each text. The records have only fields that the reader knows."""
    sorted_out = [sort_out(record, reader.schema) for record in records]
    readings = reader.read(texts, batch_size, [known for known, _ in sorted_out])
    return [
        unknown + compare(known, reading, reader.schema, reader.lexicon.idle)
        for (known, unknown), reading in zip(sorted_out, readings, strict=True)
    ]


def sort_out(record: Record, schema: Schema) -> tuple[Record, list[Problem]]:
    """The facts that can be stated, and a problem for each value that has no wording. Its neighbour will not do."""
    known: list[Fact] = []
    problems = []
    for fact in itemise(record, schema):
        field = schema[fact.field]
        value = fact.value if field.can_copy(fact.value) else field.known(fact.value)
        if value is None or fact.subject is not None:
            problems.append(Problem(kind="unknown-value", **asdict(fact)))
        elif field.kind == "flag" and (said := [f.value for f in known if f.field == fact.field and f.value != value]):
            problems.append(Problem(kind="wrong", field=fact.field, value=fact.value, found=said[0]))  # yes and no
        else:
            known.append(fact if value == fact.value else replace(fact, value=value))
    return Record(tuple(dict.fromkeys(known))), problems


def compare(record: Record, reading: Reading, schema: Schema, idle: Collection[str] = ()) -> list[Problem]:
    """`record` is as `sort_out` leaves it. An `idle` fact is never added."""
    if any(problem.kind in ("empty", "too-long") for problem in reading.problems):
        return list(reading.problems)
    problems = [] if record else [Problem(kind="empty")]
    stated, extra = set(), []
    for found in reading.evidence:
        field = schema[found.field]
        fact = next((f for f in record if f.field == found.field and field.states(found.value, f.value)), None)
        if fact is None:
            extra.append(found)
        elif fact in stated and not field.is_name:
            problems.append(_at(found, "repeated", fact.value))
        stated.add(fact)
    for fact in record:
        if fact not in stated:
            if instead := next((found for found in extra if found.field == fact.field), None):
                extra.remove(instead)
                problems.append(_at(instead, "wrong", fact.value))
            elif schema[fact.field].must_state(fact.value):
                problems.append(Problem(kind="missing", field=fact.field, value=fact.value))
    extra = [found for found in extra if label(Fact(found.field, found.value)) not in idle]
    return [*problems, *(_at(found, "added") for found in extra), *reading.problems]


def _at(found: Evidence, kind: Kind, value: str | None = None) -> Problem:
    return Problem(kind=kind, field=found.field, value=value, found=found.value, start=found.start, end=found.end)
