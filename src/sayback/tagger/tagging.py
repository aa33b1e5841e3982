"""From texts to the values that the tagger finds in them. Shapes: N tokens, T tags, L lengths."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor

from sayback.checking.verdict import Evidence
from sayback.tagger.labels import squeezed
from sayback.tagger.network import EncoderNetwork
from sayback.tagger.spans import log_total, span_scores
from sayback.tagger.words import Token, split_tokens, windows

_BEGINS = 0.5  # the least probability of a B tag for a value to begin at a token
# The least probability of a ranked value, and of a mention against its field's likeliest. The first is tuned on the
# training files of WDC-PAVE's offers.
_LIKELY = 0.3
_MENTIONED = 0.01


@torch.inference_mode()
def find_values(network: EncoderNetwork, text: str) -> list[Evidence]:
    """Each mention of a value, in order, with its score. A long text is read in windows that overlap.

    Windows are not batched, so that a text's scores never depend on the other texts.
    """
    tokens = split_tokens(text)
    if not tokens:
        return []
    parts = [
        [logits[part.first - first : part.last - first] for logits in network([tokens[first:last]])]
        for (first, last), part in windows(network.sizes(tokens), network.window)
    ]
    tags, roles = map(torch.cat, zip(*parts, strict=True))
    tagged = _spans(text, tokens, tags.softmax(dim=-1), network.fields)
    found = [each for each in tagged if each.field not in network.ranked]
    if linear := network.linear:
        scores = (span_scores(roles, linear.longest) + linear([linear.spell(text, tokens)])[0]) / 2
        scores += linear.cut_scores(text, tokens)
        found += _ranked(text, tokens, (scores - log_total(scores)).exp(), network.ranked)
    return sorted(found, key=lambda each: each.start)


def _ranked(text: str, tokens: Sequence[Token], chances: Tensor, fields: Sequence[str]) -> Iterator[Evidence]:
    """The mentions of the likely values, from the `chances` [N, L, R] of the spans. A value's score is their sum."""
    is_mention = chances > _MENTIONED * chances.amax(dim=(0, 1)).clamp(min=_MENTIONED)
    mentions: dict[tuple[str, str], list[tuple[float, int, int]]] = {}
    for (first, length, number), chance in zip(
        is_mention.nonzero().tolist(), chances[is_mention].tolist(), strict=True
    ):
        start, end = tokens[first].start, tokens[first + length].end
        mentions.setdefault((fields[number], squeezed(text[start:end])), []).append((chance, start, end))
    for (field, _), spans in mentions.items():
        if (score := sum(chance for chance, _, _ in spans)) >= _LIKELY:
            for _, start, end in spans:
                yield Evidence(field=field, value=text[start:end], start=start, end=end, score=round(score, 3))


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
