"""Keeping private the fields that a template only tests, such as the cost in `{% if cost|float > 100 %}`.

The template's own text may state such a field, as "It is waterproof" does, but need not. No other text states it.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sayback.checking.verdict import Checker, Verdict
from sayback.records import Record
from sayback.writing.loop import Writer
from sayback.writing.template import TemplateWriter


def publishable(record: Record, writer: Writer | None) -> Record:
    """The facts that may be stated by a text which replaces the writer's."""
    return _without(record, writer.tested(record)) if isinstance(writer, TemplateWriter) else record


def checker_for(writer: Writer | None, checker: Checker) -> Checker:
    """The checker of the writer's own texts."""
    return _TemplateChecker(writer, checker) if isinstance(writer, TemplateWriter) else checker


@dataclass(frozen=True)
class _TemplateChecker:
    """Checks a text again without the tested fields that it does not state."""

    template: TemplateWriter
    checker: Checker

    @property
    def signature(self) -> str:
        return self.checker.signature

    def check(self, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        verdicts, again = list(self.checker.check(records, texts)), dict[int, Record]()
        for at, (record, verdict) in enumerate(zip(records, verdicts, strict=True)):
            missing = {problem.field for problem in verdict.problems if problem.kind == "missing"}
            if record.nested is not None:  # the template has chosen the facts
                verdicts[at] = verdict.without(["missing"])
            elif missing and (unstated := self.template.tested(record) & missing):
                again[at] = _without(record, unstated)
        if again:
            rechecked = self.checker.check(list(again.values()), [texts[at] for at in again])
            for at, verdict in zip(again, rechecked, strict=True):
                verdicts[at] = verdict
        return verdicts


def _without(record: Record, fields: Collection[str]) -> Record:
    return record.without(fields) if fields and record.nested is None else record
