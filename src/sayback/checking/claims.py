"""From the judge's tokens to claims: the words at fault, and the words that state each fact."""

import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Callable, Container, Iterator, Sequence
from functools import cached_property
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import regex

from sayback.checking.judge.protocol import Answer, Thresholds, Token
from sayback.checking.problems import Problem
from sayback.checking.ruling import FINAL, Ruling
from sayback.checking.scores import logit
from sayback.text.phrases import occurrences

# Log-odds that another witness's ruling adds to the judge's. Tuned on the development sets of prose.
_WEIGHTS = {"follows": -4.0, "agrees": -1.5}
_IN_PLACE = 4.0  # log-odds; tuned on the development part of `fashion`
_EDGE = 0.25  # the probability down to which the tokens beside a faulty one are quoted with it
_GAP, _LEAD = 2, 6  # tokens
_LINKED = 0.5
# A short text has few tokens that can go wrong by chance, so its worst one counts for more: by this much for each
# factor of e by which it is shorter than usual.
_BREVITY, _USUAL_LENGTH, _SHORTEST = 1.5, 50, 20

_START, _END = attrgetter("start"), attrgetter("end")
_LETTER = regex.compile(r"[[\w\p{Sc}%°]--[\p{Han}\p{Hiragana}\p{Katakana}]]", regex.V1)
_INSIDE = re.compile(r"\w[-.,:/'’]\w")


class Claim(NamedTuple):
    """A run of suspect words, with the log-odds by which its worst token exceeds each of two thresholds."""

    start: int
    end: int
    fault: float
    wrong: float
    links: dict[str, float]  # the paths that its worst token rests on


class Claims:
    def __init__(self, answer: Answer, text: str) -> None:
        self._text, self._stated = text, answer.stated
        self._tokens = [token for token in answer.tokens if token.start < token.end]

    def links(self, start: int, end: int) -> dict[str, float]:
        """The paths that a span rests on, each with its mean probability over its tokens, the likeliest first."""
        tokens, sums = self._tokens[self._within(start, end)], Counter[str]()
        for token in tokens:
            sums.update(dict(token.links))
        return {path: total / len(tokens) for path, total in sums.most_common()}

    def suspects(
        self, rulings: Sequence[Ruling], doubts: Sequence[Problem], prose: Container[str], thresholds: Thresholds
    ) -> Iterator[Claim]:
        """Each run of suspect words, however slightly. `doubts` are a reader's; `prose` has long values' paths."""
        shifts, bar = self._shifts(rulings, doubts, thresholds), logit(thresholds.fault)
        odds = [logit(token.fault) + shift for token, shift in zip(self._tokens, shifts, strict=True)]
        brevity = _BREVITY * math.log(_USUAL_LENGTH / min(max(len(self._tokens), _SHORTEST), _USUAL_LENGTH))
        leeway = logit(thresholds.summary) - bar

        def excess(at: int) -> float:
            in_prose = sum(chance for path, chance in self._tokens[at].links if path in prose)
            return odds[at] + brevity - leeway * in_prose - bar

        is_suspect = [each >= logit(_EDGE) for each in odds]
        for own in (self._within(ruling.start, ruling.end) for ruling in rulings if ruling.outcome in FINAL):
            is_suspect[own] = [True] * len(is_suspect[own])  # so that the words beside it are no second problem
        for run in self._bridged(is_suspect):
            if words := [at for at in run if self._is_word(self._tokens[at])]:
                worst = max(words, key=excess)
                wrong = max(self._wrongness(self._tokens[at]) + min(shifts[at], 0) for at in words) - logit(
                    thresholds.wrong
                )
                wrong = wrong if excess(worst) >= 0 else min(wrong, excess(worst))
                if wrong >= 0:  # a contradiction is quoted without the merely unsupported words around it
                    words = [at for at in words if self._tokens[at].wrong >= _EDGE] or words
                    worst = max(words, key=excess)
                span = self._whole_words(self._tokens[words[0]].start, self._tokens[words[-1]].end)
                yield Claim(*span, excess(worst), wrong, dict(self._tokens[worst].links))

    def opinions(self, threshold: float) -> Iterator[tuple[int, int, float]]:
        """The span of each run of words that are opinion, and the log-odds by which it exceeds the threshold."""
        for run, _ in groupby(self._runs(lambda token: token.opinion >= min(_EDGE, threshold))):
            words = [token for token in self._tokens[run.start : run.stop] if self._is_word(token)]
            if words and (chance := max(token.opinion for token in words)) >= threshold:
                yield *self._whole_words(words[0].start, words[-1].end), logit(chance) - logit(threshold)

    def place_of(self, path: str, value: str) -> tuple[int, int]:
        """Where the text states a leaf: where it spells out the `value`, or else the most words that rest on it."""
        spelled = sorted(occurrences(value, self._text), key=lambda span: self.links(*span).get(path, 0) < _LINKED)
        longest = max(self._places.get(path, ()), key=lambda span: span[1] - span[0], default=(0, len(self._text)))
        return spelled[0] if spelled else longest

    def is_linked(self, path: str) -> bool:
        return path in self._places

    @cached_property
    def _places(self) -> dict[str, list[tuple[int, int]]]:
        places: dict[str, list[tuple[int, int]]] = {}
        for path, run in groupby(
            self._tokens, lambda token: token.links and token.links[0][1] >= _LINKED and token.links[0][0]
        ):
            if path and (words := list(filter(self._is_word, run))):
                places.setdefault(path, []).append(self._whole_words(words[0].start, words[-1].end))
        return places

    def _shifts(self, rulings: Sequence[Ruling], doubts: Sequence[Problem], thresholds: Thresholds) -> list[float]:
        """The log-odds that the other witnesses add to each token."""
        runs, bar = self._runs(lambda token: token.fault >= _EDGE), logit(thresholds.fault)
        weights = _WEIGHTS | {"doubted": bar - logit(thresholds.doubted)}
        weighed = [(self._reach(ruling, runs), weights.get(ruling.outcome, 0.0)) for ruling in rulings]
        weighed += [(self._claim_of(ruling), weights["agrees"]) for ruling in rulings if ruling.outcome == "follows"]
        weighed += [(self._within(each.start or 0, each.end or 0), bar - logit(thresholds.unread)) for each in doubts]
        shifts = [0.0] * len(self._tokens)
        for own, shift in weighed:
            shifts[own] = [max(shift, old, key=abs) for old in shifts[own]]
        return shifts

    def _bridged(self, is_suspect: Sequence[bool]) -> Iterator[range]:
        """The runs of suspect tokens, joined where only a word or two lie between them; and each other token alone."""
        run = range(0)
        for at in range(len(is_suspect)):
            if not is_suspect[at]:
                yield range(at, at + 1)
            elif run and at - run.stop <= _GAP and all(map(self._is_word, self._tokens[run.stop : at])):
                run = range(run.start, at + 1)
            else:
                yield run
                run = range(at, at + 1)
        yield run

    def _wrongness(self, token: Token) -> float:
        """The log-odds of a contradiction. They are higher for words in the place of a fact that is not stated."""
        return logit(token.wrong) + _IN_PLACE * sum(
            chance**2 * (1 - self._stated[path]) for path, chance in token.links
        )

    def _reach(self, ruling: Ruling, runs: Sequence[range]) -> slice:
        """The tokens that a ruling is about. The judge blames the words around a sum along with it."""
        own = self._within(ruling.start, ruling.end)
        is_wider = ruling.outcome == "follows" and own.start < own.stop
        return slice(runs[own.start].start, runs[own.stop - 1].stop) if is_wider else own

    def _claim_of(self, ruling: Ruling) -> slice:
        """The tokens of a value, and the few before it, which say what it is a value of."""
        own = self._within(ruling.start, ruling.end)
        return slice(max(0, own.start - _LEAD), own.stop)

    def _runs(self, belongs: Callable[[Token], bool]) -> list[range]:
        """For each token, the run of neighbours that all belong, or else just itself."""
        runs: list[range] = []
        for is_run, tokens in groupby(self._tokens, belongs):
            run = range(len(runs), len(runs) + len(list(tokens)))
            runs += [run if is_run else range(at, at + 1) for at in run]
        return runs

    def _within(self, start: int, end: int) -> slice:
        return slice(bisect_right(self._tokens, start, key=_END), bisect_left(self._tokens, end, key=_START))

    def _is_word(self, token: Token) -> bool:
        return bool(self._text[token.start : token.end].strip(" \n.,;:!?()\"'。、，"))

    def _whole_words(self, start: int, end: int) -> tuple[int, int]:
        """Widen a span so that it cuts no word, amount or code, and drop its spaces."""
        text = self._text
        start += len(text[start:end]) - len(text[start:end].lstrip())

        def is_joined(at: int) -> bool:
            is_in_word = _LETTER.match(text, at - 1) and _LETTER.match(text, at)
            return bool(is_in_word or _INSIDE.match(text, at - 1) or (at > 1 and _INSIDE.match(text, at - 2)))

        first = next(at for at in range(start, -1, -1) if not (at and start - at < 50 and is_joined(at)))
        return first, next(at for at in range(end, len(text) + 1) if not (at - end < 50 and is_joined(at)))
