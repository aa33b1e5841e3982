"""Inflect words, and fill the slots of a phrasing such as "{a} has a/an {noun} of {q}"."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from random import Random

from recipes.judge.drills.tables.words import choices, section

Filler = str | tuple[str, ...] | Callable[[], str]  # words, words to choose from, or a function that gives words
Slots = dict[str, Filler]

_SLOT = re.compile(r"\{(\w+)\}")
_VOWEL_SOUND = re.compile(r"[aeio]|[AEIO]|u(?!ni|s)|8|1[18]\b|(?!MIDI\b)[FHLMNRSX][A-Z]{2}I\b")
_IRREGULAR_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do"}
_ADVERBS = ("still", "now", "normally", "usually")
LARGEST_SPELLED = 12


def plural(noun: str) -> str:
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if noun.endswith(("s", "sh", "ch")) else "s")


@cache
def plural_predicate(predicate: str) -> str:
    """A singular predicate, made to agree with a plural subject: "still has its lid" gives "still have their lid"."""
    words = predicate.split(" ")
    place = int(words[0] in _ADVERBS)
    verb = words[place]
    words[place] = _IRREGULAR_VERBS.get(verb) or re.sub("(?<=[cs]h)es$|s$", "", re.sub("rries$", "rry", verb))
    return re.sub(r"\bits\b", "their", " ".join(words))


def number_word(number: int) -> str:
    return choices(section("words")["numbers"])[number]


def words_or_digits(number: int, rng: Random) -> str:
    return number_word(number) if 0 < number <= LARGEST_SPELLED and rng.random() < 0.65 else f"{number:,}"


def ordinal(index: int) -> str:
    """The ordinal of an index that counts from 0."""
    return choices(section("words")["ordinals"])[index]


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


@cache
def slot_names(phrasing: str) -> frozenset[str]:
    return frozenset(_SLOT.findall(phrasing))


def fill(phrasing: str, slots: Mapping[str, Filler], rng: Random) -> str:
    """The phrasing with its slots filled and each "a/an" settled. A slot's words may have slots of their own."""

    def filled(slot: re.Match[str]) -> str:
        filler = slots[slot[1]]
        if isinstance(filler, tuple):
            filler = rng.choice(filler)
        return _SLOT.sub(filled, filler if isinstance(filler, str) else filler())

    return re.sub(r"a/an (\w+)", _with_article, _SLOT.sub(filled, phrasing))


def _with_article(match: re.Match[str]) -> str:
    return f"{'an' if _VOWEL_SOUND.match(match[1]) else 'a'} {match[1]}"
