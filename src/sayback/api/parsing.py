"""The steps of `parse` that all parsers share: length limits, markup, `min_score` and `fill`."""

from dataclasses import replace

from sayback.api.checking import too_long
from sayback.checking.verdict import with_original_spans
from sayback.api.tasks import Work, isolating_failures
from sayback.checking.parser import Parser, Reading
from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence
from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.item import Item
from sayback.grounded.fields.parser import FieldParser
from sayback.option_names import option
from sayback.records import Record
from sayback.records.objects import format_json, parse_json
from sayback.records.schema import Schema, itemise
from sayback.results import Result
from sayback.tagger.labels import squeezed
from sayback.text.markup import strip_markup


def parsing(parser: Parser, batch_size: int, *, fill: bool, min_score: float) -> Work:
    """Return the function that parses a chunk of items. A wrong option raises here, before any item is read."""
    if not 0 <= min_score <= 1:
        raise SaybackError(f"min_score is {min_score}", "Give a number from 0 to 1.")
    if (fill or min_score) and not isinstance(parser, FieldParser):
        remedy = f"Leave out {option('fill', True) if fill else option('min_score')}."
        raise SaybackError("only a grounded model of fields scores values and fills cells", remedy)
    work = isolating_failures(lambda items: _parse(parser, batch_size, min_score, items), is_checked=False)
    if not (fill and isinstance(parser, FieldParser)):
        return work
    return lambda items: [_filled(*each, parser.reader.schema) for each in zip(items, work(items), strict=True)]


def _parse(parser: Parser, batch_size: int, min_score: float, items: list[Item]) -> list[Result]:
    refusals = [too_long(None, item.text) for item in items]
    texts = [strip_markup("" if refused else item.text or "") for item, refused in zip(items, refusals, strict=True)]
    readings = parser.read([plain.text for plain in texts], batch_size)
    if min_score:
        readings = [_without_low_scores(read, min_score) for read in readings]
    return [
        Result(
            record=format_json(read.record, read.list_fields),
            text=item.text or "",
            problems=refused or with_original_spans(read.problems, plain),
            evidence=with_original_spans(read.evidence, plain),
            kept=item.kept,
        )
        for item, refused, plain, read in zip(items, refusals, texts, readings, strict=True)
    ]


def _without_low_scores(reading: Reading, min_score: float) -> Reading:
    evidence = tuple(found for found in reading.evidence if (found.score or 0) >= min_score)
    sure = {found.fact for found in evidence}
    return replace(reading, record=Record(tuple(fact for fact in reading.record if fact in sure)), evidence=evidence)


def _filled(item: Item, parsed: Result, schema: Schema) -> Result:
    """Add the parsed values of the fields that the item's record lacks, and a problem for each disagreement."""
    given = item.record or Record()
    names = {columns.plain(fact.field): fact.field for fact in given}
    cells = itemise(columns.respell(given, {columns.plain(name): name for name in schema}), schema).by_field()
    problems = [problem for problem in parsed.problems if problem.kind != "unsupported"]
    surest = {found.fact: found for found in sorted(parsed.evidence, key=lambda found: found.score or 0)}
    for found in sorted(surest.values(), key=lambda found: found.start):
        field, values = schema[found.field], cells.get(found.field)
        if values and not any(field.states(found.value, v) or squeezed(found.value) == squeezed(v) for v in values):
            problems.append(_wrong(found, names[columns.plain(found.field)], ", ".join(values)))
    added = (fact for fact in parse_json(parsed.record) if fact.field not in cells)
    lists = [name for name, field in schema.items() if field.is_list and name not in cells]
    return replace(parsed, record=format_json(Record((*given, *added)), lists), problems=problems)


def _wrong(found: Evidence, name: str, value: str) -> Problem:
    problem = Problem(kind="wrong", field=name, value=value, found=found.value, start=found.start, end=found.end)
    return problem.found_by("reader", found.score or 0)
