"""The losses that teach the evidence reader, and the labelled texts that they are taken on."""

import math
import random
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, islice
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from sayback.networks.interface import Tokens
from sayback.reading.evidence import EvidenceReader
from sayback.reading.questions import Questions
from sayback.records import ACT, Fact, Record
from sayback.records.schema import Field, to_state, worded_facts
from sayback.tokens.words import (
    MASK,
    NUMBER,
    Word,
    keys_of,
    split_words,
)
from sayback.training.batches import Batches
from sayback.training.grounded.acts import label_acts
from sayback.training.grounded.alterations import Alterations, Labelled
from sayback.training.grounded.amounts import NumberCues
from sayback.training.grounded.anchors import Anchors, Labels
from sayback.training.grounded.mentions import Gazetteer, Mentioned
from sayback.training.grounded.signs import Seen
from sayback.training.settings import TrainingSettings
from sayback.training.stage import Loss, Stage

READER_TRAINING = TrainingSettings(learning_rate=0.006, average=0.97, validate_every=250)

T = TypeVar("T")

_FAIR_SHARE = 0.06  # of the texts, for each field and fact
_MOST_REPEATS = 12
_MOST_TEXTS = 8000  # more add time and teach the reader nothing
_MOST_CHARACTERS = 3_000_000  # in the pairs, and again in the loose texts
_MOST_WORDS = 30_000
_MOST_SPELLINGS = 5000
_ANYWHERE = -1
_NOISE = 0.1  # the chance that a pair's text leaves out a fact, or adds one


class ReaderTraining:
    def __init__(
        self,
        schema: dict[str, Field],
        pairs: Sequence[tuple[Record, str]],
        records: Sequence[Record],
        texts: Sequence[str],
        seed: int,
    ) -> None:
        pairs, texts = _enough([(to_state(record, schema), text) for record, text in pairs], texts, seed)
        records = [to_state(record, schema) for record in records]
        paired_words, loose_words = [split_words(text) for _, text in pairs], list(map(split_words, texts))
        gazetteer = Gazetteer(schema, records, paired_words + loose_words)
        self._paired = [gazetteer.in_pair(*pair, words) for pair, words in zip(pairs, paired_words, strict=True)]
        numbers = ((text.words, m) for text in self._paired for m in text.mentions if m.mask == NUMBER)
        cues = NumberCues((words, number.span, number.field) for words, number in numbers if number.field is not None)
        self._loose = [gazetteer.in_text(text, words, cues) for text, words in zip(texts, loose_words, strict=True)]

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
        frequent = [key for key, count in counts.most_common(_MOST_WORDS) if count > 2]
        of_values = [key for fact in worded_facts(schema) for key in keys_of(fact.value)]
        spellings = {" ".join(keys): value for keys, value in islice(gazetteer.spellings.items(), _MOST_SPELLINGS)}
        self._paired, self._loose = (
            [part for text in group for part in text.passages()] for group in (self._paired, self._loose)
        )
        questions, longest = Questions.learn(records), max(len(text.words) for text in self._paired + self._loose)
        vocabulary = list(dict.fromkeys(frequent + of_values))
        self.reader = EvidenceReader(schema, vocabulary, spellings, questions, whole_up_to=longest)
        self._alterations = Alterations(self.reader, self.anchors)

        self._from_pairs = [
            Labelled(words, self._pair_labels(record))
            for record, words in masked_pairs
            if not any(fact.field == ACT and fact.value in questions.acts for fact in record)
        ]
        self._with_acts = [Labelled(words, {act: _ANYWHERE}) for words, act in zip(masked, acts, strict=True) if act]
        self._from_anchors = [
            Labelled(words, self.anchors.labels(words)) for words in map(Mentioned.masked, self._paired + self._loose)
        ]

    def _pair_labels(self, record: Record) -> Labels:
        """Of an optional fact, a pair does not say whether its text has it."""
        unsure = {fact for fact in record if not self.reader.schema[fact.field].must_state(fact.value)}
        return {fact: _ANYWHERE if fact in record.facts else None for fact in self.reader.labels if fact not in unsure}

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
        return Stage("reader", tuple(loss for loss in losses if loss.train.examples))

    def _span_losses(self, batch: list[Mentioned]) -> Tensor:
        stream = _stream()
        words, tags = map(list, zip(*(self._alterations.tagged(text, stream) for text in batch), strict=True))
        if stream.random() < 0.25:  # texts run together, so that a value need not be where texts usually have it
            words, tags = ([list(chain(*rows[i : i + 2])) for i in range(0, len(rows), 2)] for rows in (words, tags))
        tokens = self.reader.tokens(words, "shape")
        targets = Tokens.of(tags, tokens.ids.device).ids[tokens.mask]
        return nn.functional.cross_entropy(self.reader.tagger(tokens)[tokens.mask], targets, reduction="none")

    def _anchor_losses(self, batch: list[Labelled]) -> Tensor:
        stream = _stream()
        share = 0.4 if self.reader.scorer.training else 0
        altered = [self._alterations.altered(text, stream) if stream.random() < share else text for text in batch]
        return self._label_losses(altered, 0)

    def _pair_losses(self, batch: list[Labelled]) -> Tensor:
        return self._label_losses(batch, _NOISE)

    def _act_losses(self, batch: list[Labelled]) -> Tensor:
        logits = self.reader.act_scorer(self.reader.tokens([text.words for text in batch], "shape"))
        acts = [self.reader.acts.index(fact) for text in batch for fact in text.labels]
        return nn.functional.cross_entropy(logits, torch.tensor(acts, device=logits.device), reduction="none")

    def _label_losses(self, batch: list[Labelled], noise: float) -> Tensor:
        """A text states a fact as surely as the window on its anchor does, or without an anchor its best window."""
        tokens = self.reader.tokens([text.words for text in batch], "negation")
        windows = self.reader.scorer(tokens)  # [B, M, L, S]
        places = [[text.labels.get(fact) for fact in self.reader.labels] for text in batch]
        filled = [[[_ANYWHERE if place is None else place for place in row]] for row in places]
        at = tokens.ids.new_tensor(filled)  # [B, 1, L]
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


def _enough(
    pairs: list[tuple[Record, str]], texts: Sequence[str], seed: int
) -> tuple[list[tuple[Record, str]], list[str]]:
    def within(texts: Sequence[str]) -> int:
        return max(1, min(_MOST_TEXTS, bisect(list(accumulate(map(len, texts))), _MOST_CHARACTERS)))

    stream = random.Random(seed)
    texts = stream.sample(texts, min(len(texts), _MOST_TEXTS))
    if (count := within([text for _, text in pairs])) < len(pairs):
        pairs = stream.sample(pairs, count)
    return pairs, texts[: within(texts)]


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
