"""The frozen sentence encoder, which embeds each text as a unit vector."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import tokenizers
import torch
from torch import Tensor

from sayback.errors import SaybackError
from sayback.hub import fetching, load_model, load_tokenizer, optional_file, transformers
from sayback.networks.interface import Tokens
from sayback.networks.origin import pieces_of
from sayback.networks.pretrained import plain_config
from sayback.networks.storing import dump_weights, load_weights
from sayback.settings import MINI_LM

_LONGEST = 256  # tokens; a longer text is truncated
_BATCH_TOKENS = 2048
_CHUNK = 4096  # texts that are sorted by length together, to make batches
# Poolings of the states [B, T, width] under the mask [B, T], by their names in Sentence Transformers.
_POOLINGS: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "mean": lambda states, mask: (states * mask[..., None]).sum(dim=1),
    "cls": lambda states, _: states[:, 0],
    "max": lambda states, mask: states.masked_fill(~mask[..., None], -torch.inf).amax(dim=1),
    "lasttoken": lambda states, mask: states[torch.arange(len(states)), mask.sum(dim=1) - 1],
}


class FrozenEncoder:
    def __init__(self, architecture: Mapping[str, object], pieces_json: str, pooling: str = "mean") -> None:
        library = transformers()
        self._described = {"architecture": plain_config(architecture), "pieces": pieces_json, "pooling": pooling}
        self.model = library.AutoModel.from_config(library.AutoConfig.for_model(**plain_config(architecture)))
        self.model.eval().requires_grad_(False)
        self.width: int = self.model.config.hidden_size
        self._pieces = tokenizers.Tokenizer.from_str(pieces_json)
        self._pieces.no_padding()
        self._pieces.enable_truncation(min(_LONGEST, getattr(self.model.config, "max_position_embeddings", _LONGEST)))

    @classmethod
    def fetch(cls, source: str) -> "FrozenEncoder":
        with fetching(source):
            model = load_model("AutoModel", source, unused="pooler")
            if model.config.is_encoder_decoder:
                raise SaybackError("this model is no sentence encoder", f"Choose one such as {MINI_LM}.")
            encoder = cls(model.config.to_dict(), pieces_of(load_tokenizer(source)), _pooling(source))
        encoder.model.load_state_dict(model.state_dict())
        return encoder

    @classmethod
    def restore(cls, files: Mapping[str, bytes]) -> "FrozenEncoder":
        described = json.loads(files["encoder.json"])
        encoder = cls(described["architecture"], described["pieces"], described.get("pooling", "mean"))
        load_weights(encoder.model, files["encoder.safetensors"])
        return encoder

    def files(self) -> dict[str, bytes]:
        return {"encoder.json": json.dumps(self._described).encode(), "encoder.safetensors": dump_weights(self.model)}

    @cached_property
    def fingerprint(self) -> bytes:
        return hashlib.sha256(b"".join(self.files().values())).digest()

    @torch.no_grad()
    def __call__(self, texts: Sequence[str], progress: Callable[[int], None] = lambda _: None) -> Tensor:
        """Embed the texts as [N, width], on the CPU, with the pooling that the model was trained with."""
        vectors = torch.empty(len(texts), self.width)
        for start in range(0, len(texts), _CHUNK):
            ids = [each.ids or [0] for each in self._pieces.encode_batch(list(texts[start : start + _CHUNK]))]
            waiting = sorted(range(len(ids)), key=lambda at: len(ids[at]))
            while waiting:
                rows = [waiting.pop() for _ in range(min(len(waiting), _BATCH_TOKENS // len(ids[waiting[-1]])))]
                batch = Tokens.of([ids[at] for at in rows], self.model.device)
                states = self.model(input_ids=batch.ids, attention_mask=batch.mask).last_hidden_state
                total = _POOLINGS[str(self._described["pooling"])](states, batch.mask)
                vectors[torch.tensor(rows) + start] = torch.nn.functional.normalize(total, dim=-1).cpu()
            progress(start + len(ids))
        return vectors


def _pooling(source: str) -> str:
    """Read the pooling mode from the model's `1_Pooling/config.json`, in either of its forms. By default, mean."""
    path = optional_file(source, "1_Pooling/config.json")
    config = json.loads(path.read_bytes()) if path else {"pooling_mode": "mean"}
    modes = [name.split("_")[2] for name, is_on in config.items() if name.startswith("pooling_mode_") and is_on]
    modes = [config["pooling_mode"]] if config.get("pooling_mode") else modes
    if len(modes) != 1 or str(modes[0]) not in _POOLINGS:
        raise SaybackError(f"this encoder pools its tokens by {modes}", f"Choose one such as {MINI_LM}.")
    return str(modes[0])
