"""Does the record support each of a text's claims?

The judge's word alone will not do. Against a few passages of a long record, it finds most true sentences unsupported.
So there a claim must also have words that the record lacks. Each number here was tuned on the development parts of
the sets that `benchmarks/faithfulness.py` reads.
"""

from collections.abc import Sequence

from sayback.checking.judge import Answer, Inquiry, Question
from sayback.checking.problems import Problem
from sayback.checking.untrained.claims import Claim
from sayback.checking.untrained.exact import Findings
from sayback.checking.untrained.record_index import Passage, RecordIndex
from sayback.checking.untrained.scores import doubt, score
from sayback.text.language import ENGLISH

# The least probability of entailment with which a claim passes.
_IN_SHORT = 0.3
_IN_LONG = 0.1
_IN_PROSE = 0.005
_FIRM = 0.9  # for triples, where a true claim leaves the judge in no doubt, and for a writer's own texts
_CONTRADICTED = 0.98
# The novel words that a claim needs, to be doubted against a long record.
_MANY = 3
_MOSTLY = 0.6  # of its content words
_MOSTLY_IN_PROSE = 0.8  # which a text sums up in words of its own


def judge_claims(found: Findings, *, strict: bool) -> Inquiry[None]:
    """With `strict`, any novel word needs the judge's firm word."""
    index = found.index
    claims = [claim for claim in found.claims if not claim.is_settled]
    yield from _judge_kinds(claims, found)
    premises = [index.premise(claim.terms) for claim in claims]
    bars = [_bar(claim, index, strict=strict) for claim in claims]
    asked = {
        at: Question(_premise(index, claim, premise), claim.said)
        for at, (claim, premise, bar) in enumerate(zip(claims, premises, bars, strict=True))
        if bar or index.is_short or _may_veto(claim, premise, found)
    }
    answers = dict(zip(asked, (yield list(asked.values())), strict=True))
    faulty = _faulty(found)
    for at, (claim, premise, bar) in enumerate(zip(claims, premises, bars, strict=True)):
        answer, is_faulty = answers.get(at, Answer(0.0, 0.0)), not faulty.isdisjoint(range(*claim.span))
        claim.novel = [span for span in claim.novel if span[0] not in faulty]
        if problem := _fault(claim, premise, answer, bar, found, is_faulty=is_faulty):
            found.problems.append(problem)
            continue
        if claim.evaluative and answer.entailed < (bar if strict else _IN_SHORT):
            found.problems += (Problem.at("opinion", found.text, *span).scored(0.6) for span in claim.evaluative)
        if not is_faulty:
            found.margin = min(found.margin, _margin(claim, answer, bar))
            _credit(claim, premise, found, is_entailed=answer.entailed >= 0.5)


def go_by_words(found: Findings) -> None:
    """With no judge, a novel word is a claim, and a fact is stated only by its value."""
    faulty = _faulty(found)
    for claim in found.claims:
        found.problems += (Problem.at("opinion", found.text, *span) for span in claim.evaluative)
        if novel := [span for span in claim.novel if span[0] not in faulty]:
            found.problems.append(Problem.at("unsupported", found.text, novel[0][0], novel[-1][1]))
    for fact, mention in found.spelled.items():
        found.credit(fact, mention.start, mention.end)


def _faulty(found: Findings) -> set[int]:
    """The places in the text where a fault has been found so far."""
    return {at for each in found.problems if each.kind != "opinion" for at in range(each.start or 0, each.end or 0)}


def _premise(index: RecordIndex, claim: Claim, passages: Sequence[Passage]) -> str:
    kind = [index.statements.say("{name} is a {value}.", index.name, [claim.kind])] if claim.kind else []
    return index.about(" ".join([*kind, *(each.text for each in passages)]))


def _bar(claim: Claim, index: RecordIndex, *, strict: bool) -> float:
    """The least probability of entailment with which it passes."""
    novel = len(claim.novel)
    if strict:
        return _FIRM if novel or claim.evaluative else 0.5
    if index.is_short:
        bar = _FIRM if index.record.has_subjects and index.language is ENGLISH else _IN_SHORT
        return bar if novel or not claim.evaluative else 0.0
    if index.prose:
        is_new = novel >= _MOSTLY_IN_PROSE * len(claim.topics) and not claim.evaluative
        return _IN_PROSE if novel and (claim.names or is_new) else 0.0
    is_new = novel >= min(_MANY, _MOSTLY * len(claim.topics))
    return _IN_LONG if novel and (claim.names or is_new) else 0.0


def _fault(
    claim: Claim, premise: Sequence[Passage], answer: Answer, bar: float, found: Findings, *, is_faulty: bool
) -> Problem | None:
    """Where an exact check has found a fault, the judge is bound to object, which says nothing of the other words."""
    span = (claim.novel[0][0], claim.novel[-1][1]) if claim.novel else claim.span
    is_vetoed = answer.contradicted >= _CONTRADICTED and _may_veto(claim, premise, found) and not is_faulty
    if is_vetoed and not (claim.novel and answer.entailed < bar):
        facts = (fact for passage in premise for fact in passage.facts)
        named = max(
            facts, key=lambda fact: len(claim.terms & (found.index.label(fact) | found.index.terms(fact.value)))
        )
        return Problem.at("wrong", found.text, *span, named, "{found} goes against the record.").scored(0.7)
    if answer.entailed < bar and (claim.novel or not is_faulty):
        return Problem.at("unsupported", found.text, *span).scored(doubt(answer.entailed, bar, len(claim.novel)))
    return None


def _may_veto(claim: Claim, premise: Sequence[Passage], found: Findings) -> bool:
    """Hours and flags have had checks of their own. Prose may disagree with itself, as reviews do, so it counts only
    against a claim that is all in the words of one of its sentences.
    """
    if any(each.is_prose for each in premise):
        return len(premise) == 1 and claim.topics <= premise[0].terms
    return bool(premise) and (found.index.is_short or not any(each.facts[0] in found.evidence for each in premise))


def _judge_kinds(claims: Sequence[Claim], found: Findings) -> Inquiry[None]:
    """A noun that praises or blames, such as "gem" or "fake", does more than call the subject."""
    called = [claim for claim in claims if claim.kind]
    said = (found.index.statements.say("It is a {value}.", "", [claim.kind]) for claim in called)
    answers = yield [Question(each, judgement) for each in said for judgement in ("It is good.", "It is bad.")]
    for claim, good, bad in zip(called, answers[::2], answers[1::2], strict=True):
        if max(good.entailed, bad.entailed) >= 0.5 or good.contradicted >= _CONTRADICTED:
            word = next(word for word in claim.words if word.key == claim.kind)
            found.problems.append(Problem.at("unsupported", found.text, word.start, word.end).scored(0.7))


def _margin(claim: Claim, answer: Answer, bar: float) -> float:
    """Each novel word that the judge did not vouch for leaves some doubt."""
    return min(score(answer.entailed, bar) if bar else 1.0, 0.5 + 0.5 / (1 + len(claim.novel) * (1 - answer.entailed)))


def _credit(claim: Claim, premise: Sequence[Passage], found: Findings, *, is_entailed: bool) -> None:
    """A sound claim states a fact whose value it has. Of a long record, most of the value's words will do."""
    index = found.index
    for mention in claim.mentions:
        is_clear = is_entailed and len(mention.facts) == 1 and not index.record.has_subjects
        is_new = not (mention.facts and mention.facts[-1] in found.evidence)
        for fact in mention.facts if is_new and (is_clear or not index.is_short) else ():
            found.credit(fact, mention.start, mention.end)
    for fact in () if index.is_short else (fact for each in premise for fact in each.facts):
        terms = index.terms(fact.value) if fact not in index.prose else frozenset()
        if 2 * len(terms & claim.terms) > len(terms) and fact not in index.flags and fact not in index.literals:
            found.credit(fact, *claim.span)
