"""Checking a sentence of free text against the source sentences that it cites."""

import heapq
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import torch

from sayback.checking.checker import SUPPORT, Witnesses, signature_of
from sayback.checking.judge.loading import JudgeChoice, Judges, judges
from sayback.checking.problems import Problem
from sayback.checking.sources import Citation, trace
from sayback.records import Fact, Record
from sayback.text.language import ENGLISH
from sayback.text.numbers import spelled_number
from sayback.text.passages import stems
from sayback.text.words import LOWER, keys_of, split_words

Passage = tuple[Citation, ...]  # a source sentence, preceded by any that it refers back to

_NEAREST = 6  # passages that are searched for a sentence's sources
_MOST_CITED = 2  # passages. Given more, the judge combines facts that are about different things


class Support(NamedTuple):
    """The passages that a sentence cites, and its problems."""

    passages: list[Passage]
    problems: list[Problem]


def spelling(passage: Passage) -> str:
    return " ".join(citation.sentence for citation in passage)


class Sources:
    """The passages that a text may cite, searchable by their overlap of stems with a sentence."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._stems = {passage: set(stems(spelling(passage))) for passage in passages}

    def nearest(self, sentence: str) -> list[Passage]:
        own = set(stems(sentence))
        shared = {each: len(own & theirs) / len(own | theirs) ** 0.5 for each, theirs in self._stems.items() if theirs}
        return heapq.nlargest(_NEAREST, filter(shared.__getitem__, shared), key=shared.__getitem__)

    def is_common(self, key: str) -> bool:
        """Whether some source has the word in lower case, which shows that it is not a name."""
        return key in self._common

    @cached_property
    def _common(self) -> set[str]:
        return {word.key for each in self._stems for word in split_words(spelling(each)) if word.shape == LOWER}


class SourceChecker:
    """Checks sentences against their sources. The judge is opened only for a sentence that is no quote."""

    def __init__(self, find_judge: Judges) -> None:
        self._witnesses = Witnesses(find_judge, {}, strictness=SUPPORT, language=ENGLISH)

    def signature(self, *, is_judged: bool) -> str:
        return self._witnesses.signature if is_judged else signature_of(None, has_reader=False)

    def check(self, sentence: str, sources: Sources) -> Support:
        """Find the passages that the sentence rests on. They must contain its names and numbers, and support it."""
        near = {Citation(spelling(each), each[0].document): each for each in sources.nearest(sentence)}
        if quoted := [near[each] for each in near if keys_of(each.sentence) == keys_of(sentence)]:
            return Support(quoted[:1], [])
        cited, problems = trace(sentence, list(near), sources.is_common)
        if not problems and (problem := self._fault(sentence, cited if len(cited) <= _MOST_CITED else [])):
            problems = [problem]
        return Support([near[each] for each in cited], problems)

    def _fault(self, sentence: str, cited: Sequence[Citation]) -> Problem | None:
        premise = " ".join(citation.sentence for citation in cited)
        unsupported = Problem.at("unsupported", sentence, 0, len(sentence), message="No source says {found}.")
        if not premise or _drops_an_approximator(sentence, premise):
            return unsupported
        allowed = Counter(stems(premise))
        if any(count > max(1, allowed[stem]) for stem, count in Counter(stems(sentence)).items()):
            return Problem.at("repeated", sentence, 0, len(sentence), message="{found} repeats itself.")
        if not self._witnesses.judges(ENGLISH):
            return Problem(kind="unchecked", message="With no judge, only names and numbers were checked.")
        record = Record(tuple(Fact("passages", citation.sentence) for citation in cited))
        (verdict,) = self._witnesses.check([record], [sentence])
        return next(iter(verdict.faults), None)


def source_checker(choice: JudgeChoice, device: torch.device) -> SourceChecker:
    return SourceChecker(judges(choice, device))


def _drops_an_approximator(sentence: str, premise: str) -> bool:
    """Whether the sentence has "40" where the premise has only "about 40". The judge lets that pass."""

    def following(text: str, *, is_approximate: bool) -> set[str]:
        pairs = pairwise(("", *keys_of(text)))
        return {key for before, key in pairs if (before in ENGLISH.approximators) == is_approximate}

    rough = following(premise, is_approximate=True) - following(premise, is_approximate=False)
    return any(key.isdigit() or spelled_number(key) for key in rough & following(sentence, is_approximate=False))
