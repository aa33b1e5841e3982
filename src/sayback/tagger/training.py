"""The encoder's fine-tuning loss, with fresh data augmentation at each step."""

import random
from collections.abc import Iterator, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from sayback.records import Fact
from sayback.settings import TrainingSettings
from sayback.tagger.labels import TaggedText, longest_span
from sayback.tagger.network import EncoderNetwork
from sayback.tagger.spans import ranking_loss, span_scores
from sayback.tagger.words import Token, windows
from sayback.text.words import MARK, SENTENCE_ENDS, Span
from sayback.training.batches import Batches
from sayback.training.stage import Loss, Stage, step_stream

# Tuned on the training files of WDC-PAVE's offers. No early stopping: few pairs give no reliable development loss.
TAGGER_TRAINING = TrainingSettings(learning_rate=0.0003, clip=1.0, average=0.97, validate_every=10**9)
_BATCH_TOKENS = 320
_SWAPPED = 0.3  # the share of values that are swapped for another of their field
_LABELLED = 0.05  # the share of values that get a colon before them, as in "Color: Red"
_DIGITS = "123456789"
_COLON = Token(":", MARK, True, 0, 0)
_RENUMBERED = 0.3  # the share of values that get other digits
_HIDDEN = 0.1  # the share of words that are masked
_SKIPPED = 0.6  # the share of sentences without a value that are dropped


class TaggerTraining:
    def __init__(self, network: EncoderNetwork, texts: Sequence[TaggedText]) -> None:
        self._network, self._longest = network, longest_span(texts)
        self._texts = [part for text in texts for part in self._windows(text)]
        values = {fact: text.tokens[slice(*span)] for text in texts for span, fact in text.mentions}
        self._values = {name: [each for fact, each in values.items() if fact.field == name] for name in network.fields}

    def stage(self) -> Stage:
        def batches(texts: list[TaggedText]) -> Batches[TaggedText]:
            return Batches(texts, lambda text: (len(text.tokens),), len(texts), _BATCH_TOKENS)

        return Stage("tagger", (Loss("tags", 1, self._losses, batches(self._texts), batches(self._texts[:8])),))

    def _windows(self, text: TaggedText) -> Iterator[TaggedText]:
        for (first, last), _ in windows(self._network.sizes(text.tokens), self._network.window):
            spans = (
                (Span(max(span.first, first) - first, min(span.last, last) - first), f) for span, f in text.mentions
            )
            yield TaggedText(text.tokens[first:last], [(span, fact) for span, fact in spans if span.first < span.last])

    def _losses(self, batch: list[TaggedText]) -> Tensor:
        stream = step_stream()
        texts = (
            [next(self._windows(_disguised(self._altered(each, stream), stream))) for each in batch]
            if self._network.training
            else batch
        )
        logits, roles = self._network([text.tokens for text in texts])
        tags = torch.tensor([tag for text in texts for tag in self._tags(text)], device=logits.device)
        ranking = sum(
            ranking_loss(span_scores(own, self._longest), text.mentions, self._network.ranked)
            for text, own in zip(texts, roles.split([len(text.tokens) for text in texts]), strict=True)
        )
        return nn.functional.cross_entropy(logits, tags, reduction="none") + ranking / len(tags)

    def _tags(self, text: TaggedText) -> list[int]:
        tags = [0] * len(text.tokens)
        for (first, last), fact in text.mentions:
            begin = 1 + 2 * self._network.fields.index(fact.field)
            tags[first:last] = [begin] + [begin + 1] * (last - first - 1)
        return tags

    def _altered(self, text: TaggedText, stream: random.Random) -> TaggedText:
        """Augment a text: swap some values, so that the tagger must use context, and drop some untagged sentences."""
        swaps: dict[Fact, list[Token] | None] = {}
        tokens: list[Token] = []
        mentions, position = [], 0
        for (first, last), fact in text.mentions:
            if fact not in swaps:
                swaps[fact] = stream.choice(self._values[fact.field]) if stream.random() < _SWAPPED else None
            head, *rest = swaps[fact] or text.tokens[first:last]
            tokens += _thinned(text.tokens[position:first], stream, is_start=not position)
            if (
                tokens
                and tokens[-1].shape != MARK
                and not text.tokens[first].is_attached
                and stream.random() < _LABELLED
            ):
                tokens.append(_COLON)
            mentions.append((Span(len(tokens), len(tokens) + 1 + len(rest)), fact))
            tokens += [head._replace(is_attached=text.tokens[first].is_attached), *rest]
            position = last
        return TaggedText(tokens + _thinned(text.tokens[position:], stream), mentions)


def _disguised(text: TaggedText, stream: random.Random) -> TaggedText:
    """Give some values other digits, and hide some words, so that the tagger can find values that it never saw."""
    tokens = [
        token._replace(spelling="") if token.spelling.isalpha() and stream.random() < _HIDDEN else token
        for token in text.tokens
    ]
    facts = dict.fromkeys(fact for _, fact in text.mentions)
    digits = {fact: "".join(stream.sample(_DIGITS, len(_DIGITS))) for fact in facts if stream.random() < _RENUMBERED}
    for span, fact in text.mentions:
        for at in range(*span) if fact in digits else ():
            tokens[at] = tokens[at]._replace(
                spelling=tokens[at].spelling.translate(str.maketrans(_DIGITS, digits[fact]))
            )
    return TaggedText(tokens, text.mentions)


def _thinned(tokens: list[Token], stream: random.Random, *, is_start: bool = False) -> list[Token]:
    """Randomly drop whole sentences from these tokens. `is_start` says that the first token begins a sentence."""
    ends = [
        at + 1
        for at, token in enumerate(tokens)
        if token.spelling in SENTENCE_ENDS and not any(each.is_attached for each in tokens[at + 1 : at + 2])
    ]
    skipped = {
        at for span in pairwise([0, *ends] if is_start else ends) if stream.random() < _SKIPPED for at in range(*span)
    }
    return [token for at, token in enumerate(tokens) if at not in skipped]
