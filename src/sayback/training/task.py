"""What a method trains, and on what."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from sayback.networks.interface import Network
from sayback.search.targets import Bounds
from sayback.training.batches import Batches
from sayback.training.settings import TrainingSettings

Ids = list[int]


class PairIds(NamedTuple):
    record: Ids
    text: Ids


class Examples(NamedTuple):
    pairs: list[PairIds]
    dev: list[PairIds]
    records: list[Ids]
    texts: list[Ids]


@dataclass(frozen=True)
class Task:
    generator: Network[Any]
    parser: Network[Any]
    text_bounds: Bounds
    record_bounds: Bounds
    examples: Examples
    settings: TrainingSettings
    vocabulary: int
    reward: Callable[[Ids, Ids], float] | None = None  # of a record and a text

    def unpaired_batches(self, sequences: list[Ids]) -> Batches[Ids]:
        return Batches(sequences, lambda ids: (len(ids),), self.settings.batch_size, self.settings.batch_tokens)


def paired_batches(pairs: list[PairIds], settings: TrainingSettings) -> Batches[PairIds]:
    return Batches(pairs, lambda pair: (len(pair.text), len(pair.record)), settings.batch_size, settings.batch_tokens)
