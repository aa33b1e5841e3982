"""T5's weights in this project's Transformer, whose attention can be swapped and whose tokens can have features."""

from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch import Tensor, nn

from sayback.errors import SaybackError
from sayback.networks.attention import BUCKETS, FARTHEST
from sayback.networks.transformer import Transformer, TransformerSettings

_PROJECTIONS = {"query": "q", "key": "k", "value": "v", "output": "o"}


def t5_settings(model: Any) -> TransformerSettings:
    """The settings of a `Transformer` that can hold the weights of `model`, a T5 from the Transformers library."""
    config = model.config
    if (
        config.model_type not in ("t5", "mt5")
        or config.feed_forward_proj not in ("relu", "gated-gelu")
        or (config.relative_attention_num_buckets, config.relative_attention_max_distance) != (BUCKETS, FARTHEST)
    ):
        raise SaybackError("this model is not in T5's usual form", "Choose one such as google/flan-t5-small.")
    return TransformerSettings(
        width=config.d_model,
        heads=config.num_heads,
        head_width=config.d_kv,
        inner=config.d_ff,
        encoder_layers=config.num_layers,
        decoder_layers=config.num_decoder_layers,
        gated=config.is_gated_act,
        tied=model.lm_head.weight is model.shared.weight and _output_scale(config) != 1,
        dropout=config.dropout_rate,
    )


@torch.no_grad()
def load_t5(network: Transformer, model: Any, weights: Mapping[str, Tensor] | None = None) -> None:
    """Copy a T5 model's weights into `network`. `weights` replaces the model's own, as for a remapped vocabulary.

    Feature embeddings start at zero, and any weights that a custom attention adds are left as they are.
    """
    theirs = weights or model.state_dict()
    settings = t5_settings(model)
    # T5 leaves both of these scales to its weights.
    ours = {"embedding.words.weight": theirs["shared.weight"] * settings.width**-0.5}
    for own, other in _names(settings):
        ours[own] = theirs[f"{other}.weight"] * (settings.head_width**0.5 if other.endswith(".q") else 1)
    if not settings.tied:
        ours["output.weight"] = theirs["lm_head.weight"] * _output_scale(model.config)
    network.load_state_dict(network.state_dict() | ours)
    for weight in network.embedding.features.parameters():
        nn.init.zeros_(weight)


def _output_scale(config: Any) -> float:
    return float(config.d_model**-0.5) if getattr(config, "scale_decoder_outputs", False) else 1


def _names(settings: TransformerSettings) -> Iterator[tuple[str, str]]:
    dense = {"gate": "wi_0", "up": "wi_1", "down": "wo"} if settings.gated else {"up": "wi", "down": "wo"}
    for side, layers in (("encoder", settings.encoder_layers), ("decoder", settings.decoder_layers)):
        yield f"{side}_norm.weight", f"{side}.final_layer_norm"
        yield f"{side}_positions.table", f"{side}.block.0.layer.0.SelfAttention.relative_attention_bias"
        attentions = {"own": "SelfAttention"} | ({"cross": "EncDecAttention"} if side == "decoder" else {})
        for layer in range(layers):
            own, other = f"{side}.{layer}", f"{side}.block.{layer}.layer"
            for place, (name, kind) in enumerate(attentions.items()):
                yield f"{own}.{name}_norm.weight", f"{other}.{place}.layer_norm"
                yield from (
                    (f"{own}.{name}.{a}.weight", f"{other}.{place}.{kind}.{b}") for a, b in _PROJECTIONS.items()
                )
            own, other = f"{own}.feed_forward", f"{other}.{len(attentions)}"
            yield f"{own}.norm.weight", f"{other}.layer_norm"
            yield from ((f"{own}.{a}.weight", f"{other}.DenseReluDense.{b}") for a, b in dense.items())
