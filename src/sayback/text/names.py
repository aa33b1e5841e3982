"""Telling a name from other words by its capital letters."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from sayback.text.language import LANGUAGES
from sayback.text.words import DIGITS, SENTENCE_ENDS, SLOT, Span, Word


def may_be_name(value: str) -> bool:
    """Whether a value opens with a capital, as a name does, but also an adjective such as "Italian"."""
    return value[:1].isupper()


def is_full_name(value: str) -> bool:
    """Whether a value has several capitalised words.

    >>> is_full_name("Penny Bridge"), is_full_name("Italian food")
    (True, False)
    """
    return sum(map(may_be_name, value.split())) > 1


def is_title_case(words: Sequence[str]) -> bool:
    """Whether there are several words and each is in title case, as those of a person's name are."""
    return len(words) > 1 and all(map(str.istitle, words))


def is_capitalised_mid_sentence(words: Sequence[Word], index: int) -> bool:
    """Whether the word at `index` has a capital letter without opening a sentence, which suggests a name."""
    return index > 0 and words[index].is_capitalised and words[index - 1].key not in SENTENCE_ENDS


def name_runs(
    words: Sequence[Word], parts: Iterable[int], may_join: Callable[[Word], bool] = lambda _: False
) -> list[Span]:
    """Group the indices of words that may be `parts` of a name into names. One or two words that `may_join` link parts.

    >>> from sayback.text.words import split_words
    >>> name_runs(split_words("Ann Lee of Orlo met Bo"), [0, 1, 3, 5], lambda word: word.key == "of")
    [Span(first=0, last=4), Span(first=5, last=6)]
    """
    runs: list[Span] = []
    for index in parts:
        joins = bool(runs) and index - runs[-1].last <= 2 and all(map(may_join, words[runs[-1].last : index]))
        runs.append(Span(runs.pop().first if joins else index, index + 1))
    return runs


def is_initial(words: Sequence[Word], index: int) -> bool:
    """Whether the word at `index` is a capital letter with a full stop, in the middle of a text."""
    word = words[index]
    if not (len(word.key) == 1 and word.is_capitalised and index + 2 < len(words) and words[index + 1].key == "."):
        return False
    return not (index and (words[index - 1].key in ("°", SLOT) or words[index - 1].shape == DIGITS))  # a unit


def capitalises_nouns(texts: Sequence[Sequence[Word]]) -> bool:
    """Whether the texts capitalise nouns, as German does, so that a capital letter does not indicate a name.

    The test is that German articles are frequent, and that most words after them are capitalised.
    """
    after = [word for words in texts for before, word in pairwise(words) if before.key in LANGUAGES["de"].articles]
    return len(after) >= len(texts) / 4 and 2 * sum(word.is_capitalised for word in after) > len(after)
