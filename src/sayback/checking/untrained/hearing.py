"""One text against one record, with no reader: what the exact checks find, and then what the judge makes of the rest."""

from collections.abc import Iterator
from dataclasses import replace

from sayback import limits
from sayback.checking.commitments import Commitments
from sayback.checking.judge import Answer, Inquiry, Question
from sayback.checking.mentions import Mention, find_entity_mentions, find_names
from sayback.checking.problems import Problem
from sayback.checking.sentences import Sentence, share_out, split_sentences
from sayback.checking.untrained import weighing
from sayback.checking.untrained.amounts import Amounts
from sayback.checking.untrained.claims import Claim, split_claims
from sayback.checking.untrained.flags import Flag, Flags
from sayback.checking.untrained.hours import Hours
from sayback.checking.untrained.known import Known, Passage
from sayback.checking.verdict import Evidence, Verdict
from sayback.records import Fact, Record
from sayback.records.nested import element_of
from sayback.text.values import blank
from sayback.text.words import MARK, split_words

_LONGEST_NAME = 120  # characters of a value that is looked for word for word
_MOST_SOUGHT = 24  # facts about which the judge is asked, for one text
_CONTEXT = 90  # words of a text in a premise


class Hearing:
    def __init__(self, known: Known, text: str) -> None:
        self._known, self._text = known, text
        self._problems: list[Problem] = []
        self._evidence: dict[Fact, Evidence] = {}
        self._spelled: dict[Fact, Mention] = {}
        self._margin = 1.0

    def verdict(self, *, has_judge: bool) -> Inquiry[Verdict]:
        words = split_words(self._text)
        if len(words) > limits.WORDS:
            return Verdict([Problem(kind="too-long", length=len(words), limit=limits.WORDS)])
        if not words or self._known.is_empty:
            return Verdict([Problem(kind="empty")])
        self._hear_exactly()
        if has_judge:
            yield from self._judge_claims()
            yield from self._judge_facts()
        else:
            self._go_by_words()
        return self._conclude()

    def _hear_exactly(self) -> None:
        known, text, words = self._known, self._text, split_words(self._text)
        self._amounts, self._hours, self._flags = Amounts(known), Hours(known), Flags(known)
        others = known.flags.keys() | known.prose | self._amounts.literals.keys() | self._hours.facts
        if (record := Record(tuple(known.facts))).has_subjects:
            names = find_entity_mentions(text, words, record, self._amounts.literals)
        else:
            worded = [fact for fact in known.facts if fact not in others and len(fact.value) <= _LONGEST_NAME]
            names = find_names(text, words, worded, known.statements)
        rest = blank(text, [name[:2] for name in names])
        rest = blank(rest, _apart(self._hours.spans(rest)))
        amounts, self._problems = self._amounts.check(text, rest)
        mentions = sorted(names + amounts)
        self._spelled = {fact: mention for mention in reversed(mentions) for fact in mention.facts}
        self._sentences = [
            each for each in split_sentences(words, mentions, text) if any(word.shape != MARK for word in each.words)
        ]
        accounted = blank(
            rest, _apart([each[:2] for each in amounts] + [(p.start or 0, p.end or 0) for p in self._problems])
        )
        own = Record(tuple(fact for fact in known.facts if fact in self._spelled or fact == known.subject))
        commitments = Commitments(text, own, known.statements, (), strict=False, is_untrained=True)
        self._claims: list[Claim] = []
        seen: set[str] = set()
        for sentence in self._sentences:
            if (spelling := text[sentence.start : sentence.end]).casefold() in seen and len(sentence.words) > 2:
                self._problems.append(
                    Problem.at("repeated", text, sentence.start, sentence.end, None, "{found} is said twice.")
                )
                continue
            seen.add(spelling.casefold())
            self._problems += self._committed(commitments.check(sentence))
            for found in self._hours.check(text, sentence.start, sentence.end):
                if isinstance(found, Problem):
                    self._problems.append(found)
                else:
                    self._evidence.setdefault(found.fact, found)
            claims = list(split_claims(text, sentence, known, accounted))
            self._problems += [problem for claim in claims for problem in self._mixed_elements(claim)]
            self._claims += claims

    def _committed(self, problems: list[Problem]) -> list[Problem]:
        """A text that reports prose may hedge as that does. In a long record, a name is mostly that of a part."""
        return problems if self._known.is_short else [each for each in problems if each.kind != "unsupported"]

    def _mixed_elements(self, claim: Claim) -> Iterator[Problem]:
        """One variant's price does not state another's: a claim that names one element may not take from a second."""
        mentions = [each for at, each in claim.sentence.mentions.items() if claim.first <= at < claim.last]
        by_array: dict[str, list[Mention]] = {}
        for mention in mentions:
            arrays = {(element_of(fact.path) or "").rpartition("/")[0] for fact in mention.facts}
            if len(arrays) == 1 and "" not in arrays and all(self._known.has_siblings(fact) for fact in mention.facts):
                by_array.setdefault(min(arrays), []).append(mention)
        for own in by_array.values():
            for earlier, later in _rows(own):
                holders = set.intersection(*({element_of(fact.path) for fact in each.facts} for each in earlier))
                if holders and holders.isdisjoint(element_of(fact.path) for fact in later.facts):
                    rivals = (
                        f
                        for f in self._known.facts
                        if element_of(f.path) in holders and f.field == later.facts[0].field
                    )
                    if rival := next(rivals, None):
                        yield Problem.at("wrong", self._text, later.start, later.end, rival)

    def _judge_claims(self) -> Inquiry[None]:
        known, claims = self._known, self._claims
        premises = [known.premise(claim.terms) for claim in claims]
        asked = {
            at: Question(self._premise(premises[at]), claim.said)
            for at, claim in enumerate(claims)
            if weighing.needs_judge(claim, known)
        }
        named = [
            (claim, flag, term)
            for claim in claims
            for flag, term in self._flags.named_by(self._unspelled_terms(claim)).items()
        ]
        questions = [*asked.values(), *(Question(self._about(claim.said), flag.affirmed) for claim, flag, _ in named)]
        answers = yield questions
        for (claim, flag, term), answer in zip(named, answers[len(asked) :], strict=True):
            self._weigh_flag(claim, flag, term, answer)
        by_claim, exact = dict(zip(asked, answers, strict=False)), self._in_claims()
        for at, claim in enumerate(claims):
            found = weighing.weigh(claim, premises[at], by_claim.get(at), known, self._text, is_faulty=bool(exact[at]))
            self._problems += found.problems
            self._margin = min(self._margin, found.margin)
            if not (known.is_short or exact[at] or any(each.kind != "opinion" for each in found.problems)):
                self._credit(claim, premises[at])

    def _in_claims(self) -> list[list[Problem]]:
        """For each claim, the faults that have been found in it so far."""
        parts = [Sentence(claim.sentence.words[claim.first : claim.last], {}) for claim in self._claims]
        return share_out((each for each in self._problems if each.kind != "opinion"), parts)

    def _unspelled_terms(self, claim: Claim) -> frozenset[str]:
        start, end = claim.span
        inside = [
            (m.start - start, m.end - start)
            for at, m in claim.sentence.mentions.items()
            if claim.first <= at < claim.last
        ]
        return self._known.terms(blank(self._text[start:end], inside))

    def _premise(self, passages: list[Passage]) -> str:
        return self._about(" ".join(each.text for each in passages))

    def _about(self, text: str) -> str:
        known = self._known
        return f"This is about {known.name}. {text}".strip() if known.subject and known.name not in text else text

    def _weigh_flag(self, claim: Claim, flag: Flag, term: str, answer: Answer) -> None:
        said = weighing.polarity(answer)
        is_in_prose = any(each.is_prose for each in self._known.index.get(term, ()))
        if said is not None and said is flag.meaning:
            self._evidence.setdefault(flag.fact, Evidence.of(flag.fact, *claim.span))
        elif said is not None and not is_in_prose:
            problem = weighing.flag_problem(claim, flag, term, self._known, self._text)
            self._problems.append(problem.scored(weighing.SURE * max(answer)))

    def _credit(self, claim: Claim, passages: list[Passage]) -> None:
        """Of a long record, a fact is stated by a sound claim that has its value, or most of the value's words."""
        for at, mention in claim.sentence.mentions.items():
            for fact in mention.facts if claim.first <= at < claim.last else ():
                self._evidence.setdefault(fact, Evidence.of(fact, mention.start, mention.end))
        for fact in (fact for each in passages for fact in each.facts if fact not in self._known.flags):
            terms = self._known.terms(fact.value)
            if 2 * len(terms & claim.terms) > len(terms) and fact not in self._amounts.literals:
                self._evidence.setdefault(fact, Evidence.of(fact, *claim.span))

    def _judge_facts(self) -> Inquiry[None]:
        """Whether the text states each fact of a short record, or another value in its place."""
        known = self._known
        faulted = {each.fact for each in self._problems if each.kind == "wrong"}
        sought = [
            f
            for f in known.facts
            if f not in faulted and f not in self._evidence and f != known.subject and f not in known.prose
        ]
        if not known.is_short:
            terms = known.terms(self._text)
            named = (
                f for f in sought if f not in known.flags and f not in self._hours.facts and known.label(f) <= terms
            )
            sought = [fact for fact in named if known.terms(fact.value).isdisjoint(terms)]
        sought = sought[:_MOST_SOUGHT]
        affirmed = {flag.fact: flag.affirmed for flag in self._flags.all}
        said = [affirmed.get(fact) or known.statement(fact) for fact in sought]
        answers = yield [Question(self._context(fact), each) for fact, each in zip(sought, said, strict=True)]
        contradicted = []
        for fact, answer in zip(sought, answers, strict=True):
            answer = Answer(*reversed(answer)) if known.flags.get(fact) is False else answer
            mention = self._spelled.get(fact)
            if (
                score := weighing.stated(
                    fact, answer, known, is_spelled=bool(mention), is_amount=fact in self._amounts.literals
                )
            ) >= 0.5:
                span = mention[:2] if mention else self._nearest(fact)[0].span if self._claims else (0, len(self._text))
                self._evidence[fact], self._margin = Evidence.of(fact, *span), min(self._margin, score)
            elif answer.contradicted >= weighing.CONTRADICTED and not mention and known.is_single(fact):
                contradicted.append(fact)
            else:
                self._problems.append(Problem.about("missing", fact).scored(weighing.SURE * (1 - score)))
        yield from self._place(contradicted)

    def _place(self, facts: list[Fact]) -> Inquiry[None]:
        """Find the claim that contradicts each. If no one claim does, the fact is only missing."""
        known = self._known
        asked = [
            (fact, claim)
            for fact in facts
            for claim in self._nearest(fact)[: _MOST_SOUGHT // 2]
            if weighing.may_replace(claim, fact, known)
        ]
        answers = yield [Question(self._about(claim.said), known.statement(fact)) for fact, claim in asked]
        best: dict[Fact, tuple[float, Claim]] = {}
        for (fact, claim), answer in zip(asked, answers, strict=True):
            against = answer.entailed if known.flags.get(fact) is False and False else answer.contradicted
            if against >= weighing.CONTRADICTED and against > best.get(fact, (0, claim))[0]:
                best[fact] = against, claim
        for fact, (score, claim) in best.items():
            span = (claim.novel[0][0], claim.novel[-1][1]) if claim.novel else claim.span
            self._problems = [
                p
                for p in self._problems
                if not (
                    p.kind == "unsupported"
                    and span[0] <= (p.start or 0)
                    and (p.end or 0) <= span[1]
                    and len(claim.novel) <= 3
                )
            ]
            self._problems.append(Problem.at("wrong", self._text, *span, fact).scored(weighing.SURE * score))

    def _nearest(self, fact: Fact) -> list[Claim]:
        terms = self._known.terms(f"{fact.value} {fact.subject or ''}") | self._known.label(fact)
        return sorted(self._claims, key=lambda claim: -len(terms & claim.terms))

    def _context(self, fact: Fact) -> str:
        """All of a short text. Of a longer one, the sentences most likely to state the fact."""
        chosen, room = set[int](), _CONTEXT
        for claim in self._nearest(fact):
            if chosen and room < len(claim.said.split()):
                break
            chosen.add(id(claim))
            room -= len(claim.said.split())
        return self._about(" ".join(claim.said for claim in self._claims if id(claim) in chosen))

    def _go_by_words(self) -> None:
        """With no judge, a word that the record lacks is a claim, and a fact is stated only by its value."""
        for claim in self._claims:
            self._problems += weighing.weigh(
                claim, [], Answer(0.0 if claim.novel else 1.0, 0.0), self._known, self._text, is_faulty=False
            ).problems
            for flag, term in self._flags.named_by(self._unspelled_terms(claim)).items():
                words = claim.sentence.words[claim.first : claim.last]
                is_denied = any(word.key in self._known.language.negators or word.key == "false" for word in words)
                self._weigh_flag(claim, flag, term, Answer(float(not is_denied), float(is_denied)))
        self._evidence |= {fact: Evidence.of(fact, *mention[:2]) for fact, mention in self._spelled.items()}

    def _conclude(self) -> Verdict:
        known, problems = self._known, list(dict.fromkeys(self._problems))
        if known.subject and (mention := self._spelled.get(known.subject)):
            self._evidence[known.subject] = Evidence.of(known.subject, *mention[:2])
        reported = {each.fact for each in problems if each.kind in ("wrong", "missing")}
        problems += [Problem.about("missing", f) for f in known.facts if f not in self._evidence and f not in reported]
        evidence = sorted(
            (each for fact, each in self._evidence.items() if fact not in reported), key=lambda each: each.start
        )
        problems.sort(key=lambda each: len(self._text) if each.start is None else each.start)
        return replace(Verdict(problems, evidence), margin=self._margin, is_judged=True)


def _rows(mentions: list[Mention]) -> Iterator[tuple[list[Mention], Mention]]:
    """Each mention after those of its row. A field that comes again starts a new row."""
    row: list[Mention] = []
    for mention in mentions:
        if any(each.facts[0].field == mention.facts[0].field for each in row):
            if row[-1].facts[0].field == mention.facts[0].field:  # "S and M cost 10 and 12" cannot be paired off
                return
            row = []
        if row:
            yield list(row), mention
        row.append(mention)


def _apart(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """In order, with those that overlap joined."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined
