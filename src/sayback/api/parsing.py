"""The steps of `parse` that all parsers share: length limits, markup, `min_score` and `fill`."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial

from sayback.api.checking import too_long
from sayback.api.tasks import in_chunks, isolating_failures
from sayback.checking.judge.loading import Judges
from sayback.checking.parser import Parser, Reading
from sayback.checking.verdict import with_original_spans
from sayback.errors import SaybackError
from sayback.files.item import Item
from sayback.grounded.fields.parser import FieldParser
from sayback.option_names import option
from sayback.parsing.filling import Filler
from sayback.parsing.spelling import Counts, Spellings, sample_cells
from sayback.records import Record
from sayback.records.objects import format_json
from sayback.results import Result
from sayback.text.markup import strip_markup


@dataclass(frozen=True)
class Parsing:
    """One call of `parse`. A wrong option raises when this is made, before any item is read."""

    parser: Parser
    batch_size: int
    fills: bool
    min_score: float

    def __post_init__(self) -> None:
        if not 0 <= self.min_score <= 1:
            raise SaybackError(f"min_score is {self.min_score}", "Give a number from 0 to 1.")
        if (self.fills or self.min_score) and not isinstance(self.parser, FieldParser):
            remedy = f"Leave out {option('fill', True) if self.fills else option('min_score')}."
            raise SaybackError("only a grounded model of fields scores values and fills cells", remedy)

    def parse(self, items: list[Item], filler: Filler | None = None) -> list[Result]:
        return isolating_failures(partial(self._parse, filler), is_checked=False)(items)

    def fill(
        self, items: Iterator[Item], cells: Counts | None, training: Counts, judges: Judges, size: int
    ) -> Iterator[Result]:
        """Fill `size` items at a time. `cells` and `training` count the values whose spellings are followed."""
        assert isinstance(self.parser, FieldParser)
        schema, language = self.parser.reader.schema, self.parser.language
        if cells is None:
            cells, items = sample_cells(items)
        filler = Filler(schema, language, Spellings(schema, cells, training, language), judges, self.min_score)

        def work(chunk: list[Item]) -> list[Result]:
            results = zip(chunk, self.parse(chunk, filler), strict=True)
            # An item that fails keeps its record.
            return [replace(result, record=result.record or format_json(_given(item))) for item, result in results]

        yield from in_chunks(work, items, size)

    def _parse(self, filler: Filler | None, items: list[Item]) -> list[Result]:
        refusals = [too_long(None, item.text) for item in items]
        plains = [
            strip_markup("" if refused else item.text or "") for item, refused in zip(items, refusals, strict=True)
        ]
        texts = [plain.text for plain in plains]
        readings = self.parser.read(texts, self.batch_size)
        if filler:
            readings = filler.fill(list(map(_given, items)), texts, readings)
        elif self.min_score:
            readings = [_without_low_scores(read, self.min_score) for read in readings]
        return [
            Result(
                record=format_json(read.record, read.list_fields),
                text=item.text or "",
                problems=refused or with_original_spans(read.problems, plain),
                evidence=with_original_spans(read.evidence, plain),
                kept=item.kept,
            )
            for item, refused, plain, read in zip(items, refusals, plains, readings, strict=True)
        ]


def _given(item: Item) -> Record:
    return item.record or Record()


def _without_low_scores(reading: Reading, min_score: float) -> Reading:
    evidence = tuple(found for found in reading.evidence if (found.score or 0) >= min_score)
    sure = {found.fact for found in evidence}
    return replace(reading, record=Record(tuple(fact for fact in reading.record if fact in sure)), evidence=evidence)
