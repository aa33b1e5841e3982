"""What a method trains, and on what."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sayback.networks.interface import Network
from sayback.networks.search.targets import Bounds
from sayback.settings import TrainingSettings
from sayback.training.batches import Batches
from sayback.training.examples import Examples, Ids


@dataclass(frozen=True)
class JointTask:
    """The two networks, the limits on their outputs, and the examples and settings that they train with."""

    generator: Network[Any]
    parser: Network[Any]
    text_bounds: Bounds
    record_bounds: Bounds
    examples: Examples
    settings: TrainingSettings
    vocabulary: int
    reward: Callable[[Ids, Ids], float] | None = None  # of a record and a text
    recombined: Callable[[Ids], Ids] = list  # from an unpaired record to a fresh variation of it
    faithful: Callable[[list[Ids], list[Ids]], list[bool]] | None = None  # whether each text states its record

    def unpaired_batches(self, sequences: list[Ids]) -> Batches[Ids]:
        return Batches(sequences, lambda ids: (len(ids),), self.settings.batch_size, self.settings.batch_tokens)
