"""Further texts for a record whose best one fails the check: wider beams, and then samples.

The judge is slow and the parser is quick, so the parser first ranks the texts by how well each reads back.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch

from sayback.joint.parser import Direction
from sayback.networks.interface import Network, Tokens
from sayback.networks.search.beam import beam_search
from sayback.networks.search.targets import Hypothesis
from sayback.networks.search.unroll import sample
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.records import Record
from sayback.writing.loop import Attempt, Writer

MODEL = "model"

# Tuned on E2E's development set.
_BEAMS = 20, 80
_TEMPERATURES = 0.8, 1.0
_PARSER_WEIGHT = 0.1  # of log P(record | text), beside the mean log-probability of the text's tokens


def further_writers(generator: Direction, parser: Network[Any], tokenizer: Tokenizer, wanted: int) -> list[Writer]:
    """The writers to try in turn. A user's temperature leaves only the samples, and `samples = 0` only the beams."""
    network, bounds, search = generator.network, generator.bounds, generator.search

    def beam(width: int, source: list[int]) -> list[Hypothesis]:
        return beam_search(network, Tokens.of([source], network.device), bounds, width, search.length_penalty)[0]

    def samples(turn: int, source: list[int]) -> list[Hypothesis]:
        seeds = [[search.seed, turn, number, *source] for number in range(search.samples + 2 * wanted)]
        sources = Tokens.of([source] * len(seeds), network.device)
        return sample(network, sources, bounds, seeds, search.temperature or _TEMPERATURES[turn])

    searches = [partial(beam, max(width, search.beam)) for width in _BEAMS if not search.temperature]
    searches += [partial(samples, turn) for turn in range(len(_TEMPERATURES)) if search.samples]
    return [_Reranking(find, parser, tokenizer) for find in searches]


@dataclass(frozen=True)
class _Reranking:
    """A writer that proposes the complete texts of one search, best first."""

    find: Callable[[list[int]], list[Hypothesis]]
    parser: Network[Any]
    tokenizer: Tokenizer
    name: str = MODEL
    tries: int = 1

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[Iterator[str]]:
        return list(map(self._texts, records))

    @torch.inference_mode()
    def _texts(self, record: Record) -> Iterator[str]:
        tokenizer, device = self.tokenizer.for_item(record.strings()), self.parser.device
        source = tokenizer.encode_record(tokenizer.arrange(record))
        if not (found := [text for text in self.find(source) if not text.truncated]):
            return iter(())
        texts, sources = Tokens.of([text.ids for text in found], device), Tokens.of([source] * len(found), device)
        logits = self.parser.decode(self.parser.encode(texts), sources.shifted()).logits  # [N, T, V]
        losses = torch.nn.functional.cross_entropy(logits.mT, sources.ids, reduction="none").sum(dim=1).tolist()
        costs = [
            _PARSER_WEIGHT * loss - text.log_probability / len(text.ids)
            for text, loss in zip(found, losses, strict=True)
        ]
        return (tokenizer.decode_text(found[at].ids) for at in sorted(range(len(found)), key=costs.__getitem__))
