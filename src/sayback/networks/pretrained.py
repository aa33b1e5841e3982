"""Any encoder-decoder of the Transformers library, behind the network interface."""

import dataclasses
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from sayback.errors import SaybackError
from sayback.hub import transformers
from sayback.networks.embedding import embed
from sayback.networks.interface import Decoded, Memory, Network, Tokens
from sayback.networks.tokens.tokenizer import END, PAD, START


@dataclass(frozen=True)
class PretrainedSettings:
    """The pretrained model's architecture, saved so that loading the trained model needs no download."""

    source: str = ""
    architecture: str = "{}"  # its config, as JSON
    tied: bool = True  # the output layer is the embedding
    own_pad: int = 0  # the id that it padded with, from which M2M100 and NLLB count their positions


def plain_config(given: Mapping[str, Any]) -> dict[str, Any]:
    """Keep only the sizes and switches of a config, for a built-in model type: nothing that could name remote code."""
    kind = transformers().CONFIG_MAPPING[given["model_type"]]
    if kind.sub_configs:
        raise SaybackError("this model is put together from others", "Choose one such as T5 or BART.")
    general = {field.name for field in dataclasses.fields(transformers().PreTrainedConfig)}
    own = {field.name for field in dataclasses.fields(kind) if not field.name.startswith("_")} - general
    return {name: value for name, value in given.items() if name in {*own, "model_type", "tie_word_embeddings"}}


@dataclass(frozen=True)
class PretrainedState:
    """The decoder's state. It holds the cache's tensors, not the library's cache object, which changes in place."""

    memory: Memory
    cache: tuple[tuple[Tensor, ...], ...] = ()  # for each layer, the target's keys and values, then the source's

    def select(self, rows: Tensor) -> "PretrainedState":
        cache = tuple(tuple(part.index_select(0, rows) for part in layer) for layer in self.cache)
        return PretrainedState(self.memory.select(rows), cache)


class Pretrained(Network[PretrainedState]):
    """A Transformers encoder-decoder over sayback's token ids. `Origin.init_weights` loads the pretrained weights."""

    def __init__(
        self, vocabulary: int, settings: PretrainedSettings, features: Mapping[str, int] | None = None
    ) -> None:
        super().__init__()
        library = transformers()
        ids = {"pad_token_id": PAD, "bos_token_id": START, "decoder_start_token_id": START, "eos_token_id": END}
        described = plain_config(json.loads(settings.architecture)) | ids | {"vocab_size": vocabulary}
        self.model = library.AutoModelForSeq2SeqLM.from_config(library.AutoConfig.for_model(**described))
        if not settings.tied:
            output = self.model.get_output_embeddings()
            output.weight = nn.Parameter(output.weight.detach().clone())
        for module in self.model.modules():
            if settings.own_pad != PAD and hasattr(module, "create_position_ids_from_input_ids"):
                module.register_forward_pre_hook(partial(_further_on, settings.own_pad - PAD))
        self.width = self.model.config.hidden_size
        self._longest = getattr(self.model.config, "max_position_embeddings", None)
        self.features = nn.ModuleDict({name: nn.Embedding(size, self.width) for name, size in (features or {}).items()})
        for weight in self.features.parameters():
            nn.init.normal_(weight, std=0.02)

    def encode(self, source: Tokens, memory: Memory | None = None) -> PretrainedState:
        self._require_room(source.ids.shape[1])
        encoder = self.model.get_encoder()
        with self._embedding(encoder.get_input_embeddings(), source):
            vectors = encoder(input_ids=source.ids, attention_mask=source.mask).last_hidden_state
        return PretrainedState(Memory(vectors, source.mask).followed_by(memory))

    def decode(self, state: PretrainedState, previous: Tensor, *, attention: bool = False) -> Decoded[PretrainedState]:
        self._require_room(previous.shape[1] + (state.cache[0][0].shape[2] if state.cache else 0))
        with self._unfused(attention):
            output = self.model(
                encoder_outputs=(state.memory.vectors,),
                attention_mask=state.memory.mask,
                decoder_input_ids=previous,
                cache=transformers().EncoderDecoderCache(state.cache),
                use_cache=True,
                output_attentions=attention,
            )
        cache = tuple((*layer[:2], *layer[3:5]) for layer in output.cache)
        weights = output.cross_attentions[-1].mean(dim=1) if attention else None
        return Decoded(output.logits.float(), PretrainedState(state.memory, cache), weights)

    @contextmanager
    def _embedding(self, words: nn.Embedding, source: Tokens) -> Iterator[None]:
        """Hook the embedding layer to apply soft rows and features. Models differ in where they scale embeddings."""
        if source.soft is None and not source.features:
            yield
            return
        vectors = embed(source, words, self.features, words(torch.arange(words.num_embeddings, device=self.device)))
        with words.register_forward_hook(lambda *_: vectors):
            yield

    @contextmanager
    def _unfused(self, wanted: bool) -> Iterator[None]:
        """If `wanted`, switch to eager attention for a while, since fused attention returns no weights."""
        config = self.model.get_decoder().config
        usual = config._attn_implementation
        config._attn_implementation = "eager" if wanted else usual
        try:
            yield
        finally:
            config._attn_implementation = usual

    def _require_room(self, length: int) -> None:
        if self._longest and length > self._longest:
            cause = f"a record or a text has {length:,} tokens, and this network has room for {self._longest:,}"
            raise SaybackError(cause, "Shorten it, or choose a network such as T5, which has no limit.")


def _further_on(shift: int, _: nn.Module, given: tuple[Any, ...]) -> tuple[Any, ...]:
    """A pre-hook for a position embedding: change its arguments as if `shift` more tokens had come before."""
    return (*given[:2], shift + sum(given[2:]))
