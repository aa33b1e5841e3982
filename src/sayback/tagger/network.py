"""The tagger's network. Shapes: B windows, P pieces, N tokens, T tags, R ranked fields."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

import tokenizers
import torch
from torch import Tensor, nn

from sayback.errors import SaybackError
from sayback.hub import fetching, load_model, load_tokenizer, transformers
from sayback.networks.interface import Tokens
from sayback.networks.origin import pieces_of
from sayback.networks.pretrained import plain_config
from sayback.settings import MINI_LM
from sayback.tagger.linear import LinearScorer
from sayback.tagger.words import FORMS, Token

_WINDOW = 256  # pieces
_MOST_PIECES = 4  # of a token; the rest of a long code says nothing of its field
_GAIN = 5.0  # scales the outputs of the new weights, so that they learn faster than the pretrained ones


class EncoderNetwork(nn.Module):
    """Scores BIO tags on the first piece of each token. Tag 0 is O; field `f` has B = `1 + 2f` and I = `2 + 2f`.

    It also scores each token's roles in a span of each `ranked` field. `architecture` is the encoder's config,
    `pieces_json` its serialised tokenizer, and `linear` the arguments of its `LinearScorer`, once that is trained.
    """

    def __init__(
        self,
        architecture: Mapping[str, Any],
        pieces_json: str,
        fields: Sequence[str],
        trusted: Sequence[str],
        ranked: Sequence[str] = (),
        linear: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__()
        library, self.fields, self.ranked = transformers(), list(fields), list(ranked)
        self.linear = LinearScorer(**linear) if linear else None
        self.trusted = list(trusted)  # the fields for which the parser uses this tagger, not the reader
        self._described = {"architecture": plain_config(architecture), "pieces_json": pieces_json}
        self.encoder = library.AutoModel.from_config(library.AutoConfig.for_model(**plain_config(architecture)))
        for table in self.encoder.modules():
            if isinstance(table, nn.Embedding):  # frozen, as most words and positions occur in no pair
                table.requires_grad_(False)
        self.forms = nn.Embedding(FORMS, self.encoder.get_input_embeddings().embedding_dim)
        self.output = nn.Linear(self.encoder.config.hidden_size, 1 + 2 * len(fields) + 3 * len(ranked))
        for weight in (self.forms.weight, *self.output.parameters()):
            nn.init.zeros_(weight)

        self._pieces = tokenizers.Tokenizer.from_str(pieces_json)
        self._pieces.no_padding()
        self._pieces.no_truncation()
        self._ends = self._pieces.encode("").ids  # such as [CLS] and [SEP]
        masks = map(self._pieces.token_to_id, ("[MASK]", "<mask>"))
        self._hidden = [next((mask for mask in masks if mask is not None), 0)]
        self._spelled = lru_cache(maxsize=1 << 16)(self._spell)
        positions = getattr(self.encoder.config, "max_position_embeddings", _WINDOW)
        self.window: int = min(_WINDOW, positions) - 2 * _MOST_PIECES

    @classmethod
    def fetch(cls, source: str, fields: Sequence[str], ranked: Sequence[str], layers: int) -> "EncoderNetwork":
        """Build a tagger of `fields` on the first `layers` of the encoder at `source`, a hub name or a folder."""
        with fetching(source):
            model = load_model("AutoModel", source, unused="pooler")
            if model.config.is_encoder_decoder:
                raise SaybackError("this model is no encoder", f"Choose one such as {MINI_LM}.")
            model.config.num_hidden_layers = min(layers, model.config.num_hidden_layers)
            # Dropout is slow on a CPU, and training hides words instead.
            architecture = model.config.to_dict() | {"attention_probs_dropout_prob": 0.0, "hidden_dropout_prob": 0.0}
            network = cls(architecture, pieces_of(load_tokenizer(source)), fields, fields, ranked)
            network.encoder.load_state_dict({name: model.state_dict()[name] for name in network.encoder.state_dict()})
        return network

    @classmethod
    def restore(cls, description: bytes) -> "EncoderNetwork":
        return cls(**json.loads(description))

    def describe(self) -> bytes:
        """Everything but the weights, as JSON for `restore`."""
        fields = {"fields": self.fields, "trusted": self.trusted, "ranked": self.ranked}
        return json.dumps({**self._described, **fields, "linear": self.linear and self.linear.described}).encode()

    def sizes(self, tokens: Sequence[Token]) -> list[int]:
        """The number of pieces in each token."""
        return [len(self._spelled(token.spelling)) for token in tokens]

    def _spell(self, spelling: str) -> list[int]:
        if not spelling:  # a word that training hides
            return self._hidden
        return self._pieces.encode(f" {spelling}", add_special_tokens=False).ids[:_MOST_PIECES] or [0]

    def forward(self, texts: Sequence[Sequence[Token]]) -> tuple[Tensor, Tensor]:
        """The logits of tags [N, T] and of roles [N, 3, R] for all the texts' tokens. Each must fit in one window."""
        ids, forms, firsts = [], [], []
        for row, tokens in enumerate(texts):
            own, own_forms = self._ends[:1], [0] * len(self._ends[:1])
            for token in tokens:
                firsts.append((row, len(own)))
                own += (pieces := self._spelled(token.spelling))
                own_forms += [token.form] * len(pieces)
            ids.append(own + self._ends[1:])
            forms.append(own_forms + [0] * len(self._ends[1:]))
        batch = Tokens.of(ids, self.output.weight.device, form=forms)
        vectors = self.encoder.get_input_embeddings()(batch.ids) + _GAIN * self.forms(batch.features["form"])
        states = self.encoder(inputs_embeds=vectors, attention_mask=batch.mask).last_hidden_state  # [B, P, width]
        logits: Tensor = _GAIN * self.output(states[torch.tensor(firsts).unbind(dim=1)])
        tags = 1 + 2 * len(self.fields)
        return logits[:, :tags], logits[:, tags:].view(len(logits), 3, len(self.ranked))
