"""Finding hallucinations: does the record support each of a text's claims?

The judge alone is not enough. Given a few passages of a long record, it finds most true sentences unsupported. So
against a long record, a claim fails only if it also has words that the record lacks. Each number here was tuned on the
development parts of the sets that `benchmarks/faithfulness.py` reads.
"""

from collections.abc import Sequence

from sayback.checking.judge import JudgeAnswer, JudgeTask, Question
from sayback.checking.problems import Problem
from sayback.checking.scores import doubt, score
from sayback.checking.untrained.claims import Claim
from sayback.checking.untrained.exact import Findings
from sayback.checking.untrained.record_index import Passage, RecordIndex
from sayback.text.language import ENGLISH

# Entailment thresholds for a claim against a short record, a long record, and a long record with prose.
_IN_SHORT = 0.3
_IN_LONG = 0.1
_IN_PROSE = 0.005
_FIRM = 0.9  # for triples, where a true claim leaves the judge in no doubt, and for a writer's own texts
_CONTRADICTED = 0.98
# Against a long record, a claim can fail only with this many novel words, or this share of them, or a novel name.
_MANY = 3
_MOSTLY = 0.6  # of its content words
_MOSTLY_IN_PROSE = 0.8  # higher, since a text summarises prose in its own words


def judge_claims(found: Findings, *, strict: bool) -> JudgeTask[None]:
    """Judge each unsettled claim, and add the resulting problems and evidence to `found`.

    With `strict`, a claim with any novel word must reach the high threshold `_FIRM`.
    """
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
        answer, is_faulty = answers.get(at, JudgeAnswer(0.0, 0.0)), not faulty.isdisjoint(range(*claim.span))
        claim.novel = [span for span in claim.novel if span[0] not in faulty]
        if problem := _fault(claim, premise, answer, bar, found, is_faulty=is_faulty):
            found.problems.append(problem)
            continue
        if claim.evaluative and answer.entailed < (bar if strict else _IN_SHORT):
            found.problems += (Problem.at("opinion", found.text, *span).scored(0.6) for span in claim.evaluative)
        if not is_faulty:
            found.margin = min(found.margin, _margin(claim, answer, bar))
            _credit(claim, premise, found, is_entailed=answer.entailed >= 0.5)


def check_by_words(found: Findings) -> None:
    """Check the claims without a judge: any novel word is unsupported, and only a mention states a fact."""
    faulty = _faulty(found)
    for claim in found.claims:
        found.problems += (Problem.at("opinion", found.text, *span) for span in claim.evaluative)
        if novel := [span for span in claim.novel if span[0] not in faulty]:
            found.problems.append(Problem.at("unsupported", found.text, novel[0][0], novel[-1][1]))
    for fact, mention in found.spelled.items():
        found.credit(fact, mention.start, mention.end)


def _faulty(found: Findings) -> set[int]:
    """The character offsets covered by the problems found so far, other than opinions."""
    return {at for each in found.problems if each.kind != "opinion" for at in range(each.start or 0, each.end or 0)}


def _premise(index: RecordIndex, claim: Claim, passages: Sequence[Passage]) -> str:
    kind = [index.statements.say("{name} is a {value}.", index.name, [claim.kind])] if claim.kind else []
    return index.about(" ".join([*kind, *(each.text for each in passages)]))


def _bar(claim: Claim, index: RecordIndex, *, strict: bool) -> float:
    """The entailment threshold for this claim. At 0, the claim cannot fail as unsupported."""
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
    claim: Claim, premise: Sequence[Passage], answer: JudgeAnswer, bar: float, found: Findings, *, is_faulty: bool
) -> Problem | None:
    """The claim's problem, if the judge finds it contradicted or unsupported.

    If an exact check has reported part of the claim (`is_faulty`), the judge is bound to object. That says nothing
    about the other words, so the claim then fails again only if it has novel words.
    """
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
    """Whether a contradiction from the judge counts against the claim.

    Hours and flags have had checks of their own. Prose may disagree with itself, as reviews do, so it counts only
    against a claim whose words all come from one of its sentences.
    """
    if any(each.is_prose for each in premise):
        return len(premise) == 1 and claim.topics <= premise[0].terms
    return bool(premise) and (found.index.is_short or not any(each.facts[0] in found.evidence for each in premise))


def _judge_kinds(claims: Sequence[Claim], found: Findings) -> JudgeTask[None]:
    """Report a noun for the subject that also praises or blames it, such as "gem" or "fake"."""
    called = [claim for claim in claims if claim.kind]
    said = (found.index.statements.say("It is a {value}.", "", [claim.kind]) for claim in called)
    answers = yield [Question(each, judgement) for each in said for judgement in ("It is good.", "It is bad.")]
    for claim, good, bad in zip(called, answers[::2], answers[1::2], strict=True):
        if max(good.entailed, bad.entailed) >= 0.5 or good.contradicted >= _CONTRADICTED:
            word = next(word for word in claim.words if word.key == claim.kind)
            found.problems.append(Problem.at("unsupported", found.text, word.start, word.end).scored(0.7))


def _margin(claim: Claim, answer: JudgeAnswer, bar: float) -> float:
    """The score of a claim that passed. Each novel word lowers it, unless the judge is sure of entailment."""
    return min(score(answer.entailed, bar) if bar else 1.0, 0.5 + 0.5 / (1 + len(claim.novel) * (1 - answer.entailed)))


def _credit(claim: Claim, premise: Sequence[Passage], found: Findings, *, is_entailed: bool) -> None:
    """Record evidence for the facts that a passing claim mentions.

    For a long record, it is enough that the claim has most of a value's words.
    """
    index = found.index
    for mention in claim.mentions:
        is_clear = is_entailed and len(mention.facts) == 1 and not index.record.has_subjects
        is_new = not (mention.facts and mention.facts[-1] in found.evidence)
        if is_new and (is_clear or not index.is_short):
            for fact in mention.facts:
                found.credit(fact, mention.start, mention.end)
    if index.is_short:
        return
    for fact in (fact for each in premise for fact in each.facts):
        terms = index.terms(fact.value) if fact not in index.prose else frozenset()
        if 2 * len(terms & claim.terms) > len(terms) and fact not in index.flags and fact not in index.literals:
            found.credit(fact, *claim.span)
