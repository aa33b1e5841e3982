"""From texts to the values that the tagger finds in them. Shapes: N tokens, T tags."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from sayback.checking.verdict import Evidence
from sayback.tagger.network import EncoderNetwork
from sayback.tagger.words import Token, split_tokens, windows

_BEGINS = 0.5  # the least probability of a B tag for a value to begin at a token


@torch.inference_mode()
def find_values(network: EncoderNetwork, text: str) -> list[Evidence]:
    """Each mention of a value, in order, with its score. A long text is read in windows that overlap.

    Windows are not batched, so that a text's scores never depend on the other texts.
    """
    tokens = split_tokens(text)
    chances = [
        network([tokens[first:last]])[part.first - first : part.last - first].softmax(dim=-1)
        for (first, last), part in windows(network.sizes(tokens), network.window)
    ]
    return list(_spans(text, tokens, torch.cat(chances), network.fields)) if tokens else []


def _spans(text: str, tokens: Sequence[Token], chances: Tensor, fields: Sequence[str]) -> Iterator[Evidence]:
    """Decode the tags into values.

    A value's score is the lowest of its tags' probabilities and the probability that the next token is outside it.
    """
    best, rows, free = chances.argmax(dim=-1).tolist(), chances.tolist(), 0
    for first, (chance, number) in enumerate(
        zip(*(each.tolist() for each in chances[:, 1::2].max(dim=-1)), strict=True)
    ):
        if first < free or chance < _BEGINS:
            continue
        inside, free = 2 + 2 * number, first + 1
        while free < len(tokens) and best[free] == inside:
            free += 1
        score = min(
            [
                chance,
                *(row[inside] for row in rows[first + 1 : free]),
                *(1 - row[inside] for row in rows[free : free + 1]),
            ]
        )
        start, end = tokens[first].start, tokens[free - 1].end
        yield Evidence(field=fields[number], value=text[start:end], start=start, end=end, score=round(score, 3))
