"""DeBERTa-v3's forward pass, for short inputs. Shapes: B batch, H heads, L tokens, D a head's width, P distances.

It gives the library's logits. The library projects all 512 relative positions in each layer of each call, and scores
each token against all of them. Here they are projected once, only those in reach are scored, and the last layer works
out only the first token, which is all that the classifier reads.
"""

from typing import Any

import torch
from torch import Tensor, nn


class Deberta:
    def __init__(self, classifier: Any) -> None:
        self._model, self._encoder = classifier, classifier.deberta.encoder
        self._heads, self._span = classifier.config.num_attention_heads, classifier.config.position_buckets
        with torch.no_grad():
            table = self._encoder.get_rel_embedding()[None]
            attentions = [layer.attention.self for layer in self._encoder.layer]
            self._positions = [
                (self._split(each.key_proj(table)), self._split(each.query_proj(table))) for each in attentions
            ]

    @staticmethod
    def fits(config: Any) -> bool:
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
        for layer, (position_keys, position_queries) in zip(self._encoder.layer, self._positions, strict=True):
            attention = layer.attention.self
            keys, values = self._split(attention.key_proj(states)), self._split(attention.value_proj(states))
            if layer is self._encoder.layer[-1]:
                states, places = states[:, :1], places[:, :, :1]
            queries = self._split(attention.query_proj(states))
            to_position = (queries @ position_keys[:, :, reach].mT).gather(-1, places)
            from_position = (keys @ position_queries[:, :, reach].mT).gather(-1, places.mT).mT
            scale = (3 * queries.shape[-1]) ** -0.5
            bias = (to_position + from_position) * scale + padding
            attended = nn.functional.scaled_dot_product_attention(queries, keys, values, bias, scale=scale)
            states = layer.attention.output(attended.transpose(1, 2).flatten(2), states)
            states = layer.output(layer.intermediate(states), states)
        logits: Tensor = self._model.classifier(self._model.pooler(states))
        return logits

    def _split(self, vectors: Tensor) -> Tensor:
        return vectors.view(*vectors.shape[:2], self._heads, -1).transpose(1, 2)  # [B, H, L, D]
