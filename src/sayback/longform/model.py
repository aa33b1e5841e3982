"""`LongformModel`, a trained model that answers a query from its documents, and `load`."""

import os
from dataclasses import dataclass, replace
from pathlib import Path

from sayback.checking.cited import source_checker
from sayback.checking.judge.loading import JudgeChoice
from sayback.devices import pick_device
from sayback.files.model_folder import opened
from sayback.longform.answering import Answer, compose
from sayback.longform.attention import long_attentions
from sayback.longform.documents import Documents
from sayback.longform.quoting import select
from sayback.longform.settings import LongformConfig, read_longform_config
from sayback.longform.tokens import FEATURES, batch, encode, pieces_of, strings_of
from sayback.longform.topics import Topic, topic_of
from sayback.networks.embedding import GatedEmbedding
from sayback.networks.search.known_words import WORD, KnownWords
from sayback.networks.search.no_repeat_ngram import NoRepeatNgram
from sayback.networks.search.strategy import search
from sayback.networks.storing import load_weights
from sayback.networks.transformer import Transformer
from sayback.t5_writer import T5Writer, stored_parts
from sayback.text.passages import FUNCTION_WORDS

_RUN = 4  # no n-gram of this many tokens may repeat in a draft


@dataclass(kw_only=True)
class LongformModel(T5Writer[LongformConfig]):
    """A trained long-input model. Get one from `sayback.longform.train` or `sayback.longform.load`."""

    shortest_text: int  # tokens; without a minimum, search prefers a short, uninformative text

    def __post_init__(self) -> None:
        self.network = Transformer(len(self.tokenizer), self.sizes, FEATURES, long_attentions, GatedEmbedding).eval()

    def generate(
        self,
        query: str,
        documents: Documents,
        *,
        budget: int | None = None,
        beam: int | None = None,
        max_words: int | None = None,
        encoding: str | None = None,
    ) -> Answer:
        """Write and check an answer to the query from the documents.

        Args:
            query: As for `sayback.longform.generate`, and so are `documents` and `encoding`.
            budget: How many tokens of the linearised graph the network reads. By default, as many as in training.
            beam: The beam width. By default, the model's own.
            max_words: The most words that the answer may have. By default, quotes fill it up to about 120.
        """
        return self.write(topic_of(query, documents, encoding), budget, beam, max_words)

    def write(
        self, topic: Topic, budget: int | None = None, beam: int | None = None, max_words: int | None = None
    ) -> Answer:
        """Like `generate`, for a `topic`: a query with its documents, which are already read."""
        draft = self.draft(topic, budget, beam)
        device = self.network.device
        return compose(select(topic, device), draft, "model", source_checker(self.judge, device), max_words)

    def draft(self, topic: Topic, budget: int | None = None, beam: int | None = None) -> str:
        """Return the network's raw text, before any sentence is checked. The arguments are those of `write`."""
        settings = self.config.longform if budget is None else replace(self.config.longform, budget=budget)
        searching = self.config.search if beam is None else replace(self.config.search, beam=beam)
        if not (pieces := pieces_of(topic, self.tokenizer, settings)):
            return ""
        own = self.tokenizer.for_item(strings_of(topic, pieces))
        source = batch([encode(topic, pieces, own)], self.network.device)
        shortest = min(self.shortest_text, source.ids.shape[1] // 4)  # a short source cannot support a long text
        spellings = self._pieces[: own.stand_ins.start] + [own.decode_pieces([token]) for token in own.stand_ins]
        network = KnownWords(NoRepeatNgram(self.network, _RUN, self._within_words, shortest), spellings, _words(topic))
        bounds = replace(self._bounds, max_length=min(self.longest_text, 2 * source.ids.shape[1]))
        (found,) = search(network, source, bounds, searching)
        return own.decode_text(found.ids).strip()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model into `folder`, replacing any model there."""
        self._save(Path(folder), {"system": "longform", "shortest_text": self.shortest_text}, self.network, {})


def _words(topic: Topic) -> set[str]:
    """The words that decoding may use as names and numbers: the documents' own, and capitalised forms for openings."""
    words = {word for document in topic.documents for word in WORD.findall(document.text)}
    return words | {word.capitalize() for word in words | FUNCTION_WORDS}


def load(folder: str | os.PathLike[str], *, device: str | None = None, judge: JudgeChoice = None) -> LongformModel:
    """Open a long-input model's folder.

    Args:
        folder: What `train` or `LongformModel.save` wrote.
        device: "cpu", "cuda" or "cuda:N". By default, CUDA where there is one.
        judge: As for `sayback.check`.
    """
    where = pick_device(device)
    with opened(Path(folder), "longform") as (about, files):
        model = LongformModel(
            config=read_longform_config(dict(about["config"])),
            shortest_text=int(about["shortest_text"]),
            judge=judge,
            **stored_parts(Path(folder), about, files),
        )
        load_weights(model.network, files["generator.safetensors"])
    model.network.to(where)
    return model
