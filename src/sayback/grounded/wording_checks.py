"""Checking a model's own texts, so that the judge reads each wording only once.

The reader and the exact values check the text itself, and there a doubt is final. The judge then reads each sentence
alone, with stand-ins for its values, and its verdict on that wording is remembered.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sayback.checking.checker import RELATIONS, Witnesses
from sayback.checking.problems import Problem
from sayback.checking.verbatim import Verbatim
from sayback.checking.verdict import Verdict
from sayback.grounded.uses import Use, uses_in
from sayback.records import Record
from sayback.records.statements import Statements

PASSES = 0.5  # the least score of a verified text
_MOST_REMEMBERED = 200_000


def check_alone(witnesses: Witnesses, uses: Sequence[Use]) -> list[Verdict]:
    """Check each sentence as a text of its own, after an introduction of the subject if it does not name it."""
    statements, records = witnesses.model_statements, [Record(use.facts) for use in uses]
    texts = [
        statements.introduction(record, use.values) + use.sentence for record, use in zip(records, uses, strict=True)
    ]
    verdicts = witnesses.check(records, texts)
    # Under a conversational act only a reader can tell which facts are stated.
    is_unread = (not witnesses.reader and statements.is_conversational(record) for record in records)
    return [verdict.without(["missing"] if unread else []) for verdict, unread in zip(verdicts, is_unread, strict=True)]


@dataclass
class WordingScores:
    """The score of each sentence that has been checked alone, by a checksum. It is stored with the model."""

    scores: dict[str, float] = field(default_factory=dict)
    asked: int = 0  # sentences that were not among them

    def of(self, witnesses: Witnesses, uses: Sequence[Use], view: str = "") -> list[float]:
        """`view` names the `witnesses`, unless they are those of the model's own wordings."""
        keys = [_checksum(use, view) for use in uses]
        known = {key: self.scores[key] for key in keys if key in self.scores}
        if new := {key: use for key, use in zip(keys, uses, strict=True) if key not in known}:
            known |= zip(new, (verdict.score for verdict in check_alone(witnesses, list(new.values()))), strict=True)
            if len(self.scores) > _MOST_REMEMBERED:
                self.scores = {}
            self.scores |= known
            self.asked += len(new)
        return [known[key] for key in keys]


def _checksum(use: Use, view: str) -> str:
    facts = [(fact.field, fact.value, fact.subject) for fact in use.facts]
    return hashlib.blake2b(ascii((use.sentence, facts, view or True)).encode(), digest_size=8).hexdigest()


@dataclass(frozen=True)
class WordingChecker:
    """A `Checker` for a model's own texts. `witnesses` are the model's strict ones."""

    witnesses: Witnesses
    scores: WordingScores

    @property
    def signature(self) -> str:
        return self.witnesses.signature

    def check(self, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        verdicts, statements = self.witnesses.without_judge().check(records, texts), self.witnesses.model_statements
        if not self.witnesses.judges(statements.language):
            return verdicts
        # Triples share few wordings, so the judge reads such a text whole. It takes a triple for stated wherever its
        # entities are, so the reader must find each one too.
        if whole := [at for at, record in enumerate(records) if record.has_subjects and not verdicts[at].problems]:
            wary = replace(self.witnesses, strictness=RELATIONS)
            judged = wary.check([records[at] for at in whole], [texts[at] for at in whole])
            for at, verdict in zip(whole, judged, strict=True):
                verdicts[at] = verdict
        due = [at for at, record in enumerate(records) if not (record.has_subjects or verdicts[at].problems)]
        uses = [uses_in(texts[at], verdicts[at].evidence, statements) for at in due]
        scores = iter(self.judge([use for own in uses for use in own]))
        for at, own in zip(due, uses, strict=True):
            verdicts[at] = _judged(
                verdicts[at], records[at], texts[at], statements, [(use, next(scores)) for use in own]
            )
        return [replace(verdict, signature=None) for verdict in verdicts]

    def judge(self, uses: Sequence[Use]) -> list[float]:
        """The score of each sentence's wording."""
        statements = self.witnesses.model_statements
        return self.scores.of(
            replace(self.witnesses, reader=None), [use.on_stand_ins(statements, closed=True) for use in uses]
        )


def _judged(
    verdict: Verdict, record: Record, text: str, statements: Statements, scores: Sequence[tuple[Use, float]]
) -> Verdict:
    """A statement passes whatever its score: stand-ins garble it if the subject's name is among its other words."""
    problems = []
    for use, score in scores:
        if score < PASSES:
            start = text.index(use.sentence)
            span = start, start + len(use.sentence)
            if not Verbatim(record, text, statements).covers(*span):
                problems.append(Problem.at("unsupported", text, *span).found_by("judge", 1 - score))
    margin = min((score for _, score in scores if score >= PASSES), default=1.0)
    return replace(verdict, problems=problems, margin=margin, is_judged=True)
