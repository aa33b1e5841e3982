"""Asking the checker whether a sentence follows from a few facts, or from other sentences."""

from collections.abc import Sequence

from sayback.checking.checker import SUPPORT, Witnesses
from sayback.checking.judge.protocol import Judge
from sayback.checking.verdict import Verdict
from sayback.records import Fact, Record
from sayback.records.statements import Learned, Statements

Premise = Sequence[Fact | str]  # a string is a sentence that is taken as true


class Premises:
    """It knows no learned statements, since it serves to choose them."""

    def __init__(self, judge: Judge, statements: Statements) -> None:
        bare = Statements(statements.schema, Learned(statements.learned.language, statements.learned.subject))
        self._witnesses = Witnesses(lambda _: judge, bare, strictness=SUPPORT)

    def support(self, premise: Premise, sentence: str) -> bool:
        return not self._verdict(premise, sentence).faults

    def contradict(self, premise: Premise, sentence: str) -> bool:
        return any(problem.kind == "wrong" for problem in self._verdict(premise, sentence).problems)

    def are_stated(self, facts: Sequence[Fact], sentence: str) -> bool:
        return {*facts} <= {evidence.fact for evidence in self._verdict(facts, sentence).evidence}

    def _verdict(self, premise: Premise, sentence: str) -> Verdict:
        facts = (Fact("passages", part) if isinstance(part, str) else part for part in premise)
        return self._witnesses.check([Record(tuple(facts))], [sentence])[0]
