"""Writing texts with a template or an instruction model, falling back on plain statements or a trained model."""

from collections.abc import Sequence
from dataclasses import dataclass

from sayback.checking.checker import STRICT, Witnesses
from sayback.checking.judge.loading import Judges
from sayback.checking.problems import Problem
from sayback.checking.usable import split_usable
from sayback.grounded.system import GroundedSystem
from sayback.networks.search.strategy import SearchSettings
from sayback.records import Record
from sayback.records.statements import Given
from sayback.records.untrained import untrained_statements
from sayback.system import Written
from sayback.text.language import ENGLISH, Language
from sayback.writing.loop import Attempt, Writer, go_on, write
from sayback.writing.plain import PLAIN, PlainWriter
from sayback.writing.settings import LengthAndLanguageChecker, WriterSettings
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
    ) -> None:
        self.writer, self._language = writer, writer_settings.text_language or ENGLISH
        self.checker = LengthAndLanguageChecker(
            Witnesses(find_judge, given, strictness=STRICT, language=self._language), writer_settings
        )
        self._plain = _PlainWriter(self._language, given)

    def write(self, records: Sequence[Record], wanted: int = 1) -> list[Written]:
        splits = list(map(self.split_usable, records))
        writers = [self.writer] if self.writer else []
        drafts = write([usable for usable, _ in splits], writers, checker_for(self.writer, self.checker), wanted)
        for draft in drafts:
            draft.record = publishable(draft.record, self.writer)
        go_on(drafts, [self._plain], self.checker, wanted)
        return [Written.of(draft, problems) for draft, (_, problems) in zip(drafts, splits, strict=True)]

    def split_usable(self, record: Record) -> tuple[Record, list[Problem]]:
        """Split a record into the facts that can be stated, and a problem for each other fact."""
        return (record, []) if record.has_subjects else split_usable(record, {}, self._language)


def write_with_model(
    system: GroundedSystem,
    writer_settings: WriterSettings,
    writer: Writer | None,
    search: SearchSettings,
    batch_size: int,
    records: Sequence[Record],
    wanted: int,
) -> list[Written]:
    """Try the writer first, and check its texts with the model. The model writes for the records that fail."""
    checker = LengthAndLanguageChecker(system.witnesses(batch_size, STRICT), writer_settings)
    splits = [system.split_usable(record, to_write=True) for record in records]
    drafts = write([usable for usable, _ in splits], [writer] if writer else [], checker_for(writer, checker), wanted)
    left = [publishable(record, writer) for record, draft in zip(records, drafts, strict=True) if not draft.passed]
    own = (
        each._replace(verdict=checker.with_limits(each.verdict, record, each.text))
        for record, each in zip(left, system.write(left, search, batch_size, wanted), strict=True)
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
