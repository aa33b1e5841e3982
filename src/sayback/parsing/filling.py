"""Adding a text's values to its record, and reporting those that the judge rejects or that disagree with a cell."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sayback.checking.judge.loading import Judges
from sayback.checking.parser import Quoted, Reading
from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence
from sayback.errors import excerpt
from sayback.files import columns
from sayback.parsing.judging import BELIEVED, Claim, beliefs, passage_around
from sayback.parsing.spelling import Spellings
from sayback.records import ACT, Fact, Record
from sayback.records.schema import Schema, itemise, truth
from sayback.records.untrained import untrained_statements
from sayback.tagger.labels import squeezed
from sayback.text.language import Language

_MOST_PASSAGES = 3  # that the judge reads for one value


@dataclass(frozen=True)
class _Value:
    """A value of a text. The judge is asked its `claims`, of which it has none if the record has it already."""

    fact: Fact  # as its column spells it
    mentions: list[Evidence]  # the surest first
    is_chosen: bool  # by the parser, and not a rival
    is_given: bool
    claims: list[Claim]


@dataclass(frozen=True)
class Filler:
    schema: Schema
    language: Language
    spellings: Spellings
    judges: Judges
    min_score: float

    def fill(self, records: Sequence[Record], texts: Sequence[str], readings: Sequence[Reading]) -> list[Reading]:
        """For each record, a reading that has its facts as they are, and its text's values for its empty fields."""
        values = [list(self._values(*row)) for row in zip(records, texts, readings, strict=True)]
        claims = [claim for own in values for value in own for claim in value.claims]
        judge = self.judges(self.language) if claims else None
        believed = beliefs(judge, claims) if judge else {}
        return [self._filled(*row, believed) for row in zip(records, texts, readings, values, strict=True)]

    def _cells(self, record: Record) -> dict[str, list[str]]:
        names = {columns.plain(name): name for name in self.schema}
        return itemise(columns.respell(record, names), self.schema).by_field()

    def _values(self, record: Record, text: str, reading: Reading) -> Iterator[_Value]:
        by_fact: dict[Fact, list[Evidence]] = {}
        for found in (*reading.evidence, *reading.rivals):
            if (found.score or 0) >= self.min_score:
                by_fact.setdefault(Fact(found.field, self.spellings.spell(found.fact)), []).append(found)
        cells, chosen = self._cells(record), set(reading.evidence)
        subject = untrained_statements(record, self.language, {}).subject_of(record)
        for fact, mentions in by_fact.items():
            surest, *_ = mentions = sorted(mentions, key=lambda found: -(found.score or 0))
            is_given = any(self._agrees(surest.fact, cell) for cell in cells.get(fact.field, ()))
            name = subject.value if subject and columns.plain(subject.field) != columns.plain(fact.field) else ""
            claims = [] if is_given else self._claims(name, text, mentions[:_MOST_PASSAGES])
            yield _Value(fact, mentions, not chosen.isdisjoint(mentions), is_given, claims)

    def _claims(self, name: str, text: str, mentions: Sequence[Evidence]) -> list[Claim]:
        """What to ask the judge, of which one yes is enough.

        It is also asked about the text's own words, since only training knows that "by the sea" counts as "coast".
        """
        claims = []
        for found in (found for found in mentions if found.value and found.field != ACT):
            meaning = truth(found.value) if self.schema[found.field].kind == "flag" else None
            words = text[found.start : found.end]
            values = [found.value] if squeezed(found.value) == squeezed(words) else [found.value, words]
            passage = passage_around(text, found.start, found.end)
            shown = values if meaning is None else ["yes" if meaning else "no"]
            claims += [Claim(name, found.field, value, passage) for value in shown]
        return claims

    def _agrees(self, fact: Fact, cell: str) -> bool:
        ours, theirs = (self.spellings.spell(replace(fact, value=value)) for value in (fact.value, cell))
        return self.schema[fact.field].states(fact.value, cell) or squeezed(ours) == squeezed(theirs)

    def _filled(
        self, record: Record, text: str, reading: Reading, values: list[_Value], believed: dict[Claim, float]
    ) -> Reading:
        cells, names = self._cells(record), {columns.plain(fact.field): fact.field for fact in record}
        problems = [problem for problem in reading.problems if problem.kind != "unsupported"]
        kept: dict[Fact | str, list[Quoted]] = {}  # by value for a list, and otherwise by field
        given = {value.fact for value in values if value.is_given}
        for value in values:
            belief = max((believed.get(claim, 1.0) for claim in value.claims), default=1.0)
            evidence = [_quoted(found, value.fact, text, belief) for found in value.mentions]
            slot = value.fact if self.schema[value.fact.field].takes_several else value.fact.field
            if belief < BELIEVED:
                problems += (
                    [_rejected(evidence[0], belief)] if value.is_chosen and value.fact.field not in cells else []
                )
            elif (score := evidence[0].score or 0) >= self.min_score and (
                slot not in kept or score > (kept[slot][0].score or 0)
            ):
                kept[slot] = [found for found in evidence if (found.score or 0) >= self.min_score]
        surest = [evidence[0] for evidence in kept.values()]
        for found in surest:
            if found.field in cells and found.fact not in given:
                problems.append(_wrong(found, names[columns.plain(found.field)], ", ".join(cells[found.field])))
        return Reading(
            Record((*record, *(found.fact for found in surest if found.field not in cells))),
            tuple(sorted(problems, key=lambda problem: problem.start or 0)),
            tuple(sorted((found for evidence in kept.values() for found in evidence), key=lambda found: found.start)),
            reading.list_fields.difference(cells),
        )


def _quoted(found: Evidence, fact: Fact, text: str, belief: float) -> Quoted:
    start, end, score = found.start, found.end, round((found.score or 0) * belief, 3)
    return Quoted(field=fact.field, value=fact.value, start=start, end=end, score=score, found=text[start:end])


def _rejected(found: Quoted, belief: float) -> Problem:
    message = f"{found.field} was not filled with {excerpt(found.value)}: the text seems to mean something else by it."
    problem = Problem(kind="unsupported", field=found.field, found=found.found, start=found.start, end=found.end)
    return replace(problem, message=message).found_by("judge", 1 - belief)


def _wrong(found: Quoted, name: str, value: str) -> Problem:
    problem = Problem(kind="wrong", field=name, value=value, found=found.value, start=found.start, end=found.end)
    return problem.found_by("reader", found.score or 0)
