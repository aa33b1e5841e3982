"""Choose the words of a draw: which sentences it has, how each claim is worded, and which claims are false."""

import re
from random import Random

from recipes.judge.draws.labels import Label, Piece
from recipes.judge.marked import Claim, Example

_SENTENCE_END = re.compile(r"(?<=[.!?] )(?=[A-ZÀ-Я]|$)|(?<=[\n。])")


def draw_pieces(example: Example, unmarked_label: Label, rng: Random, *, is_whole: bool) -> list[Piece]:
    """A true text: all of the example's sentences or about half of them, with about half of the claims reworded."""
    sentences = _sentences(example)
    if not is_whole:
        sentences = [sentence for sentence in sentences if rng.random() < 0.55] or [rng.choice(sentences)]
    parts = [part for sentence in sentences for part in sentence]
    return [Piece(part, unmarked_label) if isinstance(part, str) else _draw_wording(part, rng) for part in parts]


def _draw_wording(claim: Claim, rng: Random) -> Piece:
    words = rng.choice(claim.rewordings) if claim.rewordings and rng.random() < 0.45 else claim.words
    label = Label.OPINION if claim.is_opinion else Label.OK
    return Piece(words, label, claim, claim.paths if claim.words else (), claim.edit)


def _sentences(example: Example) -> list[list[str | Claim]]:
    sentences: list[list[str | Claim]] = [[]]
    for part in example.parts:
        first, *later = [part] if isinstance(part, Claim) else _SENTENCE_END.split(part)
        sentences[-1].append(first)
        sentences += [[words] for words in later]
    return sentences


def spoil_text(pieces: list[Piece], wanted: int, rng: Random) -> int:
    """Swap in up to `wanted` of the claims' false alternatives. Returns how many were drawn."""
    alternatives = []
    for piece in pieces:
        if piece.claim:
            alternatives += [(piece, words, Label.WRONG) for words in piece.claim.wrong]
            alternatives += [(piece, words, Label.UNSUPPORTED) for words in piece.claim.unsupported]
    chosen = rng.sample(alternatives, min(wanted, len(alternatives)))
    for piece, words, label in chosen:
        piece.words, piece.label = words, label
    return len(chosen)
