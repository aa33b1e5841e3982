"""Checking a sentence of free text against the source sentences that it cites."""

import heapq
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import combinations, pairwise
from typing import NamedTuple

import torch

from sayback.checking.checker import SUPPORT, Witnesses, signature_of
from sayback.checking.exact.arithmetic import derive
from sayback.checking.exact.operands import Operand
from sayback.checking.judge.loading import JudgeChoice, Judges, judges
from sayback.checking.problems import Problem
from sayback.checking.sources import Citation, Mention, mentions
from sayback.records import Fact, Record
from sayback.text.language import ENGLISH
from sayback.text.numbers import find_quantities, spelled_number
from sayback.text.passages import stems
from sayback.text.words import LOWER, clauses, keys_of, split_words

Passage = tuple[Citation, ...]  # a source sentence, preceded by any that it refers back to

_NEAREST = 6  # passages that are searched for a sentence's sources
_MOST_CITED = 2  # passages. Given more, the judge combines facts that are about different things
_LEAST_SHARED = 2  # content words that a sentence must share with its sources
# The judge mildly doubts every word of a sentence with a result, so it gets the leeway that a summary gets.
_WORKED_OUT = SUPPORT._replace(thresholds=lambda own: replace(own, fault=own.summary))


class Support(NamedTuple):
    """The passages that a sentence cites, and its problems."""

    passages: list[Passage]
    problems: list[Problem]

    @property
    def passes(self) -> bool:
        """With no judge, a sentence passes on its names and numbers, and stays `unchecked`."""
        return all(problem.kind == "unchecked" for problem in self.problems)


def spelling(passage: Passage) -> str:
    return " ".join(citation.sentence for citation in passage)


class Sources:
    """The passages that a text may cite, searchable by their overlap of stems with a sentence."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.stems = {passage: set(stems(spelling(passage))) for passage in passages}

    def nearest(self, sentence: str) -> list[Passage]:
        own = set(stems(sentence))
        shared = {each: len(own & theirs) / len(own | theirs) ** 0.5 for each, theirs in self.stems.items() if theirs}
        return heapq.nlargest(_NEAREST, filter(shared.__getitem__, shared), key=shared.__getitem__)

    def is_common(self, key: str) -> bool:
        """Whether some source has the word in lower case, which shows that it is not a name."""
        return key in self._common

    @cached_property
    def _common(self) -> set[str]:
        return {word.key for each in self.stems for word in split_words(spelling(each)) if word.shape == LOWER}


class SourceChecker:
    """Checks sentences against their sources. The judge is opened only for a sentence that is no quote."""

    def __init__(self, find_judge: Judges) -> None:
        self._witnesses = Witnesses(find_judge, {}, strictness=SUPPORT, language=ENGLISH)

    def signature(self, *, is_judged: bool) -> str:
        return self._witnesses.signature if is_judged else signature_of(None, has_reader=False)

    def check(self, sentence: str, sources: Sources, *, is_answer: bool = False) -> Support:
        """Find the one or two passages that the sentence rests on. They must have its names and numbers, and imply it.

        If it `is_answer` to a question, it must not cut a clause short, which the judge lets pass. With a judge, its
        numbers may follow from two of the passages' by one step of arithmetic.
        """
        near = sources.nearest(sentence)
        if quoted := [passage for passage in near if keys_of(spelling(passage)) == keys_of(sentence)]:
            return Support(quoted[:1], [])
        named, words = list(mentions(sentence, sources.is_common)), set(stems(sentence))
        may_work_out = is_answer and bool(self._witnesses.judges(ENGLISH))

        def lacking(passages: Sequence[Passage]) -> list[Mention]:
            return [mention for mention in named if not any(mention.is_in(spelling(each)) for each in passages)]

        def unexplained(passages: Sequence[Passage]) -> list[Mention]:
            return [mention for mention in lacking(passages) if not (may_work_out and _follows(mention, passages))]

        def gaps(passages: Sequence[Passage]) -> tuple[int, int, int]:
            unsaid = words.difference(*map(sources.stems.__getitem__, passages))
            return len(unexplained(passages)), len(lacking(passages)), len(unsaid)

        if may_work_out:  # the passage with the other operand may share no word with the sentence
            near = [*dict.fromkeys([*near, *sources.stems])][:_NEAREST]
        cited = list(min([*combinations(near, 1), *combinations(near, _MOST_CITED)], key=gaps, default=()))
        problems = [
            Problem.at("unsupported", sentence, *mention[:2], message="No source has {found}.")
            for mention in sorted(unexplained(cited), key=lambda mention: mention.start)
        ]
        problems = problems or self._faults(sentence, cited, is_worked_out=bool(lacking(cited)))
        if is_answer and not lacking(cited) and (rest := _rest_of_clause(sentence, cited)):
            problems = [*problems, Problem(kind="missing", message=f"The text stops short of {rest!r}.")]
        return Support(cited, problems)

    def _faults(self, sentence: str, cited: Sequence[Passage], *, is_worked_out: bool) -> list[Problem]:
        premise = " ".join(map(spelling, cited))
        said, allowed = Counter(stems(sentence)), Counter(stems(premise))
        if len(said.keys() & allowed) + is_worked_out < _LEAST_SHARED or _drops_an_approximator(sentence, premise):
            return [Problem.at("unsupported", sentence, 0, len(sentence), message="No source says {found}.")]
        if any(count > max(1, allowed[stem]) for stem, count in said.items()):
            return [Problem.at("repeated", sentence, 0, len(sentence), message="{found} repeats itself.")]
        if not self._witnesses.judges(ENGLISH):
            return [Problem(kind="unchecked", message="With no judge, only names and numbers were checked.")]
        witnesses = replace(self._witnesses, strictness=_WORKED_OUT) if is_worked_out else self._witnesses
        record = Record(tuple(Fact("passages", spelling(passage)) for passage in cited))
        return witnesses.check([record], [sentence])[0].faults


def _follows(mention: Mention, passages: Sequence[Passage]) -> bool:
    """Whether the mention is the sum, difference, product or quotient of two of the passages' numbers."""
    if mention.amount is None:
        return False
    numbers = (found.quantity.amount for passage in passages for found in find_quantities(spelling(passage)))
    operands = [Operand(float(number), (str(at),), is_alike=True) for at, number in enumerate(numbers)]
    amount, paths = float(mention.amount), [operand.paths[0] for operand in operands]
    way = derive(amount - 1e-6, amount + 1e-6, 1, operands, paths, is_share=False)
    return way is not None and way.steps == 1


def _rest_of_clause(sentence: str, passages: Sequence[Passage]) -> str | None:
    """The source's clause that goes on after the sentence's last word: "until noon [on Sundays]".

    None if any clause with that word has nothing more to say.
    """
    said, cut = stems(sentence), None
    for source in map(spelling, passages if said else ()):
        words = split_words(source)
        for clause in (span.spelling(source, words) for span in clauses(words) if span.first < span.last):
            if said[-1] in (own := stems(clause)):
                if set(own[own.index(said[-1]) :]) <= set(said):
                    return None
                cut = clause
    return cut


def source_checker(choice: JudgeChoice, device: torch.device) -> SourceChecker:
    return SourceChecker(judges(choice, device))


def _drops_an_approximator(sentence: str, premise: str) -> bool:
    """Whether the sentence has "40" where the premise has only "about 40". The judge lets that pass."""

    def following(text: str, *, is_approximate: bool) -> set[str]:
        pairs = pairwise(("", *keys_of(text)))
        return {key for before, key in pairs if (before in ENGLISH.approximators) == is_approximate}

    rough = following(premise, is_approximate=True) - following(premise, is_approximate=False)
    return any(key.isdigit() or spelled_number(key) for key in rough & following(sentence, is_approximate=False))
