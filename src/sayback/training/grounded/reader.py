"""The losses that teach the evidence reader, and the altered texts that keep it from guessing."""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import torch
from torch import Tensor, nn

from sayback.networks.interface import Tokens
from sayback.reading.evidence import OUTSIDE, EvidenceReader
from sayback.reading.questions import Questions
from sayback.records import ACT, Fact, Record
from sayback.records.schema import Field, worded_facts
from sayback.tokens.words import (
    CAPITAL,
    DIGITS,
    LOWER,
    MARK,
    MASK,
    NAME,
    NEGATORS,
    NUMBER,
    SHAPES,
    Word,
    keys_of,
    split_words,
)
from sayback.training.batches import Batches
from sayback.training.grounded.acts import label_acts
from sayback.training.grounded.anchors import Anchors, Labels
from sayback.training.grounded.mentions import Gazetteer, Mentioned
from sayback.training.grounded.signs import Seen
from sayback.training.settings import TrainingSettings
from sayback.training.stage import Loss, Stage

READER_TRAINING = TrainingSettings(learning_rate=0.006, average=0.97, validate_every=250)

T = TypeVar("T")

_FAIR_SHARE = 0.06
_MOST_REPEATS = 12
_MOST_TEXTS = 8000  # more add time and teach the reader nothing
_MOST_SPELLINGS = 5000
_UNLABELLED = -100  # cross_entropy's own mark for a target to skip
_ANYWHERE = -1
_JOINERS = ("A &", "A-", "A:", "A's", "A.", "A of", "A the", "A de")  # what may follow a word within a name
_NOISE = 0.1  # the chance that a pair's text leaves out a fact, or adds one


class Labelled(NamedTuple):
    words: list[Word]
    labels: Labels


class ReaderTraining:
    def __init__(
        self,
        schema: dict[str, Field],
        pairs: Sequence[tuple[Record, str]],
        records: Sequence[Record],
        texts: Sequence[str],
        seed: int,
    ) -> None:
        texts = random.Random(seed).sample(texts, min(len(texts), _MOST_TEXTS))
        paired_words, loose_words = [split_words(text) for _, text in pairs], list(map(split_words, texts))
        gazetteer = Gazetteer(schema, records, paired_words + loose_words)
        self._paired = [gazetteer.in_pair(*pair, words) for pair, words in zip(pairs, paired_words, strict=True)]
        self._loose = list(map(gazetteer.in_text, texts, loose_words))

        masked = [text.masked() for text in self._paired + self._loose]
        masked_pairs = [(record, words) for (record, _), words in zip(pairs, masked, strict=False)]
        self.anchors = Anchors(schema, masked_pairs, masked)
        known = [*(record for record, _ in pairs), *[None] * len(texts)]
        seen = list(map(self._seen, self._paired + self._loose, masked, known))
        every_act = [fact for fact in worded_facts(schema) if fact.field == ACT]
        acts = label_acts(every_act, records, seen) if every_act else [None] * len(seen)
        for text, act in zip(seen, acts, strict=True):
            text.stated.update([act] if act else [])
        self.anchors.refine(records, seen)

        counts = Counter(word.key for words in (*paired_words, *loose_words, *masked) for word in words)
        vocabulary = [key for key, count in counts.most_common(30_000) if count > 2]
        vocabulary = list(
            dict.fromkeys([*vocabulary, *(key for f in worded_facts(schema) for key in keys_of(f.value))])
        )
        spellings = list(gazetteer.spellings.items())[:_MOST_SPELLINGS]
        questions = Questions.learn(records)
        self.reader = EvidenceReader(
            schema, vocabulary, {" ".join(keys): value for keys, value in spellings}, questions
        )
        self._any_word = [key for key in vocabulary if key.isalpha()][:1000] or ["?"]
        self._negators = [key for key in vocabulary if key in NEGATORS][:3] or ["not"]

        self._from_pairs = [
            Labelled(words, {fact: _ANYWHERE if fact in record.facts else None for fact in self.reader.labels})
            for record, words in masked_pairs
            if not any(fact.field == ACT and fact.value in questions.acts for fact in record)
        ]
        self._with_acts = [Labelled(words, {act: _ANYWHERE}) for words, act in zip(masked, acts, strict=True) if act]
        self._has_numbers = any(field.kind == "number" for field in schema.values())
        self._from_anchors = [Labelled(words, self.anchors.labels(words)) for words in masked]

    def _seen(self, text: Mentioned, words: list[Word], record: Record | None) -> Seen:
        anchors = self.anchors.find(words)
        taken = {words[index].start for span, _ in anchors for index in range(*span)}
        names = [text.words[slice(*mention.span)] for mention in text.mentions]
        taken |= {word.start for name in names if len(name) > 1 for word in name}
        copied = (
            Fact(mention.field, " ".join(word.key for word in name))
            for mention, name in zip(text.mentions, names, strict=True)
            if mention.field
        )
        unanchored = [word._replace(shape=MASK) if word.start in taken else word for word in words]
        return Seen(words, unanchored, {*copied, *(fact for _, fact in anchors)}, record)

    def stage(self) -> Stage:
        def batches(examples: list[Any], size: int) -> Batches[Any]:
            return Batches(examples, lambda example: (len(example.words),), size, 60 * size)

        everything = self._paired + self._loose
        tagged = _balanced(everything, lambda text: {mention.field for mention in text.mentions if mention.field})
        losses = [
            Loss("spans", 1, self._span_losses, batches(tagged, 32), batches(everything[-200:], 64)),
            Loss("paired spans", 0.5, self._span_losses, batches(self._paired, 12)),
        ]
        if self.reader.labels:
            anchored = self._from_anchors
            balanced = _balanced(anchored, lambda text: {fact for fact, at in text.labels.items() if at is not None})
            losses += [
                Loss("anchors", 1, self._anchor_losses, batches(balanced, 48), batches(anchored[-200:], 64)),
                Loss("pairs", 0.3, self._pair_losses, batches(self._from_pairs, 16)),
            ]
        if self._with_acts:
            losses.append(Loss("acts", 1, self._act_losses, batches(self._with_acts, 32)))
        return Stage("reader", tuple(losses))

    def _span_losses(self, batch: list[Mentioned]) -> Tensor:
        stream = _stream()
        words, tags = map(list, zip(*(self._tagged(text, stream) for text in batch), strict=True))
        if stream.random() < 0.25:  # texts run together, so that a value need not be where texts usually have it
            words, tags = ([list(chain(*rows[i : i + 2])) for i in range(0, len(rows), 2)] for rows in (words, tags))
        tokens = self.reader.tokens(words, "shape")
        targets = Tokens.of(tags, tokens.ids.device).ids[tokens.mask]
        return nn.functional.cross_entropy(self.reader.tagger(tokens)[tokens.mask], targets, reduction="none")

    def _tagged(self, text: Mentioned, stream: random.Random) -> tuple[list[Word], list[int]]:
        """A value is by turns masked, swapped for one never seen, and left, so that its place must give it away."""
        words: list[Word] = []
        tags: list[int] = []
        position = 0
        for (first, last), mask, field in text.mentions:
            value, draw = text.words[first:last], stream.random()
            if mask != NAME or (draw < 0.3 and field is not None):
                value = [Word(mask, MASK, 0, 0)]
            elif draw < 0.7 and field:
                value = self._invented(value, stream)
            if self._has_numbers:  # the reader masks them before it knows that they are part of a name
                value = [Word(NUMBER, MASK, 0, 0) if word.shape == DIGITS else word for word in value]
            words += [*text.words[position:first], *value]
            tags += [OUTSIDE] * (first - position)
            if field:
                tags += [self.reader.first_tag(field) + (index > 0) for index in range(len(value))]
            else:
                tags += [_UNLABELLED if field is None else OUTSIDE] * len(value)
            position = last
        words += text.words[position:]
        tags += [OUTSIDE] * (len(text.words) - position)
        for index, tag in enumerate(tags):  # a word never seen is not for that reason a value
            if tag == OUTSIDE and words[index].shape == LOWER and stream.random() < 0.06:
                words[index] = Word(stream.choice(["", "", stream.choice(self._any_word)]), LOWER, 0, 0)
        return words, tags

    def _invented(self, value: list[Word], stream: random.Random) -> list[Word]:
        def word() -> Word:
            shape = stream.randrange(SHAPES - 2) if stream.random() < 0.05 else value[-1].shape
            known = shape in (LOWER, CAPITAL) and stream.random() < 0.4
            return Word(self._any_word[int(len(self._any_word) * stream.random() ** 2)] if known else "", shape, 0, 0)

        if stream.random() < 0.4:
            return [old if stream.random() < 0.5 or not old.is_capitalised else word() for old in value]
        words = [word() for _ in range(stream.choice([1, 1, 2, 2, 2, 3, 4]))]
        if value[-1].is_capitalised and len(words) > 1 and stream.random() < 0.25:
            place = stream.randrange(1, len(words))
            words[place:place] = split_words(stream.choice(_JOINERS))[1:]
        if value[-1].is_capitalised and stream.random() < 0.08:
            words.append(Word("", DIGITS, 0, 0))
        return words

    def _anchor_losses(self, batch: list[Labelled]) -> Tensor:
        stream = _stream()
        share = 0.4 if self.reader.scorer.training else 0
        return self._label_losses(
            [self._altered(text, stream) if stream.random() < share else text for text in batch], 0
        )

    def _pair_losses(self, batch: list[Labelled]) -> Tensor:
        return self._label_losses(batch, _NOISE)

    def _act_losses(self, batch: list[Labelled]) -> Tensor:
        logits = self.reader.act_scorer(self.reader.tokens([text.words for text in batch], "shape"))
        acts = [self.reader.acts.index(fact) for text in batch for fact in text.labels]
        return nn.functional.cross_entropy(logits, torch.tensor(acts, device=logits.device), reduction="none")

    def _altered(self, text: Labelled, stream: random.Random) -> Labelled:
        """A counter-example: the same text with one fact's evidence denied, spoiled, or swapped for another value."""
        if not (anchors := self.anchors.find(text.words)):
            return text
        (first, last), fact = stream.choice(anchors)
        words = list(text.words)
        draw = stream.random()
        if draw > 0.75 and tuple(word.key for word in words[first:last]) == keys_of(fact.value):
            words[first:last] = split_words(stream.choice(self.reader.schema[fact.field].values))
            return Labelled(words or text.words, self.anchors.labels(words or text.words))
        if draw < 0.25:
            back = stream.randrange(4) if self.reader.schema[fact.field].kind == "flag" else 0
            words.insert(max(0, first - back), Word(stream.choice(self._negators), LOWER, 0, 0))
            return Labelled(words, self.anchors.labels(words))
        spoiled = stream.choice([index for index in range(first, last) if words[index].shape != MARK])
        words[spoiled] = Word(stream.choice(["", stream.choice(self._any_word)]), LOWER, 0, 0)
        labels = self.anchors.labels(words)
        return Labelled(words, {other: None for other in self.reader.labels if other.field == fact.field} | labels)

    def _label_losses(self, batch: list[Labelled], noise: float) -> Tensor:
        """A text states a fact as surely as the window on its anchor does, or without an anchor its best window."""
        tokens = self.reader.tokens([text.words for text in batch], "negation")
        windows = self.reader.scorer(tokens)  # [B, M, L, S]
        places = [[text.labels.get(fact) for fact in self.reader.labels] for text in batch]
        at = tokens.ids.new_tensor([[_ANYWHERE if place is None else place for place in row] for row in places])[
            :, None
        ]
        anchored = windows.gather(3, at.clamp(min=0)[..., None].expand(-1, windows.shape[1], -1, -1))[..., 0]
        logits = torch.where(at == _ANYWHERE, windows.amax(dim=-1), anchored)  # [B, M, L]
        signs = [
            [0 if fact not in text.labels else -1 if text.labels[fact] is None else 1 for fact in self.reader.labels]
            for text in batch
        ]
        sign = logits.new_tensor(signs)[:, None]
        right = nn.functional.logsigmoid(sign * logits)
        losses = -(noise + (1 - noise) * right.exp()).log() if noise else -right
        return (losses * sign.abs()).sum(dim=-1).flatten()


def _balanced(texts: list[T], kinds: Callable[[T], set[Any]]) -> list[T]:
    """The texts, with those that have a rare field or fact several times, so that most batches have it."""
    found = list(map(kinds, texts))
    counts = Counter(kind for own in found for kind in own)
    repeats = {kind: min(_MOST_REPEATS, math.ceil(_FAIR_SHARE * len(texts) / count)) for kind, count in counts.items()}
    return [
        text
        for text, own in zip(texts, found, strict=True)
        for _ in range(max(map(repeats.__getitem__, own), default=1))
    ]


def _stream() -> random.Random:
    """Drawn from PyTorch's stream, which the loop seeds at each step."""
    return random.Random(int(torch.randint(2**62, ())))
