"""Greedy decoding of prompts that share a prefix, as one sequence in which each token attends only to its own prompt.

    prefix  a a a  b b  c c c  a b c  a b c  a c ...
            the prompts' rests  their replies, a token of each at every step

A padded batch would hold, and read at every step, a copy of the prefix's keys and values for each prompt. With ten
examples in the prefix, that takes most of the time. Shapes: N new tokens, L tokens so far.
"""

from collections.abc import Collection
from typing import Any

import torch
from torch import Tensor

from sayback.hub import transformers

Reply = tuple[list[int], bool]  # its tokens, and whether it ended

_SHARED = -1  # the owner of the prefix's tokens


def can_pack(model: Any, length: int) -> bool:
    """Whether a mask alone can keep prompts apart. It cannot in a recurrent state, or in a sliding window."""
    caches = transformers().cache_utils
    return model.is_backend_compatible() and all(
        type(layer) is caches.DynamicLayer
        or (type(layer) is caches.DynamicSlidingWindowLayer and length < layer.sliding_window)
        for layer in caches.DynamicCache(config=model.config).layers
    )


def greedy_packed(model: Any, prefix: Any, rests: list[list[int]], room: int, ends: Collection[int]) -> list[Reply]:
    """Up to `room` tokens after each of the `rests`. `prefix` is the key-value cache of what precedes them, or None."""
    shared, device = prefix.get_seq_length() if prefix else 0, model.device
    cache = _with_room(model, prefix, shared + sum(len(rest) + room for rest in rests))
    owners = torch.full((shared,), _SHARED, device=device)  # [L]
    due, written = dict(enumerate(rests)), [list[int]() for _ in rests]
    for _ in range(room):
        tokens = [
            (token, row, shared + len(rests[row]) + len(written[row]) - len(new) + at)
            for row, new in due.items()
            for at, token in enumerate(new)
        ]
        ids, rows, places = torch.tensor(tokens, device=device).T  # [N] each
        owners = torch.cat([owners, rows])
        is_seen = ((owners == rows[:, None]) | (owners == _SHARED)).tril(len(owners) - len(rows))  # [N, L]
        output = model(
            ids[None],
            attention_mask=torch.where(is_seen, 0.0, torch.finfo(torch.float32).min)[None, None],
            position_ids=places[None],
            cache=cache,
            use_cache=True,
            logits_to_keep=torch.tensor(list(map(len, due.values())), device=device).cumsum(0) - 1,
        )
        chosen = zip(due, output.logits[0].argmax(dim=-1).tolist(), strict=True)
        if not (due := {row: [token] for row, token in chosen if token not in ends}):
            break
        for row, new in due.items():
            written[row] += new
    return [(reply, row not in due) for row, reply in enumerate(written)]


def _with_room(model: Any, prefix: Any, most: int) -> Any:
    """A copy of the cache `prefix` that grows in place, to `most` tokens. The usual one is copied at every step."""
    caches = transformers().cache_utils

    class Layer(caches.DynamicLayer):  # type: ignore[misc, name-defined]
        def update(self, keys: Tensor, values: Tensor, *_: object, **__: object) -> tuple[Tensor, Tensor]:
            first = self.get_seq_length()
            if not self.is_initialized:
                self.lazy_initialization(keys, values)
                self.stores = [new.new_empty(*new.shape[:2], most, new.shape[3]) for new in (keys, values)]
            last = first + keys.shape[2]
            for store, new in zip(self.stores, (keys, values), strict=True):
                store[:, :, first:last] = new
            self.keys, self.values = (store[:, :, :last] for store in self.stores)
            return self.keys, self.values

    cache = caches.DynamicCache(config=model.config)
    cache.layers = [Layer() for _ in cache.layers]
    for layer, known in zip(cache.layers, prefix.layers if prefix else (), strict=False):
        if known.is_initialized:
            layer.update(known.keys, known.values)
    return cache
