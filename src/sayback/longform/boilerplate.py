"""Boilerplate detection: telling English prose from menus, headings, captions and text in other languages."""

import re

from sayback.text.language import ENGLISH, text_language
from sayback.text.passages import FUNCTION_WORDS
from sayback.text.sentences import is_finished

LONGEST_SENTENCE = 120  # words; text without punctuation is parsed in pieces of this length
_WORDS = range(3, LONGEST_SENTENCE + 1)
_USUAL = 1 / 6  # the minimum share of function words in prose. About a third is typical
_LOWER = 0.35  # the minimum share of lower-case words. Menus and headlines are mostly capitalised
# Separators between links, URLs, truncated text, and link labels that have run together.
_DEBRIS = re.compile(r"[|©»›→]|://|\.\.\.|…|(?:[a-z]{2}[A-Z][a-z]{2}.*){3}")


def is_debris(line: str) -> bool:
    """Whether the line shows signs of web navigation or scraping, or is not in English."""
    return bool(_DEBRIS.search(line)) or text_language(line, (), ENGLISH) is not ENGLISH


def is_prose(sentence: str) -> bool:
    """Whether this looks like a complete English statement, by its length, punctuation, function words and case.

    >>> [is_prose(each) for each in ("The tower is Norman.", "Join Our Newsletter", "Home | The tower is open.")]
    [True, False, False]
    """
    words = sentence.split()
    if len(words) not in _WORDS or not is_finished(sentence) or "?" in sentence[-2:] or is_debris(sentence):
        return False
    usual = sum(word.lower() in FUNCTION_WORDS for word in words)
    return usual >= int(_USUAL * len(words)) and sum(word[0].islower() for word in words) >= _LOWER * len(words)
