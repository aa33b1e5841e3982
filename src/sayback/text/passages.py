"""An English passage as its sentences, content words and stems, and the test of what is prose."""

import re

from sayback.text.language import ENGLISH, text_language
from sayback.text.paragraphs import paragraphs, visible
from sayback.text.sentences import is_finished, split_prose
from sayback.text.words import UPPER, split_words

FUNCTION_WORDS = ENGLISH.function_words
LONGEST_SENTENCE = 120  # words

_WORDS = range(3, LONGEST_SENTENCE + 1)
_USUAL = 1 / 8  # the minimum share of function words in prose. About a third is typical
_LOWER = 0.35  # the minimum share of lower-case words. Menus and headlines are mostly capitalised
# Separators between links, URLs, truncated text, and link labels that have run together.
_DEBRIS = re.compile(r"[|©»›→]|://|\.\.\.|…|(?:[a-z]{2}[A-Z][a-z]{2}.*){3}")
_TITLE = re.compile(r'["“«][^"“”«»]*["”»]')  # a quoted title, which may be English in a foreign sentence


def sentences_of(text: str) -> list[str]:
    return [sentence for paragraph in paragraphs(visible(text)) for sentence in split_prose(paragraph.text)]


def is_prose(sentence: str) -> bool:
    """Whether this looks like an English statement, and not a menu, a headline, a question or another language.

    One with no full stop, such as a list's item, needs more function words. A table's row is known by `Block.is_row`.

    >>> [is_prose(each) for each in ("The tower is Norman.", "Join Our Newsletter", "Home | The tower is open.")]
    [True, False, False]
    """
    words = sentence.split()
    if len(words) not in _WORDS or "?" in sentence[-2:] or _DEBRIS.search(sentence):
        return False
    is_whole, usual = is_finished(sentence), sum(word.lower() in FUNCTION_WORDS for word in words)
    is_lower = sum(word[0].islower() for word in words) >= _LOWER * len(words) or (is_whole and sentence.isupper())
    least = int(_USUAL * len(words)) if is_whole else 1 + len(words) / 5
    return is_lower and usual >= least and text_language(_TITLE.sub("", sentence), (), ENGLISH) is ENGLISH


def stems(text: str) -> list[str]:
    """The stems of the text's content words.

    >>> stems("The theories he published")
    ['theori', 'publish']
    """
    return list(map(ENGLISH.stem, content_words(text)))


def content_words(text: str) -> list[str]:
    words = (word for word in split_words(text) if word.key[0].isalnum() and word.key != "n't")
    return [word.key for word in words if word.key not in FUNCTION_WORDS or (word.shape == UPPER and word.key[1:])]
