"""A run that learns from records and texts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from torch import nn

from sayback.config import Config
from sayback.networks.hub import Origin
from sayback.records.objects import format_line
from sayback.search.strategy import SearchSettings
from sayback.systems.base import System
from sayback.tokens.borrowed import BorrowedTokenizer
from sayback.training.checkpoint import CHECKPOINT
from sayback.training.examples import Material
from sayback.training.rewards import Reward
from sayback.training.run import Run
from sayback.training.settings import Budget
from sayback.training.stage import Stage

_SAMPLES = 2


@dataclass(frozen=True, kw_only=True)
class RecordRun(Run):
    method: str
    network: str
    config: Config
    material: Material
    origin: Origin | None  # of a pretrained network
    reward: Reward | None = None

    def borrowed_tokenizer(self, fields: Sequence[str]) -> BorrowedTokenizer | None:
        return BorrowedTokenizer(self.origin.pieces_json, fields) if self.origin else None

    def train(self, system: System, modules: nn.Module, stages: Sequence[Stage], budget: Budget) -> None:
        if self.origin and isinstance(system.tokenizer, BorrowedTokenizer):
            self.origin.lend(modules, system.origins(system.tokenizer))
        loop = self.loop(modules, stages, self.config.training, budget, CHECKPOINT)
        self.finish(system, loop, partial(self._samples, system))

    def _samples(self, system: System) -> list[str]:
        pairs, greedy = (self.material.dev or self.material.pairs)[:_SAMPLES], SearchSettings(beam=1, samples=0)
        records = [pair.record for pair in pairs if all(map(system.accepts, pair.record))]
        written = system.write(records, greedy, _SAMPLES, 1)
        readings = system.text_parser(greedy).read([pair.text for pair in pairs], _SAMPLES)
        return [
            *(f"{format_line(record)} -> {made.text}" for record, made in zip(records, written, strict=True)),
            *(f"{pair.text} -> {format_line(read.record)}" for pair, read in zip(pairs, readings, strict=True)),
        ]
