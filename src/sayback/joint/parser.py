"""Running one network over many inputs, and the paper's parser, which is just that."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sayback.checking.parser import Reading
from sayback.checking.problems import Problem
from sayback.networks.interface import Network, Tokens
from sayback.networks.search.strategy import SearchSettings, search
from sayback.networks.search.targets import Bounds
from sayback.networks.tokens.tokenizer import END, Tokenizer
from sayback.records import Record

Output = tuple[list[int], tuple[Problem, ...]]


@dataclass(frozen=True)
class Direction:
    """A network with its search and its limits."""

    network: Network[Any]
    bounds: Bounds
    search: SearchSettings
    max_source: int

    def run(self, sources: Sequence[list[int]], batch_size: int) -> list[Output]:
        """For each source, the target's ids and what went wrong. Equal sources are decoded once."""
        outputs: dict[tuple[int, ...], Output] = {}
        usable = []
        for source in dict.fromkeys(map(tuple, sources)):
            if source == (END,):
                outputs[source] = [], (Problem(kind="empty"),)
            elif len(source) > self.max_source:
                outputs[source] = [], (Problem(kind="too-long", length=len(source), limit=self.max_source),)
            else:
                usable.append(list(source))
        usable.sort(key=len)
        for start in range(0, len(usable), batch_size):
            batch = usable[start : start + batch_size]
            best = search(self.network, Tokens.of(batch, self.network.device), self.bounds, self.search)
            for ids, found in zip(batch, best, strict=True):
                problems = (Problem(kind="truncated", limit=self.bounds.max_length),) if found.truncated else ()
                outputs[tuple(ids)] = found.ids, problems
        return [outputs[tuple(source)] for source in sources]


@dataclass(frozen=True)
class SequenceParser:
    """Decodes a record from a text. It cannot say where the text states a fact, so it gives no evidence."""

    direction: Direction
    tokenizer: Tokenizer

    def read(self, texts: Sequence[str], batch_size: int) -> list[Reading]:
        tokenizers = [self.tokenizer.for_item([text.strip()]) for text in texts]
        sources = [own.encode_text(text.strip()) for own, text in zip(tokenizers, texts, strict=True)]
        return [
            Reading(Record(tuple(dict.fromkeys(own.decode_record(ids)))), problems)
            for own, (ids, problems) in zip(tokenizers, self.direction.run(sources, batch_size), strict=True)
        ]
