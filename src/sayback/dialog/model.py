"""What users hold: a model that replies to a conversation, from any knowledge."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import safetensors.torch
import torch

from sayback.checking.problems import Problem
from sayback.checking.sources import Citation
from sayback.devices import pick_device
from sayback.dialog.conversations import read_history
from sayback.dialog.encoder import FrozenEncoder
from sayback.dialog.fetching import Found, as_items, context_of, fetch, strings_of
from sayback.dialog.logit_bias import LogitBias
from sayback.dialog.mapping import views_of
from sayback.dialog.network import Fetcher
from sayback.dialog.settings import DialogConfig, read_dialog_config
from sayback.dialog.store import Store, index, read_knowledge
from sayback.errors import SaybackError
from sayback.files.model_folder import opened
from sayback.files.reading import Source
from sayback.networks.interface import Tokens
from sayback.networks.search.no_repeat_ngram import NoRepeatNgram
from sayback.networks.search.strategy import SearchSettings, search
from sayback.networks.storing import load_weights
from sayback.results import sourced
from sayback.t5_writer import T5Writer, stored_parts

UTTERANCE = "a training reply"
_RUN = 3  # tokens, of which no run comes twice
_BATCH = 32


class Fetched(NamedTuple):
    source: str  # "knowledge" or "utterances"
    text: str
    nearness: float


@dataclass(frozen=True, kw_only=True)
class Reply:
    """`sources` are the fetched sentences of knowledge that the text rests on."""

    text: str
    sources: list[Citation]
    problems: list[Problem]
    fetched: list[Fetched]

    def to_dict(self) -> dict[str, Any]:
        return sourced(self.text, self.sources, self.problems) | {"fetched": [each._asdict() for each in self.fetched]}


@dataclass(kw_only=True)
class DialogModel(T5Writer[DialogConfig]):
    """Made by `sayback.dialog.train` or `sayback.dialog.load`."""

    encoder: FrozenEncoder
    utterances: Store

    def __post_init__(self) -> None:
        self.network = Fetcher(len(self.tokenizer), self.sizes, self.encoder.width, self.config.dialog.sources).eval()

    @cached_property
    def _pauses(self) -> torch.Tensor:
        return torch.tensor([piece in (",", ".", "!", "?", " but") for piece in self._pieces])

    def index(self, knowledge: Source | Store) -> Store:
        """A text file or a list of sentences, made ready for any number of replies."""
        return knowledge if isinstance(knowledge, Store) else index(read_knowledge(knowledge), self.encoder)

    def reply(self, history: Source, knowledge: Source | Store, *, beam: int | None = None) -> Reply:
        """`history` is a list of turns that ends with the user's, or a file of them."""
        return self.replies([read_history(history)], self.index(knowledge), beam=beam)[0]

    @torch.no_grad()
    def replies(self, histories: Sequence[Sequence[str]], knowledge: Store, *, beam: int | None = None) -> list[Reply]:
        if knowledge.keys.shape[1] != self.encoder.width:
            raise SaybackError("the knowledge was indexed by another model", "Index it with this one.")
        settings = self.config.search if beam is None else replace(self.config.search, beam=beam)
        stores, views = {"knowledge": knowledge, "utterances": self.utterances}, views_of(histories, self.encoder)
        fetched = fetch(self.network, stores, self.config.dialog.sources, histories, views)
        parts = (slice(start, start + _BATCH) for start in range(0, len(histories), _BATCH))
        return [reply for part in parts for reply in self._write(histories[part], fetched[part], settings)]

    def _write(
        self, histories: Sequence[Sequence[str]], fetched: list[dict[str, Found]], settings: SearchSettings
    ) -> list[Reply]:
        tokenizers = [self.tokenizer.for_item(strings_of(*both)) for both in zip(histories, fetched, strict=True)]
        contexts = [own.encode_text(context_of(history)) for own, history in zip(tokenizers, histories, strict=True)]
        network = self.network.knowing(as_items(fetched, tokenizers), tokens=self.config.dialog.tokens)
        source = Tokens.of(contexts, network.device)
        if self.config.dialog.knowledge:
            nearest = zip(tokenizers, (found["knowledge"].items[0].sentence for found in fetched), strict=True)
            sentences = Tokens.of([own.encode_text(sentence)[:-1] for own, sentence in nearest], network.device)
            network = LogitBias(network, sentences, self.config.dialog.leaning, self._pauses)
        network = NoRepeatNgram(network, _RUN, self._within_words, self.shortest_text)
        best = search(network, source, self._bounds, settings)
        replies = []
        for hypothesis, own, history, found in zip(best, tokenizers, histories, fetched, strict=True):
            # Neither another conversation's reply nor the model's own earlier one vouches for a name.
            facts = found["knowledge"].items if "knowledge" in found else []
            text, sources, problems = self._finish(hypothesis, own, facts, history[::-2])
            shown = [
                Fetched(name, item.sentence, round(nearness, 4))
                for name, each in found.items()
                for item, nearness in zip(each.items, each.nearness.tolist(), strict=True)
            ]
            replies.append(Reply(text=text, sources=sources, problems=problems, fetched=shown))
        return replies

    def save(self, folder: str | os.PathLike[str]) -> None:
        files = {
            "utterances.json": json.dumps([item.sentence for item in self.utterances.items]).encode(),
            "utterances.safetensors": safetensors.torch.save({"keys": self.utterances.keys}),
        }
        self._save(Path(folder), {"system": "dialog"}, self.network, files | self.encoder.files())


def load(folder: str | os.PathLike[str], *, device: str | None = None) -> DialogModel:
    where = pick_device(device)
    with opened(Path(folder), "dialog") as (about, files):
        replies = [Citation(text, UTTERANCE) for text in json.loads(files["utterances.json"])]
        model = DialogModel(
            config=read_dialog_config(dict(about["config"])),
            encoder=FrozenEncoder.restore(files),
            utterances=Store(replies, safetensors.torch.load(files["utterances.safetensors"])["keys"]),
            **stored_parts(Path(folder), about, files),
        )
        load_weights(model.network, files["generator.safetensors"])
    model.network.to(where)
    model.encoder.model.to(where)
    return model
