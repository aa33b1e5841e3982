"""Checking a text with the reader: compare the facts that it finds with those of the record."""

from collections.abc import Sequence
from dataclasses import replace

from sayback.checking.parser import Reading
from sayback.checking.problems import Kind, Problem
from sayback.checking.verdict import Evidence, ReadBack
from sayback.grounded.fields.lexicon import label
from sayback.grounded.fields.reader import EvidenceReader
from sayback.records import Fact, Record
from sayback.records.schema import Schema


def readable(record: Record, schema: Schema) -> Record:
    """The record without the fields and the worded values that training never had."""
    own = (fact for fact in record if fact.field in schema)
    return Record(tuple(f for f in own if f.value in schema[f.field].values or (f.value and schema[f.field].is_copied)))


def read_back(
    reader: EvidenceReader, records: Sequence[Record], texts: Sequence[str], batch_size: int
) -> list[ReadBack]:
    """For each text, the evidence for its record's facts and the problems that the reader finds."""
    readings = reader.read(texts, batch_size, [readable(record, reader.schema) for record in records])
    return [_compare(record, reading, reader) for record, reading in zip(records, readings, strict=True)]


def _compare(record: Record, reading: Reading, reader: EvidenceReader) -> ReadBack:
    schema, problems = reader.schema, list[Problem]()
    evidence, extra = list[Evidence](), list[Evidence]()
    stated: set[Fact] = set()
    values = record.by_field()
    finders = {name: schema[name].finder(values.get(name, ())) for name in {found.field for found in reading.evidence}}
    for found in reading.evidence:
        if (value := finders[found.field](found.value)) is None:
            extra.append(found)
            continue
        field, fact = schema[found.field], Fact(found.field, value)
        if fact in stated and not field.is_name:
            problems.append(_at(found, "repeated", fact.value))
        stated.add(fact)
        evidence.append(found if found.value == fact.value else replace(found, value=fact.value))
    # Two fields may share values, as "color" and "color options" do. A span read as both counts for the record's field.
    spelled = {(found.value, found.start, found.end) for found in evidence} if extra else ()
    extra = [found for found in extra if (found.value, found.start, found.end) not in spelled]
    for fact in (fact for fact in record if fact not in stated):
        if instead := next((found for found in extra if found.field == fact.field), None):
            extra.remove(instead)
            problems.append(_at(instead, "wrong", fact.value))
        elif fact.field not in schema or schema[fact.field].must_state(fact.value):
            problems.append(Problem.about("missing", fact))
    idle = [found for found in extra if label(found.fact) in reader.lexicon.idle]
    problems += [_at(found, "added") for found in extra if found not in idle]
    return ReadBack(evidence, [*problems, *reading.problems], idle)


def _at(found: Evidence, kind: Kind, value: str | None = None) -> Problem:
    return Problem(kind=kind, field=found.field, value=value, found=found.value, start=found.start, end=found.end)
