"""Checking texts as users give them: with markup, with fields that a model lacks, and with problems to forgive."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sayback import limits
from sayback.checking.checker import Witnesses
from sayback.checking.problems import IN_REPLIES, Problem, allowed_kinds
from sayback.checking.verdict import Verdict
from sayback.files import columns
from sayback.records import Record
from sayback.system import System
from sayback.text.markup import Plain, strip_markup


@dataclass(frozen=True)
class TextChecker:
    """A `Checker` of any author's texts. The spans in its verdicts are in the texts as given.

    Attributes:
        system: A model's, which checks flat records.
        untrained: Checks all other records. Its threshold serves the system too.
        allowed: The kinds of problem to forgive. None forgives none, except those usual in a reply to a chat history.
    """

    system: System | None
    untrained: Witnesses
    allowed: Collection[str] | None
    batch_size: int

    @property
    def signature(self) -> str:
        return (self.system or self.untrained).signature

    def check(
        self, records: Sequence[Record], texts: Sequence[str], notices: Sequence[Sequence[str]] = ()
    ) -> list[Verdict]:
        """`notices` has, for each text, the sentences that are not checked."""
        refusals = list(map(too_long, records, texts))
        records = [Record() if refused else record for record, refused in zip(records, refusals, strict=True)]
        plain = [
            strip_markup("" if refusals[at] else text, records[at].strings()).without(notices[at] if notices else ())
            for at, text in enumerate(texts)
        ]
        verdicts: dict[int, Verdict] = {}
        if self.system and (flat := [at for at, record in enumerate(records) if record.nested is None]):
            found = self._by_model(self.system, [records[at] for at in flat], [plain[at].text for at in flat])
            verdicts |= zip(flat, found, strict=True)
        if rest := [at for at in range(len(records)) if at not in verdicts]:
            found = self.untrained.check([records[at] for at in rest], [plain[at].text for at in rest])
            verdicts |= zip(rest, found, strict=True)
        return [self._finished(verdicts[at].after(refusals[at]), records[at], plain[at]) for at in range(len(records))]

    def _by_model(self, system: System, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        known, unknown = split_known(system, records, to_write=False)
        verdicts = system.check(known, texts, self.batch_size, self.untrained.threshold)
        return [verdict.after(problems) for verdict, problems in zip(verdicts, unknown, strict=True)]

    def _finished(self, verdict: Verdict, record: Record, plain: Plain) -> Verdict:
        allowed = self.allowed
        if record.is_history:
            verdict, allowed = verdict.without(["missing"]), allowed_kinds(IN_REPLIES) if allowed is None else allowed
        return replace(verdict, signature=verdict.signature or self.signature).placed(plain).allowing(allowed or ())


def too_long(record: Record | None, text: str | None) -> list[Problem]:
    """Return a `too-long` problem for each length limit that the record or the text exceeds.

    Callers pass such an item to the system as an empty one, which is never verified.
    """
    excesses = limits.excesses(record, text)
    return [Problem(kind="too-long", field=each.field, length=each.length, limit=each.limit) for each in excesses]


def split_known(
    system: System | None, records: Sequence[Record], *, to_write: bool
) -> tuple[list[Record], list[list[Problem]]]:
    """Split each record into the facts that the system accepts, and an `unknown-field` problem for each other fact.

    Field names match in any letter case. A nested record stays whole, as no system is given one.
    """
    if system is None:
        return list(records), [[] for _ in records]
    fields, accepts = set(system.fields), partial(system.accepts, to_write=to_write)
    spellings = {columns.plain(name): name for name in system.fields}
    known, unknown = [], list[list[Problem]]()
    for record in records:
        if record.nested is not None:
            known.append(record)
            unknown.append([])
            continue
        if not all(fact.field in fields for fact in record):
            record = columns.respell(record, spellings)
        known.append(Record(tuple(filter(accepts, record))))
        unknown.append([Problem.about("unknown-field", fact) for fact in record if not accepts(fact)])
    return known, unknown
