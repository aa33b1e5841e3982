"""Running the exact checks on a text, and splitting it into claims for the judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from sayback.checking.assertions import AssertionChecks
from sayback.checking.mentions import Mention, find_entity_mentions, find_names
from sayback.checking.problems import Problem
from sayback.checking.sentences import Sentence, split_sentences
from sayback.checking.untrained.amounts import Amounts
from sayback.checking.untrained.claims import Claim, ClaimSplitter
from sayback.checking.untrained.elements import Elements
from sayback.checking.untrained.hours import Hours
from sayback.checking.untrained.record_index import RecordIndex
from sayback.checking.verdict import Evidence
from sayback.records import Fact, Record
from sayback.text.values import blank
from sayback.text.words import MARK, Word

_MOST_CELLS = 8  # mentions in a claim that are used to identify its elements
_LONGEST_NAME = 120  # characters of a value that is looked for word for word


@dataclass
class Findings:
    """What has been found in one text. The exact checks create this, and the judge's answers add to it."""

    index: RecordIndex
    text: str
    problems: list[Problem] = field(default_factory=list)
    evidence: dict[Fact, Evidence] = field(default_factory=dict)
    spelled: dict[Fact, Mention] = field(default_factory=dict)  # the first mention of each fact's value
    claims: list[Claim] = field(default_factory=list)
    margin: float = 1.0  # the lowest score among the judge's answers that passed

    def credit(self, fact: Fact, start: int, end: int) -> None:
        """Record this span as the evidence for `fact`, unless the fact has evidence already."""
        self.evidence.setdefault(fact, Evidence.of(fact, start, end))


def check_exactly(index: RecordIndex, text: str, words: Sequence[Word], *, strict: bool) -> Findings:
    """Run the exact checks and collect the claims. A sentence that is a verbatim statement needs no check."""
    found, amounts, hours = Findings(index, text), Amounts(index), Hours(index)
    elements = Elements(index, text)
    plain = index.statements.find(index.record, text) if index.is_flat else []
    for stated in plain:
        for fact in stated.group:
            at = text.rfind(fact.value, stated.start, stated.end)
            found.credit(fact, *((at, at + len(fact.value)) if at >= 0 else stated[1:]))
    names = _names(index, text, words, hours)
    rest = blank(text, _apart([name[:2] for name in names] + [stated[1:] for stated in plain]))
    rest = blank(rest, _apart(hours.spans(rest)))
    numbers, found.problems = amounts.check(text, rest)
    mentions = sorted(names + numbers)
    firsts = {mention.facts[0]: mention for mention in reversed(mentions) if mention.facts}
    found.spelled = {fact: mention for mention in firsts.values() for fact in mention.facts}
    checked = [each[:2] for each in numbers] + [(each.start or 0, each.end or 0) for each in found.problems]
    splitter = ClaimSplitter(index, text, blank(rest, _apart(checked)), mentions, has_kinds=not strict)
    own = Record(tuple(fact for fact in index.facts if fact in found.spelled or fact == index.subject))
    assertions = AssertionChecks(text, own, index.statements, (), strict=strict, is_untrained=True)
    is_plain = blank(text, [stated[1:] for stated in plain])
    sentences = (each for each in split_sentences(words, mentions, text) if is_plain[each.start] != "\0")
    for sentence in _said_once(sentences, found):
        for problem in assertions.check(sentence):
            if not _is_records_own(problem, sentence, index):
                found.problems.append(problem)
            else:
                span = range(problem.start or 0, problem.end or 0)
                sentence.set_aside -= {at for at, word in enumerate(sentence.words) if word.start in span}
        for each in hours.check(text, sentence.start, sentence.end):
            if isinstance(each, Problem):
                found.problems.append(each)
            else:
                found.credit(each.fact, each.start, each.end)
        for claim in splitter.split(sentence):
            found.problems += elements.check(claim)
            claim.holders = frozenset().union(*(cell.holders for cell in elements.cells(claim)[:_MOST_CELLS]))
            found.claims.append(claim)
    return found


def _names(index: RecordIndex, text: str, words: Sequence[Word], hours: Hours) -> list[Mention]:
    if index.record.has_subjects:
        return find_entity_mentions(text, words, index.record, index.literals)
    others = index.flags.keys() | index.prose | index.literals.keys() | hours.facts
    worded = [fact for fact in index.facts if fact not in others and len(fact.value) <= _LONGEST_NAME]
    return find_names(text, words, worded, index.statements)


def _said_once(sentences: Iterator[Sentence], found: Findings) -> Iterator[Sentence]:
    """Yield the sentences that have words, but report a repeated one as a problem instead."""
    seen: set[str] = set()
    for sentence in sentences:
        spelling = found.text[sentence.start : sentence.end].casefold()
        if spelling in seen and len(sentence.words) > 2:
            span = sentence.start, sentence.end
            found.problems.append(Problem.at("repeated", found.text, *span, None, "{found} is said twice."))
        elif any(word.shape != MARK for word in sentence.words):
            seen.add(spelling)
            yield sentence


def _is_records_own(problem: Problem, sentence: Sentence, index: RecordIndex) -> bool:
    """Whether a hedge comes from the record: "formerly" for a former name, or any hedge if the record has prose."""
    span, terms = range(problem.start or 0, problem.end or 0), index.terms(problem.found or "")
    is_hedge = problem.kind == "unsupported" and not any(each.start in span for each in sentence.mentions.values())
    return is_hedge and bool(index.prose or (terms and all(map(index.has, terms))))


def _apart(spans: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Sort the spans, and merge those that overlap."""
    joined: list[tuple[int, int]] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            start, end = joined[-1][0], max(end, joined.pop()[1])
        joined.append((start, end))
    return joined
