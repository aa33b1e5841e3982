"""Writing texts with a template or an instruction model, falling back on plain statements or a trained model."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from sayback.checking.checker import STRICT, Witnesses
from sayback.checking.judge.loading import Judges
from sayback.checking.problems import Problem
from sayback.checking.usable import split_usable
from sayback.grounded.system import GroundedSystem
from sayback.networks.search.strategy import SearchSettings
from sayback.records import Record
from sayback.records.statements import Given
from sayback.records.untrained import untrained_statements
from sayback.system import System, Written
from sayback.text.language import ENGLISH, Language
from sayback.writing.loop import Attempt, Writer, go_on, write
from sayback.writing.plain import PLAIN, PlainWriter
from sayback.writing.settings import WriterChecker, WriterSettings
from sayback.writing.tested import checker_for, publishable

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
        splits = list(map(self.split_usable, records))
        writers = [self.writer] if self.writer else []
        drafts = write([usable for usable, _ in splits], writers, checker_for(self.writer, self.checker), wanted)
        for draft in drafts:
            draft.record = publishable(draft.record, self.writer)
        # Plain statements could not say which of a nested record's values belong together.
        go_on([draft for draft in drafts if draft.record.nested is None], [self._plain], self.checker, wanted)
        return [Written.of(draft, problems) for draft, (_, problems) in zip(drafts, splits, strict=True)]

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
        flat = [record for record in records if record.nested is None]
        if self.untrained.checker.writer_settings != WriterSettings() and isinstance(self.system, GroundedSystem):
            own = iter(self._after_writer(self.system, flat, wanted))
        else:
            own = iter(self.system.write(flat, self.search, self.batch_size, wanted))
        others = iter(self.untrained.write([record for record in records if record.nested is not None], wanted))
        return [next(own if record.nested is None else others) for record in records]

    def _after_writer(self, system: GroundedSystem, records: Sequence[Record], wanted: int) -> list[Written]:
        """Try the writer first, and check its texts with the model. The model writes for the records that fail."""
        writer, settings = self.untrained.writer, self.untrained.checker.writer_settings
        checker = replace(self.untrained.checker, checker=system.witnesses(self.batch_size, STRICT))
        splits = [system.split_usable(record, to_write=True) for record in records]
        writers = [writer] if writer else []
        drafts = write([usable for usable, _ in splits], writers, checker_for(writer, checker), wanted)
        left = [publishable(record, writer) for record, draft in zip(records, drafts, strict=True) if not draft.passed]
        own = (
            written._replace(verdict=settings.with_limits(written.verdict, record, written.text))
            for record, written in zip(left, system.write(left, self.search, self.batch_size, wanted), strict=True)
        )
        return [
            Written.of(draft, problems) if draft.passed else next(own)
            for draft, (_, problems) in zip(drafts, splits, strict=True)
        ]


@dataclass(frozen=True)
class _PlainWriter:
    language: Language
    given: Given
    name: str = PLAIN
    tries: int = 1

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        """Write plain statements. With no model to supply them, they are built anew for each record."""
        return [
            PlainWriter(untrained_statements(record, self.language, self.given)).propose([record], [own])[0]
            for record, own in zip(records, attempts, strict=True)
        ]
