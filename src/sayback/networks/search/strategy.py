"""The search that a model's settings ask for."""

from dataclasses import dataclass
from typing import Any

from sayback.networks.interface import Network, Tokens
from sayback.networks.search.beam import beam_search
from sayback.networks.search.targets import Bounds, Hypothesis
from sayback.networks.search.unroll import greedy, sample
from sayback.settings import require_positive, require_range


@dataclass(frozen=True)
class SearchSettings:
    beam: int = 5  # 1 is greedy search
    length_penalty: float = 1.0
    temperature: float = 0.0  # above 0, sample in place of searching
    seed: int = 0  # for sampling
    samples: int = 16  # drawn at a time, beyond two for each text wanted, where the beam fails

    def __post_init__(self) -> None:
        require_positive(self, "beam")
        require_range(self, "beam", "samples", below=1001)
        require_range(self, "length_penalty", below=10)
        require_range(self, "temperature", "seed")


def search(network: Network[Any], source: Tokens, bounds: Bounds, settings: SearchSettings) -> list[Hypothesis]:
    """The best target for each source."""
    return [found[0] for found in search_all(network, source, bounds, settings)]


def search_all(
    network: Network[Any], source: Tokens, bounds: Bounds, settings: SearchSettings
) -> list[list[Hypothesis]]:
    """For each source, all the targets that were found, best first."""
    if settings.temperature:
        # Seeding from the source itself makes a sample independent of its place in the input.
        seeds = [[settings.seed, *ids] for ids in source.tolist()]
        return [[found] for found in sample(network, source, bounds, seeds, settings.temperature)]
    if settings.beam == 1:
        return [[found] for found in greedy(network, source, bounds)]
    return beam_search(network, source, bounds, settings.beam, settings.length_penalty)
