"""Splitting English text into sentences, and extracting their content words and stems."""

import re
from collections.abc import Iterator

from sayback.text.language import ENGLISH
from sayback.text.paragraphs import paragraphs, visible
from sayback.text.words import CAPITAL, DIGITS, LOWER, UPPER, Word, sentences, split_words

FUNCTION_WORDS = ENGLISH.function_words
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


def split_sentences(paragraph: str) -> Iterator[str]:
    """
    >>> list(split_sentences('Dr. Ames said "Go." He went.'))
    ['Dr. Ames said "Go."', 'He went.']
    """
    for part in _UNSEEN_ENDS.split(paragraph):
        words, start, has_capitals = split_words(part), 0, not part.islower()
        for _, last in sentences(words):
            if last == len(words) or not _is_abbreviation(words[last - 2], words[last], has_capitals):
                yield part[start : words[last - 1].end].strip()
                start = words[last - 1].end


def sentences_of(text: str) -> list[str]:
    return [sentence for paragraph in paragraphs(visible(text)) for sentence in split_sentences(paragraph.text)]


def is_finished(sentence: str) -> bool:
    """Whether the sentence ends with sentence-final punctuation."""
    return bool(re.search(r"""[.!?]["”’)]*$""", sentence))


def _is_abbreviation(before: Word, after: Word, has_capitals: bool) -> bool:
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


def stems(text: str) -> list[str]:
    """The stems of the text's content words.

    >>> stems("The theories he published")
    ['theori', 'publish']
    """
    return list(map(ENGLISH.stem, content_words(text)))


def content_words(text: str) -> list[str]:
    words = (word for word in split_words(text) if word.key[0].isalnum() and word.key != "n't")
    return [word.key for word in words if word.key not in FUNCTION_WORDS or (word.shape == UPPER and word.key[1:])]
