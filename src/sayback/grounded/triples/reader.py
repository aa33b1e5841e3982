"""The triple reader: a parser that extracts each triple from two entity mentions and their context."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sayback.checking.parser import Reading
from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence
from sayback.grounded.fields.networks import Tagger
from sayback.grounded.reading import UNKNOWN, batches, refuse
from sayback.grounded.triples.knowledge import Knowledge, own_words
from sayback.grounded.triples.lexicon import TripleLexicon
from sayback.grounded.triples.networks import TURNS, RelationScorer
from sayback.networks.interface import Tokens
from sayback.records import Fact, Record
from sayback.records.triples import Groups
from sayback.text.english import share_a_stem
from sayback.text.entities import SHORTENED, EntityMention, find_entities, is_lower, literals
from sayback.text.sentences import sentences
from sayback.text.words import DIGITS, MASK, NAME, Span, Word, collapse, split_words

OUTSIDE, FIRST, FURTHER = range(3)  # BIO tags: O, B and I

STATED = 0.2  # the least probability of a parsed triple: fields such as "city" and "location" share their wordings
LEAST_EXTRA_PROBABILITY = 0.9  # the least probability of a triple that is not needed to connect the entities
_REACH = 10  # a mention is paired with this many on each side, and with the text's first mention


@dataclass
class MaskedText:
    """A text in which each mention is one masked word."""

    text: str
    words: list[Word]
    entities: dict[int, str]  # by word index
    _sentences: list[int] = field(default_factory=list)

    @classmethod
    def of(cls, text: str, words: list[Word], mentions: Sequence[EntityMention]) -> "MaskedText":
        masked = collapse(words, ((span, NAME) for span, _ in mentions))
        places = (at for at, word in enumerate(masked) if word.shape == MASK)
        numbers = [number for number, span in enumerate(sentences(masked)) for _ in range(*span)]
        return cls(text, masked, dict(zip(places, (entity for _, entity in sorted(mentions)), strict=True)), numbers)

    def pairs(self) -> Iterator[tuple[int, int, int]]:
        """The candidate pairs, as (subject's word index, value's word index, layout).

        The layout is an id for how many sentences and mentions apart the two are, and in which order.
        """
        places = list(self.entities)
        for number, subject in enumerate(places):
            near = range(max(1, number - _REACH), min(len(places), number + _REACH + 1) if number else len(places))
            for other in (0, *near):
                if self.entities[value := places[other]] != self.entities[subject]:
                    apart = min(2, abs(self._sentences[subject] - self._sentences[value]))
                    yield subject, value, 16 * apart + 6 + max(-6, min(6, other - number))

    def with_words(self, span: Span, others: Sequence[Word]) -> "MaskedText":
        """A copy with `others` in place of `span`, which must lie within one sentence and contain no mention."""
        shift, numbers = len(others) - (span.last - span.first), self._sentences
        return MaskedText(
            self.text,
            [*self.words[: span.first], *others, *self.words[span.last :]],
            {at + shift * (at >= span.last): entity for at, entity in self.entities.items()},
            numbers[: span.first] + [numbers[span.first]] * len(others) + numbers[span.last :],
        )


class Finding(NamedTuple):
    probability: float
    at: int  # the value's word index


Findings = dict[Fact, Finding]  # the triples whose probability is at least `STATED`


@dataclass
class TripleReader:
    knowledge: Knowledge
    vocabulary: list[str]
    lexicon: TripleLexicon = field(default_factory=TripleLexicon)

    def __post_init__(self) -> None:
        # The first label and the second word are unused: stored weights have a row for each.
        self.labels = ["", *self.knowledge.fields]
        self._ids = {key: number for number, key in enumerate([NAME, "", *self.vocabulary], UNKNOWN + 1)}
        self.tagger = Tagger(len(self._ids) + 2, FURTHER + 1)
        self.scorer = RelationScorer(len(self._ids) + 2, len(self.labels))
        self.networks = nn.ModuleDict({"tagger": self.tagger, "scorer": self.scorer}).eval()

    def ids(self, words: Sequence[Word]) -> list[int]:
        return [self._ids.get(word.key, UNKNOWN) for word in words]

    def tagger_input(self, texts: Sequence[Sequence[Word]]) -> Tokens:
        return self._tokens(texts, shape=[[word.shape for word in words] for words in texts])

    def scorer_input(self, masked_texts: Sequence[MaskedText]) -> tuple[Tokens, list[tuple[int, int, int, int]]]:
        kinds, turns = (
            [[0] * len(masked.words) for masked in masked_texts],
            [[0] * len(masked.words) for masked in masked_texts],
        )
        for row, masked in enumerate(masked_texts):
            seen: dict[str, tuple[int, int]] = {}
            for at, entity in masked.entities.items():
                if entity not in seen:
                    seen[entity] = self._ids.get(self.knowledge.kind(entity), 0), min(len(seen) + 1, TURNS)
                kinds[row][at], turns[row][at] = seen[entity]
        pairs = [(row, *pair) for row, masked in enumerate(masked_texts) for pair in masked.pairs()]
        return self._tokens([masked.words for masked in masked_texts], kind=kinds, turn=turns), pairs

    def _tokens(self, texts: Sequence[Sequence[Word]], **features: list[list[int]]) -> Tokens:
        return Tokens.of(list(map(self.ids, texts)), self.tagger.output.weight.device, **features)

    def read(self, texts: Sequence[str], batch_size: int) -> list[Reading]:
        masked_texts = self.mask(texts, batch_size)
        return [self._reading(*each) for each in zip(masked_texts, self.score(masked_texts, batch_size), strict=True)]

    @torch.inference_mode()
    def mask(self, texts: Sequence[str], batch_size: int, expected: Sequence[Record] | None = None) -> list[MaskedText]:
        """Find and mask the mentions in each text. The entities of its `expected` record, if any, take priority."""
        split = list(map(split_words, texts))
        masked_texts = [MaskedText(text, words, {}) for text, words in zip(texts, split, strict=True)]
        for batch in batches([0 if refuse(words) else len(words) for words in split], batch_size):
            rows = self.tagger(self.tagger_input([split[number] for number in batch])).argmax(dim=-1).tolist()
            for number, tags in zip(batch, rows, strict=True):
                text, words = texts[number], split[number]
                mentions = self._mentions(text, words, tags[: len(words)])
                if expected:
                    mentions = _with_expected(text, words, mentions, expected[number])
                masked_texts[number] = MaskedText.of(text, words, mentions)
        return masked_texts

    @torch.inference_mode()
    def score(self, masked_texts: Sequence[MaskedText], batch_size: int) -> list[Findings]:
        """For each masked text, the triples that its pairs of mentions state."""
        findings: list[Findings] = [{} for _ in masked_texts]
        for batch in batches(
            [len(s.words) if len({*s.entities.values()}) > 1 else 0 for s in masked_texts], batch_size
        ):
            words, pairs = self.scorer_input([masked_texts[number] for number in batch])
            chances = probabilities(self.scorer(words, words.ids.new_tensor(pairs)))[:, :-1]  # [P, L]
            passing = chances >= STATED
            for (pair, label), chance in zip(passing.nonzero().tolist(), chances[passing].tolist(), strict=True):
                row, subject, value, _ = pairs[pair]
                entities, found = masked_texts[batch[row]].entities, findings[batch[row]]
                fact = Fact(self.labels[label], entities[value], entities[subject])
                found[fact] = max(Finding(chance, value), found.get(fact, Finding(0, 0)))
        return findings

    def facts(self, findings: Findings) -> list[Fact]:
        """Choose a maximum spanning forest of the findings, plus any triple from training that is found surely.

        A triple that the training records have outranks any other.
        """

        def merit(fact: Fact) -> float:
            return findings[fact].probability + (fact.field in self.knowledge.links.get((fact.subject, fact.value), ()))

        groups = Groups()
        ranked = sorted((fact for fact in findings if fact.field), key=merit, reverse=True)
        chosen = [fact for fact in ranked if groups.join(fact) or merit(fact) > 1 + LEAST_EXTRA_PROBABILITY]
        first = {fact.subject: min(findings[f].at for f in chosen if f.subject == fact.subject) for fact in chosen}
        return sorted(chosen, key=lambda fact: max(findings[fact].at, first[fact.subject]))

    def unsupported(self, masked: MaskedText, facts: Sequence[Fact]) -> list[Problem]:
        """The mentions and the words that none of these facts explains."""
        entities = {entity for fact in facts for entity in (fact.subject, fact.value)}
        idle = {at for at, entity in masked.entities.items() if entity not in entities}
        spans: list[list[int]] = []
        for at in sorted(idle | self.lexicon.unexplained(masked.words, {fact.field for fact in facts})):
            if spans and spans[-1][1] == at - 1:
                spans[-1][1] = at
            else:
                spans.append([at, at])
        ends = ((masked.words[first].start, masked.words[last].end) for first, last in spans)
        return [Problem(kind="unsupported", found=masked.text[start:end], start=start, end=end) for start, end in ends]

    def _reading(self, masked: MaskedText, findings: Findings) -> Reading:
        if refusal := refuse(masked.words):
            return Reading(Record(), (refusal,))
        facts = self.facts(findings)
        words = (masked.words[findings[fact].at] for fact in facts)
        evidence = (
            Evidence(subject=fact.subject, field=fact.field, value=fact.value, start=word.start, end=word.end)
            for fact, word in zip(facts, words, strict=True)
        )
        return Reading(Record(tuple(facts)), tuple(self.unsupported(masked, facts)), tuple(evidence))

    def _mentions(self, text: str, words: list[Word], tags: list[int]) -> list[EntityMention]:
        """The mentions that the tagger finds. Known entities replace a span if they cover all its names and numbers."""
        hits = [hit for hit in self.knowledge.entities.find(text, words) if any(tags[slice(*hit.span)])]
        dates = {span: key for span, key, _ in literals(text, words) if isinstance(key, str)}
        covered = {index for hit in hits for index in range(*hit.span)}
        new = [span for span in dates if not covered.issuperset(range(*span))]
        for span in _tagged(tags):
            rest = [words[index] for index in range(*span) if index not in covered]
            is_new = len(rest) == span.last - span.first or any(w.is_capitalised or w.shape == DIGITS for w in rest)
            if is_new and not any(_overlap(span, other) for other in new):
                new.append(span)
        hits = [hit for hit in hits if not any(_overlap(hit.span, span) for span in new)]
        known = self.knowledge.choose(hits)
        named = {entity for _, entity in known}
        # "Albany" is resolved to "Albany, Oregon" only if the text mentions an entity linked to that one.
        guessed = [
            span
            for (span, entity), hit in zip(known, hits, strict=True)
            if hit.entities[entity] == SHORTENED and not any(self.knowledge.are_linked(entity, e) for e in named)
        ]
        known, new = [mention for mention in known if mention.span not in guessed], new + guessed
        spelled = {span: span.spelling(text, words) for span in new}
        return known + [EntityMention(span, dates.get(span, spelled[span])) for span in new]


def probabilities(logits: Tensor) -> Tensor:
    """From logits [P, L] to probabilities [P, L + 1]. The last column is for no relation."""
    return nn.functional.pad(logits, (0, 1)).softmax(dim=-1)


def _with_expected(text: str, words: list[Word], others: list[EntityMention], record: Record) -> list[EntityMention]:
    mentions = find_entities(text, words, record.strings())
    taken = {index for span, _ in mentions for index in range(*span)}
    own = {word for fact in record for word in own_words(fact.field)}
    return mentions + [
        other
        for other in others
        if taken.isdisjoint(range(*other.span))
        and not is_lower(words, other.span)
        and not all(any(share_a_stem(word.key, key) for key in own) for word in words[slice(*other.span)])
    ]


def _tagged(tags: list[int]) -> list[Span]:
    spans: list[Span] = []
    for index, tag in enumerate(tags):
        if tag == FURTHER and spans and spans[-1].last == index:
            spans[-1] = Span(spans[-1].first, index + 1)
        elif tag != OUTSIDE:
            spans.append(Span(index, index + 1))
    return spans


def _overlap(first: Span, second: Span) -> bool:
    return first.first < second.last and second.first < first.last
