"""Finding omissions: does the text state each fact, or another value in its place?

Each number here was tuned on the development parts of the sets that `benchmarks/faithfulness.py` reads.
"""

import re
from dataclasses import replace

from sayback.checking.judge import JudgeTask, Question, gather_tasks
from sayback.checking.problems import Problem
from sayback.checking.scores import SURE, score
from sayback.checking.untrained.claims import Claim
from sayback.checking.untrained.exact import Findings
from sayback.checking.untrained.flags import affirmation
from sayback.errors import excerpt
from sayback.records import Fact
from sayback.text.language import ENGLISH
from sayback.text.names import may_be_name

_STATED = 0.5  # the entailment threshold for a fact's statement
_STATED_IF_SPELLED = 0.1  # the same, if the text mentions the fact's value
_DENIED = 0.97  # the contradiction threshold, with the whole text as the premise
_CONTRADICTED = 0.9  # the same, with one claim as the premise
_FITS = 0.6  # the entailment threshold for the statement with another name as its value
_CONTEXT = 90  # words of a text in a premise
_MOST_RIVALS = 12  # names, or claims, that are asked about one fact


def judge_facts(found: Findings) -> JudgeTask[None]:
    """Judge whether the text states each fact not yet settled, and add the evidence or the problem to `found`."""
    index = found.index
    settled = {each.fact for each in found.problems if each.kind == "wrong"} | found.evidence.keys() | index.prose
    sought = [fact for fact in index.facts if fact not in settled and fact != index.subject] if found.claims else []
    if not index.is_short:  # ask only about fields that the text names without any word of their value
        terms = frozenset().union(*(claim.terms for claim in found.claims))
        exact = index.flags.keys() | index.literals.keys()
        named = (fact for fact in sought if index.label(fact) <= terms and index.terms(fact.value).isdisjoint(terms))
        sought = [fact for fact in named if fact not in exact and index.is_single(fact)][:_MOST_RIVALS]
    answers = yield [Question(_context(found, fact), _statement(found, fact)) for fact in sought]
    replaced: dict[Fact, bool] = {}
    for fact, answer in zip(sought, answers, strict=True):
        stated, denied = reversed(answer) if index.flags.get(fact) is False else answer
        mention = found.spelled.get(fact)
        if (margin := score(stated, _STATED_IF_SPELLED if mention else _STATED)) >= 0.5:
            found.credit(fact, *(mention[:2] if mention else _nearest(found, fact)[0].span))
            found.margin = min(found.margin, margin)
        else:
            found.problems.append(Problem.about("missing", fact).scored(SURE * (1 - margin)))
            if not mention and index.is_single(fact):
                replaced[fact] = denied >= _DENIED
    rivals = yield from gather_tasks([_rival(found, fact, is_denied=denied) for fact, denied in replaced.items()])
    for problem in filter(None, rivals):
        superseded = ("missing", problem.fact, None, None), ("unsupported", Fact("", ""), problem.start, problem.end)
        found.problems = [
            each for each in found.problems if (each.kind, each.fact, each.start, each.end) not in superseded
        ]
        found.problems.append(problem)


def _rival(found: Findings, fact: Fact, *, is_denied: bool) -> JudgeTask[Problem | None]:
    """Find what the text has instead of a missing fact: a name that fits its statement, or a contradicting claim.

    Claims are tried only if the text as a whole contradicts the fact (`is_denied`).
    """
    index, claims = found.index, _nearest(found, fact)
    # In another language, the name that fits may be the record's own, translated.
    is_name = may_be_name(fact.value) and fact not in index.flags and index.language is ENGLISH
    names = [(claim, span) for claim in claims for span in claim.names if _may_be_rival(found.text, *span)]
    names = names[:_MOST_RIVALS] if is_name else []
    others = (replace(fact, value=found.text[slice(*span)]) for _, span in names)
    statements = map(index.statement, others)
    answers = yield [
        Question(index.about(claim.said), said) for (claim, _), said in zip(names, statements, strict=True)
    ]
    fits = [answer.entailed for answer in answers]
    if (best := max(fits, default=0)) >= _FITS:
        return Problem.at("wrong", found.text, *names[fits.index(best)][1], fact).scored(SURE * best)
    claims = claims[:_MOST_RIVALS] if is_denied else []
    answers = yield [Question(index.about(claim.said), _statement(found, fact)) for claim in claims]
    against = [answer.entailed if index.flags.get(fact) is False else answer.contradicted for answer in answers]
    if max(against, default=0) < _CONTRADICTED:
        return None
    claim = claims[against.index(max(against))]
    places = [range(*name) for name in claim.names if _is_place(found.text, name[0])]
    if is_name and places and all(any(start in place for place in places) for start, _ in claim.novel):
        # The judge sets "made in Peru" against any name, though it can contradict only a place.
        (answer,) = yield [Question(index.statement(fact), f"{fact.value} is a place.")]
        if answer.entailed < _STATED:
            return None
    span = (claim.novel[0][0], claim.novel[-1][1]) if claim.novel else claim.span
    message = f"{{found}} goes against the record, where {fact.field} is {excerpt(fact.value)}."
    return Problem.at("wrong", found.text, *span, fact, message).scored(SURE * max(against))


def _may_be_rival(text: str, start: int, end: int) -> bool:
    """Whether the name at this span may be a wrong value.

    "Italian-made" and "made in Peru" are excluded, since the judge would take them for a brand. A wrong place is found
    by contradiction instead.
    """
    return text[end : end + 1] != "-" and not _is_place(text, start)


def _is_place(text: str, start: int) -> bool:
    return bool(re.search(r"(?i)\bin (?:the )?$", text[max(0, start - 8) : start]))


def _statement(found: Findings, fact: Fact) -> str:
    """The hypothesis for a fact. A flag is always stated as true, whatever its value."""
    return affirmation(found.index, fact) if fact in found.index.flags else found.index.statement(fact)


def _nearest(found: Findings, fact: Fact) -> list[Claim]:
    terms = found.index.terms(f"{fact.value} {fact.subject or ''}") | found.index.label(fact)
    return sorted(found.claims, key=lambda claim: -len(terms & claim.terms))


def _context(found: Findings, fact: Fact) -> str:
    """The premise for a fact: all of a short text, or the claims of a longer one that most likely state the fact."""
    chosen, room = list[Claim](), _CONTEXT
    for claim in _nearest(found, fact):
        if chosen and room < len(claim.said.split()):
            break
        chosen.append(claim)
        room -= len(claim.said.split())
    return found.index.about(" ".join(claim.said for claim in sorted(chosen, key=lambda claim: claim.span)))
