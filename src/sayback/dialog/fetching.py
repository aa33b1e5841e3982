"""Fetching items for a batch of conversations, and turning the items and the conversations into tokens."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from sayback.dialog.network import Fetcher, Items
from sayback.dialog.store import Item, Store
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.scoring.overlap import unigram_f1

_LABELS = {"knowledge": "Fact:", "utterances": "Example:"}
_ALREADY_SAID = 0.35  # the unigram F1 with an earlier reply from which a sentence counts as already said
_CONTEXT = 240  # characters; earlier turns are added to the last one while they fit


class Found(NamedTuple):
    """The items that one conversation fetched from one source, and the cosine of each with the query."""

    items: list[Item]
    nearness: Tensor


def fetch(
    network: Fetcher,
    stores: Mapping[str, Store],
    counts: Mapping[str, int],
    histories: Sequence[Sequence[str]],
    views: Tensor,
    barred: Sequence[Collection[int]] = (),
) -> list[dict[str, Found]]:
    """Fetch `counts[name]` items from each store, for each conversation.

    `views` are the histories' embeddings, and `barred` the utterances that each conversation may not fetch.
    """
    fetched: list[dict[str, Found]] = [{} for _ in views]
    for name, count in counts.items():
        store, queries = stores[name], network.mappings[name](views.to(network.writer.device))
        nearest = (
            store.nearest(queries, count, barred)
            if name == "utterances"
            else nearest_unused(store, queries, count, histories)
        )
        for own, query, numbers in zip(fetched, queries, nearest, strict=True):
            own[name] = found_in(store, numbers, query)
    return fetched


def found_in(store: Store, numbers: Sequence[int], query: Tensor) -> Found:
    """Look up the store's items at the indices `numbers`, with their similarity to the query."""
    keys = store.keys[torch.tensor(numbers, dtype=torch.long)].to(query.device)
    return Found([store.items[number] for number in numbers], keys @ query)


def guided(found: Found, first: Item) -> Found:
    """Put the sentence `first` in first place. The number of items, and the score of each place, stay the same."""
    if found.items[0] == first:
        return found
    others = [item for item in found.items if item != first]
    return Found([first, *others][: len(found.items)], found.nearness.detach())


def nearest_unused(
    knowledge: Store, queries: Tensor, count: int, histories: Sequence[Sequence[str]]
) -> list[list[int]]:
    """Return the indices of the `count` nearest sentences to each query, passing over those already said.

    Sentences that earlier replies have used are always among the nearest, so they are ranked last.
    """

    def was_said(number: int, history: Sequence[str]) -> bool:
        return any(unigram_f1(knowledge.items[number].sentence, reply) >= _ALREADY_SAID for reply in history[-2::-2])

    rows = zip(knowledge.nearest(queries, 3 * count), histories, strict=True)
    return [sorted(row, key=partial(was_said, history=history))[:count] for row, history in rows]


def context_of(history: Sequence[str]) -> str:
    """Format the latest turns as the generator's input. Earlier turns affect only what is fetched.

    >>> context_of(["Hello.", "Hi.", "Tea?"])
    'A: Hello. B: Hi. A: Tea? B:'
    """
    context = "B:"
    for back, turn in enumerate(reversed(history)):
        if back and len(context) + len(turn) > _CONTEXT:
            break
        context = f"{'B' if back % 2 else 'A'}: {turn} {context}"
    return context


def strings_of(history: Sequence[str], found: Mapping[str, Found]) -> list[str]:
    """List the strings that the generator reads for one conversation: its context, and each fetched item."""
    return [context_of(history), *(item.sentence for each in found.values() for item in each.items)]


def as_items(
    fetched: Sequence[Mapping[str, Found]], tokenizers: Sequence[PretrainedTokenizer]
) -> dict[str, list[Items]]:
    """Tokenise the fetched items, each after its source's label, and group them by source."""
    return {
        name: [
            Items([own.encode_text(f"{_LABELS[name]} {i.sentence}") for i in found[name].items], found[name].nearness)
            for found, own in zip(fetched, tokenizers, strict=True)
        ]
        for name in fetched[0]
    }
