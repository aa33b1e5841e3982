"""Greedy decoding of many prompts as one sequence, which has each prefix that they share only once.

    examples  record a  record b  record c  a b c  a b c  a c ...
                                            their replies, a token of each at every step

A mask lets each token attend only to its own prompt and reply. A padded batch would hold, and read at every step, a
copy of the examples' keys and values for each prompt. Shapes: B prompts, N new tokens, L tokens so far.
"""

from collections.abc import Collection
from typing import Any

import torch
from torch import Tensor

from sayback.hub import transformers

Reply = tuple[list[int], bool]  # its tokens, and whether it ended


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
    tokens, paths = _tree(rests)
    cache = _with_room(model, prefix, most := shared + len(tokens) + room * len(rests))
    sees = torch.zeros(len(rests), most, dtype=torch.bool, device=device)  # the places that each prompt attends to
    sees[:, :shared] = True
    for row, path in enumerate(paths):
        sees[row, [shared + at for at in path]] = True
    due, written, length = list(range(len(rests))), [list[int]() for _ in rests], shared
    lasts = [path[-1] for path in paths]  # among the new tokens
    for _ in range(room):
        ids, rows, depths = torch.tensor(tokens, device=device).T  # [N] each
        is_seen = sees[rows, : length + len(tokens)].tril(length)  # [N, L]
        output = model(
            ids[None],
            attention_mask=torch.where(is_seen, 0.0, torch.finfo(torch.float32).min)[None, None],
            position_ids=shared + depths[None],
            cache=cache,
            use_cache=True,
            logits_to_keep=torch.tensor(lasts, device=device),
        )
        chosen = zip(due, output.logits[0].argmax(dim=-1).tolist(), strict=True)
        length += len(tokens)
        tokens = [(token, row, len(rests[row]) + len(written[row])) for row, token in chosen if token not in ends]
        due, lasts = [row for _, row, _ in tokens], list(range(len(tokens)))
        for at, (token, row, _) in enumerate(tokens):
            written[row].append(token)
            sees[row, length + at] = True
        if not due:
            break
    return [(reply, row not in due) for row, reply in enumerate(written)]


def _tree(prompts: list[list[int]]) -> tuple[list[tuple[int, int, int]], list[list[int]]]:
    """The nodes of the prompts' trie, each as its token, a prompt that has it and its depth, and each prompt's path."""
    nodes, numbers, paths = list[tuple[int, int, int]](), dict[tuple[int, int], int](), []
    for row, prompt in enumerate(prompts):
        path = [-1]
        for depth, token in enumerate(prompt):
            path.append(numbers.setdefault((path[-1], token), len(nodes)))
            if path[-1] == len(nodes):
                nodes.append((token, row, depth))
        paths.append(path[1:])
    return nodes, paths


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
