"""The evidence reader: a parser that ties each fact to a span of the text."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import torch
from torch import nn

from sayback.checking.parser import Reading
from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence
from sayback.grounded.fields.lexicon import Detection, Lexicon, Scan
from sayback.grounded.fields.networks import WINDOW, ActScorer, Tagger, WindowScorer
from sayback.grounded.fields.numbers import find_numbers, worded_with_digits
from sayback.grounded.fields.questions import Questions
from sayback.grounded.reading import UNKNOWN, batches, refuse
from sayback.networks.interface import Tokens
from sayback.records import ACT, Fact, Record
from sayback.records.schema import Field, fold, worded_facts
from sayback.text.numbers import parse_quantity
from sayback.text.phrases import Phrases, is_mention, stands_alone
from sayback.text.sentences import SHORT_TEXT, passages
from sayback.text.words import DIGITS, MASK, NAME, NUMBER, Span, Word, collapse, keys_of, negation, split_words

OUTSIDE = 0  # the BIO tag O. A field's B tag is `first_tag`, and its I tag is the next number
_STATED = 0.0  # a logit: a fact is detected if the ensemble's mean exceeds it, and is sure if every member does
_DOUBTED = -0.7  # a logit (a probability of about 1/3): an unsure fact is a doubt if any member exceeds it


@dataclass
class EvidenceReader:
    schema: dict[str, Field]
    vocabulary: list[str]
    spellings: dict[str, str]  # from the words of a known open value, joined by spaces, to that value
    questions: Questions
    lexicon: Lexicon = field(default_factory=Lexicon)
    whole_up_to: int = SHORT_TEXT  # words in the longest training passage. A longer text is tagged by sentence

    def __post_init__(self) -> None:
        self.copied = [name for name, about in self.schema.items() if about.is_copied]
        self._lists = frozenset(name for name, about in self.schema.items() if about.is_list)
        self.labels = [fact for fact in worded_facts(self.schema) if fact.field != ACT]
        self.labels = [fact for fact in self.labels if fact.value or fact.field not in self.questions.fields]
        self.acts = [fact for fact in worded_facts(self.schema) if fact.field == ACT]
        self._ids = {key: number for number, key in enumerate(self.vocabulary, UNKNOWN + 1)}
        self._known = Phrases({tuple(keys.split()): NAME for keys in self.spellings if " " in keys})
        self.known_values = frozenset(self.spellings.values())
        self.tagger = Tagger(len(self._ids) + 2, 1 + 2 * len(self.copied))
        self.scorer = WindowScorer(len(self._ids) + 2, len(self.labels))
        self.act_scorer = ActScorer(len(self.acts))
        self.networks = nn.ModuleDict({"tagger": self.tagger, "scorer": self.scorer, "acts": self.act_scorer}).eval()

    @cached_property
    def _with_digits(self) -> Phrases[None]:
        """Made on first use, as it loads the table of units, which most of `generate` never needs."""
        return worded_with_digits(self.schema)

    def first_tag(self, name: str) -> int:
        return 1 + 2 * self.copied.index(name)

    def tokens(self, texts: Sequence[Sequence[Word]], feature: str) -> Tokens:
        """The networks' input for these texts, with one `feature` for each word: "shape" or "negation"."""
        device = self.tagger.output.weight.device
        ids = [[self._ids.get(word.key, UNKNOWN) for word in text] for text in texts]
        values = [[word.shape for word in text] if feature == "shape" else negation(text) for text in texts]
        return Tokens.of(ids, device, **{feature: values})

    def read(self, texts: Sequence[str], batch_size: int, expected: Sequence[Record] | None = None) -> list[Reading]:
        """Parse each text. The open values of its `expected` record are matched too, but their fields are tagged."""
        return [
            self.reading(text, scan) for text, scan in zip(texts, self.scan(texts, batch_size, expected), strict=True)
        ]

    def reading(self, text: str, scan: Scan, *, with_scores: bool = False) -> Reading:
        """Turn a scan into a record, with its evidence and a problem for each unexplained span."""
        words = scan.words
        if refusal := refuse(words):
            return Reading(Record(), (refusal,))
        wordings = [
            Span(0, len(words)) if detection.fact.field == ACT else self.lexicon.wording(scan, detection)
            for detection in scan.detections
        ]
        evidence = [
            Evidence(
                field=fact.field,
                value=fact.value,
                start=words[first].start,
                end=words[last - 1].end,
                score=round(score, 3) if with_scores else None,
            )
            for (fact, _, _, score), (first, last) in zip(scan.detections, wordings, strict=True)
        ]
        spans = self.lexicon.unexplained(scan, wordings)
        unexplained = [(words[first].start, words[last - 1].end) for first, last in spans]
        problems = [
            Problem(kind="unsupported", found=text[start:end], start=start, end=end) for start, end in unexplained
        ]
        facts = dict.fromkeys(detection.fact for detection in scan.detections)
        return Reading(Record(tuple(facts)), tuple(problems), tuple(evidence), self._lists)

    @torch.inference_mode()
    def scan(self, texts: Sequence[str], batch_size: int, expected: Sequence[Record] | None = None) -> list[Scan]:
        """Run the networks on each text to detect its facts. `expected` is as for `read`."""
        scans = [Scan(split_words(text), [], []) for text in texts]
        for batch in batches([0 if refuse(scan.words) else len(scan.words) for scan in scans], batch_size):
            records = [expected[number] if expected else Record() for number in batch]
            masked = [self._mask(texts[n], scans[n].words, record) for n, record in zip(batch, records, strict=True)]
            for number, words, tags, record in zip(batch, masked, self._tag(masked), records, strict=True):
                scans[number] = self._copied_values(texts[number], scans[number].words, words, *tags, record)
            if self.labels:
                self._add_worded_facts([scans[number] for number in batch])
            if self.acts:
                self._add_acts([scans[number] for number in batch])
        return list(map(self.lexicon.without_refuted, scans))

    def _tag(self, texts: list[list[Word]]) -> list[tuple[list[int], list[float]]]:
        """For each text, the likeliest tag of each word, and the probabilities of those tags."""
        spans = [passages(words, self.whole_up_to) for words in texts]
        parts = [words[first:last] for words, own in zip(texts, spans, strict=True) for first, last in own]
        owners = [number for number, own in enumerate(spans) for _ in own]
        lengths = list(map(len, parts))
        rows: dict[int, tuple[list[int], list[float]]] = {}
        for batch in batches(lengths, len(parts)):
            best = self.tagger(self.tokens([parts[number] for number in batch], "shape")).softmax(dim=-1).max(dim=-1)
            rows |= zip(batch, zip(best.indices.tolist(), best.values.tolist(), strict=True), strict=True)
        tagged: list[tuple[list[int], list[float]]] = [([], []) for _ in texts]
        for number, (owner, length) in enumerate(zip(owners, lengths, strict=True)):
            tagged[owner][0].extend(rows[number][0][:length])
            tagged[owner][1].extend(rows[number][1][:length])
        return tagged

    def _mask(self, text: str, words: list[Word], expected: Record) -> list[Word]:
        masks = {fact.value: NAME for fact in expected if self.schema[fact.field].kind == "open"}
        masks |= {
            fact.value: NUMBER  # a value such as 07:30, in a field that otherwise holds quantities
            for fact in expected
            if self.schema[fact.field].kind == "number" and not parse_quantity(fact.value)
        }
        values = {keys_of(value): value for value in masks}
        found = [hit for hit in Phrases(values).find([word.key for word in words]) if is_mention(words, *hit)]
        exact = [(span, value) for span, value in found if span.spelling(text, words) == value]
        # A film called "It" is not each "it" in its text.
        spelled = {value for _, value in exact}
        kept = set(exact) | {(span, value) for span, value in found if value not in spelled}
        words = collapse(words, ((span, masks[value]) for span, value in kept))
        known = self._known.find([word.key for word in words])
        words = collapse(words, [(span, mask) for span, mask in known if stands_alone(words, span)])
        quantities = (parse_quantity(fact.value) for fact in expected if self.schema[fact.field].kind == "number")
        numbers = find_numbers(text, words, self.schema, (quantity.unit for quantity in quantities if quantity))
        worded = self._worded(words)
        return collapse(words, ((span, NUMBER) for span, _ in numbers if worded.isdisjoint(range(*span))))

    def _worded(self, words: list[Word]) -> set[int]:
        if all(word.shape != DIGITS for word in words):
            return set()
        return {index for span, _ in self._with_digits.find([word.key for word in words]) for index in range(*span)}

    def _copied_values(
        self, text: str, words: list[Word], masked: list[Word], tags: list[int], chances: list[float], expected: Record
    ) -> Scan:
        """A scan of just the copied values. A masked span that was tagged with no field is unmasked again."""
        firsts = {word.start: index for index, word in enumerate(words)}
        lasts = {word.end: index + 1 for index, word in enumerate(words)}
        masks, facts = [], {}
        for index in self._worded(masked):
            is_within_name = index and tags[index] == tags[index - 1] + tags[index - 1] % 2 != OUTSIDE
            tags[index] = tags[index] if is_within_name else OUTSIDE
        # A repeated name that the tagger left untagged takes the tag of its earlier mention.
        earlier: dict[str, int] = {}
        for index, word in enumerate(masked):
            if word.key == NAME:
                spelled = text[word.start : word.end]
                tags[index] = earlier[spelled] = tags[index] or earlier.get(spelled, OUTSIDE)
        for (first, last), name in self._tagged(masked, tags):
            span = Span(firsts[masked[first].start], lasts[masked[last - 1].end])
            value = span.spelling(text, words)
            if last - first == 1 and self.lexicon.is_common(masked[first].key) and masked[first].is_capitalised:
                continue  # an everyday word that begins a sentence
            if self.schema[name].kind == "open" and not any(fold(fact.value) == fold(value) for fact in expected):
                value = self.spellings.get(" ".join(keys_of(value)), value)
            masks.append((span, NAME if self.schema[name].kind == "open" else NUMBER))
            facts[masked[first].start] = Fact(name, value), min(chances[first:last])
        words = collapse(words, masks)
        found = ((at, *facts[word.start]) for at, word in enumerate(words) if word.shape == MASK)
        return Scan(words, [Detection(fact, at, True, score) for at, fact, score in found], [])

    def _tagged(self, words: list[Word], tags: list[int]) -> Iterator[tuple[Span, str]]:
        first = 0
        while first < len(words):
            last = first + 1
            if tags[first] != OUTSIDE:
                number = (tags[first] - 1) // 2
                # A masked name is a whole value: it is never joined to the word before or after it.
                while (
                    last < len(words)
                    and tags[last] == 2 + 2 * number
                    and NAME not in (words[first].key, words[last].key)
                ):
                    last += 1
                yield Span(first, last), self.copied[number]
            first = last

    def _add_worded_facts(self, scans: list[Scan]) -> None:
        logits = self.scorer(self.tokens([scan.words for scan in scans], "negation"))  # [B, M, L, S]
        # Ensemble members may peak at different windows of one phrase, so each is max-pooled over nearby windows.
        nearby = nn.functional.max_pool1d(logits.flatten(0, 1), WINDOW, 1, WINDOW // 2).view_as(logits)
        best = logits.amax(dim=1)  # [B, L, S]
        peaks = (best > _DOUBTED) & (best >= nn.functional.max_pool1d(best, 2 * WINDOW - 1, 1, WINDOW - 1))
        found = zip(nearby.mean(dim=1)[peaks].tolist(), nearby.amin(dim=1)[peaks].tolist(), strict=True)
        for (row, number, at), (mean, least) in zip(peaks.nonzero().tolist(), found, strict=True):
            if mean > _STATED:
                scans[row].detections.append(Detection(self.labels[number], at, False, 1 / (1 + math.exp(-mean))))
            if least <= _STATED:
                scans[row].doubts.append(at)
        for scan in scans:
            scan.detections.sort(key=lambda detection: detection.at)

    def _add_acts(self, scans: list[Scan]) -> None:
        chosen = self.act_scorer(self.tokens([scan.words for scan in scans], "shape")).softmax(dim=-1).max(dim=-1)
        for scan, number, score in zip(scans, chosen.indices.tolist(), chosen.values.tolist(), strict=True):
            scan.detections.insert(0, Detection(self.acts[number], 0, False, score))
            self.questions.apply(scan)
