"""What `longform` and `dialog` share: a generator of free text that is initialised from a pretrained T5."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn

from sayback.checking.judge.loading import JudgeChoice
from sayback.files.model_folder import read_log, write_folder
from sayback.networks.origin import Origin
from sayback.networks.search.targets import Bounds
from sayback.networks.storing import dump_weights
from sayback.networks.t5 import load_t5
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.networks.transformer import Transformer, TransformerSettings
from sayback.settings import build

# Training settings for Flan-T5-small. Fine-tuning takes few steps, so the weights' moving average must decay fast.
TRAINING = {"learning_rate": 0.0007, "clip": 1.0, "average": 0.9, "patience": 3, "precision": "native"}

C = TypeVar("C")


@dataclass(kw_only=True)
class T5Writer(Generic[C]):
    config: C
    sizes: TransformerSettings
    tokenizer: PretrainedTokenizer
    longest_text: int
    judge: JudgeChoice = None
    training: dict[str, Any] = field(default_factory=dict)
    log: list[dict[str, Any]] = field(default_factory=list)

    @property
    def _bounds(self) -> Bounds:
        return Bounds(self.longest_text, self.tokenizer.never_in_text)

    @cached_property
    def _pieces(self) -> list[str]:
        return [self.tokenizer.decode_pieces([token]) for token in range(len(self.tokenizer))]

    @cached_property
    def _within_words(self) -> Tensor:
        """[V]: a mask of the subword pieces that continue a word."""
        return torch.tensor([piece[:1].isalnum() for piece in self._pieces])

    def _save(self, folder: Path, about: Mapping[str, Any], network: nn.Module, files: Mapping[str, bytes]) -> None:
        config: Any = self.config
        common = {"sizes": asdict(self.sizes), "longest_text": self.longest_text, "config": asdict(config)}
        own = {"tokenizer.json": self.tokenizer.pieces_json.encode(), "generator.safetensors": dump_weights(network)}
        write_folder(folder, {**about, **common, "training": self.training}, {**own, **files}, self.log)


def stored_parts(folder: Path, about: Mapping[str, Any], files: Mapping[str, bytes]) -> dict[str, Any]:
    """The arguments of a `T5Writer` that a model folder stores, except for `config`.

    `about` and `files` are as `model_folder.opened` gives them.
    """
    return {
        "sizes": build(TransformerSettings, about["sizes"], "sizes"),
        "tokenizer": PretrainedTokenizer(files["tokenizer.json"].decode(), ()),
        "longest_text": int(about["longest_text"]),
        "training": about["training"],
        "log": read_log(folder),
    }


def init_weights(origin: Origin, tokenizer: PretrainedTokenizer, network: Transformer) -> None:
    """Load the pretrained weights of `origin` into the network, and freeze its input and output embeddings.

    The embeddings are nearly half of the weights, and a few training texts would only skew them.
    """
    load_t5(network, origin.model, origin.weights(list(map(tokenizer.origins, range(len(tokenizer))))))
    for table in filter(None, (network.embedding.words, network.output)):
        table.requires_grad_(False)
