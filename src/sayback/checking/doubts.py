"""A reader's part in a verdict: which of its problems are final, and which are doubts for the judge to settle."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sayback.checking.cues import Context
from sayback.checking.problems import Problem
from sayback.checking.tree import RecordTree
from sayback.checking.verbatim import Verbatim
from sayback.checking.verdict import ReadBack
from sayback.records import ACT, Fact


def sort_problems(read: ReadBack, text: str, verbatim: Verbatim) -> tuple[list[Problem], list[Problem]]:
    """The final problems and the doubts, each quoting the text's own words. What is `missing` is in neither."""
    final, doubts = list[Problem](), list[Problem]()
    said_otherwise = {found.fact for found in read.evidence if not verbatim.covers(found.start, found.end)}
    for problem in (problem.found_by("reader") for problem in read.problems):
        if problem.field == ACT:  # the judge knows nothing of acts, and the reader finds one in any text
            final += [] if problem.kind == "added" else [problem]
        elif problem.start is not None and problem.end is not None:
            quoting = replace(problem, found=text[problem.start : problem.end], message=None)
            if problem.kind == "repeated" and not problem.subject and problem.fact in said_otherwise:
                final.append(quoting)
            elif not verbatim.covers(problem.start, problem.end):
                doubts.append(quoting)
        elif problem.kind != "missing":
            final.append(problem)
    return final, doubts


def without_guesses(doubts: Sequence[Problem], context: Context) -> list[Problem]:
    """Drop the doubts about an open value's field in a sentence with words that the reader does not know.

    It tells such a field by the words around the value, so in "Introducing Orlo from Venka" it can only guess.
    """
    unknown = [doubt for doubt in doubts if doubt.kind == "unsupported"]
    if context.record.has_subjects or not unknown:
        return list(doubts)
    spans = ((words[0].start, words[-1].end) for words in context.sentences)
    unread = [span for span in spans if any(doubt.overlaps(*span) for doubt in unknown)]

    def is_guess(doubt: Problem) -> bool:
        is_open = bool(doubt.field) and context.statements.field(doubt.field or "").kind == "open"
        return is_open and any(doubt.overlaps(*span) for span in unread)

    return [doubt for doubt in doubts if not is_guess(doubt)]


def restated(read: ReadBack, context: Context) -> Iterator[Problem]:
    """The sentences in which the reader finds only facts that earlier ones stated. A name may recur in any other."""
    subject, earlier = context.statements.subject_of(context.record), set[Fact]()
    for start, end in ((words[0].start, words[-1].end) for words in context.sentences):
        facts = [found.fact for found in read.evidence if start <= found.start < end and found.field != ACT]
        if (facts := [fact for fact in facts if fact != subject and not fact.subject]) and earlier.issuperset(facts):
            yield Problem.at("repeated", context.text, start, end, facts[0]).found_by("reader")
        earlier.update(facts)


def read_links(read: ReadBack, tree: RecordTree, start: int, end: int) -> dict[str, float]:
    """The paths of the facts that the reader finds in a span, rightly or wrongly stated. They stand in for links."""
    facts = {found.fact for found in read.evidence if found.start < end and start < found.end}
    facts |= {problem.fact for problem in read.problems if problem.kind == "wrong" and problem.overlaps(start, end)}
    return {path: 1 / len(facts) for path, fact in tree.facts.items() if fact in facts}
