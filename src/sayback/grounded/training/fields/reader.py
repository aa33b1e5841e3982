"""The evidence reader's training losses, and the labelled texts that they are computed on."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

import torch
from torch import Tensor, nn

from sayback.grounded.fields.questions import Questions
from sayback.grounded.fields.reader import EvidenceReader
from sayback.grounded.training.fields.alterations import Alterations, Labelled
from sayback.grounded.training.fields.anchors import Labels
from sayback.grounded.training.fields.distant import DistantLabels
from sayback.grounded.training.fields.mentions import Mentioned
from sayback.networks.interface import Tokens
from sayback.records import ACT, Record
from sayback.records.schema import Field, to_state, worded_facts
from sayback.settings import TrainingSettings
from sayback.text.words import keys_of
from sayback.training.batches import Batches
from sayback.training.stage import Loss, Stage, step_stream

READER_TRAINING = TrainingSettings(learning_rate=0.006, average=0.97, validate_every=250)

T = TypeVar("T")

_FAIR_SHARE = 0.06  # each field and fact is oversampled towards this share of the texts
_MOST_REPEATS = 12
_MOST_WORDS = 30_000
_MOST_SPELLINGS = 5000
_ANYWHERE = -1
_NOISE = 0.1  # the assumed probability that a pair's text omits a fact, or adds one


class ReaderTraining:
    """Labels the pairs and the unpaired `texts`, and builds an untrained `reader` and the stage that trains it."""

    def __init__(
        self,
        schema: dict[str, Field],
        pairs: Sequence[tuple[Record, str]],
        records: Sequence[Record],
        texts: Sequence[str],
        seed: int,
    ) -> None:
        pairs = [(to_state(record, schema), text) for record, text in pairs]
        records = [to_state(record, schema) for record in records]
        labels = DistantLabels(schema, pairs, records, texts, seed)
        self.anchors = labels.anchors
        self._paired = [part for text in labels.mentioned[: len(labels.pairs)] for part in text.passages()]
        unpaired = map(labels.gazetteer.with_everyday_names, labels.mentioned[len(labels.pairs) :])
        self._passages = self._paired + [part for text in unpaired for part in text.passages()]

        written, masked = (text.words for text in labels.mentioned), (text.words for text in labels.seen)
        counts = Counter(word.key for words in chain(written, masked) for word in words)
        frequent = [key for key, count in counts.most_common(_MOST_WORDS) if count > 2]
        of_values = [key for fact in worded_facts(schema) for key in keys_of(fact.value)]
        spellings = islice(labels.gazetteer.spellings.items(), _MOST_SPELLINGS)
        self.reader = EvidenceReader(
            schema,
            list(dict.fromkeys(frequent + of_values)),
            {" ".join(keys): value for keys, value in spellings},
            questions := Questions.learn(records),
            whole_up_to=max(len(text.words) for text in self._passages),
        )
        self._alterations = Alterations(self.reader, self.anchors)

        self._from_pairs = [
            Labelled(text.words, self._pair_labels(text.record))
            for text in labels.seen
            if text.record is not None and not any(f.field == ACT and f.value in questions.acts for f in text.record)
        ]
        self._with_acts = [
            Labelled(text.words, {act: _ANYWHERE}) for text, act in zip(labels.seen, labels.acts, strict=True) if act
        ]
        self._from_anchors = [
            Labelled(words, self.anchors.labels(words)) for words in map(Mentioned.masked, self._passages)
        ]

    def _pair_labels(self, record: Record) -> Labels:
        """Labels from a pair's record. Its optional facts are unlabelled, since the text may or may not state them."""
        unsure = {fact for fact in record if not self.reader.schema[fact.field].must_state(fact.value)}
        return {fact: _ANYWHERE if fact in record.facts else None for fact in self.reader.labels if fact not in unsure}

    def stage(self) -> Stage:
        def batches(examples: list[Any], size: int) -> Batches[Any]:
            return Batches(examples, lambda example: (len(example.words),), size, 60 * size)

        tagged = _balanced(self._passages, lambda text: {mention.field for mention in text.mentions if mention.field})
        losses = [
            Loss("spans", 1, self._span_losses, batches(tagged, 32), batches(self._passages[-200:], 64)),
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
        stream = step_stream()
        words, tags = map(list, zip(*(self._alterations.tagged(text, stream) for text in batch), strict=True))
        if stream.random() < 0.25:  # concatenate texts, so that the tagger cannot rely on a value's position
            words, tags = ([list(chain(*rows[i : i + 2])) for i in range(0, len(rows), 2)] for rows in (words, tags))
        tokens = self.reader.tokens(words, "shape")
        targets = Tokens.of(tags, tokens.ids.device).ids[tokens.mask]
        return nn.functional.cross_entropy(self.reader.tagger(tokens)[tokens.mask], targets, reduction="none")

    def _anchor_losses(self, batch: list[Labelled]) -> Tensor:
        stream = step_stream()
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
        """Binary cross-entropy for each labelled fact, allowing for a share `noise` of wrong labels.

        A fact's logit is that of the window on its anchor or, if it has no anchor, the maximum over all windows.
        """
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


def _balanced(texts: list[T], kinds: Callable[[T], set[Any]]) -> list[T]:
    """Oversample the texts that have a rare field or fact, so that most batches include one."""
    found = list(map(kinds, texts))
    counts = Counter(kind for own in found for kind in own)
    repeats = {kind: min(_MOST_REPEATS, math.ceil(_FAIR_SHARE * len(texts) / count)) for kind, count in counts.items()}
    return [
        text
        for text, own in zip(texts, found, strict=True)
        for _ in range(max(map(repeats.__getitem__, own), default=1))
    ]
