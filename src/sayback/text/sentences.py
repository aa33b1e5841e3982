"""Splitting into sentences: of words in any language, of strings, and of English prose as it is found in documents."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sayback.text.names import is_initial
from sayback.text.words import CAPITAL, DIGITS, LOWER, NUMBER, SENTENCE_ENDS, UPPER, Span, Word, split_words

SHORT_TEXT = 120  # words, counting punctuation
LONGEST_ABBREVIATION = 4  # letters

# Abbreviations that a name may follow. Any word with no vowel, such as "Mrs" or "Ft", is taken for one too.
_TITLES = frozenset("prof gen sen rep rev col gov capt maj adm pres hon supt inc co corp dept univ ave".split())  # noqa: SIM905
_VOWELLESS = re.compile("[b-df-hj-np-tv-xz]{2,}")
_BEFORE_NUMBERS = frozenset("jan feb mar apr jun jul aug sep sept oct nov dec no pp ca est ext tel".split())  # noqa: SIM905
_BEFORE_LABELS = frozenset({"art", "ch", "fig", "para", "sec", "vol"})  # which are numbers or single letters
# Sentence ends that `words.sentences` misses: after a closing quotation mark, and where scraping lost the space.
_UNSEEN_ENDS = re.compile(
    r"""(?<=[.!?]["”’)])\s*(?=[A-Z"“])|(?<=[a-z\d]{3}[.!?])(?=["“]?[A-Z][a-z ]|— )|(?<=[a-z]{3})(?=The |This )"""
)
_AFTER_A_TIME = re.compile("[a-z]+days?")  # as in "9 a.m. Monday to Friday"


def sentences(words: Sequence[Word]) -> list[Span]:
    """Split at sentence-final punctuation, unless no space follows it or it ends an abbreviation."""
    spans, first = [], 0
    for index in [index for index, word in enumerate(words[:-1]) if word.key in SENTENCE_ENDS]:
        attached = words[index + 1].start == words[index].end and words[index].key.isascii()
        if not attached and not (index and (is_initial(words, index - 1) or _is_abbreviation(words, index - 1))):
            spans.append(Span(first, index + 1))
            first = index + 1
    return [*spans, Span(first, len(words))] if words else []


def passages(words: Sequence[Word], whole_up_to: int = SHORT_TEXT) -> list[Span]:
    """The spans to read one at a time: the whole text if it has at most `whole_up_to` words, else each sentence."""
    return sentences(words) if len(words) > whole_up_to else [Span(0, len(words))]


def sentence_gaps(text: str) -> list[tuple[int, int]]:
    """The offsets at which each space between two sentences starts and ends.

    >>> sentence_gaps("It has ca. 40 seats. It is new.")
    [(20, 21)]
    """
    words = split_words(text)
    gaps = ((words[first - 1].end, words[first].start) for first, _ in sentences(words)[1:])
    return [(start, end) for start, end in gaps if start < end]


@lru_cache(maxsize=1 << 14)
def split_at_gaps(text: str) -> tuple[str, ...]:
    """Split a string at its `sentence_gaps`. There is always a part, and space at either end of the string stays."""
    edges = [0, *(edge for gap in sentence_gaps(text) for edge in gap), len(text)]
    return tuple(text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))


def split_prose(paragraph: str) -> Iterator[str]:
    """The `sentences` of English prose, which also has titles and quotations, and may have lost spaces in scraping.

    >>> list(split_prose('Dr. Ames said "Go." He went.'))
    ['Dr. Ames said "Go."', 'He went.']
    """
    for part in _UNSEEN_ENDS.split(paragraph):
        words, start, has_capitals = split_words(part), 0, not part.islower()
        for _, last in sentences(words):
            if last == len(words) or not _is_english_abbreviation(words[last - 2], words[last], has_capitals):
                yield part[start : words[last - 1].end].strip()
                start = words[last - 1].end


def is_finished(sentence: str) -> bool:
    """Whether the sentence ends with sentence-final punctuation."""
    return bool(re.search(r"""[.!?]["”’)]*$""", sentence))


def _is_abbreviation(words: Sequence[Word], index: int) -> bool:
    """Whether the word at `index` is an abbreviation with a full stop, as in "ca. 40 g" or "z. B."."""
    word, mark, following = words[index : index + 3]
    if mark.key != "." or word.shape != LOWER or (index and words[index - 1].shape == DIGITS):
        return False
    if len(word.key) == len(following.key) == 1 and following.shape != DIGITS:
        return True
    return len(word.key) <= LONGEST_ABBREVIATION and (following.shape == DIGITS or following.key == NUMBER)


def _is_english_abbreviation(before: Word, after: Word, has_capitals: bool) -> bool:
    """Whether the full stop between these words ends an abbreviation."""
    if before.key in _BEFORE_NUMBERS and after.shape == DIGITS:
        return True
    if before.key in _BEFORE_LABELS and before.shape == CAPITAL and (after.shape == DIGITS or len(after.key) == 1):
        return True
    if before.key in _TITLES or before.key in ("vs", "approx"):
        return True
    if before.key == "m" and (_AFTER_A_TIME.fullmatch(after.key) or (after.shape == UPPER and after.key[1:])):
        return True
    if _VOWELLESS.fullmatch(before.key) and (before.shape == CAPITAL or not has_capitals):
        return True
    return has_capitals and after.shape == LOWER and len(before.key) <= 4
