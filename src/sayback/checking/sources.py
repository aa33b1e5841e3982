"""A source sentence, and the names and numbers of a written sentence, which its sources must have."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from sayback.text.names import name_runs
from sayback.text.numbers import find_quantities
from sayback.text.passages import FUNCTION_WORDS
from sayback.text.words import DIGITS, SENTENCE_ENDS, Word, keys_of, split_words

EXCLAMATIONS = frozenset("ah haha hi hmm oh ok okay wow yeah yep yes".split())  # noqa: SIM905
_COMPOUND = re.compile(r"(?<![\d:–-])\d\d?[:–-]\d\d?(?![\d:–-])")  # a time or a score


class Citation(NamedTuple):
    sentence: str
    document: str


class Mention(NamedTuple):
    """A name or a number in a sentence. `is_in` tells whether another text has it."""

    start: int
    end: int
    is_in: Callable[[str], bool]
    amount: Decimal | None = None


def first_name(sentence: str, is_common: Callable[[str], bool]) -> str | None:
    """The first proper name in the sentence, or None. `is_common` is as in `mentions`.

    >>> first_name("Later the Orlo Ferry sank off Pell.", {"later"}.__contains__)
    'Orlo Ferry'
    """
    name = next(_names(sentence, split_words(sentence), is_common), None)
    return sentence[name[0].start : name[-1].end] if name else None


def mentions(sentence: str, is_common: Callable[[str], bool]) -> Iterator[Mention]:
    """The sentence's numbers, and then its names.

    `is_common` tells ordinary words from names, for a capitalised word that starts a sentence.
    """
    counted = set[int]()
    for compound in _COMPOUND.finditer(sentence):
        counted.update(range(*compound.span()))
        yield Mention(*compound.span(), _has_spelling(re.sub("[–-]", "[–-]", compound[0])))
    for found in find_quantities(sentence):
        start, end = found.amount_span
        if start not in counted and sentence[start:end].lower() != "one":  # mostly a pronoun
            yield Mention(start, end, _has_amount(found.quantity.amount), found.quantity.amount)
        counted.update(range(start, end))
    words = split_words(sentence)
    for word in words:
        if word.shape == DIGITS and word.start not in counted:  # "1990s", "A380"
            yield Mention(word.start, word.end, _has_words([word]))
    for name in _names(sentence, words, is_common):
        spelling = sentence[name[0].start : name[-1].end]
        by_case = spelling.lower() in FUNCTION_WORDS  # "US" is not "us"
        yield Mention(
            name[0].start, name[-1].end, _has_spelling(r"\.?".join(spelling)) if by_case else _has_words(name)
        )


def _names(sentence: str, words: Sequence[Word], is_common: Callable[[str], bool]) -> Iterator[list[Word]]:
    def is_part(at: int) -> bool:
        word = words[at]
        opens = not at or words[at - 1].key in SENTENCE_ENDS | set(':"“(')
        spelling = sentence[word.start : word.end]
        is_plain = word.key in EXCLAMATIONS or (
            word.key in FUNCTION_WORDS and (opens or (spelling.istitle() and spelling != "May"))
        )
        leads = at + 1 < len(words) and words[at + 1].is_capitalised and words[at + 1].key not in FUNCTION_WORDS
        return word.is_capitalised and not is_plain and not (opens and not leads and is_common(word.key))

    return (list(words[first:last]) for first, last in name_runs(words, filter(is_part, range(len(words)))))


def _has_amount(amount: object) -> Callable[[str], bool]:
    ordinal = re.compile(rf"(?<![\d.,]){re.escape(str(amount))}(?:st|nd|rd|th)\b")
    return lambda other: bool(ordinal.search(other)) or any(f.quantity.amount == amount for f in find_quantities(other))


def _has_spelling(pattern: str) -> Callable[[str], bool]:
    return lambda other: bool(re.search(rf"\b{pattern}\b", other))


def _has_words(words: Sequence[Word]) -> Callable[[str], bool]:
    wanted = f" {' '.join(word.key for word in words)} "
    return lambda other: wanted in f" {' '.join(keys_of(other))} "
