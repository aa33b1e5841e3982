"""What users hold: a model that writes a text for a query, from its documents."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sayback.checking.problems import Problem
from sayback.checking.sources import Citation
from sayback.devices import pick_device
from sayback.files.model_folder import opened
from sayback.longform.attention import long_attentions
from sayback.longform.documents import Documents
from sayback.longform.settings import LongformConfig, read_longform_config
from sayback.longform.tokens import FEATURES, batch, encode, pieces_of, strings_of
from sayback.longform.topics import Topic, topic_of
from sayback.networks.embedding import GatedEmbedding
from sayback.networks.search.no_repeat_ngram import NoRepeatNgram
from sayback.networks.search.strategy import search
from sayback.networks.storing import load_weights
from sayback.networks.transformer import Transformer
from sayback.results import sourced
from sayback.t5_writer import T5Writer, stored_parts

_RUN = 4  # tokens, of which no run comes twice


@dataclass(frozen=True, kw_only=True)
class Answer:
    query: str
    text: str
    sources: list[Citation]
    problems: list[Problem]

    def to_dict(self) -> dict[str, Any]:
        return {"query": self.query} | sourced(self.text, self.sources, self.problems)


@dataclass(kw_only=True)
class LongformModel(T5Writer[LongformConfig]):
    """Made by `sayback.longform.train` or `sayback.longform.load`."""

    def __post_init__(self) -> None:
        self.network = Transformer(len(self.tokenizer), self.sizes, FEATURES, long_attentions, GatedEmbedding).eval()

    def generate(
        self,
        query: str,
        documents: Documents,
        *,
        budget: int | None = None,
        beam: int | None = None,
        encoding: str | None = None,
    ) -> Answer:
        """`budget` is how many tokens of the graph to read. By default, as many as in training."""
        return self.write(topic_of(query, documents, encoding), budget, beam)

    def write(self, topic: Topic, budget: int | None = None, beam: int | None = None) -> Answer:
        settings = self.config.longform if budget is None else replace(self.config.longform, budget=budget)
        searching = self.config.search if beam is None else replace(self.config.search, beam=beam)
        if not (pieces := pieces_of(topic, self.tokenizer, settings)):
            nothing = Problem(kind="empty", message="No sentence of the documents has a word of the query.")
            return Answer(query=topic.query, text="", sources=[], problems=[nothing])
        own = self.tokenizer.for_item(strings_of(topic, pieces))
        source = batch([encode(topic, pieces, own)], self.network.device)
        shortest = min(self.shortest_text, source.ids.shape[1] // 4)  # from little, more could only be invented
        network = NoRepeatNgram(self.network, _RUN, self._within_words, shortest)
        bounds = replace(self._bounds, max_length=min(self.longest_text, 2 * source.ids.shape[1]))
        (found,) = search(network, source, bounds, searching)
        sentences = [Citation(sentence.text, name) for name, each in topic.sentences for sentence in each]
        text, sources, problems = self._finish(found, own, sentences, [topic.query])
        return Answer(query=topic.query, text=text, sources=sources, problems=problems)

    def save(self, folder: str | os.PathLike[str]) -> None:
        self._save(Path(folder), {"system": "longform"}, self.network, {})


def load(folder: str | os.PathLike[str], *, device: str | None = None) -> LongformModel:
    where = pick_device(device)
    with opened(Path(folder), "longform") as (about, files):
        model = LongformModel(
            config=read_longform_config(dict(about["config"])),
            **stored_parts(Path(folder), about, files),
        )
        load_weights(model.network, files["generator.safetensors"])
    model.network.to(where)
    return model
