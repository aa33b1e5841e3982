"""Writing texts and reading each one back. Most pass at once; only the others cost more."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sayback.checking.problems import Problem
from sayback.grounded.fluency import Fluency
from sayback.networks.interface import Network, Tokens
from sayback.networks.search.beam import beam_search
from sayback.networks.search.slot_constraints import SlotConstraints
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.search.targets import Bounds, Hypothesis
from sayback.networks.search.unroll import greedy, sample
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.records import Record
from sayback.records.templates import Style, Template, fill
from sayback.system import Written

Source = tuple[int, ...]

_MOST_ROWS = 512  # being decoded at once; more only miss the cache
_TEMPERATURE = 0.8
_SLIP = 0.8  # what a run of words that training never had takes off a log-probability


class Candidate(NamedTuple):
    template: Template
    hypothesis: Hypothesis

    @property
    def truncated(self) -> bool:
        """Every text that the generator learned from ends with punctuation."""
        return self.hypothesis.truncated or (self.template.literals[-1].rstrip() or "a")[-1].isalnum()


@dataclass
class Draft:
    """The texts found so far for a record: those that passed, and the least faulty of the others."""

    record: Record
    passed: list[str] = field(default_factory=list)
    text: str = ""
    problems: list[Problem] = field(default_factory=lambda: [Problem(kind="empty")])
    in_groups: bool = False

    @property
    def truncated(self) -> bool:
        return any(problem.kind == "truncated" for problem in self.problems)

    def written(self, unknown: list[Problem]) -> Written:
        """`unknown` are the problems of the facts that were left out of the draft."""
        return Written(self.text, unknown + self.problems, [] if unknown else self.passed[1:], self.in_groups)

    def offer(self, text: str, problems: list[Problem]) -> None:
        if not problems and text not in self.passed:
            self.passed.append(text)
        if not self.text or len(problems) < len(self.problems):
            self.text, self.problems = text, problems


@dataclass
class Writer(ABC):
    generator: Network[Any]
    longest_text: int
    search: SearchSettings
    slots: SlotVocabulary
    style: Style
    fluency: Fluency
    batch_size: int

    def __post_init__(self) -> None:
        self._network = SlotConstraints(self.generator, self.slots.in_text, self.slots.repeatable)
        self._bounds = Bounds(self.longest_text, self.slots.never_in_text)

    @abstractmethod
    def problems(self, records: Sequence[Record], texts: Sequence[str]) -> list[list[Problem]]: ...

    @abstractmethod
    def halves(self, record: Record) -> list[Record]:
        """Two smaller records that say it all between them, or none."""

    @abstractmethod
    def plainest(self, record: Record) -> str | None:
        """Any text that a record with no halves may have without the generator."""

    def write(self, records: Sequence[Record], wanted: int = 1) -> list[Draft]:
        """Up to `wanted` texts that pass for each record: greedily, from a beam, from samples, then in groups."""
        drafts = [Draft(record) for record in records]
        fitting = [draft for draft in drafts if draft.record and self.slots.fits(draft.record)]
        searches = () if self.search.temperature else ((self._greedy, 1), (self._beam, self.search.beam))
        for find, width in (*searches, (self._samples, self.search.samples + 2 * wanted)):
            unfinished = [draft for draft in fitting if len(draft.passed) < wanted]
            sources = [tuple(self.slots.encode_record(draft.record)) for draft in unfinished]
            distinct = sorted(set(sources), key=lambda source: (len(source), source))
            found: dict[Source, list[Candidate]] = {}
            size = math.ceil(min(self.batch_size, _MOST_ROWS / width))
            for start in range(0, len(distinct), size):
                batch = distinct[start : start + size]
                found.update(zip(batch, find(batch, wanted), strict=True))
            self._try_in_turn(unfinished, [found[source] for source in sources], wanted)
        self._write_in_groups([draft for draft in drafts if draft.record and not draft.passed])
        return drafts

    def _greedy(self, sources: list[Source], _: int) -> list[list[Candidate]]:
        """A text with no slip needs no rival."""
        found = self._candidates(greedy(self._network, Tokens.of(sources, self._network.device), self._bounds))
        return [[] if self.fluency.slips(one.template) else [one] for one in found]

    def _beam(self, sources: list[Source], _: int) -> list[list[Candidate]]:
        source = Tokens.of(sources, self._network.device)
        found = beam_search(self._network, source, self._bounds, self.search.beam, self.search.length_penalty)
        return list(map(self._rank, found))

    def _samples(self, sources: list[Source], wanted: int) -> list[list[Candidate]]:
        count, search = self.search.samples + 2 * wanted, self.search
        source = Tokens.of([ids for ids in sources for _ in range(count)], self._network.device)
        seeds = [[search.seed, number, *ids] for ids in sources for number in range(count)]
        found = sample(self._network, source, self._bounds, seeds, search.temperature or _TEMPERATURE)
        return [self._rank(found[start : start + count]) for start in range(0, len(found), count)]

    def _candidates(self, hypotheses: list[Hypothesis]) -> list[Candidate]:
        return [Candidate(self.slots.decode_template(found.ids), found) for found in hypotheses]

    def _rank(self, hypotheses: list[Hypothesis]) -> list[Candidate]:
        """The likeliest and most fluent first, unless the user asked for samples."""
        candidates = self._candidates(hypotheses)
        return candidates if self.search.temperature else sorted(candidates, key=self._merit, reverse=True)

    def _merit(self, candidate: Candidate) -> tuple[bool, float]:
        template, found = candidate
        cost = _SLIP * self.fluency.slips(template) - found.log_probability
        return not candidate.truncated, -cost / len(found.ids) ** self.search.length_penalty

    def _try_in_turn(self, drafts: list[Draft], candidates: list[list[Candidate]], wanted: int) -> None:
        for rank in range(max(map(len, candidates), default=0)):
            offers = [
                (draft, text, found[rank].truncated)
                for draft, found in zip(drafts, candidates, strict=True)
                if rank < len(found)
                and len(draft.passed) < wanted
                and (text := fill(found[rank].template, self.slots.slot_values(draft.record), self.style))
            ]
            if offers:
                self._judge(offers)

    def _judge(self, offers: list[tuple[Draft, str, bool]]) -> None:
        found = self.problems([draft.record for draft, _, _ in offers], [text for _, text, _ in offers])
        for (draft, text, truncated), problems in zip(offers, found, strict=True):
            if truncated:
                problems.append(Problem(kind="truncated", limit=self.longest_text))
            draft.offer(text, problems)

    def _write_in_groups(self, drafts: list[Draft]) -> None:
        halves = [self.halves(draft.record) for draft in drafts]
        parts = iter(self.write([half for pair in halves for half in pair]) if any(halves) else ())
        offers = []
        for draft, pair in zip(drafts, halves, strict=True):
            if pair:
                own = [next(parts) for _ in pair]
                text = " ".join(half.text for half in own if half.text)
                offers.append((draft, text, any(half.truncated for half in own)))
            elif plainest := self.plainest(draft.record):
                offers.append((draft, plainest, False))
        trials = [Draft(draft.record) for draft, _, _ in offers]
        self._judge([(trial, text, truncated) for trial, (_, text, truncated) in zip(trials, offers, strict=True)])
        for trial, (draft, text, _) in zip(trials, offers, strict=True):
            if trial.passed or not draft.text:  # such a text reads worse, so nothing less makes up for it
                draft.offer(text, trial.problems)
                draft.in_groups = True
