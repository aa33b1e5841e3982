"""Patterns for a fact's statement that come from its field's name alone: the fallback when none is given or learned."""

import re
from functools import lru_cache
from itertools import dropwhile, takewhile

from sayback.records.fields import field_words
from sayback.records.record import Fact
from sayback.records.schema import truth
from sayback.text import english
from sayback.text.labels import is_english, is_evident, yes_or_no
from sayback.text.language import ENGLISH, Language
from sayback.text.units import CURRENCY_SIGNS

NAME, VALUE = "{name}", "{value}"
IS_A = f"{NAME} is a {VALUE}."
ALONE = f"{VALUE}."

_CACHED = 1 << 12
_ADJECTIVE = re.compile(r"(?:friendly|proof|resistant|[ai]ble|less|free|safe)$")
_AFTER_NOUN = re.compile(
    r"\w{2,}[^e]ed|\w+able|lbs|kgs|ozs|hrs|mins|secs|[mgk]bps|fps|ms"
)  # "tips included", "weight lbs"


@lru_cache(_CACHED)
def patterns_from_name(name: str, meaning: bool | None, language: Language, is_triple: bool = False) -> tuple[str, ...]:
    """Derive patterns from a field's name alone. `meaning` is a flag's truth value, and None for any other field.

    Outside English they are a label ("Farbe: {value}."), and last the English sentence, which is only for checking.

    >>> patterns_from_name("birthPlace", None, ENGLISH), patterns_from_name("is_waterproof", False, ENGLISH)
    (('The birth place of {name} is {value}.',), ('{name} is not waterproof.',))
    """
    words = re.sub("[{}]", "", field_words(name))
    sentence = _sentence(words) if meaning is None else _flag_sentence(words, meaning)
    if language is ENGLISH:
        # "Has garden" needs an article and "has parking" does not, so the label ("Garden: yes.") is preferred.
        return (
            (_flag_label(words.removeprefix("has "), meaning), sentence)
            if meaning is not None and words.startswith("has ")
            else (sentence,)
        )
    label = f"{NAME}, {words}: {VALUE}." if is_triple else labelled(name)
    answer = None if meaning is None else yes_or_no(meaning, language)
    return (label.replace(VALUE, answer), label, sentence) if answer else (label, sentence)


def names_a_type(name: str) -> bool:
    """Whether the field says what the subject is, unlike a blood type or a category that it is merely listed in."""
    return field_words(name).casefold() in ("type", "product type", "item type", "kind")


def has_foreign_words(pattern: str, fact: Fact, is_flag: bool, language: Language) -> bool:
    """Whether a pattern from the field's name would put English words in a text of another language."""
    is_answer = is_flag and VALUE in pattern and fact.value.casefold() in ("yes", "no", "true", "false")
    return is_answer or is_english(field_words(fact.field), language)


def needs_no_label(fact: Fact, language: Language) -> bool:
    """Whether the value of a field with an English name says its fact alone: a colour, or a price in a currency."""
    label, value = field_words(fact.field).casefold(), fact.value
    is_price = label == "price" and any(sign in value for sign in CURRENCY_SIGNS)
    is_worded = is_evident(label.removeprefix("product ")) and re.search(r"[^\W\d_]{3}", value) and truth(value) is None
    return bool(is_price or is_worded) and not (fact.subject or is_english(value, language, is_label=False))


def flag_meaning(fact: Fact) -> bool | None:
    """The fact's truth value if it looks like a flag, else None. For use without a learned schema.

    One character may be an ordinary value. So 1, 0, Y and N count only if the field is named like a flag.

    >>> flag_meaning(Fact("pockets", "0")), flag_meaning(Fact("waterproof", "0"))
    (None, False)
    """
    if fact.subject or (meaning := truth(fact.value)) is None:
        return None
    words = field_words(fact.field)
    is_named = words.startswith(("is ", "has ")) or _ADJECTIVE.search(words)
    return (
        meaning
        if (fact.value[1:] and not fact.value[0].isdigit()) or (is_named and fact.value.casefold() in "01yn")
        else None
    )


def _sentence(words: str) -> str:
    first, last = words.partition(" ")[0], words.rpartition(" ")[2]
    if first in ("is", "was") and first != words:
        return f"{NAME} {words} {VALUE}."
    if last in ENGLISH.prepositions and not first.endswith("s"):
        is_state = first in ("part", last) or first.endswith(("ed", "en", "wn", "ing", "ble"))
        return f"{NAME}{' is' if is_state else ':'} {words} {VALUE}."
    if first == "has" and words.split()[1:2] and words.split()[1] in ENGLISH.prepositions:
        return f"{NAME} {words} {VALUE}."
    words = words.removeprefix("has ")
    return f"The {words} of {NAME} {'are' if english.is_plural(head_noun(words)) else 'is'} {VALUE}."


def _flag_sentence(words: str, meaning: bool) -> str:
    if words.startswith("has "):
        return f"{NAME} {'has' if meaning else 'does not have'} {words.removeprefix('has ')}."
    if words.startswith("is ") or _ADJECTIVE.search(words):
        return f"{NAME} is {'' if meaning else 'not '}{words.removeprefix('is ')}."
    return _flag_label(words, meaning)


def _flag_label(words: str, meaning: bool) -> str:
    return f"{words[:1].upper()}{words[1:]}: {'yes' if meaning else 'no'}."


def labelled(name: str) -> str:
    words = re.sub("[{}]", "", name.replace("_", " "))
    return f"{words[:1].upper()}{words[1:]}: {VALUE}."


def head_noun(words: str) -> str:
    """The noun of a field's name that its verb agrees with.

    >>> [head_noun(name) for name in ("sizes available", "length in inches", "weight (lbs)", "size options")]
    ['sizes', 'length', 'weight', 'options']
    """
    first, *others = words.partition(" (")[0].split() or [""]
    phrase = takewhile(lambda word: word not in ENGLISH.prepositions and word != "per", others)
    return next(dropwhile(_AFTER_NOUN.fullmatch, reversed(list(phrase))), first)
