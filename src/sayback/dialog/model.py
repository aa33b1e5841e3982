"""`DialogModel`, a trained model that replies to a conversation from any knowledge, and `load`."""

import json
import os
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import safetensors.torch
import torch

from sayback.checking.judge.loading import JudgeChoice
from sayback.devices import pick_device
from sayback.dialog.agent import DialogAgent, Histories
from sayback.dialog.answerability import QaChoice
from sayback.dialog.encoder import FrozenEncoder
from sayback.dialog.fetching import Found, as_items, context_of, fetch, strings_of
from sayback.dialog.logit_bias import LogitBias
from sayback.dialog.mapping import views_of
from sayback.dialog.network import Fetcher
from sayback.dialog.replying import Plan, Replier
from sayback.dialog.settings import DialogConfig, read_dialog_config
from sayback.dialog.store import Item, Store
from sayback.files.model_folder import opened
from sayback.networks.interface import Tokens
from sayback.networks.search.no_repeat_ngram import NoRepeatNgram
from sayback.networks.search.strategy import SearchSettings, search
from sayback.networks.storing import load_weights
from sayback.t5_writer import T5Writer, stored_parts

UTTERANCE = "a training reply"
_NO_REPEAT_NGRAM = 3  # no n-gram of this many tokens may repeat in a reply
_BATCH = 32
_LONGEST_DRAFT = 64  # tokens, or about three sentences. This bounds a reply's time; a sentence cut short is dropped


@dataclass(kw_only=True)
class DialogModel(T5Writer[DialogConfig], DialogAgent):
    """A trained dialog model. Get one from `sayback.dialog.train` or `sayback.dialog.load`."""

    encoder: FrozenEncoder
    utterances: Store
    qa: QaChoice = None
    _writer = "model"

    def __post_init__(self) -> None:
        self.network = Fetcher(len(self.tokenizer), self.sizes, self.encoder.width, self.config.dialog.sources).eval()

    @cached_property
    def _pauses(self) -> torch.Tensor:
        return torch.tensor([piece in (",", ".", "!", "?", " but") for piece in self._pieces])

    @torch.no_grad()
    def drafts(self, histories: Histories, knowledge: Store, *, beam: int | None = None) -> list[str]:
        """Return the network's raw replies, written from what its mappings fetch. None is checked or declined.

        The arguments are those of `replies`.
        """
        return self._search(histories, self._fetch(histories, knowledge), beam)

    def _fetch(self, histories: Histories, knowledge: Store) -> list[dict[str, Found]]:
        stores, views = {"knowledge": knowledge, "utterances": self.utterances}, views_of(histories, self.encoder)
        return fetch(self.network, stores, self.config.dialog.sources, histories, views)

    def _drafts(
        self,
        histories: Histories,
        fetched: list[dict[str, Found]],
        plans: list[Plan],
        beam: int | None,
        replier: Replier,
    ) -> list[str]:
        """The network only rewords, so it is not asked a question that no item answers."""
        due = [at for at, plan in enumerate(plans) if plan.answer or not plan.question]
        drafts = iter(self._search([histories[at] for at in due], [fetched[at] for at in due], beam))
        return [next(drafts) if at in due else "" for at in range(len(plans))]

    def _search(self, histories: Histories, fetched: list[dict[str, Found]], beam: int | None) -> list[str]:
        settings = self.config.search if beam is None else replace(self.config.search, beam=beam)
        parts = (slice(start, start + _BATCH) for start in range(0, len(histories), _BATCH))
        return [text for part in parts for text in self._write(histories[part], fetched[part], settings)]

    def _write(self, histories: Histories, fetched: list[dict[str, Found]], settings: SearchSettings) -> list[str]:
        tokenizers = [self.tokenizer.for_item(strings_of(*both)) for both in zip(histories, fetched, strict=True)]
        contexts = [own.encode_text(context_of(history)) for own, history in zip(tokenizers, histories, strict=True)]
        network = self.network.with_memory(as_items(fetched, tokenizers), tokens=self.config.dialog.tokens)
        source = Tokens.of(contexts, network.device)
        if self.config.dialog.knowledge:
            nearest = zip(tokenizers, (found["knowledge"].items[0].sentence for found in fetched), strict=True)
            sentences = Tokens.of([own.encode_text(sentence)[:-1] for own, sentence in nearest], network.device)
            network = LogitBias(network, sentences, self.config.dialog.leaning, self._pauses)
        bounds = replace(self._bounds, max_length=min(self.longest_text, _LONGEST_DRAFT))
        best = search(NoRepeatNgram(network, _NO_REPEAT_NGRAM, self._within_words), source, bounds, settings)
        return [own.decode_text(found.ids).strip() for own, found in zip(tokenizers, best, strict=True)]

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model, with its encoder and its training replies, into `folder`, replacing any model there."""
        files = {
            "utterances.json": json.dumps([item.sentence for item in self.utterances.items]).encode(),
            "utterances.safetensors": safetensors.torch.save({"keys": self.utterances.keys}),
        }
        self._save(Path(folder), {"system": "dialog"}, self.network, files | self.encoder.files())


def load(
    folder: str | os.PathLike[str], *, device: str | None = None, judge: JudgeChoice = None, qa: QaChoice = None
) -> DialogModel:
    """Open a dialog model's folder.

    Args:
        folder: What `train` or `DialogModel.save` wrote.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA where there is one.
        judge: As for `sayback.check`.
        qa: The extractive QA model, the passage ranker and any verifier that find an answer, by hub name or folder: a
            list, or "EXTRACTOR,RANKER,VERIFIER". By default, those named in `sayback.dialog.answerability`.
    """
    where = pick_device(device)
    with opened(Path(folder), "dialog") as (about, files):
        replies = [Item(text, UTTERANCE) for text in json.loads(files["utterances.json"])]
        model = DialogModel(
            config=read_dialog_config(dict(about["config"])),
            encoder=FrozenEncoder.restore(files),
            utterances=Store(replies, safetensors.torch.load(files["utterances.safetensors"])["keys"]),
            judge=judge,
            qa=qa,
            **stored_parts(Path(folder), about, files),
        )
        load_weights(model.network, files["generator.safetensors"])
    model.network.to(where)
    model.encoder.model.to(where)
    return model
