"""Splitting into sentences: words, strings, and the paragraphs of documents."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache

from sayback.text.language import LANGUAGES
from sayback.text.names import is_initial
from sayback.text.words import CAPITAL, DIGITS, LOWER, NUMBER, SENTENCE_ENDS, SLOT, UPPER, Span, Word, split_words

SHORT_TEXT = 120  # words, counting punctuation
LONGEST_ABBREVIATION = 4  # letters

_OPENERS = frozenset(word for language in LANGUAGES.values() for word in language.openers)
_TITLES = frozenset(word for language in LANGUAGES.values() for word in language.titles)
_ABBREVIATIONS = frozenset(word for language in LANGUAGES.values() for word in language.abbreviations)
_LABELS = frozenset(word for language in LANGUAGES.values() for word in language.labels)
_VOWELLESS = re.compile("[b-df-hj-np-tv-xz]{2,}")  # such a word is taken for a title: "Mrs", "Ft"
_CLOSERS = frozenset('"”’)')
# Sentence ends where scraping lost the space.
_RUN_TOGETHER = re.compile(
    r"""(?<=[.!?]["”’)])(?=[A-Z"“])|(?<=[a-z\d]{3}[.!?])(?=["“]?[A-Z][a-z ]|— )|(?<=[a-z]{3})(?=The |This )"""
)
_AFTER_A_TIME = re.compile("[a-z]+days?")  # as in "9 a.m. Monday to Friday"


def sentences(words: Sequence[Word]) -> list[Span]:
    """Split after sentence-final punctuation or a quotation that it closes, but not after an abbreviation."""
    spans, first = [], 0
    for index in [index for index, word in enumerate(words[:-1]) if word.key in SENTENCE_ENDS]:
        last = index + 1
        if words[last].key in _CLOSERS and words[last].start == words[index].end:
            last += 1
            ends = last < len(words) and (words[last].is_capitalised or words[last].key in ('"', "“"))
        else:
            opens = words[last].shape == CAPITAL and words[last].key in _OPENERS  # even after "size M."
            ends = opens or not (index and _is_abbreviation(words, index - 1))
        if ends and (words[last].start > words[last - 1].end or not words[index].key.isascii()):
            spans.append(Span(first, last))
            first = last
    return [*spans, Span(first, len(words))] if words else []


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """The offsets at which each sentence starts and ends."""
    words = split_words(text)
    return [(words[first].start, words[last - 1].end) for first, last in sentences(words)]


def chunks(text: str, longest: int) -> Iterator[tuple[int, int]]:
    """Cut a text into spans of at most `longest` characters: after a sentence, or else at a space, or else anywhere.

    >>> list(chunks("It is red. It is new. It is ours.", 25))
    [(0, 21), (21, 33)]
    """
    ends, start = [end for _, end in sentence_spans(text)], 0
    while start + longest < len(text):
        after_sentence = ends[at - 1] if (at := bisect_right(ends, start + longest)) else 0
        cuts = after_sentence, text.rfind(" ", start, start + longest), start + longest
        yield start, (start := next(cut for cut in cuts if cut > start))
    yield start, len(text)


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
    """The `sentences` of a paragraph from a document, which may have lost its spaces or its capitals.

    >>> list(split_prose('Dr. Ames said "Go."He went.'))
    ['Dr. Ames said "Go."', 'He went.']
    """
    for part in _RUN_TOGETHER.split(paragraph):
        words, start, has_capitals = split_words(part), 0, not part.islower()
        for _, last in sentences(words):
            if last == len(words) or not _goes_on(words[last - 2], words[last], has_capitals):
                yield part[start : words[last - 1].end].strip()
                start = words[last - 1].end


def is_finished(sentence: str) -> bool:
    """Whether the sentence ends with sentence-final punctuation."""
    return bool(re.search(r"""[.!?]["”’)]*$""", sentence))


def _is_abbreviation(words: Sequence[Word], index: int) -> bool:
    """Whether the word at `index` is an abbreviation with a full stop, as in "Dr. Ames", "ca. 40 g" or "z. B."."""
    word, mark, after = words[index : index + 3]
    is_number = after.shape == DIGITS or after.key == NUMBER
    if mark.key != ".":
        return False
    if is_initial(words, index):
        return True
    if word.key in _ABBREVIATIONS and (is_number or unicodedata.category(after.key[0]) == "Sc"):  # a currency sign
        return True
    if word.key == "m" and index > 1 and words[index - 1].key == ".":
        return bool(_AFTER_A_TIME.fullmatch(after.key) or (after.shape == UPPER and after.key[1:]))
    if index and (words[index - 1].shape == DIGITS or words[index - 1].key in (NUMBER, SLOT)):  # a unit
        return False
    if word.shape == CAPITAL:
        is_label = word.key in _LABELS and (is_number or len(after.key) == 1)
        return is_label or _is_title(word)
    if word.shape != LOWER:
        return False
    is_spaced = len(word.key) == len(after.key) == 1 and after.shape != DIGITS
    return is_spaced or word.key == "vs" or (len(word.key) <= LONGEST_ABBREVIATION and is_number)


def _is_title(word: Word) -> bool:
    return word.key in _TITLES or bool(_VOWELLESS.fullmatch(word.key))


def _goes_on(before: Word, after: Word, has_capitals: bool) -> bool:
    """Whether the letter case of a document shows that the full stop between these words ends an abbreviation."""
    if not has_capitals:
        return _is_title(before)
    return after.shape == LOWER and (len(before.key) <= LONGEST_ABBREVIATION or before.key in _ABBREVIATIONS)
