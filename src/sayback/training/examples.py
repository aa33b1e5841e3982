"""Training examples as ids."""

from typing import NamedTuple

from sayback.settings import TrainingSettings
from sayback.training.batches import Batches

Ids = list[int]


class PairIds(NamedTuple):
    record: Ids
    text: Ids


class Examples(NamedTuple):
    pairs: list[PairIds]
    dev: list[PairIds]
    records: list[Ids]
    texts: list[Ids]


def paired_batches(pairs: list[PairIds], settings: TrainingSettings) -> Batches[PairIds]:
    return Batches(pairs, lambda pair: (len(pair.text), len(pair.record)), settings.batch_size, settings.batch_tokens)
