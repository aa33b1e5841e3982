"""Further texts for a record whose best one fails the check: the rest of the beam, and then samples."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import torch

from sayback.joint.parser import Direction
from sayback.networks.interface import Network, Tokens
from sayback.networks.search.strategy import search_all
from sayback.networks.search.targets import Hypothesis
from sayback.networks.search.unroll import sample
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.records import Record
from sayback.training.losses import token_losses
from sayback.writing.loop import Attempt, Writer

_TEMPERATURES = 0.8, 1.0, 1.0, 1.2  # of each round of samples


@dataclass(frozen=True)
class Searcher:
    """A writer that proposes the generator's beam or, in a `round` above 0, samples that are drawn for that round."""

    generator: Direction
    parser: Network[Any]
    tokenizer: Tokenizer
    wanted: int
    round: int = 0
    name: str = "model"
    tries: int = 1

    def writers(self) -> list[Writer]:
        """The beam, unless the user asked for samples, and then each round of those."""
        search = self.generator.search
        rounds = range(bool(search.temperature), 1 + len(_TEMPERATURES) * bool(search.samples))
        return [replace(self, round=number) for number in rounds]

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[Iterator[str]]:
        return list(map(self._texts, records, attempts))

    def _texts(self, record: Record, attempts: Sequence[Attempt]) -> Iterator[str]:
        own = self.tokenizer.for_item(record.strings())
        source = own.encode_record(own.arrange(record))
        for found in self._search(source) if len(source) <= self.generator.max_source else ():
            if not found.truncated:
                yield own.decode_text(found.ids)

    def _search(self, source: list[int]) -> list[Hypothesis]:
        network, bounds, search = self.generator.network, self.generator.bounds, self.generator.search
        if not self.round:
            return search_all(network, Tokens.of([source], network.device), bounds, search)[0]
        seeds = [[search.seed, self.round, number, *source] for number in range(search.samples + 2 * self.wanted)]
        sources = Tokens.of([source] * len(seeds), network.device)
        drawn = sample(network, sources, bounds, seeds, search.temperature or _TEMPERATURES[self.round - 1])
        with torch.inference_mode():
            texts = Tokens.of([found.ids for found in drawn], network.device)
            losses = token_losses(self.parser, texts, sources).view(len(drawn), -1).sum(dim=1).tolist()
        return [found for _, found in sorted(zip(losses, drawn, strict=True), key=lambda pair: pair[0])]
