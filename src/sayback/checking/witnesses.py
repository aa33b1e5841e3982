"""The checker: how the exact checks, the reader and the judge come to one verdict.

- A sentence that is word for word one of the record's statements needs no check.
- What the exact checks find is final.
- The judge may veto any other sentence, and may clear one that the reader doubts.
- Without a judge, or when `strict`, the reader's doubts are final too.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sayback.checking.judge import Judge, run_tasks
from sayback.checking.sentence_questions import Passed
from sayback.checking.text_check import TextCheck
from sayback.checking.verdict import ReadBack, Reader, Verdict
from sayback.records import Record
from sayback.records.statements import Statements

VERSION = 1  # of the exact checks and the reader's rules. Raise it whenever a change can alter a verdict


@dataclass(frozen=True)
class Witnesses:
    """A `Checker` that combines the exact checks with a reader and a judge, either of which may be None.

    `strict` is for a model's own texts: another is easy to write, so none needs the benefit of the doubt. `passed`
    caches the wordings that the judge has passed, and may be reused with the same statements and judge.
    """

    statements: Statements
    reader: Reader | None
    judge: Judge | None
    strict: bool = False
    passed: Passed = field(default_factory=dict)

    @property
    def signature(self) -> str:
        return signature_of(self.judge, has_reader=self.reader is not None)

    def check(self, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        reads = self.reader(records, texts) if self.reader else [ReadBack()] * len(texts)
        checks = [
            TextCheck(self.statements, *each, strict=self.strict) for each in zip(records, texts, reads, strict=True)
        ]
        to_judge = [check for check in checks if self.judge and check.needs_judge]
        verdicts = dict(
            zip(to_judge, run_tasks(self.judge, [check.judge(self.passed) for check in to_judge]), strict=True)
        )
        return [verdicts.get(check) or check.without_judge() for check in checks]


def signature_of(judge: Judge | None, *, has_reader: bool) -> str:
    judged = f"{judge.name}@{judge.version}" if judge else "none"
    return f"exact:{VERSION}|reader:{VERSION if has_reader else 'none'}|judge:{judged}"
