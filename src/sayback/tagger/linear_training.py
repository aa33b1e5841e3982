"""The linear scorer's loss. It learns apart from the encoder, so that neither leans on the other."""

import random
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, chain

import torch
from torch import Tensor

from sayback.records import Fact, Record
from sayback.settings import TrainingSettings
from sayback.tagger.labels import TaggedText, label, longest_span
from sayback.tagger.linear import LinearScorer, Spelled, find_cuts, token_features
from sayback.tagger.spans import ranking_loss
from sayback.text.words import Span
from sayback.training.batches import Batches
from sayback.training.stage import Loss, Stage

# Tuned on the training files of WDC-PAVE's offers.
LINEAR_TRAINING = TrainingSettings(learning_rate=0.05, average=0.9, validate_every=10**9)
LINEAR_STEPS = 100
_PENALTY = 1.0  # on the squares of the weights, against the summed loss of all the pairs
_PRIOR_CUTS = 0.02  # is added to each field's count of values that are cut from a longer word
_BATCH_TOKENS = 4000
_MOST_CHARACTERS = 500_000  # of the pairs that it learns its weights from. It knows the values of all
_MOST_FEATURES = 50_000

_Example = tuple[Spelled, list[tuple[Span, Fact]]]


class LinearTraining:
    """Builds an untrained `scorer` of these fields, and the stage that trains it."""

    def __init__(self, pairs: Sequence[tuple[Record, str]], fields: Sequence[str], seed: int) -> None:
        values = {name: Counter[str]() for name in fields}
        for fact in (fact for record, _ in pairs for fact in record if fact.field in values and fact.value):
            values[fact.field][fact.value] += 1
        pairs = random.Random(seed).sample(pairs, len(pairs))
        earlier = accumulate((len(text) for _, text in pairs), initial=0)
        pairs = [pair for pair, size in zip(pairs, earlier, strict=False) if size < _MOST_CHARACTERS]
        texts = [(record, text, tagged) for record, text in pairs if (tagged := label(record, text, fields)).tokens]
        roles = chain.from_iterable(token_features(text, tagged.tokens) for _, text, tagged in texts)
        counts = Counter(filter(None, chain.from_iterable(chain.from_iterable(roles))))
        features = [name for name, _ in counts.most_common(_MOST_FEATURES)]
        self.scorer = LinearScorer(features, values, longest_span(tagged for _, _, tagged in texts))
        self.scorer.cuts = _cut_shares([(text, tagged) for _, text, tagged in texts], fields).log()
        self._examples = [
            (self.scorer.spell(text, tagged.tokens, record.facts), tagged.mentions) for record, text, tagged in texts
        ]

    def stage(self) -> Stage:
        def batches(examples: list[_Example]) -> Batches[_Example]:
            return Batches(examples, lambda example: (len(example[0].ids),), len(examples), _BATCH_TOKENS)

        return Stage("spans", (Loss("ranks", 1, self._losses, batches(self._examples), batches(self._examples[:8])),))

    def _losses(self, batch: list[_Example]) -> Tensor:
        scored = zip(self.scorer([spelled for spelled, _ in batch]), batch, strict=True)
        losses = [ranking_loss(scores, mentions, self.scorer.fields) for scores, (_, mentions) in scored]
        squares = sum(weight.square().sum() for weight in self.scorer.parameters())
        return torch.stack(losses) + _PENALTY * squares / len(self._examples)


def _cut_shares(texts: Sequence[tuple[str, TaggedText]], fields: Sequence[str]) -> Tensor:
    """For each field, the share of its values that their text has only as part of a longer word: 4 in "4-pack"."""
    stated, whole = Counter[str](), Counter[str]()
    for text, (tokens, mentions) in texts:
        cuts = find_cuts(text, tokens)
        stated.update({fact.field for _, fact in mentions})
        whole.update({fact.field for (first, last), fact in mentions if not (cuts[first] or cuts[last])})
    return torch.tensor([1 - whole[name] / (stated[name] + _PRIOR_CUTS) for name in fields])
