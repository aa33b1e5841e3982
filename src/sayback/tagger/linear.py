"""A linear model of spans. Shapes: N tokens, L lengths, R ranked fields.

It sees what the encoder's pieces hide or a few pairs cannot teach it: a token's exact spelling and spacing, and whether
other pairs have the span as a value. Each weight is the sum of one for its field and one that all fields share, so a
rare field learns from the others where values begin and end.
"""

import math
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sayback.records import Fact
from sayback.tagger.labels import candidates, is_within_code, squeezed
from sayback.tagger.spans import span_scores
from sayback.tagger.words import Token

_EDGE = ["", ""]  # stands for the two tokens beyond each end of a text
_DIGITS = re.compile(r"\d+")


class Spelled(NamedTuple):
    """What the model sees of a text."""

    ids: Tensor  # [N, 3, features]: of each token in each role
    known: Tensor  # [K, 4]: first token, length less one, field and kind of each sign that a span is a known value
    strengths: Tensor  # [K]


class LinearScorer(nn.Module):
    """`features` are the names of those that have a weight. `values` counts each ranked field's values in training."""

    def __init__(self, features: Sequence[str], values: Mapping[str, Mapping[str, int]], longest: int) -> None:
        super().__init__()
        self.described = {"features": features, "values": values, "longest": longest}
        self.fields, self.longest = list(values), longest
        self._ids = {name: number for number, name in enumerate(features, 1)}
        self._known: dict[tuple[int, str], Counter[int]] = {}
        for number, counts in enumerate(values.values()):
            for value, count in counts.items():
                for key in _keys(squeezed(value)):
                    self._known.setdefault(key, Counter())[number] += count
        self._starts = {start for kind, key in self._known if kind for start in accumulate(key)}
        columns = 1 + len(values)  # the first is the shared one
        self.tokens = nn.Parameter(torch.zeros(1 + len(features), columns))
        self.lengths = nn.Parameter(torch.zeros(longest, columns))
        self.signs = nn.Parameter(torch.zeros(4, columns))
        self.cuts: Tensor  # for each field, the log of the share of its values that are part of a longer word or code
        self.register_buffer("cuts", torch.zeros(len(values)))

    def spell(self, text: str, tokens: Sequence[Token], own: Collection[Fact] = ()) -> Spelled:
        """Leave a training text's `own` facts out of the known values, or the model would trust those too far."""
        ids = [[[self._ids.get(name, 0) for name in role] for role in roles] for roles in token_features(text, tokens)]
        ours = {(key, fact.field) for fact in own for key in _keys(squeezed(fact.value))}
        known, strengths = [], []
        for (first, last), value in candidates(text, tokens, lambda start: _pattern(start) in self._starts):
            for key in _keys(value) if last - first <= self.longest else ():
                for field, count in self._known.get(key, {}).items():
                    if (others := count - ((key, self.fields[field]) in ours)) > 0:
                        known += [(first, last - first - 1, field, 2 * key[0] + sign) for sign in (0, 1)]
                        strengths += [1.0, math.log(others)]
        return Spelled(torch.tensor(ids), torch.tensor(known, dtype=torch.long).view(-1, 4), torch.tensor(strengths))

    def forward(self, texts: Sequence[Spelled]) -> list[Tensor]:
        """The scores [N, L, R] of each text's spans."""
        device = self.tokens.device
        ids = torch.cat([text.ids for text in texts]).to(device)
        sums = nn.functional.embedding_bag(ids.flatten(0, 1), self.tokens, mode="sum", padding_idx=0)
        roles, lengths, signs = (each[:, :1] + each[:, 1:] for each in (sums, self.lengths, self.signs))
        scored = []
        for text, own in zip(texts, roles.view(len(ids), 3, -1).split([len(text.ids) for text in texts]), strict=True):
            first, length, field, kind = text.known.to(device).unbind(dim=1)
            known = text.strengths.to(device) * signs[kind, field]
            scores = span_scores(own, self.longest) + lengths
            scored.append(scores.index_put((first, length, field), known, accumulate=True))
        return scored

    def cut_scores(self, text: str, tokens: Sequence[Token]) -> Tensor:
        """A prior [N, L, R] against spans such as "G4" in "G4p", which the known values would otherwise favour."""
        cuts = torch.tensor(find_cuts(text, tokens), device=self.cuts.device)[:, None] * self.cuts
        return span_scores(torch.stack([cuts[:-1], torch.zeros_like(cuts[1:]), cuts[1:]], dim=1), self.longest)


def find_cuts(text: str, tokens: Sequence[Token]) -> list[bool]:
    """For each token, and for the text's end, whether it continues a code or a hyphenated word."""
    return [gap.startswith(("code", "joint -")) for gap in _gaps(text, tokens)]


def token_features(text: str, tokens: Sequence[Token]) -> Iterator[tuple[list[str], list[str], list[str]]]:
    """The names of each token's features as the first of a span, as one of it, and as its last. "" is no feature."""
    words = [*_EDGE, *(token.spelling.casefold() for token in tokens), *_EDGE]
    shapes = [*_EDGE, *(_shape(token.spelling) + "+" * token.is_attached for token in tokens), *_EDGE]
    gaps = _gaps(text, tokens)
    before, after = _latest_words(words), _latest_words(words[::-1])[::-1]
    counts, seen, line = Counter(words), set[str](), 0
    for number, token in enumerate(tokens):
        at, gap = number + len(_EDGE), gaps[number]
        word, shape, line = words[at], shapes[at], line + (gap == "line")
        opening = [f"[{word}", f"[1 {words[at - 1]}", f"[2 {words[at - 2]}", f"[w {before[at - 1]}", f"[g {gap}"]
        opening += [f"[s {shape}", f"[t {shapes[at - 1]} {shape}", f"[p {(number + 1).bit_length()}"]
        opening += [f"[r {min(counts[word], 3)} {word in seen}"]
        member = ["=", f"= {word}", f"=s {shape}", f"=a {word[:3]}", f"=z {word[-3:]}", f"=f {token.form}", f"=g {gap}"]
        closing = [f"]{word}", f"]1 {words[at + 1]}", f"]2 {words[at + 2]}", f"]w {after[at + 1]}", f"]s {shape}"]
        closing += [f"]n {shapes[at + 1]}", f"]t {shape} {shapes[at + 1]}", f"]g {gaps[number + 1]}"]
        yield opening, [*member, "", ""], [*closing, f"]l {min(line, 3)}"]
        seen.add(word)


def _latest_words(words: Sequence[str]) -> list[str]:
    """For each token, the last one up to it that is all letters, so that "Width" is next to the 5 of "Width: (5"."""
    latest = ""
    return [latest := word if word.isalpha() else latest for word in words]


def _gaps(text: str, tokens: Sequence[Token]) -> list[str]:
    """What lies before each token, and after the last."""
    return ["line", *(_gap(text, *pair) for pair in pairwise(tokens)), "line"]


def _gap(text: str, before: Token, token: Token) -> str:
    if not token.is_attached:
        return "line" if "\n" in text[before.end : token.start] else "space"
    if is_within_code(text, token.start):
        return "code"
    if before.spelling.isalnum() == token.spelling.isalnum():
        return "lost" if token.spelling.isalnum() else "mark"
    mark = token if before.spelling.isalnum() else before
    joins = text[mark.start - 1 : mark.start].isalnum() and text[mark.end : mark.end + 1].isalnum()
    return f"joint {mark.spelling} {mark is token}" if joins else "mark"


@lru_cache(maxsize=1 << 14)
def _shape(spelling: str) -> str:
    """
    >>> _shape("McKay"), _shape("365")
    ('AaAa', '999')
    """
    kinds = "".join("9" if c.isdigit() else "A" if c.isupper() else "a" if c.isalpha() else c for c in spelling)
    return re.sub(r"([Aa])\1+", r"\1", kinds)


def _pattern(value: str) -> str:
    return _DIGITS.sub("9", value)


def _keys(value: str) -> list[tuple[int, str]]:
    """A squeezed value is known as itself, and by its pattern: "146gb" is like "36gb"."""
    return [(0, value), (1, _pattern(value))]
