"""The generator's writers, cheapest first: greedy search, beam search, sampling, and writing a record in parts."""

import math
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

from sayback.checking.verdict import Checker
from sayback.grounded.fluency import Fluency
from sayback.grounded.wordings import Wordings, is_fragment, split_wordings
from sayback.networks.interface import Network, Tokens
from sayback.networks.search.beam import beam_search
from sayback.networks.search.slot_constraints import SlotConstraints
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.search.targets import Bounds, Hypothesis
from sayback.networks.search.unroll import greedy, sample
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.records import ACT, Record
from sayback.records.statements import Statements
from sayback.records.templates import Template, fill
from sayback.writing.loop import Attempt, Writer, write
from sayback.writing.plain import PLAIN

MODEL = "model"
MIXED = f"{MODEL}+{PLAIN}"

Source = tuple[int, ...]
T = TypeVar("T")

_MOST_ROWS = 512  # decoded at once; more only cause CPU cache misses
_TEMPERATURE = 0.8
# Penalties on a candidate's log-probability. Tuned on E2E's development set.
_UNSEEN_NGRAM = 0.8  # for each n-gram that no training text has
_UNJUDGED = 1.5  # for each wording that did not pass the judge in training


class Candidate(NamedTuple):
    template: Template
    hypothesis: Hypothesis
    unseen_ngrams: list[int]

    @property
    def truncated(self) -> bool:
        """Whether it hit the length limit, or lacks the final punctuation that every training text has."""
        return self.hypothesis.truncated or (self.template.literals[-1].rstrip() or "a")[-1].isalnum()


@dataclass
class Generator:
    """A generator network, with slot-constrained decoding and reranking of its candidates.

    `can_write` says whether a record can be written without splitting it. `wanted` is the number of verified texts to
    find for each record, and `variety` the number of top candidates that records rotate among.
    """

    network: Network[Any]
    longest_text: int
    slots: SlotVocabulary
    statements: Statements
    fluency: Fluency
    wordings: Wordings
    can_write: Callable[[Record], bool]
    search: SearchSettings
    batch_size: int
    wanted: int = 1
    variety: int = 1
    templates: dict[str, Template] = field(default_factory=dict)  # of the texts that it has proposed

    def __post_init__(self) -> None:
        self._network = SlotConstraints(self.network, self.slots.in_text, self.slots.repeatable)
        self.bounds = Bounds(self.longest_text, self.slots.never_in_text)

    def writers(self, first: Writer | None = None) -> list[Writer]:
        """The writers to try in turn. `first` takes the place of greedy search."""
        samples = _Searching(self, self.samples, self.search.samples + 2 * self.wanted)
        if self.search.temperature:
            return [samples]
        beam = _Searching(self, self.beam, self._width)
        first = first or _Searching(self, self._faultless_greedy, 1)
        return [beam, samples] if self.variety > 1 else [first, beam, samples]

    def search_each(
        self, records: Sequence[Record], find: Callable[[list[Source]], list[list[T]]], width: int
    ) -> list[list[T]]:
        """Run a search that decodes `width` rows a record. Records that differ only in copied values share one."""
        sources = [self.source(record) if self.can_write(record) else () for record in records]
        distinct = sorted(set(sources) - {()}, key=lambda source: (len(source), source))
        size = math.ceil(min(self.batch_size, _MOST_ROWS / width))
        found: dict[Source, list[T]] = {(): []}
        for start in range(0, len(distinct), size):
            batch = distinct[start : start + size]
            found.update(zip(batch, find(batch), strict=True))
        return [found[source] for source in sources]

    @property
    def _width(self) -> int:
        return max(self.search.beam, 2 * self.variety) if self.variety > 1 else self.search.beam

    def greedy(self, sources: list[Source]) -> list[list[Candidate]]:
        found = greedy(self._network, Tokens.of(sources, self._network.device), self.bounds)
        return [[self._candidate(one)] for one in found]

    def beam(self, sources: list[Source]) -> list[list[Candidate]]:
        source = Tokens.of(sources, self._network.device)
        found = beam_search(self._network, source, self.bounds, self._width, self.search.length_penalty)
        return list(map(self._ranked, found))

    def samples(self, sources: list[Source]) -> list[list[Candidate]]:
        count, search = self.search.samples + 2 * self.wanted, self.search
        source = Tokens.of([ids for ids in sources for _ in range(count)], self._network.device)
        seeds = [[search.seed, number, *ids] for ids in sources for number in range(count)]
        found = sample(self._network, source, self.bounds, seeds, search.temperature or _TEMPERATURE)
        return [self._ranked(found[start : start + count]) for start in range(0, len(found), count)]

    def source(self, record: Record) -> Source:
        return tuple(self.slots.encode_record(record))

    def text(self, template: Template, record: Record) -> str:
        text = fill(template, self.slots.slot_values(record), self.statements.style)
        self.templates[text] = template
        return text

    def rotated(self, candidates: list[Candidate], record: Record) -> list[Candidate]:
        """Rotate the best candidates by a hash of the record's values, so that a catalogue varies its wording."""
        if self.variety == 1 or not candidates:
            return candidates
        least = self._cost(candidates[0])
        best = [each for each in candidates if self._cost(each) <= least][: self.variety]
        first = zlib.crc32(ascii(sorted(record.strings())).encode()) % len(best)
        return [*best[first:], *best[:first], *(each for each in candidates if each not in best)]

    def _faultless_greedy(self, sources: list[Source]) -> list[list[Candidate]]:
        """The greedy candidate, but only if it has no penalty. There is then no need for beam search."""
        return [[] if self._cost(one) else [one] for (one,) in self.greedy(sources)]

    def _candidate(self, hypothesis: Hypothesis) -> Candidate:
        template = self.slots.decode_template(hypothesis.ids)
        return Candidate(template, hypothesis, self.fluency.unseen_ngrams(template))

    def _cost(self, candidate: Candidate) -> float:
        return _UNSEEN_NGRAM * sum(candidate.unseen_ngrams) + _UNJUDGED * self.wordings.unjudged(
            candidate.template, self.statements
        )

    def _ranked(self, hypotheses: list[Hypothesis]) -> list[Candidate]:
        """Rank by length-normalised log-probability minus penalties. With a user's temperature, keep the order."""

        def demerit(candidate: Candidate) -> float:
            found = candidate.hypothesis
            return (self._cost(candidate) - found.log_probability) / float(len(found.ids) ** self.search.length_penalty)

        candidates = list(map(self._candidate, hypotheses))
        return candidates if self.search.temperature else sorted(candidates, key=demerit)


@dataclass
class _Searching:
    generator: Generator
    find: Callable[[list[Source]], list[list[Candidate]]]
    width: int  # rows that are decoded for each record
    name: str = MODEL
    tries: int = 1

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[Iterator[str]]:
        return list(map(self._texts, self.generator.search_each(records, self.find, self.width), records))

    def _texts(self, candidates: list[Candidate], record: Record) -> Iterator[str]:
        """Fill the candidates' slots lazily, so that a text is built only if the earlier ones fail."""
        ordered = self.generator.rotated(candidates, record)
        return (self.generator.text(each.template, record) for each in ordered if self._is_sound(each, record))

    def _is_sound(self, candidate: Candidate, record: Record) -> bool:
        """Whether a candidate is complete, has no fragment, and stays close to the training texts' n-grams.

        Neither the reader nor the judge checks grammar, so unseen bigrams and trigrams are refused. Dialogue is more
        varied and the generator makes more errors in it, so there unseen 4-grams are refused too.
        """
        statements, template = self.generator.statements, candidate.template
        is_conversational = statements.is_conversational(record)
        if candidate.truncated or max(candidate.unseen_ngrams) > (0 if ACT in statements.schema else 1):
            return False
        return is_conversational or not any(is_fragment(each, statements) for each in split_wordings(template))


@dataclass
class PartsWriter:
    """Splits a record into `parts`, writes each, and joins the texts.

    Each part goes to the writers in `before`, then to this one again, and last to `plain`.
    """

    parts: Callable[[Record], list[Record]]
    before: Sequence[Writer]
    plain: Writer
    checker: Checker
    statements: Statements
    name: str = MODEL
    tries: int = 1
    mixed: set[str] = field(default_factory=set)  # the texts with a plain part

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        has_text = [any(not attempt.verdict.problems for attempt in own) for own in attempts]
        parts = [[] if done else self.parts(record) for record, done in zip(records, has_text, strict=True)]
        drafts = iter(write([part for own in parts for part in own], [*self.before, self, self.plain], self.checker))
        return [
            self._joined(record, [next(drafts).passed for _ in own]) for record, own in zip(records, parts, strict=True)
        ]

    def writer_of(self, attempt: Attempt) -> str:
        return MIXED if attempt.text in self.mixed else attempt.writer

    def _joined(self, record: Record, parts: list[list[Attempt]]) -> list[str]:
        writers = {self.writer_of(passed[0]) for passed in parts if passed}
        if not all(parts) or writers <= {PLAIN}:  # the plain writer does better with the whole record
            return []
        first, *later = (passed[0].text for passed in parts)
        shortened = (self._without_introduction(passed[0]) for passed in parts[1:])
        texts = [
            " ".join([first, *(self.statements.referring_back(text, record) for text in shortened)]),
            " ".join([first, *later]),
        ]
        if writers != {MODEL}:
            self.mixed.update(texts)
        return texts

    def _without_introduction(self, part: Attempt) -> str:
        """Drop a first sentence that only introduces the subject, since the first part has done that."""
        facts = [each.start for each in part.verdict.evidence if each.field != self.statements.learned.subject]
        named = max((each.end for each in part.verdict.evidence if each.start < min(facts, default=0)), default=0)
        end = part.text.find(". ", named, min(facts, default=0))
        return part.text[end + 2 :] if named and end >= 0 else part.text
