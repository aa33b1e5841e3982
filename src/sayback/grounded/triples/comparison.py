"""Checking a text with the triple reader: compare the triples that it finds with those of the record."""

from collections import Counter
from collections.abc import Sequence

from sayback.checking.problems import Kind, Problem
from sayback.checking.verdict import Evidence, ReadBack
from sayback.grounded.reading import refuse
from sayback.grounded.triples.reader import LEAST_EXTRA_PROBABILITY, Findings, MaskedText, TripleReader
from sayback.records import Fact, Record
from sayback.records.triples import Groups, components
from sayback.text.sentences import sentences
from sayback.text.words import split_words

_CONFIRMED = 0.5  # the least probability of a triple that a text is verified to state


def read_back(reader: TripleReader, records: Sequence[Record], texts: Sequence[str], batch_size: int) -> list[ReadBack]:
    """For each text, the evidence for its record's triples and the problems that the reader finds."""
    apart = [_apart(record, text) for record, text in zip(records, texts, strict=True)]
    reads = iter(_read(reader, [part for own in apart for part in own], batch_size))
    grouped = ([next(reads) for _ in own] for own in apart)
    return [ReadBack([e for r in own for e in r.evidence], [p for r in own for p in r.problems]) for own in grouped]


def _apart(record: Record, text: str) -> list[tuple[Record, str]]:
    """Split a record into its connected components, each paired with the text with the others' sentences blanked.

    The reader is trained only on texts whose entities are all connected. Nothing is split unless every sentence
    mentions exactly one component.
    """
    if len(parts := components(record)) < 2:
        return [(record, text)]
    words, texts = split_words(text), [[" "] * len(text) for _ in parts]
    for first, last in sentences(words):
        span = slice(words[first].start, words[last - 1].end)
        owners = [own for own, part in zip(texts, parts, strict=True) if any(e in text[span] for e in part.strings())]
        if len(owners) != 1:
            return [(record, text)]
        owners[0][span] = text[span]
    return [(part, "".join(own)) for part, own in zip(parts, texts, strict=True)]


def _read(reader: TripleReader, pairs: Sequence[tuple[Record, str]], batch_size: int) -> list[ReadBack]:
    records, texts = [record for record, _ in pairs], [text for _, text in pairs]
    masked_texts = reader.mask(texts, batch_size, records)
    findings = reader.score(masked_texts, batch_size)
    for record, found in zip(records, findings, strict=True):
        for fact in {fact for fact in record if fact in found and found[fact].probability < _CONFIRMED}:
            del found[fact]
    return [_compare(reader, *each) for each in zip(records, masked_texts, findings, strict=True)]


def _compare(reader: TripleReader, record: Record, masked: MaskedText, findings: Findings) -> ReadBack:
    if refuse(masked.words):
        return ReadBack()

    def problem(kind: Kind, fact: Fact, at: int, value: str | None = None) -> Problem:
        start, end = masked.words[at].start, masked.words[at].end
        return Problem(
            kind=kind, subject=fact.subject, field=fact.field, value=value, found=fact.value, start=start, end=end
        )

    joined = {frozenset((fact.subject, fact.value)) for fact in record if fact in findings}
    extra = [f for f in findings if f.field and frozenset((f.subject, f.value)) not in joined]
    problems, read = list[Problem](), list(record)
    for fact in record:
        if fact in findings:
            continue
        others = [other for other in extra if (other.subject, other.field) == (fact.subject, fact.field)]
        if instead := max(others, key=findings.__getitem__, default=None):
            extra.remove(instead)
            read.append(instead)
            problems.append(problem("wrong", instead, findings[instead].at, fact.value))
        else:
            problems.append(Problem.about("missing", fact))
    groups, named = Groups(record), {*record.strings()}
    bridges = {f for f in extra if {f.subject, f.value} <= named and groups.of(f.subject) != groups.of(f.value)}
    added = [fact for fact in extra if findings[fact].probability >= LEAST_EXTRA_PROBABILITY or fact in bridges]
    problems += [problem("added", fact, findings[fact].at) for fact in added]

    uses, mentions = Counter(record.strings()), Counter[str]()
    leaves = {fact.value: fact for fact in record if uses[fact.value] == 1}
    for at, entity in masked.entities.items():
        mentions[entity] += 1
        if entity in leaves and mentions[entity] == 2:
            problems.append(problem("repeated", leaves[entity], at, entity))
    words = {fact: masked.words[findings[fact].at] for fact in record if fact in findings}
    evidence = [Evidence.of(fact, word.start, word.end) for fact, word in words.items()]
    return ReadBack(evidence, problems + reader.unsupported(masked, read + added))
