"""Writing texts with a template or an instruction model, falling back on plain statements or a trained model."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sayback.api.tasks import Write
from sayback.checking.checker import STRICT, Witnesses
from sayback.checking.judge.loading import Judges
from sayback.checking.problems import Problem
from sayback.checking.usable import split_usable
from sayback.checking.verdict import Verdict
from sayback.grounded.system import GroundedSystem
from sayback.networks.search.strategy import SearchSettings
from sayback.records import Record
from sayback.records.statements import Given, Statements
from sayback.records.untrained import untrained_statements
from sayback.system import System, Written
from sayback.text.language import ENGLISH, Language
from sayback.writing.instruction import InstructionWriter
from sayback.writing.loop import Attempt, Writer, go_on, write
from sayback.writing.plain import PLAIN, PlainWriter
from sayback.writing.settings import WriterChecker, WriterSettings
from sayback.writing.shortening import Cutter, TitleWriter, Unwrapping, with_fewer_facts
from sayback.writing.tested import checker_for, publishable
from sayback.writing.unsayable import with_remedies

WRITTEN = 32  # records at a time: a writer's texts are costly, so a crash should lose few


class UntrainedWriting:
    """Writes with no trained model: the writer's text if it passes the checks, and otherwise plain statements."""

    def __init__(
        self,
        writer_settings: WriterSettings,
        writer: Writer | None,
        find_judge: Judges,
        given: Given,
        allowed: Collection[str] = (),
    ) -> None:
        self.writer, self._language = writer, writer_settings.text_language or ENGLISH
        self.checker = WriterChecker(
            Witnesses(find_judge, given, strictness=STRICT, language=self._language), writer_settings, allowed
        )
        self._plain = _PlainWriter(self._language, given)

    def write(self, records: Sequence[Record], wanted: int = 1) -> list[Written]:
        return _writer_first(self.writer, self.checker, self.split_usable, self._write_plainly, records, wanted)

    def _write_plainly(self, records: Sequence[Record], wanted: int) -> list[Written]:
        splits = list(map(self.split_usable, records))
        drafts = write([usable for usable, _ in splits], [self._plain], self.checker.checker)
        written = (Written.of(draft, problems) for draft, (_, problems) in zip(drafts, splits, strict=True))
        return [
            own._replace(verdict=with_remedies(own.verdict, record, self._plain.statements(record)))
            if own.verdict.problems
            else own
            for own, (record, _) in zip(written, splits, strict=True)
        ]

    def split_usable(self, record: Record) -> tuple[Record, list[Problem]]:
        """Split a record into the facts that can be stated, and a problem for each other fact."""
        is_whole = record.has_subjects or record.nested is not None
        return (record, []) if is_whole else split_usable(record, {}, self._language)


@dataclass(frozen=True)
class ModelWriting:
    """Writes with a trained model. `untrained` has the user's writer and settings, and writes for nested records."""

    system: System
    search: SearchSettings
    batch_size: int
    untrained: UntrainedWriting

    def write(self, records: Sequence[Record], wanted: int) -> list[Written]:
        flat, system = [record for record in records if record.nested is None], self.system
        if self.untrained.checker.writer_settings != WriterSettings() and isinstance(system, GroundedSystem):
            checker = replace(self.untrained.checker, checker=system.witnesses(self.batch_size, STRICT))
            split = partial(system.split_usable, to_write=True)
            own = iter(_writer_first(self.untrained.writer, checker, split, self._generate, flat, wanted))
        else:
            own = iter(self._generate(flat, wanted))
        others = iter(self.untrained.write([record for record in records if record.nested is not None], wanted))
        return [next(own if record.nested is None else others) for record in records]

    def _generate(self, records: Sequence[Record], wanted: int) -> list[Written]:
        return self.system.write(records, self.search, self.batch_size, wanted)


def _writer_first(
    writer: Writer | None,
    checker: WriterChecker,
    split_usable: Callable[[Record], tuple[Record, list[Problem]]],
    fall_back: Write,
    records: Sequence[Record],
    wanted: int,
) -> list[Written]:
    """The writer's text for each record if one passes, and otherwise that of `fall_back`.

    A nested record has no fallback, since no plain statement could say which of its values belong together.
    """
    settings, splits = checker.writer_settings, list(map(split_usable, records))
    most, is_model = settings.max_chars, isinstance(writer, InstructionWriter)
    writers: list[Writer] = [Unwrapping(writer) if most and is_model else writer] if writer else []
    drafts = write([usable for usable, _ in splits], writers, checker_for(writer, checker), wanted)
    if most and (is_model or not writer):
        go_on(drafts, [Cutter(most), TitleWriter(most)], checker, 1)
    written = [Written.of(draft, problems) for draft, (_, problems) in zip(drafts, splits, strict=True)]
    failed = (at for at, draft in enumerate(drafts) if not draft.passed and records[at].nested is None)
    due = whole = {at: publishable(records[at], writer) for at in failed}
    while due:  # under `max_chars`, with fewer facts each time
        shorter = {}
        for (at, record), own in zip(due.items(), fall_back(list(due.values()), wanted), strict=True):
            left_out = [
                Problem.about("missing", fact)
                for fact in whole[at]
                if record is not whole[at] and fact not in record.facts
            ]
            verdict = settings.with_limits(own.verdict, record, own.text).after(left_out)
            fitting = [text for text in own.variants if not settings.with_limits(Verdict(), record, text).problems]
            written[at] = own._replace(verdict=verdict, variants=fitting)
            if most and len(own.text) > most and (fewer := with_fewer_facts(record)):
                shorter[at] = fewer
        due = shorter
    return written


@dataclass(frozen=True)
class _PlainWriter:
    language: Language
    given: Given
    name: str = PLAIN
    tries: int = 1

    def statements(self, record: Record) -> Statements:
        return untrained_statements(record, self.language, self.given)

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        """Write plain statements. With no model to supply them, they are built anew for each record."""
        return [
            PlainWriter(self.statements(record)).propose([record], [own])[0]
            for record, own in zip(records, attempts, strict=True)
        ]
