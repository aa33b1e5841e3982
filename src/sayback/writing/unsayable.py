"""The problem of a fact that a plain text leaves out, because it could only be said with English words."""

from dataclasses import replace

from sayback.checking.problems import Problem
from sayback.checking.verdict import Verdict
from sayback.records import Record
from sayback.records.statements import Statements

_MESSAGE = (
    "{0} cannot be said in the text's language, since the column's name or its yes or no is English. "
    "Give it a statement under [fields.{0}] in the config, rename the column, or use a writer."
)


def with_remedies(verdict: Verdict, record: Record, statements: Statements) -> Verdict:
    """The verdict, with the cause and the remedy in place of `missing` for each such fact."""
    fields = {fact.field for fact in statements.unsayable(record)}
    problems = [
        Problem.about("unknown-field", each.fact, _MESSAGE.format(each.field))
        if each.kind == "missing" and each.field in fields
        else each
        for each in verdict.problems
    ]
    return replace(verdict, problems=problems)
