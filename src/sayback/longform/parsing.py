"""Dependency parsing with spaCy, one sentence at a time."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any

from sayback.errors import SaybackError, missing_extra
from sayback.text.anaphora import refers_back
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


def parse(text: str) -> Iterator[tuple[str, Any, bool]]:
    """Yield each sentence, its parse, and whether it is whole and not a piece of a longer one.

    A sentence that is too short has None for its parse. One that comes again is skipped, unless the next refers back.
    """
    pieces, seen = list[tuple[str, bool]](), set[str]()
    for sentence, following in pairwise([*sentences_of(text), ""]):
        if sentence not in seen or refers_back(following):
            seen.add(sentence)
            words = sentence.split()
            starts = range(0, len(words), _LONGEST)
            pieces += [(" ".join(words[start : start + _LONGEST]), len(starts) == 1) for start in starts]
    wanted = {piece for piece, _ in pieces if piece.count(" ") + 1 + piece.endswith(".") >= _SHORTEST}
    parses = english().pipe((piece for piece, _ in pieces if piece in wanted), batch_size=128)
    return ((piece, next(parses) if piece in wanted else None, is_whole) for piece, is_whole in pieces)
