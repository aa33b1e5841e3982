"""False positives in parsing: values that occur in a text but that it does not assert."""

import re
from collections.abc import Iterable, Sequence

from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence
from sayback.records import ACT
from sayback.text.cues import denied, find_cues
from sayback.text.english import singular
from sayback.text.language import Language
from sayback.text.names import is_capitalised_mid_sentence
from sayback.text.sentences import sentences
from sayback.text.words import MASK, NAME, NEGATORS, Word, split_words

_NEXT_WORD = re.compile(r"(?<=\d) ([a-z]+)")


def counting_another_thing(text: str, found: Evidence, unexplained: Iterable[Problem]) -> bool:
    """Whether `found` is a bare number before an `unexplained` plural noun: "has 5 tables" gives no rating."""
    word = _NEXT_WORD.match(text, found.end)
    if not (word and text[found.start : found.end].isdigit() and singular(word[1]) != word[1]):
        return False
    return any(problem.start == word.start(1) for problem in unexplained)


def denied_values(text: str, found: Sequence[Evidence], language: Language) -> set[Evidence]:
    """The values in `found` that their sentence clearly negates: "does not serve Italian food"."""
    words = split_words(text)
    if all(word.key not in NEGATORS and word.key not in language.exclusions for word in words):
        return set()
    starts: set[int] = set()
    masked = _masked(words, [each for each in found if each.field != ACT])
    for span in sentences(masked):
        sentence = masked[slice(*span)]
        # A question denies nothing. Nor does a capitalised word within a sentence, as in "Part No 12".
        cues = [
            cue for cue in find_cues(sentence, language) if not is_capitalised_mid_sentence(sentence, cue.span.first)
        ]
        if all(cue.kind != "question" for cue in cues):
            starts.update(sentence[at].start for at in denied(sentence, cues, language))
    return {each for each in found if each.start in starts}


def _masked(words: Sequence[Word], found: Sequence[Evidence]) -> list[Word]:
    """The words, with each found value collapsed into one masked word."""
    masked, ends, free = [], {each.start: each.end for each in found}, 0
    for word in words:
        if word.start in ends:
            free = max(free, ends[word.start])
            masked.append(Word(NAME, MASK, word.start, free))
        elif word.start >= free:
            masked.append(word)
    return masked
