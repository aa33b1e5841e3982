"""The two losses of a dialog model: fetching the sentence that a reply drew on, and writing the reply."""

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

_SHARPNESS = 10.0
_RIVALS = 64  # the nearest sentences, for each turn of a batch, against which the right ones are scored


class TurnExample(NamedTuple):
    exchange: Exchange
    views: Tensor
    gold: int | None  # its sentence in the knowledge
    barred: frozenset[int]  # among the utterances


def make_examples(
    exchanges: Sequence[Exchange], views: Tensor, knowledge: Store, stored: Sequence[Exchange], *, are_stored: bool
) -> list[TurnExample]:
    """A turn may fetch no reply in its own words, and none from its own conversation."""
    numbers = {item.sentence: number for number, item in enumerate(knowledge.items)}
    kin: defaultdict[object, set[int]] = defaultdict(set)
    for number, exchange in enumerate(stored):
        kin[exchange.reply.text.casefold()].add(number)
        kin[exchange.conversation if are_stored else None].add(number)
    barred = {key: frozenset(numbers) for key, numbers in kin.items()}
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
class Teacher:
    model: DialogModel
    knowledge: Store

    def mapping_losses(self, examples: list[TurnExample]) -> Tensor:
        device = self.model.network.writer.device
        queries = self.model.network.mappings["knowledge"](torch.stack([each.views for each in examples]).to(device))
        golds = [example.gold for example in examples]
        rivals = {number for row in self.knowledge.nearest(queries, _RIVALS) for number in row}
        numbers, places = torch.tensor([*golds, *rivals]).unique(return_inverse=True)
        scores = _SHARPNESS * queries @ self.knowledge.keys[numbers].to(device).T
        return nn.functional.cross_entropy(scores, places[: len(golds)].to(device), reduction="none")

    def fetch(self, examples: list[TurnExample]) -> list[dict[str, Found]]:
        model, settings = self.model, self.model.config.dialog
        stores = {"knowledge": self.knowledge, "utterances": model.utterances}
        views, barred = torch.stack([example.views for example in examples]), [example.barred for example in examples]
        histories = [example.exchange.history for example in examples]
        fetched = fetch(model.network, stores, settings.sources, histories, views, barred)
        for example, found, draw in zip(examples, fetched, torch.rand(len(examples)).tolist(), strict=True):
            if model.network.training and settings.knowledge and example.gold is not None and draw < settings.guidance:
                # Without the sentence that it drew on, a reply would teach the writer to invent.
                found["knowledge"] = guided(found["knowledge"], self.knowledge.items[example.gold])
        return fetched

    def reply_losses(self, examples: list[TurnExample]) -> Tensor:
        fetched, exchanges = self.fetch(examples), [example.exchange for example in examples]
        tokenizers, contexts, replies = [], [], []
        for (history, reply, *_), found in zip(exchanges, fetched, strict=True):
            tokenizers.append(own := self.model.tokenizer.for_item(strings_of(history, found), [reply.text]))
            contexts.append(own.encode_text(context_of(history)))
            replies.append(own.encode_text(reply.text))
        network = self.model.network.knowing(as_items(fetched, tokenizers), tokens=self.model.config.dialog.tokens)
        return token_losses(network, Tokens.of(contexts, network.device), Tokens.of(replies, network.device))
