"""What a batch of conversations fetches, and how that and the conversations become tokens."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor

from sayback.checking.sources import Citation
from sayback.dialog.network import Fetcher, Items
from sayback.dialog.store import Store
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.scoring.overlap import unigram_f1

_LABELS = {"knowledge": "Fact:", "utterances": "Example:"}
_TOLD = 0.35  # the overlap in words between a sentence and a reply that has told it
_CONTEXT = 240  # characters, within which earlier turns go with the last


class Found(NamedTuple):
    """For one conversation, from one source."""

    items: list[Citation]
    nearness: Tensor


def fetch(
    network: Fetcher,
    stores: Mapping[str, Store],
    counts: Mapping[str, int],
    histories: Sequence[Sequence[str]],
    views: Tensor,
    barred: Sequence[Collection[int]] = (),
) -> list[dict[str, Found]]:
    """`barred` are the utterances that each conversation may not fetch."""
    fetched: list[dict[str, Found]] = [{} for _ in views]
    for name, count in counts.items():
        store, queries = stores[name], network.mappings[name](views.to(network.writer.device))
        nearest = (
            store.nearest(queries, count, barred) if name == "utterances" else fresh(store, queries, count, histories)
        )
        for own, query, numbers in zip(fetched, queries, nearest, strict=True):
            own[name] = found_in(store, numbers, query)
    return fetched


def found_in(store: Store, numbers: Sequence[int], query: Tensor) -> Found:
    keys = store.keys[torch.tensor(numbers, dtype=torch.long)].to(query.device)
    return Found([store.items[number] for number in numbers], keys @ query)


def guided(found: Found, first: Citation) -> Found:
    """With this sentence in first place."""
    if found.items[0] == first:
        return found
    others = [item for item in found.items if item != first]
    return Found([first, *others][: len(found.items)], found.nearness.detach())


def fresh(knowledge: Store, queries: Tensor, count: int, histories: Sequence[Sequence[str]]) -> list[list[int]]:
    """The nearest sentences, but for those that earlier replies have told, which are always among the nearest."""

    def is_told(number: int, history: Sequence[str]) -> bool:
        return any(unigram_f1(knowledge.items[number].sentence, reply) >= _TOLD for reply in history[-2::-2])

    rows = zip(knowledge.nearest(queries, 3 * count), histories, strict=True)
    return [sorted(row, key=partial(is_told, history=history))[:count] for row, history in rows]


def context_of(history: Sequence[str]) -> str:
    """The latest turns. The earlier ones have their say in what is fetched.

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
    return [context_of(history), *(item.sentence for each in found.values() for item in each.items)]


def as_items(
    fetched: Sequence[Mapping[str, Found]], tokenizers: Sequence[PretrainedTokenizer]
) -> dict[str, list[Items]]:
    return {
        name: [
            Items([own.encode_text(f"{_LABELS[name]} {i.sentence}") for i in found[name].items], found[name].nearness)
            for found, own in zip(fetched, tokenizers, strict=True)
        ]
        for name in fetched[0]
    }
