"""Checking what a text affirms or denies against the record's flags (yes/no fields) and nulls (unknown fields)."""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from sayback.checking.judge import JudgeAnswer, JudgeTask, Question, gather_tasks
from sayback.checking.problems import Problem
from sayback.checking.scores import SURE
from sayback.checking.untrained.claims import Claim
from sayback.checking.untrained.exact import Findings
from sayback.checking.untrained.record_index import ALIKE, RecordIndex
from sayback.records import Fact
from sayback.records.fields import field_words
from sayback.records.nested import element_of
from sayback.records.statements import NAME, patterns_from_name
from sayback.text.language import ENGLISH
from sayback.text.terms import find_terms
from sayback.text.values import blank

_SAID = 0.8  # the probability from which a claim affirms a flag, or denies it
_MOST_PASSAGES = 3  # sentences of prose that the judge is asked about for one flag
_MOST = 8  # distinct flags that one word may refer to


class Named(NamedTuple):
    """A flag or a null that a claim may refer to."""

    claim: Claim
    fact: Fact
    term: str
    span: tuple[int, int]
    is_alone: bool  # whether the claim speaks of nothing else: "Dogs are not allowed."


def judge_flags(found: Findings) -> JudgeTask[None]:
    """Ask the judge whether each claim affirms or denies the flags that it names, and update `found`."""
    yield from gather_tasks([_judged(each, found) for each in _named(found)])


def read_flags(found: Findings) -> None:
    """Like `judge_flags`, but decide by negators, for use without a judge."""
    for each in _named(found):
        _weigh(each, _by_negators(each, found.index), found)


def _judged(named: Named, found: Findings) -> JudgeTask[None]:
    """Judge one claim about one flag. A conflict with the flag is excused if the record's prose may back the claim."""
    index, affirmed = found.index, affirmation(found.index, named.fact)
    (answer,) = yield [Question(index.about(named.claim.said), affirmed)]
    if max(answer) < _SAID and named.is_alone:
        answer = _by_negators(named, index)
    if max(answer) < _SAID:
        return
    is_affirmed = answer.entailed >= _SAID
    if is_affirmed is not index.flags.get(named.fact):
        prose = [each for each in index.by_term.get(named.term, ()) if each.is_prose][:_MOST_PASSAGES]
        others = yield [Question(index.about(each.text), affirmed) for each in prose]
        if any((each.contradicted if is_affirmed else each.entailed) < _SAID for each in others):
            return
    _weigh(named, answer, found)


def _by_negators(named: Named, index: RecordIndex) -> JudgeAnswer:
    """A clause that names a flag affirms it, unless it has a negator."""
    language = index.language
    clauses = (list(words) for _, words in groupby(named.claim.words, lambda word: word.key in language.clause_ends))
    words = next((each for each in clauses if each[-1].end > named.span[0]), named.claim.words)
    is_denied = any(word.key in language.negators or word.key == "false" for word in words)
    return JudgeAnswer(float(not is_denied), float(is_denied))


def affirmation(index: RecordIndex, fact: Fact) -> str:
    """The sentence that states a flag as true."""
    if fact.field in index.statements.given and fact in index.flags:
        return index.statement(Fact(fact.field, "yes"))
    name = " ".join(word for words in index.flag_names[fact] for word in words)
    sentence = patterns_from_name(name, True, ENGLISH)[-1]
    return sentence.replace(NAME, index.name) if NAME in sentence else f"{index.name} has {name}."


def _named(found: Findings) -> Iterator[Named]:
    """Find the flags and nulls that each claim names, by the key's last word or by two of its words joined."""
    index, by_word = found.index, dict[str, list[Fact]]()
    for fact, (own, _) in index.flag_names.items():
        last = index.terms(" ".join([word for word in own if index.terms(word)][-1:]))
        for key in {term[:ALIKE] for term in last} | index.terms(" ".join(map("".join, pairwise(own)))):
            by_word.setdefault(key, []).append(fact)
    if not by_word:
        return
    for claim in found.claims:
        start, end = claim.span
        rest = blank(found.text[start:end], [(each.start - start, each.end - start) for each in claim.mentions])
        spans = {term: (start + a, start + b) for term, a, b in find_terms(rest, index.language)}
        terms = {
            fact: term
            for term in sorted(index.terms(rest))
            for fact in _meant(by_word.get(term) or by_word.get(term[:ALIKE], []), claim, index)
        }
        for fact, term in terms.items():
            is_alone = claim.topics <= index.label(fact) | {term}
            yield Named(claim, fact, term, spans.get(term, claim.span), is_alone and not claim.mentions[1:])


def _meant(flags: list[Fact], claim: Claim, index: RecordIndex) -> Iterator[Fact]:
    """Among flags with the same key, pick the one that the claim means, by the parent keys or element that it names.

    None is picked if the best candidates disagree.
    """
    by_key: dict[tuple[str, ...], list[Fact]] = {}
    for fact in flags:
        by_key.setdefault(tuple(index.flag_names[fact][0]), []).append(fact)
    for own in list(by_key.values())[:_MOST]:
        fit = {field: len(index.terms(field_words(field)) & claim.terms) for field in {fact.field for fact in own}}
        most = max(fit.values())
        best = [fact for fact in own if fit[fact.field] == most]
        best = [fact for fact in best if element_of(fact.path) in claim.holders] or best
        meanings = {index.flags.get(fact) for fact in best}
        if len(meanings - {None}) < 2:
            yield next((fact for fact in best if fact in index.flags), best[0])


def _weigh(named: Named, answer: JudgeAnswer, found: Findings) -> None:
    """Compare the answer with the record, and add evidence or a problem to `found`.

    A claim about a null is unsupported, unless another fact of the same name has a value.
    """
    index, fact, meaning = found.index, named.fact, found.index.flags.get(named.fact)
    if (answer.entailed >= _SAID) is meaning:
        found.credit(fact, *named.claim.span)
        named.claim.is_settled |= named.is_alone
    elif meaning is not None:
        verb = "denies" if meaning else "affirms"
        message = f"The text {verb} {{found}}, but {fact.field} is {fact.value} in the record."
        found.problems.append(Problem.at("wrong", found.text, *named.span, fact, message).scored(SURE * max(answer)))
    else:
        name = index.terms(" ".join(index.flag_names[fact][0]))
        others = (each for each in index.by_term.get(named.term, ()) if each.facts[0] not in index.flags)
        if not any(name <= each.terms and not each.is_prose for each in others):
            message = f"The text speaks of {{found}}, but {fact.field} is null in the record."
            problem = Problem.at("unsupported", found.text, *named.span, fact, message)
            found.problems.append(problem.scored(SURE * max(answer)))
