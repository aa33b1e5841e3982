"""An English passage as its sentences, content words and stems."""

from sayback.text.language import ENGLISH
from sayback.text.paragraphs import paragraphs, visible
from sayback.text.sentences import split_prose
from sayback.text.words import UPPER, split_words

FUNCTION_WORDS = ENGLISH.function_words


def sentences_of(text: str) -> list[str]:
    return [sentence for paragraph in paragraphs(visible(text)) for sentence in split_prose(paragraph.text)]


def stems(text: str) -> list[str]:
    """The stems of the text's content words.

    >>> stems("The theories he published")
    ['theori', 'publish']
    """
    return list(map(ENGLISH.stem, content_words(text)))


def content_words(text: str) -> list[str]:
    words = (word for word in split_words(text) if word.key[0].isalnum() and word.key != "n't")
    return [word.key for word in words if word.key not in FUNCTION_WORDS or (word.shape == UPPER and word.key[1:])]
