"""The judge's network: a DeBERTa-v3 encoder with three heads.

One pass gives each token a class and the fact that it rests on, and each fact the logit that the text states it.
Shapes: B batch, L tokens, H heads, D a head's width, F facts, C classes.
"""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors import safe_open
from safetensors.torch import load_file
from torch import Tensor, nn

from sayback.checking.judge.tokens import PAD, Encoded

CLASSES = "ok", "opinion", "unsupported", "wrong"
HEAD_WIDTH = 64
SCALE = (3 * HEAD_WIDTH) ** -0.5  # a score has three terms: content to content, to position, and from position
BUCKETS, _REACH = 256, 512  # DeBERTa-v3's position_buckets and max_relative_positions
NORM_EPSILON = 1e-7

_MASKED = -1e4
_NAMES = {
    "embeddings.word_embeddings": "words",
    "embeddings.LayerNorm": "norm",
    "encoder.rel_embeddings": "relative",
    "encoder.LayerNorm": "relative_norm",
    "attention.self.query_proj": "query",
    "attention.self.key_proj": "key",
    "attention.self.value_proj": "value",
    "attention.output.dense": "mix",
    "attention.output.LayerNorm": "norm1",
    "intermediate.dense": "widen",
    "output.dense": "narrow",
    "output.LayerNorm": "norm2",
}
_BASE_NAME = re.compile(r"(?:deberta\.)?(?:encoder\.layer\.(?P<layer>\d+)\.)?(?P<module>.+)\.(?P<part>weight|bias)")


class Logits(NamedTuple):
    classes: Tensor  # [B, L, C]
    rests_on: Tensor  # [B, L, F]
    stated: Tensor  # [B, F]


def read_weights(
    base: Path, adapter: Path | None = None, wanted: Callable[[str], bool] = lambda _: True
) -> Iterator[tuple[str, Tensor]]:
    """The weights of the DeBERTa-v3 checkpoint in the folder `base`, one at a time, under this network's names.

    An `adapter` holds low-rank updates (`NAME.up` and `NAME.down`), which are added in, and weights that replace the
    base's or that it lacks. The word embeddings keep their stored type, and all else is float32. Only the
    names that are `wanted` are read.
    """
    trained = {name: weight.float() for name, weight in load_file(adapter).items() if wanted(name)} if adapter else {}
    with safe_open(base / "model.safetensors", "pt") as file:
        for stored in file.keys():  # noqa: SIM118 (it is no mapping)
            if not ((found := _BASE_NAME.fullmatch(stored)) and found["module"] in _NAMES):
                continue
            module = (f"layers.{found['layer']}." if found["layer"] else "") + _NAMES[found["module"]]
            if (name := f"{module}.{found['part']}") not in trained and wanted(name):
                weight = file.get_tensor(stored) if module == "words" else file.get_tensor(stored).float()
                has_update = found["part"] == "weight" and f"{module}.up" in trained
                yield name, weight.addmm(trained[f"{module}.up"], trained[f"{module}.down"]) if has_update else weight
    yield from ((name, weight) for name, weight in trained.items() if not name.endswith((".up", ".down")))


def collate(inputs: Sequence[Encoded]) -> dict[str, Tensor]:
    """Pad the inputs into the arguments of `JudgeNetwork.forward`."""
    length = max(len(encoded.ids) for encoded in inputs)

    def padded(rows: list[list[int]]) -> Tensor:
        return torch.tensor([row + [PAD] * (length - len(row)) for row in rows])

    return {
        "ids": padded([encoded.ids for encoded in inputs]),
        "sides": padded([[0] * encoded.first + [1] * (len(encoded.ids) - encoded.first) for encoded in inputs]),
        "fact_of": padded([encoded.fact_of for encoded in inputs]),
    }


def buckets(length: int) -> Tensor:
    """The relative embeddings' row for each distance from `length - 1` down to `-length`, and for its opposite."""
    distance = torch.arange(length - 1, -length - 1, -1)
    middle, size = BUCKETS // 2, distance.abs().clamp(min=1)
    far = torch.ceil(torch.log(size / middle) / math.log((_REACH - 1) / middle) * (middle - 1)) + middle
    bucket = torch.where(size <= middle, distance, far * distance.sign()).long()
    return (BUCKETS + torch.stack([bucket, -bucket])).clamp(0, 2 * BUCKETS - 1)  # [2, 2L]


def split_heads(vectors: Tensor) -> Tensor:
    return torch.unflatten(vectors, -1, (-1, HEAD_WIDTH)).transpose(-3, -2)  # [..., H, L, D]


def skew(by_distance: Tensor) -> Tensor:
    """View the scores of R neighbouring tokens by distance, [..., R, L + R], as scores by position, [..., R, L]."""
    rows, reach = by_distance.shape[-2:]
    flat = by_distance.flatten(-2)[..., rows - 1 : rows - 1 + rows * (reach - 1)]
    return torch.unflatten(flat, -1, (rows, reach - 1))[..., : reach - rows]


class Layer(nn.Module):
    def __init__(self, width: int, dropout: float) -> None:
        super().__init__()
        self.query, self.key, self.value, self.mix = (nn.Linear(width, width) for _ in range(4))
        self.widen, self.narrow = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)
        self.norm1, self.norm2 = nn.LayerNorm(width, NORM_EPSILON), nn.LayerNorm(width, NORM_EPSILON)
        self.drop = nn.Dropout(dropout)

    def forward(self, states: Tensor, relative: Tensor, rows: Tensor, padding: Tensor) -> Tensor:
        """`rows` are the `buckets` of this length, and index the `relative` embeddings."""
        queries, keys, values = (split_heads(project(states)) for project in (self.query, self.key, self.value))
        to_position = queries @ split_heads(self.key(relative)[rows[0]] * SCALE).mT  # [B, H, L, 2L]
        from_position = keys @ split_heads(self.query(relative)[rows[1]] * SCALE).mT
        bias = skew(to_position) + skew(from_position).mT + padding.to(queries.dtype)
        attended = nn.functional.scaled_dot_product_attention(queries, keys, values, bias.contiguous(), scale=SCALE)
        states = self.norm1(states + self.drop(self.mix(attended.transpose(1, 2).flatten(2))))
        outputs: Tensor = self.norm2(states + self.drop(self.narrow(nn.functional.gelu(self.widen(states)))))
        return outputs


class JudgeNetwork(nn.Module):
    """`weights` come from `read_weights`. Without an adapter's, the heads are new and `side` is zero."""

    def __init__(self, weights: Mapping[str, Tensor], dropout: float = 0.0) -> None:
        super().__init__()
        width, depth = weights["words.weight"].shape[1], sum(name.endswith(".norm1.weight") for name in weights)
        self.words = nn.Embedding.from_pretrained(weights["words.weight"])
        self.relative = nn.Embedding.from_pretrained(weights["relative.weight"])
        self.side = nn.Embedding.from_pretrained(torch.zeros(2, width), freeze=False)  # of the record, or of the text
        self.norm, self.relative_norm = nn.LayerNorm(width, NORM_EPSILON), nn.LayerNorm(width, NORM_EPSILON)
        with torch.device("meta"):
            self.layers = nn.ModuleList(Layer(width, dropout) for _ in range(depth))
        self.word_class, self.fact_stated = nn.Linear(width, len(CLASSES)), nn.Linear(width, 1)
        self.word_query, self.fact_key = nn.Linear(width, HEAD_WIDTH), nn.Linear(width, HEAD_WIDTH)
        self.load_state_dict(weights, strict=False, assign=True)

    def forward(self, ids: Tensor, sides: Tensor, fact_of: Tensor) -> Logits:
        states, relative = self.embed(ids, sides), self.relative_norm(self.relative.weight)
        rows, padding = buckets(ids.shape[1]).to(ids.device), (ids == PAD)[:, None, None, :] * _MASKED
        for layer in self.layers:
            states = layer(states, relative, rows, padding)
        return self.heads(states, fact_of)

    def embed(self, ids: Tensor, sides: Tensor) -> Tensor:
        states: Tensor = self.norm(self.words(ids).float()) + self.side(sides)
        return states

    def heads(self, states: Tensor, fact_of: Tensor) -> Logits:
        """A fact's vector is the mean of its tokens' states. `fact_of` numbers each token's fact from 1."""
        members = nn.functional.one_hot(fact_of, int(fact_of.max().clamp(min=1)) + 1)[..., 1:].mT.to(states.dtype)
        sizes = members.sum(-1, keepdim=True)  # [B, F, 1]
        facts = members / sizes.clamp(min=1) @ states
        rests_on = (self.word_query(states) @ self.fact_key(facts).mT / HEAD_WIDTH**0.5).float()
        return Logits(
            self.word_class(states).float(),
            rests_on.masked_fill(sizes.mT == 0, _MASKED),
            self.fact_stated(facts)[..., 0].float(),
        )
