"""Flags and nulls: what a text says is there, or is not, where the record says otherwise or does not know."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sayback.checking.judge import Answer, Inquiry, Question
from sayback.checking.problems import Problem
from sayback.checking.untrained.claims import Claim
from sayback.checking.untrained.exact import Findings
from sayback.checking.untrained.record_index import RecordIndex
from sayback.checking.untrained.scores import SURE
from sayback.records import Fact
from sayback.records.statements import NAME, patterns_from_name
from sayback.text.language import ENGLISH
from sayback.text.terms import find_terms
from sayback.text.values import blank

_SAID = 0.8  # the probability from which a claim affirms a flag, or denies it
_FEWEST = 5  # letters of a flag's word, for a longer one to name it: "touchscreen"
_MOST = 8  # flags that one word names


class Named(NamedTuple):
    """A flag or a null that a claim may speak of."""

    claim: Claim
    fact: Fact
    term: str
    span: tuple[int, int]
    is_alone: bool  # whether the claim speaks of nothing else: "Dogs are not allowed."


def judge_flags(found: Findings) -> Inquiry[None]:
    index, named = found.index, list(_named(found))
    answers = yield [Question(index.about(each.claim.said), affirmation(index, each.fact)) for each in named]
    for each, answer in zip(named, answers, strict=True):
        _weigh(each, answer if max(answer) >= _SAID or not each.is_alone else _by_negators(each, index), found)


def read_flags(found: Findings) -> None:
    """With no judge."""
    for each in _named(found):
        _weigh(each, _by_negators(each, found.index), found)


def _by_negators(named: Named, index: RecordIndex) -> Answer:
    """A claim that names a flag affirms it, unless it has a negator."""
    is_denied = any(word.key in index.language.negators or word.key == "false" for word in named.claim.words)
    return Answer(float(not is_denied), float(is_denied))


def affirmation(index: RecordIndex, fact: Fact) -> str:
    """The sentence that says a flag is on."""
    if fact.field in index.statements.given and fact in index.flags:
        return index.statement(Fact(fact.field, "yes"))
    name = " ".join(word for words in index.flag_names[fact] for word in words)
    sentence = patterns_from_name(name, True, ENGLISH)[-1]
    return sentence.replace(NAME, index.name) if NAME in sentence else f"{index.name} has {name}."


def _named(found: Findings) -> Iterator[Named]:
    index, by_term = found.index, dict[str, list[Fact]]()
    for fact, (own, _) in index.flag_names.items():
        words = [word for word in own if index.terms(word)][-1:] + ["".join(pair) for pair in pairwise(own)]
        for term in index.terms(" ".join(words)):
            by_term.setdefault(term, []).append(fact)
    for claim in found.claims if by_term else ():
        start, end = claim.span
        rest = blank(found.text[start:end], [(each.start - start, each.end - start) for each in claim.mentions])
        spans = {term: (start + a, start + b) for term, a, b in find_terms(rest, index.language)}
        terms = {
            fact: term
            for term in sorted(index.terms(rest))
            for key in (term, *(term[:length] for length in range(_FEWEST, min(len(term), 4 * _FEWEST))))
            for fact in by_term.get(key, ())[:_MOST]
        }
        for fact, term in terms.items():
            is_alone = claim.topics <= index.label(fact) | index.terms(index.name)
            yield Named(claim, fact, term, spans.get(term, claim.span), is_alone)


def _weigh(named: Named, answer: Answer, found: Findings) -> None:
    """A text may have a word from the record's prose, or from another fact where this one is null."""
    index, fact = found.index, named.fact
    if max(answer) < _SAID:
        return
    meaning, others = index.flags.get(fact), index.by_term.get(named.term, ())
    if (answer.entailed >= _SAID) is meaning:
        found.credit(fact, *named.claim.span)
        named.claim.is_settled |= named.is_alone
    elif meaning is None and not any(each.is_prose or each.facts[0] not in index.flags for each in others):
        message = f"The text speaks of {{found}}, but {fact.field} is null in the record."
        problem = Problem.at("unsupported", found.text, *named.span, fact, message)
        found.problems.append(problem.scored(SURE * max(answer)))
    elif meaning is not None and not any(each.is_prose for each in others):
        verb = "denies" if meaning else "affirms"
        message = f"The text {verb} {{found}}, but {fact.field} is {fact.value} in the record."
        found.problems.append(Problem.at("wrong", found.text, *named.span, fact, message).scored(SURE * max(answer)))
