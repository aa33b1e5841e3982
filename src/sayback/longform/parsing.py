"""Dependency parsing with spaCy, one sentence at a time."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from sayback.errors import SaybackError, missing_extra
from sayback.text.passages import sentences_of

MODEL = "en_core_web_sm"
_LONGEST = 120  # words; text without punctuation is parsed in pieces of this length
_SHORTEST = 4  # words; a shorter line is a heading or a menu's item, and is not parsed


@cache
def english() -> Any:
    """Load spaCy's English pipeline, once."""
    try:
        import spacy
    except ImportError:
        raise missing_extra("longform", "longform") from None
    try:
        return spacy.load(MODEL, exclude=["lemmatizer"])
    except OSError:
        raise SaybackError("spaCy's English model is missing", f"Run: python -m spacy download {MODEL}") from None


def parse(text: str) -> Iterator[tuple[str, Any]]:
    """Yield each distinct sentence with its parse, or with None if it is too short to parse."""
    pieces = dict.fromkeys(
        " ".join(words[start : start + _LONGEST])
        for words in map(str.split, sentences_of(text))
        for start in range(0, len(words), _LONGEST)
    )
    wanted = {piece: piece.count(" ") + 1 + piece.endswith(".") >= _SHORTEST for piece in pieces}
    parses = english().pipe((piece for piece in pieces if wanted[piece]), batch_size=128)
    return ((piece, next(parses) if wanted[piece] else None) for piece in pieces)
