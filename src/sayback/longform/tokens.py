"""The network's input: the query and the linearised graph, with position, weight and relevance features per token."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch

from sayback.errors import SaybackError
from sayback.longform.linearising import Piece, linearise
from sayback.longform.settings import LongformSettings
from sayback.longform.topics import Topic
from sayback.networks.interface import Tokens
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.networks.tokens.tokenizer import END

FEATURES = {"position": 32, "weight": 16, "relevance": 16}
_LONGEST_QUERY = 512  # tokens


class Encoded(NamedTuple):
    """One source's token ids, with each token's bucketed graph weight and document rank (`relevance`)."""

    ids: list[int]
    weight: list[int]
    relevance: list[int]


def pieces_of(topic: Topic, tokenizer: PretrainedTokenizer, settings: LongformSettings) -> list[Piece]:
    """The linearised graph, or the truncated documents, within the token budget, which excludes the query."""
    if settings.source == "graph":
        return linearise(topic.graph, settings.budget, lambda text: len(tokenizer.encode_pieces(text)))
    words = (word for document in topic.documents for word in document.text.split())
    pieces, left = [], settings.budget
    for word in words:
        if (left := left - len(tokenizer.encode_pieces(f" {word}"))) < 0:
            break
        pieces.append(Piece(f" {word}"))
    return pieces


def strings_of(topic: Topic, pieces: Sequence[Piece]) -> list[str]:
    """The source's strings, for `PretrainedTokenizer.for_item`."""
    return [topic.query, "".join(piece.text for piece in pieces)]


def encode(topic: Topic, pieces: Sequence[Piece], tokenizer: PretrainedTokenizer) -> Encoded:
    """Tokenise the prompt with the query, followed by the pieces."""
    if len(tokenizer.encode_text(topic.query)) > _LONGEST_QUERY:
        raise SaybackError(f"the query has more than {_LONGEST_QUERY} tokens", "Shorten it.", *topic.place)
    encoded = Encoded([], [], [])
    for text, weight, rank in (Piece(f" Write about: {topic.query} Notes:"), *pieces):
        ids = tokenizer.encode_pieces(text)
        encoded.ids.extend(ids)
        encoded.weight.extend([_bucket(weight, FEATURES["weight"])] * len(ids))
        encoded.relevance.extend([_bucket(rank, FEATURES["relevance"])] * len(ids))
    return Encoded([*encoded.ids, END], [*encoded.weight, 0], [*encoded.relevance, 0])


def batch(sources: Sequence[Encoded], device: torch.device) -> Tokens:
    """Pad the sources into one batch, and add the position feature."""
    ids, weights, relevances = zip(*sources, strict=True)
    places = [[_bucket(place, FEATURES["position"]) for place in range(len(each))] for each in ids]
    return Tokens.of(ids, device, position=places, weight=weights, relevance=relevances)


def _bucket(number: int, buckets: int) -> int:
    """The number's bucket on a logarithmic scale.

    >>> [_bucket(number, 16) for number in (0, 1, 2, 3, 4, 50, 10**6)]
    [0, 2, 3, 4, 4, 11, 15]
    """
    return min(int(2 * math.log2(1 + number)), buckets - 1)
