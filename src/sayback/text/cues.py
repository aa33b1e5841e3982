"""Cue words that change what a sentence asserts: hedges, negation, praise and calls to buy."""

from collections.abc import Sequence
from functools import cache
from itertools import dropwhile, pairwise, takewhile
from typing import Literal, NamedTuple

from sayback.text.language import Language
from sayback.text.names import is_capitalised_mid_sentence
from sayback.text.phrases import Phrases
from sayback.text.words import MARK, MASK, Span, Word, keys_of

CueKind = Literal[
    "question", "hedge", "double-negation", "past", "praise", "call", "claim", "negator", "exclusion", "affirmation"
]

_LONGEST_CLAUSE = 50  # words


class Cue(NamedTuple):
    span: Span
    kind: CueKind


def find_cues(sentence: Sequence[Word], language: Language) -> list[Cue]:
    """The cues of one sentence, in order. The span of a question or a call to buy is the whole sentence."""
    keys, whole = [word.key for word in sentence], Span(0, len(sentence))
    phrases, praise = _tables(language)
    is_question = "?" in keys or "？" in keys or not language.question_openers.isdisjoint(keys[:1])
    cues = [Cue(whole, "question")] if is_question else []
    for span, kind in phrases.find(keys):
        before, is_modal = keys[max(0, span.first - 1)], keys[span.first] in language.modals
        if kind == "call":
            if span.first == 0:
                cues.append(Cue(whole, kind))
        elif not (is_modal and (before in language.persons or is_capitalised_mid_sentence(sentence, span.first))):
            cues.append(Cue(span, kind))  # skips modals that do not hedge: "you will find", the month of May
    negators = [cue.span for cue in cues if cue.kind == "negator"]
    cues += [
        Cue(Span(one.first, other.last), "double-negation")
        for one, other in pairwise(negators)
        if one.last == other.first
    ]
    if language.inflects:
        cues += [Cue(Span(at, at + 1), "praise") for at, key in enumerate(keys) if language.stem(key) in praise]
    return sorted(set(cues))


def denied(sentence: Sequence[Word], cues: Sequence[Cue], language: Language) -> dict[int, int]:
    """Find the masked values that the sentence clearly negates. Maps each one's word index to that of its negation cue.

    A value is negated if it follows a negator with at most one content word between ("never serves X"), follows an
    exclusion with none between ("outside the X"), or follows "or" in a negator's clause ("not cheap or X"). So is one
    in the complement of a negated verb of having ("does not come in a deep matte X").
    """
    found = {}
    for (first, last), kind in (cue for cue in cues if cue.kind in ("negator", "exclusion")):
        is_in_modifier = first > 0 and sentence[first - 1].key in language.articles  # "a no kids X pub"
        spare = int(kind == "negator" and not is_in_modifier)  # content words that may still come before the value
        for at in range(last, min(len(sentence), last + _LONGEST_CLAUSE)):
            word = sentence[at]
            if word.key in language.clause_ends or (word.shape == MARK and word.key != "-"):
                break
            if word.shape == MASK and spare >= 0:
                found[at] = first
            if word.key in language.alternatives:
                spare = 1
            elif word.key not in language.function_words:
                spare -= 2 if word.shape == MASK else 1
        if kind == "negator" and not is_in_modifier:
            found |= dict.fromkeys(_complement(sentence, last, language), first)
    return found


def _complement(sentence: Sequence[Word], start: int, language: Language) -> list[int]:
    """The index of the first masked value, if any, in the complement of a verb of having that stands at `start`."""
    places = range(start, min(len(sentence), start + _LONGEST_CLAUSE))
    verb, *after = [*dropwhile(lambda at: sentence[at].key in language.adverbs, places)] or [0]
    if language.stem(sentence[verb].key) not in map(language.stem, language.having):
        return []
    linking = language.function_words | language.prepositions
    opening = linking - language.clause_ends - language.relatives

    def continues(at: int) -> bool:
        is_hyphen = sentence[at].key == "-" and sentence[at - 1].end == sentence[at].start
        return is_hyphen or not (sentence[at].shape == MARK or sentence[at].key in linking)

    phrase = takewhile(continues, dropwhile(lambda at: sentence[at].key in opening, after))
    return [at for at in phrase if sentence[at].shape == MASK][:1]


@cache
def _tables(language: Language) -> tuple[Phrases[CueKind], frozenset[str]]:
    lists: dict[CueKind, frozenset[str]] = {
        "past": language.past,
        "claim": language.claims,
        "praise": language.praise,
        "call": language.calls,
        "hedge": language.hedges | language.modals,
        "negator": language.negators,
        "exclusion": language.exclusions,
        "affirmation": language.affirmations,
    }
    phrases = {
        keys_of(f"a{phrase}")[1:] if phrase.startswith("'") else keys_of(phrase): kind
        for kind, listed in lists.items()
        for phrase in listed
    }
    return Phrases(phrases), frozenset(map(language.stem, language.praise))
