"""Attribution: which source sentences a text rests on, and which of its names and numbers are in no source."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from sayback.checking.problems import Problem
from sayback.text.names import name_runs
from sayback.text.numbers import find_quantities
from sayback.text.passages import FUNCTION_WORDS, stems
from sayback.text.sentences import split_prose
from sayback.text.words import DIGITS, SENTENCE_ENDS, Word, keys_of, split_words

_LEAST_SHARED = 2  # content words, for a sentence to be a source
EXCLAMATIONS = frozenset("ah haha hi hmm oh ok okay wow yeah yep yes".split())  # noqa: SIM905
_COMPOUND = re.compile(r"(?<![\d:–-])\d\d?[:–-]\d\d?(?![\d:–-])")  # a time or a score


class Citation(NamedTuple):
    sentence: str
    document: str


def trace(
    text: str, sources: Sequence[Citation], is_common: Callable[[str], bool]
) -> tuple[list[Citation], list[Problem]]:
    """Return the sources that a text cites, and a problem for each name or number that no source has.

    Each sentence cites its most similar source, and a further one for each name or number that those cited so far lack.
    `is_common` tells ordinary words from names, for a capitalised word that starts a sentence.
    """
    stemmed = [set(stems(source.sentence)) for source in sources]
    cited: dict[Citation, None] = {}
    problems, offset = [], 0
    for sentence in split_prose(text):
        offset, own = text.index(sentence, offset), set(stems(sentence))
        shared = [len(own & each) for each in stemmed]
        order = sorted(range(len(sources)), key=lambda at: -shared[at] / (len(own | stemmed[at]) or 1) ** 0.5)
        cited |= {sources[at]: None for at in order[:1] if shared[at] >= _LEAST_SHARED}
        for start, end, holds in _mentions(sentence, is_common):
            if not any(holds(source.sentence) for source in cited):
                if holder := next((sources[at] for at in order if holds(sources[at].sentence)), None):
                    cited[holder] = None
                else:
                    span = offset + start, offset + end
                    problems.append(Problem.at("unsupported", text, *span, message="No source has {found}."))
        offset += len(sentence)
    return list(cited), sorted(problems, key=lambda problem: problem.start or 0)


def first_name(sentence: str, is_common: Callable[[str], bool]) -> str | None:
    """The first proper name in the sentence, or None. `is_common` is as in `trace`.

    >>> first_name("Later the Orlo Ferry sank off Pell.", {"later"}.__contains__)
    'Orlo Ferry'
    """
    name = next(_names(sentence, split_words(sentence), is_common), None)
    return sentence[name[0].start : name[-1].end] if name else None


def _mentions(sentence: str, is_common: Callable[[str], bool]) -> Iterator[tuple[int, int, Callable[[str], bool]]]:
    """The span of each name and number, and a test of whether another sentence has it."""
    counted = set[int]()
    for compound in _COMPOUND.finditer(sentence):
        counted.update(range(*compound.span()))
        yield *compound.span(), _has_spelling(re.sub("[–-]", "[–-]", compound[0]))
    for found in find_quantities(sentence):
        start, end = found.amount_span
        if start not in counted and sentence[start:end].lower() != "one":  # mostly a pronoun
            yield start, end, _has_amount(found.quantity.amount)
        counted.update(range(start, end))
    words = split_words(sentence)
    for word in words:
        if word.shape == DIGITS and word.start not in counted:  # "1990s", "A380"
            yield word.start, word.end, _has_words([word])
    for name in _names(sentence, words, is_common):
        spelling = sentence[name[0].start : name[-1].end]
        by_case = spelling.lower() in FUNCTION_WORDS  # "US" is not "us"
        yield name[0].start, name[-1].end, _has_spelling(r"\.?".join(spelling)) if by_case else _has_words(name)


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
