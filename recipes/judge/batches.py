"""Draws as tensors.

A batch has the network's inputs, `ids`, `sides` and `fact_of`, and these targets (B texts, L tokens, F facts):

| Key | Shape | Meaning |
|---|---|---|
| `labels` | B, L | Each token's `Label`, or `NO_LABEL` outside the text |
| `stated` | B, F | 1 if the fact is stated, 0 if not, or `IN_DOUBT` |
| `links` | 3, any | The text, the token and the fact, for each fact that a token may rest on |
| `unplaced` | B | 1 if the text has a fault whose place is not known |
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from recipes.judge.draws.labels import Draw, Label, Piece
from recipes.judge.record import overlap
from sayback.checking.judge.network import collate
from sayback.checking.judge.tokens import MOST_TOKENS, PAD, Encoded, JudgeTokenizer

Batch = dict[str, Tensor]

NO_LABEL, IN_DOUBT = 0, -1
BATCH_TOKENS = 16_384
_LENGTH_MULTIPLE = 16  # for which a GPU's attention is fastest
_MOST_LINKS = 12  # of a token whose claim rests on a whole list or object
_STORED_TYPES = {"ids": torch.int32, "sides": torch.int8, "fact_of": torch.int16}


class Labelled(NamedTuple):
    encoded: Encoded
    labels: list[int]  # for each token of the text
    rests_on: list[list[int]]  # for each token of the text, the indexes of the facts that it may be linked to
    stated: list[int]  # for each fact
    has_unplaced_fault: bool


def label_tokens(draw: Draw, tokenizer: JudgeTokenizer) -> Labelled:
    """Encode a draw as the product would. A token belongs to the piece that has its last character."""
    line = draw.record.line()
    encoded = tokenizer.encode(line, draw.text)

    def facts_of(piece: Piece) -> list[int]:
        if not piece.paths or piece.label == Label.ANY:
            return []
        return [index for index, leaf in enumerate(line.leaves) if overlap(leaf.path, piece.paths[0])][:_MOST_LINKS]

    facts = {piece: facts_of(piece) for piece in draw.pieces}
    piece_at = [piece for piece in draw.pieces for _ in piece.words]
    token_pieces = [piece_at[max(end - 1, 0)] for _, end in encoded.places]
    return Labelled(
        encoded,
        labels=[int(piece.label) for piece in token_pieces],
        rests_on=[facts[piece] for piece in token_pieces],
        stated=[int(draw.stated.get(leaf.path, IN_DOUBT)) for leaf in line.leaves],
        has_unplaced_fault=draw.has_unplaced_fault,
    )


def make_batches(draws: Iterable[Draw], tokenizer: JudgeTokenizer, batch_tokens: int = BATCH_TOKENS) -> Iterator[Batch]:
    """Batches of draws of like length. A draw that has no text, or is too long for the judge, is left out."""
    texts = [label_tokens(draw, tokenizer) for draw in draws]
    usable = [text for text in texts if text.labels and len(text.encoded.ids) <= MOST_TOKENS]
    members: list[Labelled] = []
    for text in sorted(usable, key=lambda text: len(text.encoded.ids)):
        if members and (len(members) + 1) * len(text.encoded.ids) > batch_tokens:
            yield _batch(members)
            members = []
        members.append(text)
    if members:
        yield _batch(members)


def _batch(texts: Sequence[Labelled]) -> Batch:
    """The tensors have small types, to be stored. `on_device` widens them."""
    inputs = collate([text.encoded for text in texts])
    padding = -inputs["ids"].shape[1] % _LENGTH_MULTIPLE
    batch = {key: nn.functional.pad(inputs[key], (0, padding)).to(dtype) for key, dtype in _STORED_TYPES.items()}
    fact_count = max(1, int(batch["fact_of"].max()))
    labels = torch.full_like(batch["ids"], NO_LABEL, dtype=torch.int8)
    stated = torch.full((len(texts), fact_count), IN_DOUBT, dtype=torch.int8)
    links = []
    for row, text in enumerate(texts):
        first = text.encoded.first
        labels[row, first : first + len(text.labels)] = torch.tensor(text.labels)
        stated[row, : len(text.stated)] = torch.tensor(text.stated[:fact_count])
        for token, facts in enumerate(text.rests_on, first):
            links += [(row, token, fact) for fact in facts if fact < fact_count]
    return batch | {
        "labels": labels,
        "stated": stated,
        "links": torch.tensor(links, dtype=torch.int16).reshape(-1, 3).T.contiguous(),
        "unplaced": torch.tensor([text.has_unplaced_fault for text in texts], dtype=torch.int8),
    }


def on_device(batch: Batch, device: torch.device) -> Batch:
    return {key: tensor.to(device).long() for key, tensor in batch.items()}


def token_count(batch: Batch) -> int:
    return int((batch["ids"] != PAD).sum())
