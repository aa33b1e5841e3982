"""The passage ranker: a pretrained cross-encoder that scores how well a passage matches a query."""

from collections.abc import Sequence
from typing import Any

import torch

from sayback.hub import fetching, load_model, load_tokenizer

RANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"

_LONGEST = 512  # tokens


class PairModel:
    """A pretrained model that reads a query and a passage together. `kind` names its Transformers class."""

    def __init__(self, kind: str, source: str, device: torch.device) -> None:
        with fetching(source), torch.random.fork_rng([]):
            self._model = load_model(kind, source).to(device)
            self._tokenizer = load_tokenizer(source, split_special_tokens=True)

    @torch.inference_mode()
    def __call__(self, query: str, passage: str) -> tuple[Any, Any]:
        """Return the encoded pair and the model's output."""
        encoded = self._tokenizer(query, passage, truncation=True, max_length=_LONGEST, return_tensors="pt")
        return encoded, self._model(**encoded.to(self._model.device))


class Ranker:
    def __init__(self, source: str, device: torch.device) -> None:
        self._model = PairModel("AutoModelForSequenceClassification", source, device)

    def __call__(self, query: str, passages: Sequence[str]) -> list[float]:
        """Each passage's logit, which runs from about -11 to 11."""
        return [float(self._model(query, passage)[1].logits[0, 0]) for passage in passages]
