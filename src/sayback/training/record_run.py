"""A run that learns from records and texts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from torch import nn

from sayback.checking.judge.protocol import Judge
from sayback.model_config import Config
from sayback.networks.origin import Origin
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.records.objects import JsonRecord, format_line
from sayback.system import System
from sayback.text.language import ENGLISH, Language
from sayback.training.budget import Budget
from sayback.training.checkpoint import CHECKPOINT
from sayback.training.data import TrainingData
from sayback.training.run import Run
from sayback.training.stage import Stage

_SAMPLES = 2
Reward = Callable[[JsonRecord, str], float]


@dataclass(kw_only=True)
class RecordRun(Run):
    """A run with the data, settings and judge that a record-to-text method trains from."""

    method: str
    network: str
    config: Config
    data: TrainingData
    origin: Origin | None  # of a pretrained network
    reward: Reward | None = None
    language: Language = ENGLISH
    judge: Judge | None = None
    only: str | None = None  # "parse", if nothing else is to be trained
    saved: System | None = None  # when a grounded run is resumed, its best model so far

    def pretrained_tokenizer(self, fields: Sequence[str]) -> PretrainedTokenizer | None:
        """The pretrained network's tokenizer, extended with `fields`. None if the run trains from scratch."""
        return PretrainedTokenizer(self.origin.pieces_json, fields) if self.origin else None

    def train(self, system: System, modules: nn.Module, stages: Sequence[Stage], budget: Budget) -> None:
        """Run the final loop on `modules`, the system's networks to train, from pretrained weights if there are any."""
        if self.origin and isinstance(system.tokenizer, PretrainedTokenizer):
            self.origin.init_weights(modules, system.origins(system.tokenizer))
        loop = self.loop(modules, stages, self.config.training, budget, CHECKPOINT)
        self.finish(system, loop, partial(self._samples, system))

    def _samples(self, system: System) -> list[str]:
        pairs, greedy = (self.data.dev or self.data.pairs)[:_SAMPLES], SearchSettings(beam=1, samples=0)
        records = [pair.record for pair in pairs if all(system.accepts(fact, to_write=True) for fact in pair.record)]
        written = system.samples(records)
        readings = system.text_parser(greedy).read([pair.text for pair in pairs], _SAMPLES)
        return [
            *(f"{format_line(record)} -> {text}" for record, text in zip(records, written, strict=True)),
            *(f"{pair.text} -> {format_line(read.record)}" for pair, read in zip(pairs, readings, strict=True)),
        ]
