"""Labels for the act scorer: the dialogue acts of unpaired texts, inferred from the pairs by EM."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise

import numpy as np

from sayback.grounded.training.fields.expectations import Expectations
from sayback.grounded.training.fields.signs import Seen
from sayback.records import Fact, Record

_FEATURES = 3000
_ROUNDS = 6
_SMOOTHING = 0.1
_TEMPER = 0.35  # naive Bayes counts overlapping words and pairs of words as if they were independent
_SURE = 0.8


def label_acts(acts: Sequence[Fact], records: Sequence[Record], texts: Sequence[Seen]) -> list[Fact | None]:
    """The dialogue act of each text, or None if it is uncertain.

    The model is semi-supervised naive Bayes on unigrams and bigrams. Its prior is predicted from the text's known
    facts, by a regression fitted on `records`.
    """
    found = [_features(text) for text in texts]
    counts = Counter(feature for features in found for feature in features)
    columns = {feature: n for n, (feature, count) in enumerate(counts.most_common(_FEATURES)) if count > 1}
    present = np.zeros((len(texts), len(columns)), dtype=np.float32)
    for row, features in zip(present, found, strict=True):
        row[[columns[feature] for feature in features if feature in columns]] = 1

    given = np.array([[bool(text.record and act in text.record.facts) for act in acts] for text in texts])
    is_given = given.any(axis=1, keepdims=True)
    priors = np.log(Expectations(records, acts).given([text.stated for text in texts]) + 0.03)
    chances = given.astype(np.float32)
    for _ in range(_ROUNDS):
        rates = chances.T @ present + _SMOOTHING
        scores = priors + _TEMPER * present @ np.log(rates / rates.sum(axis=1, keepdims=True)).T
        chances = np.exp(scores - scores.max(axis=1, keepdims=True))
        chances = np.where(is_given, given, 0.3 * chances / chances.sum(axis=1, keepdims=True))
    return [acts[row.argmax()] if row.max() >= _SURE * row.sum() else None for row in chances]


def _features(text: Seen) -> Collection[tuple[str, ...]]:
    keys = [word.key for word in text.words]
    return dict.fromkeys([*zip(keys), *pairwise(["", *keys, ""]), ("", "", *keys[:2])])
