"""A document's sentences, without a web page's menus and notices, and their dependency parses by spaCy."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from sayback.errors import SaybackError, missing_extra
from sayback.text.anaphora import refers_back
from sayback.text.outline import blocks
from sayback.text.paragraphs import is_web_page
from sayback.text.passages import LONGEST_SENTENCE, is_prose

MODEL = "en_core_web_sm"
_YES_OR_NO = re.compile(r"(?:A: )?(?:Yes|No)[,.!]")


class Sentence(NamedTuple):
    text: str
    lead: str = ""  # the headings and lead-ins that a quote of it needs
    is_whole: bool = True  # False for a piece of a very long sentence, which must not be quoted
    is_row: bool = False  # of a table. A yes or a no, led by its question, counts as one
    is_item: bool = False  # of a list, so that it needs no full stop
    title: str = ""  # of its document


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


def parse(text: str) -> Iterator[tuple[Sentence, Any]]:
    """Yield each sentence with its parse, which is None unless it is prose.

    A sentence that comes again under the same leads is skipped, unless the next refers back.
    """
    pieces, seen = list[Sentence](), set[Sentence]()
    for sentence, following in pairwise([*_sentences(text), Sentence("")]):
        if sentence not in seen or refers_back(following.text):
            seen.add(sentence)
            words = sentence.text.split()
            starts = range(0, len(words), LONGEST_SENTENCE)
            parts = (" ".join(words[start : start + LONGEST_SENTENCE]) for start in starts)
            pieces += [sentence._replace(text=part, is_whole=len(starts) == 1) for part in parts]
    wanted = {each.text for each in pieces if not each.is_row and is_prose(each.text)}
    parses = english().pipe((each.text for each in pieces if each.text in wanted), batch_size=128)
    return ((each, next(parses) if each.text in wanted else None) for each in pieces)


def _sentences(text: str) -> Iterator[Sentence]:
    """A sentence that refers back to one under the same leads needs none of its own, as that is quoted before it."""
    leads, before, is_main = None, "", _main_text(text)
    for block in (block for block in blocks(text) if block.is_row or any(map(is_main, block.sentences))):
        title = "".join(f"{lead.text} " for lead in block.leads if lead.is_title)
        for sentence in block.sentences:
            if before.endswith("?") and _YES_OR_NO.match(sentence):
                yield Sentence(sentence, f"{block.lead_of(before)}{before} ", is_row=True, title=title)
            else:
                is_led = block.leads == leads and refers_back(sentence) and not block.is_row
                lead = "" if is_led else block.lead_of(sentence)
                yield Sentence(sentence, lead, is_row=block.is_row, is_item=block.is_item, title=title)
            leads, before = block.leads, sentence


def _main_text(text: str) -> Callable[[str], bool]:
    """A test of whether a sentence is in a web page's main text, as Trafilatura finds it. Any other document's all is.

    Trafilatura's own text is not used, since it empties the rows that a merged cell covers.
    """
    if not is_web_page(text):
        return lambda _: True
    try:
        from trafilatura import extract
    except ImportError:
        raise missing_extra("longform", "longform") from None
    main = re.sub(r"\W", "", extract(text, favor_recall=True, include_comments=False) or "")
    return lambda sentence: not main or re.sub(r"\W", "", sentence) in main
