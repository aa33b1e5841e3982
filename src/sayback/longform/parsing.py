"""Dependency parsing with spaCy, one sentence at a time."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from sayback.errors import SaybackError, missing_extra
from sayback.text.anaphora import refers_back
from sayback.text.outline import blocks
from sayback.text.passages import LONGEST_SENTENCE, is_prose

MODEL = "en_core_web_sm"


class ParsedSentence(NamedTuple):
    text: str
    lead: str  # the headings and lead-ins that a quote of it needs
    is_whole: bool = True  # False for a piece of a very long sentence, which must not be quoted
    is_row: bool = False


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


def parse(text: str) -> Iterator[tuple[ParsedSentence, Any]]:
    """Yield each sentence with its parse, which is None unless it is prose.

    A sentence that comes again under the same leads is skipped, unless the next refers back.
    """
    pieces, seen = list[ParsedSentence](), set[ParsedSentence]()
    for sentence, following in pairwise([*_sentences(text), ParsedSentence("", "")]):
        if sentence not in seen or refers_back(following.text):
            seen.add(sentence)
            words = sentence.text.split()
            starts = range(0, len(words), LONGEST_SENTENCE)
            parts = (" ".join(words[start : start + LONGEST_SENTENCE]) for start in starts)
            pieces += [sentence._replace(text=part, is_whole=len(starts) == 1) for part in parts]
    wanted = {each.text for each in pieces if not each.is_row and is_prose(each.text)}
    parses = english().pipe((each.text for each in pieces if each.text in wanted), batch_size=128)
    return ((each, next(parses) if each.text in wanted else None) for each in pieces)


def _sentences(text: str) -> Iterator[ParsedSentence]:
    """A sentence that refers back to one under the same leads needs none of its own, as that is quoted before it."""
    leads = None
    for block in blocks(text):
        for sentence in block.sentences:
            is_led = block.leads == leads and refers_back(sentence) and not block.is_row
            yield ParsedSentence(sentence, "" if is_led else block.lead_of(sentence), is_row=block.is_row)
            leads = block.leads
