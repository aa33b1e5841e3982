"""A pretrained model from the Hugging Face hub or a folder, as the starting point for training."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from statistics import median
from typing import Any

import torch
from torch import Tensor, nn

from sayback.errors import SaybackError
from sayback.hub import fetching, load_config, load_model, load_tokenizer
from sayback.networks.interface import Tokens
from sayback.networks.pretrained import Pretrained, PretrainedSettings, plain_config
from sayback.networks.tokens.pretrained import NEW
from sayback.networks.tokens.tokenizer import END, PAD, START

_RELATIVE_RATE = 0.0015  # times the weights' size, which Adam ignores: T5's are ten times BART's
_LONGEST = 1024
_ROUNDING = 0.01  # of a logit


def pieces_of(tokenizer: Any) -> str:
    """A Transformers tokenizer, serialised as tokenizer.json."""
    if not hasattr(tokenizer, "backend_tokenizer"):
        raise SaybackError("its tokenizer has no tokenizer.json form", "Choose a model that has one.")
    return str(tokenizer.backend_tokenizer.to_str())


@dataclass(frozen=True)
class Origin:
    """A pretrained encoder-decoder and its serialised tokenizer. `source` is its hub name or folder."""

    source: str
    model: Any
    pieces_json: str

    @classmethod
    def fetch(cls, source: str) -> "Origin":
        """Load the encoder-decoder with this hub name or folder. One whose vocabulary cannot be remapped is refused."""
        with fetching(source):
            if not load_config(source).is_encoder_decoder:
                raise SaybackError("this model is no encoder-decoder", "Choose one such as google-t5/t5-small.")
            origin = cls(source, load_model("AutoModelForSeq2SeqLM", source), pieces_of(load_tokenizer(source)))
            origin._require_same_outputs()
            return origin

    def _require_same_outputs(self) -> None:
        """Raise an error unless the model gives the same logits after its vocabulary is remapped to sayback's ids."""
        words = range(END + 1, END + 5)
        origins, source = self._with_special_ids([[word + 8] for word in range(words.stop)]), [*words, END]
        with torch.no_grad(), torch.random.fork_rng([]):
            network = Pretrained(len(origins), self.settings()).eval()
            network.model.load_state_dict(self.weights(origins))
            ours = network.decode(network.encode(Tokens.of([source], network.device)), torch.tensor([[START, *words]]))
            given, before = (torch.tensor([[origins[each][0] for each in ids]]) for ids in (source, [START, *words]))
            theirs = self.model(input_ids=given, decoder_input_ids=before).logits[..., [origins[w][0] for w in words]]
        if not torch.allclose(ours.logits[..., words.start :], theirs, atol=_ROUNDING, rtol=_ROUNDING):
            raise SaybackError("this model cannot be given another vocabulary", "Choose one such as T5 or BART.")

    def settings(self) -> PretrainedSettings:
        """The settings from which `Pretrained` rebuilds this architecture, without the original model."""
        config = self.model.config.to_dict()
        if "scale_decoder_outputs" in config:  # T5's config is told of its scale under the other name
            config["tie_word_embeddings"] = config["scale_decoder_outputs"]
        tied = self.model.get_output_embeddings().weight is self.model.get_input_embeddings().weight
        return PretrainedSettings(self.source, json.dumps(plain_config(config)), tied, config["pad_token_id"] or 0)

    def defaults(self) -> dict[str, dict[str, Any]]:
        """Default settings that suit this model, by section of the config."""
        size = median(weight.std().item() for weight in self.model.parameters() if weight.dim() == 2)
        room = getattr(self.model.config, "max_position_embeddings", None)
        return {
            "network": asdict(self.settings()),
            "tokens": {"max_length": min(_LONGEST, room * 3 // 4) if room else _LONGEST},  # outputs get headroom
            "training": {"learning_rate": float(f"{_RELATIVE_RATE * size:.1g}")},
        }

    def init_weights(self, modules: nn.Module, origins: Sequence[Sequence[int]]) -> None:
        """Initialise each `Pretrained` network among the modules. `origins` is as for `weights`."""
        weights = self.weights(origins)
        for network in modules.modules():
            if isinstance(network, Pretrained):
                network.model.load_state_dict(weights)

    def weights(self, origins: Sequence[Sequence[int]]) -> dict[str, Tensor]:
        """The model's weights for a new vocabulary. `origins` lists, for each new id, the pretrained ids to blend."""
        config, origins = self.model.config, self._with_special_ids(origins)
        weights = self.model.state_dict()
        blended: dict[int, Tensor] = {}  # tied weights get the same draws
        for name, weight in weights.items():
            if config.vocab_size in weight.shape:
                axis = weight.shape.index(config.vocab_size)
                if weight.data_ptr() not in blended:
                    blended[weight.data_ptr()] = blend(weight.movedim(axis, 0), origins).movedim(0, axis)
                weights[name] = blended[weight.data_ptr()]
        return dict(weights)

    def _with_special_ids(self, origins: Sequence[Sequence[int]]) -> list[Sequence[int]]:
        """Map PAD, START and END to the model's own ids. mBART has no start token, and starts with its end token."""
        config, origins = self.model.config, list(origins)
        end = config.eos_token_id if isinstance(config.eos_token_id, int) else config.eos_token_id[0]
        starts = (getattr(each, "decoder_start_token_id", None) for each in (self.model.generation_config, config))
        origins[START] = [next((each for each in starts if each is not None), end)]
        origins[PAD], origins[END] = [config.pad_token_id or 0], [end]
        return origins


def blend(table: Tensor, origins: Sequence[Sequence[int]]) -> Tensor:
    """A new embedding table, in which each row blends the rows that `origins` lists for it. NEW is a random row.

    The blend keeps the table's spread. A plain mean would lie among its parts, and could never outscore them as an
    output.
    """
    centre, spread = table.mean(dim=0), table.std(dim=0)
    rows = table[[parts[0] for parts in origins]]
    for number, parts in enumerate(origins):
        if len(parts) > 1 or parts[0] == NEW:
            offsets = [spread * torch.randn_like(spread) if part == NEW else table[part] - centre for part in parts]
            rows[number] = centre + torch.stack(offsets).sum(dim=0) / len(parts) ** 0.5
    return rows
