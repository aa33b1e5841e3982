"""Training examples, and the two losses: for fetching a reply's gold sentence, and for writing the reply."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sayback.dialog.conversations import Exchange
from sayback.dialog.fetching import Found, as_items, context_of, fetch, guided, strings_of
from sayback.dialog.model import DialogModel
from sayback.dialog.store import Store
from sayback.networks.interface import Tokens
from sayback.training.losses import token_losses

_INVERSE_TEMPERATURE = 10.0  # multiplies the cosines before the softmax
_NEGATIVES = 64  # hard negatives: the nearest sentences to each turn, shared across its batch


class TurnExample(NamedTuple):
    exchange: Exchange
    views: Tensor  # [VIEWS, D]: the history's embeddings, from `views_of`
    gold: int | None  # the index of the reply's gold sentence in the knowledge store
    barred: frozenset[int]  # the indices of the utterances that it may not fetch


def make_examples(
    exchanges: Sequence[Exchange], views: Tensor, knowledge: Store, stored: Sequence[Exchange], *, are_stored: bool
) -> list[TurnExample]:
    """Make a training example of each exchange.

    `stored` are the exchanges in the utterance store. An example may not fetch a reply with the same text as its own,
    nor one from its own conversation. `are_stored` says whether the two lists number their conversations alike.
    """
    numbers = {item.sentence: number for number, item in enumerate(knowledge.items)}
    related: defaultdict[object, set[int]] = defaultdict(set)
    for number, exchange in enumerate(stored):
        related[exchange.reply.text.casefold()].add(number)
        related[exchange.conversation if are_stored else None].add(number)
    barred = {key: frozenset(numbers) for key, numbers in related.items()}
    nothing = frozenset[int]()
    return [
        TurnExample(
            exchange,
            own,
            numbers.get(exchange.reply.knowledge),
            barred.get(exchange.reply.text.casefold(), nothing) | barred.get(exchange.conversation, nothing),
        )
        for exchange, own in zip(exchanges, views, strict=True)
    ]


@dataclass(frozen=True)
class DialogLosses:
    """Computes a model's training losses, fetching from `knowledge`."""

    model: DialogModel
    knowledge: Store

    def mapping_losses(self, examples: list[TurnExample]) -> Tensor:
        """Compute each example's cross-entropy of its gold sentence, among the batch's gold and nearest ones."""
        device = self.model.network.writer.device
        queries = self.model.network.mappings["knowledge"](torch.stack([each.views for each in examples]).to(device))
        golds = [example.gold for example in examples]
        nearest_numbers = {number for row in self.knowledge.nearest(queries, _NEGATIVES) for number in row}
        numbers, places = torch.tensor([*golds, *nearest_numbers]).unique(return_inverse=True)
        scores = _INVERSE_TEMPERATURE * queries @ self.knowledge.keys[numbers].to(device).T
        return nn.functional.cross_entropy(scores, places[: len(golds)].to(device), reduction="none")

    def fetch(self, examples: list[TurnExample]) -> list[dict[str, Found]]:
        """Fetch for each example. In training, a share `guidance` of them get their gold sentence put first."""
        model, settings = self.model, self.model.config.dialog
        stores = {"knowledge": self.knowledge, "utterances": model.utterances}
        views, barred = torch.stack([example.views for example in examples]), [example.barred for example in examples]
        histories = [example.exchange.history for example in examples]
        fetched = fetch(model.network, stores, settings.sources, histories, views, barred)
        for example, found, draw in zip(examples, fetched, torch.rand(len(examples)).tolist(), strict=True):
            if model.network.training and settings.knowledge and example.gold is not None and draw < settings.guidance:
                # Training on a reply without its gold sentence would teach the generator to hallucinate.
                found["knowledge"] = guided(found["knowledge"], self.knowledge.items[example.gold])
        return fetched

    def reply_losses(self, examples: list[TurnExample]) -> Tensor:
        fetched, exchanges = self.fetch(examples), [example.exchange for example in examples]
        tokenizers, contexts, replies = [], [], []
        for (history, reply, *_), found in zip(exchanges, fetched, strict=True):
            tokenizers.append(own := self.model.tokenizer.for_item(strings_of(history, found), [reply.text]))
            contexts.append(own.encode_text(context_of(history)))
            replies.append(own.encode_text(reply.text))
        network = self.model.network.with_memory(as_items(fetched, tokenizers), tokens=self.model.config.dialog.tokens)
        return token_losses(network, Tokens.of(contexts, network.device), Tokens.of(replies, network.device))
