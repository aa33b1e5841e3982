"""The judge's forward pass for x86 processors. It gives the logits of `JudgeNetwork`, several times as fast.

- The linear layers run in 8-bit integers, over the tokens of all inputs at once.
- The relative keys and queries are projected once, at load.
- Attention runs on one input at a time, and for a long one on a head at a time, so its scores stay in the cache.

No input's logits depend on the others in its batch. Shapes: N tokens of all inputs, L tokens of one, H heads, D a
head's width, P relative positions.
"""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import torch
from torch import Tensor, nn

from sayback.checking.judge.network import (
    SCALE,
    JudgeNetwork,
    Layer,
    Logits,
    buckets,
    collate,
    read_weights,
    skew,
    split_heads,
)
from sayback.checking.judge.tokens import Encoded
from sayback.checking.quantised import Int8Linear

_OUTLIERS = 96  # input features quantised separately in each feed-forward output layer, which has the outlier weights
_PADDED_TO, _LONG_PADDED_TO = 8, 32  # tokens, because oneDNN compiles and keeps a kernel for each new shape
_LONG = 224  # tokens, from which attention runs a head at a time
_BLOCKS = 4  # of a long input's tokens; a divisor of `_PADDED_TO`
_ATTENTION = torch.bfloat16 if torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32


class FastNetwork:
    def __init__(self, base: Path, adapter: Path) -> None:
        """The layers are read one at a time, so that their float32 weights are never all in memory."""
        self._network = JudgeNetwork(dict(read_weights(base, adapter, lambda name: not name.startswith("layers."))))
        relative, self._layers = self._network.relative_norm(self._network.relative.weight), list[_FastLayer]()
        while layer := _read_layer(base, adapter, f"layers.{len(self._layers)}."):
            self._layers.append(_FastLayer(layer, relative))

    def __call__(self, inputs: Sequence[Encoded]) -> list[Logits]:
        """The logits of each input, as a batch of one."""
        tensors = [collate([encoded]) for encoded in inputs]
        *starts, total = accumulate((_padded(len(encoded.ids)) for encoded in inputs), initial=0)
        rows = [slice(start, start + len(encoded.ids)) for start, encoded in zip(starts, inputs, strict=True)]
        states = torch.zeros(total, self._network.words.embedding_dim)
        for own, arguments in zip(rows, tensors, strict=True):
            states[own] = self._network.embed(arguments["ids"][0], arguments["sides"][0])
        for layer in self._layers:
            states = layer(states, rows)
        return [
            self._network.heads(states[None, own].clone(), arguments["fact_of"])
            for own, arguments in zip(rows, tensors, strict=True)
        ]


def _read_layer(base: Path, adapter: Path, prefix: str) -> Layer | None:
    named = read_weights(base, adapter, lambda name: name.startswith(prefix))
    if not (weights := {name.removeprefix(prefix): weight for name, weight in named}):
        return None
    with torch.device("meta"):
        layer = Layer(len(weights["norm1.weight"]), dropout=0.0)
    layer.load_state_dict(weights, assign=True)
    return layer


class _FastLayer:
    def __init__(self, layer: Layer, relative: Tensor) -> None:
        self._position_keys = split_heads(layer.key(relative)).to(_ATTENTION).contiguous()  # [H, P, D]
        self._position_queries = split_heads(layer.query(relative) * SCALE).to(_ATTENTION).contiguous()
        joined = nn.Linear(layer.query.in_features, 3 * layer.query.out_features, device="meta")
        joined.weight = nn.Parameter(torch.cat([layer.query.weight * SCALE, layer.key.weight, layer.value.weight]))
        joined.bias = nn.Parameter(torch.cat([layer.query.bias * SCALE, layer.key.bias, layer.value.bias]))
        self._project, self._mix = Int8Linear(joined), Int8Linear(layer.mix)
        self._widen = Int8Linear(layer.widen)
        self._narrow = Int8Linear(layer.narrow, min(_OUTLIERS, layer.narrow.in_features))
        self._norm1, self._norm2 = layer.norm1, layer.norm2

    def __call__(self, states: Tensor, rows: Sequence[slice]) -> Tensor:
        """`states` are [N, H * D], and `rows` are those of each input, without its padding."""
        projected, attended = self._project(states).to(_ATTENTION), torch.empty_like(states)
        for own in rows:
            padded = slice(own.start, own.start + _padded(length := own.stop - own.start))
            self._attend(projected[padded], length, split_heads(attended[padded]))
        states = self._norm1(self._mix(attended).add_(states))
        outputs: Tensor = self._norm2(self._narrow(nn.functional.gelu(self._widen(states))).add_(states))
        return outputs

    def _attend(self, projected: Tensor, length: int, attended: Tensor) -> None:
        """Fill `attended`, [H, L, D], for one input. Its tokens from `length` on are padding."""
        size = len(projected)
        queries, keys, values = split_heads(projected).contiguous().chunk(3)
        to_rows, from_rows = buckets(size)
        position_keys = self._position_keys.index_select(1, to_rows)
        position_queries = self._position_queries.index_select(1, from_rows)
        for heads in range(len(queries)) if size >= _LONG else [slice(None)]:
            scores = _position_scores(keys[heads], position_queries[heads]).flatten(-3, -2).mT.contiguous()
            to_position = _position_scores(queries[heads], position_keys[heads])
            scores.view(to_position.shape).add_(to_position)
            add_product = scores.addmm_ if size >= _LONG else scores.baddbmm_
            add_product(queries[heads], keys[heads].mT)[..., length:] = -torch.inf
            attended[heads] = scores.softmax(-1) @ values[heads]


def _position_scores(tokens: Tensor, positions: Tensor) -> Tensor:
    """Score each token against its distance to each other one, as [..., blocks, L / blocks, L].

    `positions` are [..., 2L, D], by distance. A block of neighbouring tokens needs little over half of them.
    """
    *heads, size, _ = tokens.shape
    block = size // (_BLOCKS if size >= _LONG else 1)
    by_distance = tokens.new_empty(size // block, *heads, block, size + block)
    for number, first in enumerate(range(0, size, block)):
        near = positions[..., size - first - block : 2 * size - first, :]
        torch.matmul(tokens[..., first : first + block, :], near.mT, out=by_distance[number])
    return skew(by_distance).movedim(0, -3)


def _padded(length: int) -> int:
    return length + -length % (_PADDED_TO if length < _LONG else _LONG_PADDED_TO)
