"""DeBERTa-v3's forward pass, for short inputs. Shapes: B batch, H heads, L tokens, D a head's width, P distances.

The logits equal those of Transformers, which projects all 512 relative positions in each layer of each call, and scores
each token against all of them. Here they are projected once, only the distances that occur are scored, and the last
layer computes only the first token, which is all that the classifier reads.
"""

from typing import Any

import torch
from torch import Tensor, nn

from sayback.checking.quantised import Int8Linear

_OUTLIERS = 96  # input features quantised separately in each feed-forward output layer, which has the outlier weights


class Deberta:
    def __init__(self, classifier: Any, *, is_quantised: bool = False) -> None:
        self._model, self._encoder = classifier, classifier.deberta.encoder
        self._heads, self._span = classifier.config.num_attention_heads, classifier.config.position_buckets
        with torch.no_grad():
            table = self._encoder.get_rel_embedding()[None]
            attentions = [layer.attention.self for layer in self._encoder.layer]
            self._positions = [
                (self._split(each.key_proj(table)), self._split(each.query_proj(table))) for each in attentions
            ]
        # Double precision keeps the output of the last two layers independent of the batch size.
        classifier.pooler.double()
        classifier.classifier.double()
        self._projections: list[nn.Module] = []
        for layer, each in zip(self._encoder.layer, attentions, strict=True):
            joined = _joined(each.query_proj, each.key_proj, each.value_proj)
            self._projections.append(Int8Linear(joined) if is_quantised else joined)
            del layer.attention.self
            if is_quantised:
                for part, apart in ((layer.attention.output, 0), (layer.intermediate, 0), (layer.output, _OUTLIERS)):
                    part.dense = Int8Linear(part.dense, apart)

    @staticmethod
    def fits(config: Any) -> bool:
        """Whether this forward pass supports a model with this config."""
        return (
            config.model_type == "deberta-v2"
            and config.relative_attention
            and sorted(config.pos_att_type or ()) == ["c2p", "p2c"]
            and getattr(config, "share_att_key", False)
            and getattr(config, "position_buckets", -1) > 0
            and not getattr(config, "conv_kernel_size", 0)
        )

    def __call__(self, input_ids: Tensor, attention_mask: Tensor, token_type_ids: Tensor | None = None) -> Tensor:
        states = self._model.deberta.embeddings(input_ids=input_ids, token_type_ids=token_type_ids, mask=attention_mask)
        distances = (self._encoder.get_rel_pos(states)[0] + self._span).clamp(0, 2 * self._span - 1)  # [L, L]
        reach = slice(int(distances.min()), int(distances.max()) + 1)
        places = (distances - reach.start).expand(len(states), self._heads, -1, -1)  # [B, H, L, L]
        padding = torch.where(attention_mask[:, None, None].bool(), 0.0, -torch.inf)
        layers = zip(self._encoder.layer, self._projections, self._positions, strict=True)
        for layer, projection, (position_keys, position_queries) in layers:
            queries, keys, values = map(self._split, projection(states).chunk(3, dim=-1))
            if layer is self._encoder.layer[-1]:
                states, queries, places = states[:, :1], queries[:, :, :1], places[:, :, :1]
            to_position = _each_times(queries, position_keys[0, :, reach].mT).gather(-1, places)
            from_position = _each_times(keys, position_queries[0, :, reach].mT).gather(-1, places.mT).mT
            scale = (3 * queries.shape[-1]) ** -0.5
            bias = to_position.add_(from_position).mul_(scale).add_(padding)
            attended = nn.functional.scaled_dot_product_attention(queries, keys, values, bias, scale=scale)
            states = layer.attention.output(attended.transpose(1, 2).flatten(2), states)
            states = layer.output(layer.intermediate(states), states)
        logits: Tensor = self._model.classifier(self._model.pooler(states.double()))
        return logits

    def _split(self, vectors: Tensor) -> Tensor:
        return vectors.view(*vectors.shape[:2], self._heads, -1).transpose(1, 2)  # [B, H, L, D]


def _each_times(batch: Tensor, matrices: Tensor) -> Tensor:
    """Multiply one batch item at a time, since a batched product's order of summation depends on the batch."""
    return torch.stack([each @ matrices for each in batch])


def _joined(*layers: nn.Linear) -> nn.Linear:
    """Fuse linear layers into one, whose output is the concatenation of theirs."""
    joined = nn.Linear(layers[0].in_features, sum(each.out_features for each in layers), device="meta")
    joined.weight = nn.Parameter(torch.cat([each.weight for each in layers]))
    joined.bias = nn.Parameter(torch.cat([each.bias for each in layers]))
    return joined
