"""The comparison of triples with what was read in their text, which yields the problems."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace

from sayback.checking.problems import Kind, Problem
from sayback.grounded.reading import refuse
from sayback.grounded.triples.reader import SURE, Findings, Scene, TripleReader
from sayback.records import Fact, Record
from sayback.records.triples import Groups

_CONFIRMED = 0.5  # the least probability of a triple that a text is verified to state


def check_triples(
    reader: TripleReader, records: Sequence[Record], texts: Sequence[str], batch_size: int
) -> list[list[Problem]]:
    scenes = reader.scenes(texts, batch_size, records)
    findings = reader.score(scenes, batch_size)
    for record, found in zip(records, findings, strict=True):
        for fact in {fact for fact in record if fact in found and found[fact].probability < _CONFIRMED}:
            del found[fact]
    # A field that training seldom or never had counts only if its own words join the two entities.
    questions = [
        (number, fact, scene.asking([around[index] for index in own]))
        for number, (record, scene) in enumerate(zip(records, scenes, strict=True))
        for fact in record
        if fact not in findings[number] and (around := scene.around(fact.value))
        if (own := reader.knowledge.naming(fact.field, (scene.words[at].key for at in around)))
    ]
    answers = reader.score([scene for _, _, scene in questions], batch_size)
    for (number, fact, _), answer in zip(questions, answers, strict=True):
        if (finding := answer.get(replace(fact, field=""))) and finding.probability >= _CONFIRMED:
            findings[number][fact] = finding
    return [_compare(reader, *each) for each in zip(records, scenes, findings, strict=True)]


def _compare(reader: TripleReader, record: Record, scene: Scene, findings: Findings) -> list[Problem]:
    if refusal := refuse(scene.words):
        return [refusal]

    def problem(kind: Kind, fact: Fact, at: int, value: str | None = None) -> Problem:
        start, end = scene.words[at].start, scene.words[at].end
        return replace(Problem(kind=kind, **asdict(fact)), value=value, found=fact.value, start=start, end=end)

    joined = {frozenset((fact.subject, fact.value)) for fact in record if fact in findings}
    extra = [f for f in findings if f.field and frozenset((f.subject, f.value)) not in joined]
    problems, read = [] if record else [Problem(kind="empty")], list(record)
    for fact in record:
        if fact in findings:
            continue
        others = [other for other in extra if (other.subject, other.field) == (fact.subject, fact.field)]
        if instead := max(others, key=findings.__getitem__, default=None):
            extra.remove(instead)
            read.append(instead)
            problems.append(problem("wrong", instead, findings[instead].at, fact.value))
        else:
            problems.append(Problem(kind="missing", **asdict(fact)))
    groups, named = Groups(record), {*record.strings()}
    bridges = {f for f in extra if {f.subject, f.value} <= named and groups.of(f.subject) != groups.of(f.value)}
    added = [fact for fact in extra if findings[fact].probability >= SURE or fact in bridges]
    problems += [problem("added", fact, findings[fact].at) for fact in added]

    uses, mentions = Counter(record.strings()), Counter[str]()
    leaves = {fact.value: fact for fact in record if uses[fact.value] == 1}
    for at, entity in scene.entities.items():
        mentions[entity] += 1
        if entity in leaves and mentions[entity] == 2:
            problems.append(problem("repeated", leaves[entity], at, entity))
    return problems + reader.unsupported(scene, read + added)
