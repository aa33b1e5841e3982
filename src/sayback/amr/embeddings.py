"""Cross-lingual word embeddings from a pretrained multilingual encoder, in which a word lies near its translations."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize

from sayback.hub import fetching, load_model, load_tokenizer

_BATCH = 256  # words
_LONGEST = 16  # subwords; a longer word is truncated


class CrossLingual:
    """Word vectors from the encoder whose hub name or folder is `source`.

    They have length 1, and stay on the CPU. Shapes: N words, D the encoder's width.
    """

    def __init__(self, source: str) -> None:
        with fetching(source):
            self._tokenizer = load_tokenizer(source)
            self._encoder = load_model("AutoModel", source, unused="pooler").requires_grad_(False)
        self._table: Tensor = self._encoder.get_input_embeddings().weight
        self._centre = self._table.mean(dim=0)

    def pieces(self, words: Sequence[str], *, special: bool = False) -> list[list[int]]:
        """Each word's subword ids, with the encoder's special tokens if `special`."""
        encoded = self._tokenizer(list(words), add_special_tokens=special, truncation=True, max_length=_LONGEST)
        return list(encoded["input_ids"])

    def static(self, words: Sequence[str]) -> Tensor:
        """[N, D]: the mean of each word's subword embeddings. It is cheap, but overrates words that share a subword."""
        pieces = self.pieces(words)
        used, ids = torch.tensor([*chain(*pieces)], dtype=torch.long).unique(return_inverse=True)
        starts = torch.tensor([0, *accumulate(map(len, pieces[:-1]))])
        return normalize(nn.functional.embedding_bag(ids, normalize(self._table[used] - self._centre), starts))

    def encoded(self, words: Sequence[str]) -> Tensor:
        """[N, D]: the mean of the encoder's outputs, for each word read alone."""
        pieces, by_length = self.pieces(words, special=True), defaultdict(list)
        for row, ids in enumerate(pieces):
            by_length[len(ids)].append(row)
        vectors = torch.empty(len(words), self._encoder.config.hidden_size)
        for rows in chain.from_iterable(torch.tensor(alike).split(_BATCH) for alike in by_length.values()):
            vectors[rows] = self._encoder(torch.tensor([pieces[row] for row in rows])).last_hidden_state.mean(dim=1)
        return normalize(vectors)

    def reduced(self, words: Sequence[str], width: int) -> Tensor:
        """[N, width]: the static vectors, reduced by PCA. Columns beyond the number of components are 0."""
        vectors = self.static(words)
        components = torch.linalg.svd(vectors - vectors.mean(dim=0), full_matrices=False).Vh[:width]
        return nn.functional.pad(normalize(vectors @ components.T), (0, width - len(components)))
