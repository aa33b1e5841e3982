"""A reader's part in a verdict: which of its problems are final, and which are doubts for the judge to settle."""

from dataclasses import replace

from sayback.checking.problems import Problem
from sayback.checking.tree import RecordTree
from sayback.checking.verbatim import Verbatim
from sayback.checking.verdict import ReadBack
from sayback.records import ACT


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


def read_links(read: ReadBack, tree: RecordTree, start: int, end: int) -> dict[str, float]:
    """The paths of the facts that the reader finds in a span, rightly or wrongly stated. They stand in for links."""
    facts = {found.fact for found in read.evidence if found.start < end and start < found.end}
    facts |= {problem.fact for problem in read.problems if problem.kind == "wrong" and problem.overlaps(start, end)}
    return {path: 1 / len(facts) for path, fact in tree.facts.items() if fact in facts}
