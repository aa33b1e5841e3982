"""How the witnesses come to one verdict on one text.

- A sentence that is word for word one of the record's statements needs no check.
- The judge decides on all other words. A ruling or a doubt of another witness moves its odds, unless that is final.
- With no judge, doubts are final. With no reader either, other words are `unchecked`.
- No record supports a question or an opinion. So under a conversational dialogue act the reader decides, and the judge
  can only find a contradiction.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from sayback.checking import cues
from sayback.checking.claims import Claim, Claims
from sayback.checking.doubts import read_links, restated, sort_problems, without_guesses
from sayback.checking.exact.linked import Links
from sayback.checking.exact.witness import rule_on_values
from sayback.checking.glosses import glossed_tree
from sayback.checking.judge.protocol import Answer, Thresholds
from sayback.checking.problems import Kind, Problem, Witness
from sayback.checking.repeats import repeats
from sayback.checking.ruling import FINAL, Ruling
from sayback.checking.scores import logit, score
from sayback.checking.tree import RecordTree
from sayback.checking.usable import is_filler
from sayback.checking.verbatim import Verbatim
from sayback.checking.verdict import Evidence, ReadBack, Verdict
from sayback.records import ACT, Fact, Record
from sayback.records.statements import Statements
from sayback.text.phrases import occurrences
from sayback.text.values import blank
from sayback.text.words import keys_of

_SURE = 0.9  # the probability of a link from which a message names its fact
_UNCHECKED = "Only plain statements can be verified with no judge, so {found} was not checked."
_SAYS_MOST: dict[Kind, int] = {"wrong": 0, "added": 1, "unsupported": 2}


class TextCheck:
    """The check of one text, in which a model's reader has found `read`. `judged` or `unjudged` gives the verdict."""

    def __init__(
        self, record: Record, text: str, statements: Statements, read: ReadBack | None, rules: Sequence[cues.Rule]
    ) -> None:
        self._record, self._text, self._statements = record, text, statements
        self._read, self._has_reader = read or ReadBack(), read is not None
        self._is_conversational = statements.is_conversational(record)
        self._rules, self.language = () if self._is_conversational else rules, statements.language
        self._verbatim = Verbatim(record, text, statements)
        self._final, self._doubts = sort_problems(self._read, text, self._verbatim)
        if self._is_conversational:
            self._final, self._doubts = self._final + self._doubts, []
        self._found = {evidence.fact: evidence for evidence in reversed(self._read.evidence)}
        self.is_plain = self._verbatim.covers()

    @cached_property
    def tree(self) -> RecordTree:
        return glossed_tree(self._record, self._statements, [evidence.fact for evidence in self._read.idle])

    def unjudged(self) -> Verdict:
        evidence = self._found | self._verbatim.evidence
        if self.is_plain:
            return self._verdict(self._final, evidence, lambda missing: missing.found_by("exact"))
        if not self._has_reader:
            unchecked = Problem.at("unchecked", self._text, *self._verbatim.first_other(), message=_UNCHECKED)
            return Verdict([unchecked], list(evidence.values()))
        context = cues.Context(self._text, self._record, self._statements, list(evidence.values()))
        rulings = self._rulings(context, partial(read_links, self._read, self.tree))
        problems = [self._problem(*each) for each in rulings if each[1].outcome in (*FINAL, "doubted")]
        problems += [*self._final, *self._doubts, *self._praise(context)]
        if not (self._is_conversational or any(problem.kind == "repeated" for problem in problems)):
            problems += restated(self._read, context)
        return self._verdict(problems, self._asserted(evidence, context), lambda missing: missing.found_by("reader"))

    def judged(self, answer: Answer, thresholds: Thresholds) -> Verdict:
        claims = Claims(answer, self._text)
        stated = {fact: answer.stated.get(path, 0.0) for path, fact in self.tree.facts.items()}
        evidence = self._evidence(claims, stated, thresholds) | self._verbatim.evidence
        context = cues.Context(self._text, self._record, self._statements, list(evidence.values()))
        rulings, self._doubts = self._rulings(context, claims.links), without_guesses(self._doubts, context)
        problems = [*(self._problem(*each) for each in rulings if each[1].outcome in FINAL), *self._final]
        faults, margin = self._faults(claims, [ruling for _, ruling in rulings], thresholds)
        problems += faults
        if not self._is_conversational:
            problems += [*self._opinions(claims, thresholds), *repeats(context, self.tree, claims)]

        def scored(missing: Problem) -> Problem:
            return missing.found_by("judge", score(logit(1 - stated.get(missing.fact, 0)) - logit(thresholds.unstated)))

        return replace(
            self._verdict(problems, self._asserted(evidence, context), scored), margin=margin, is_judged=True
        )

    def _faults(self, claims: Claims, rulings: Sequence[Ruling], thresholds: Thresholds) -> tuple[list[Problem], float]:
        """The judge's faults, and the margin of its closest call that is none."""
        faults, margin = list[Problem](), 1.0
        hedges = [ruling for ruling in rulings if ruling.outcome == "doubted" and ruling.message]
        for claim in claims.suspects(rulings, self._doubts, self.tree.prose, thresholds):
            if self._verbatim.covers(claim.start, claim.end):
                continue
            excesses: dict[Kind, float] = {"wrong": claim.wrong, "unsupported": claim.fault}
            if self._is_conversational:
                del excesses["unsupported"]
            elif any(hedge.start < claim.end and claim.start < hedge.end for hedge in hedges):
                del excesses["wrong"]  # what is hedged contradicts nothing
            margin = min([margin, *(1 - score(excess) for excess in excesses.values() if excess < 0)])
            if kind := next((kind for kind, excess in excesses.items() if excess >= 0), None):
                faults.append(self._named(claim, kind).found_by("judge", score(excesses[kind])))
        # Beside a real fault the judge often blames a lone "is" or "the" as well.
        telling = [f for f in faults if f.kind == "wrong" or self.language.content_stems(keys_of(f.found or ""))]
        has_other = telling or any(ruling.outcome in FINAL for ruling in rulings)
        return (telling if has_other else faults), margin

    def _rulings(self, context: cues.Context, links: Links) -> list[tuple[Witness, Ruling]]:
        exact = rule_on_values(self.tree, self._text, self.language, links)
        rulings: list[tuple[Witness, Ruling]] = [("exact", ruling) for ruling in exact]
        rulings += [("cue", ruling) for rule in self._rules for ruling in rule(context)]
        return [(witness, ruling) for witness, ruling in rulings if not self._verbatim.covers(ruling.start, ruling.end)]

    def _problem(self, witness: Witness, ruling: Ruling) -> Problem:
        kind: Kind = "wrong" if ruling.outcome == "wrong" else "unsupported"
        fact = ruling.fact if ruling.fact in self._facts else None
        return Problem.at(kind, self._text, ruling.start, ruling.end, fact, ruling.message).found_by(witness)

    def _named(self, claim: Claim, kind: Kind) -> Problem:
        """A problem for the claim, which names a fact if the reader does or if the link is sure."""
        for doubt in self._doubts:
            if doubt.kind in ("wrong", "added") and doubt.overlaps(claim.start, claim.end):
                start, end = min(claim.start, doubt.start or 0), max(claim.end, doubt.end or 0)
                return replace(doubt, found=self._text[start:end], start=start, end=end, message=None)
        path = next((path for path, chance in claim.links.items() if chance >= _SURE), None)
        if path is not None and kind == "unsupported" and (null := self.tree.null_at(path)):
            return replace(Problem.at("added", self._text, claim.start, claim.end, null), value=None)
        fact = self.tree.fact_at(path) if path is not None and kind == "wrong" else None
        return Problem.at(kind, self._text, claim.start, claim.end, fact if fact in self._facts else None)

    def _praise(self, context: cues.Context) -> Iterator[Problem]:
        """With no judge, listed words of praise stand in for its class `opinion`."""
        for start, end in () if self._is_conversational else cues.praise(context):
            if not self._verbatim.covers(start, end):
                yield Problem.at("opinion", self._text, start, end).found_by("cue")

    def _opinions(self, claims: Claims, thresholds: Thresholds) -> Iterator[Problem]:
        for start, end, excess in claims.opinions(thresholds.opinion):
            if not (self._verbatim.covers(start, end) or cues.is_courtesy(self._text[start:end], self.language)):
                yield Problem.at("opinion", self._text, start, end).found_by("judge", score(excess))

    def _evidence(self, claims: Claims, stated: dict[Fact, float], thresholds: Thresholds) -> dict[Fact, Evidence]:
        """The judge says whether a fact is stated. It need hardly agree where the reader finds the fact."""
        if self._is_conversational:
            return self._found
        evidence = {fact: found for fact, found in self._found.items() if stated.get(fact, 1) >= thresholds.read}
        for path, fact in self.tree.facts.items():
            if fact in self._facts and fact not in evidence and 1 - stated[fact] < thresholds.unstated:
                is_flag = self._statements.field(fact.field).kind == "flag"
                evidence[fact] = Evidence.of(fact, *claims.place_of(path, "" if is_flag else fact.value))
        return evidence

    def _asserted(self, evidence: dict[Fact, Evidence], context: cues.Context) -> dict[Fact, Evidence]:
        """Drop the evidence that lies in a question, unless the value is spelled out elsewhere too."""
        if self._is_conversational or not (asked := cues.questions(context)):
            return evidence
        told = blank(self._text, asked)
        return {
            fact: found
            for fact, found in evidence.items()
            if told[found.start] != "\0" or occurrences(fact.value, told)
        }

    def _verdict(
        self, problems: list[Problem], evidence: dict[Fact, Evidence], scored: Callable[[Problem], Problem]
    ) -> Verdict:
        """Add a problem, `scored`, for each fact that is not stated. One that is stated wrongly is reported once."""
        problems = _distinct(problems)
        wrong = {problem.fact for problem in problems if problem.kind == "wrong"}
        unstated = (fact for fact in self._facts if fact not in evidence and fact not in wrong)
        problems += [scored(Problem.about("missing", fact)) for fact in unstated if self._must_state(fact)]
        return Verdict(
            problems,
            sorted((found for fact, found in evidence.items() if fact not in wrong), key=lambda found: found.start),
        )

    @cached_property
    def _facts(self) -> dict[Fact, None]:
        return dict.fromkeys(self._record)

    def _must_state(self, fact: Fact) -> bool:
        """Only a model can tell whether a text asks about a field without a value."""
        has_value = fact.value.strip() and not is_filler(fact.value)
        return (
            fact.field != ACT
            and bool(has_value or self._has_reader)
            and self._statements.field(fact.field).must_state(fact.value)
        )


def _distinct(problems: Iterable[Problem]) -> list[Problem]:
    """The problems in the text's order. Of the faults on the same words, the one that says the most stays."""
    kept, taken = list[Problem](), dict[str, set[int]]()
    for problem in sorted(
        dict.fromkeys(problems), key=lambda each: (_SAYS_MOST.get(each.kind, 3), not each.field, -each.score)
    ):
        places = range(problem.start or 0, problem.end or 0)
        rivals = taken.setdefault("fault" if problem.kind in _SAYS_MOST else problem.kind, set())
        if problem.field == ACT or rivals.isdisjoint(places):
            kept.append(problem)
            rivals.update(() if problem.field == ACT else places)
    return sorted(kept, key=lambda problem: problem.start or 0)
