"""A text's terms: its content words as stems, and its numbers, so that two spellings of one thing compare equal."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sayback.text.language import ENGLISH, Language
from sayback.text.numbers import NUMERAL, parse_amount
from sayback.text.words import normalised

_TERM = re.compile(rf"{NUMERAL}|[^\W\d_]+(?:['’][^\W\d_]+)?")
_HYPHENATED = re.compile(r"\b[^\W\d_]{1,12}[- ](?=([^\W\d_]{1,12})\b)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_AGENT = re.compile(r"(?<=\w{3})[eo]rs?$")  # an ending that the stemmer leaves on a short word
_LONGEST = 40  # characters; a longer word is not stemmed


def find_terms(text: str, language: Language) -> Iterator[tuple[str, int, int]]:
    """Each term of the text, with its start and end offsets.

    >>> [term for term, _, _ in find_terms("The cafés' 1,200 seats cost 4.50", ENGLISH)]
    ['cafe', '1200', 'seat', 'cost', '4.5']
    """
    for found in _TERM.finditer(text):
        if term := term_of(found[0], language):
            yield term, found.start(), found.end()


def terms_of(text: str, language: Language) -> list[str]:
    """The text's terms, plus the joined form of each hyphenated pair of words, so that "Wi-Fi" matches "WiFi"."""
    joined = (
        term_of(found[0][:-1] + found[1], language) for found in _HYPHENATED.finditer(text) if found[0][-1] == "-"
    )
    return [*(term for term, _, _ in find_terms(text, language)), *filter(None, joined)]


@lru_cache(maxsize=1 << 16)
def term_of(word: str, language: Language) -> str:
    """A word's stem without accents, or a number's normal form. Empty for a function word."""
    if word[0].isdigit():
        amount = parse_amount(word, language.decimal_mark)
        whole, _, part = (word.replace(",", ".") if amount is None else f"{amount:f}").partition(".")
        return f"{whole.lstrip('0') or '0'}.{part.rstrip('0')}".removesuffix(".")
    key = re.sub("['’].*", "", word.casefold())
    if (key in language.function_words and not (word.isupper() and word[1:])) or word.casefold().endswith(
        ("n't", "n’t")
    ):
        return ""
    key = _ACCENTS.sub("", normalised(key, "NFD"))
    return language.stem(key) if len(key) < _LONGEST else key


def share_a_stem(one: str, other: str) -> bool:
    """Whether two English words in lower case have one stem. A noun for an agent counts as a form of its verb.

    >>> share_a_stem("directed", "director"), share_a_stem("stars", "starring"), share_a_stem("employee", "employer")
    (True, True, False)
    """
    return one[:3] == other[:3] and not _stems(one).isdisjoint(_stems(other))


@lru_cache(maxsize=1 << 14)
def _stems(word: str) -> frozenset[str]:
    return frozenset((ENGLISH.stem(word), ENGLISH.stem(_AGENT.sub("ing", word))))


def may_abbreviate(short: str, word: str) -> bool:
    """Whether `word` has the same first letter as the abbreviation `short`, and its other letters in order.

    >>> may_abbreviate("MP", "megapixels"), may_abbreviate("MP", "minutes")
    (True, False)
    """
    letters = iter(word.casefold())
    return bool(short) and short[0].casefold() == word[:1].casefold() and all(a in letters for a in short.casefold())
