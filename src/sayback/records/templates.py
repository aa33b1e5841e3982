"""Delexicalised texts (templates), and filling their slots with a record's values.

The grounded generator writes templates. It never sees an open value or a number, so it cannot mangle one.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from sayback.records.record import Fact, Record
from sayback.text import english
from sayback.text.language import ENGLISH, Language
from sayback.text.names import may_be_name
from sayback.text.noun_phrases import head_of, is_plural_name
from sayback.text.units import is_same_unit, spellings

_ARTICLE = re.compile(r"(?<![\w'’-])(?:([Aa])n?|[Tt]he) $")
_OWN_UNIT = re.compile(r"(?<=\d \()[^()]+(?=\)$)|(?:(?<=\d)|(?<=\d ))[^\W\d_]+$")
_SINGULAR_VERB = re.compile(r" [a-z]+s\b")
_NEXT_WORDS = re.compile(r" ([a-z]+)\b(?!-)(?: ([a-z]+)\b)?")

# A field name, whose value is copied into the slot; or a fact, as a zero-width marker of where its wording begins.
Slot = str | Fact


class Template(NamedTuple):
    literals: list[str]  # before, between and after the slots
    slots: list[Slot]


@dataclass(frozen=True)
class Style:
    """Surface conventions of the training texts: how they join a list, and whether English agreement rules apply."""

    between: str = ", "
    before_last: str = ", "
    between_two: str = ", "
    english: bool = False
    counted: list[str] = field(default_factory=list)  # nouns that follow an amount, in the singular
    lacks_capitals: bool = False  # the training texts are in lower case, so sentence starts must be capitalised

    @classmethod
    def of(cls, language: Language) -> "Style":
        joiner = f" {language.conjunction} " if language.conjunction else ", "
        return cls(before_last=joiner, between_two=joiner, english=language is ENGLISH)

    def join(self, values: list[str]) -> str:
        if len(values) <= 2:
            return self.between_two.join(values)
        return self.between.join(values[:-1]) + self.before_last + values[-1]


def fill(template: Template, record: Record, style: Style) -> str:
    """Relexicalise a template: put each of the record's copied values in its slot."""
    values = record.by_field()
    return splice(
        template.literals, [style.join(values[s]) if isinstance(s, str) else "" for s in template.slots], style
    )


def splice(literals: Sequence[str], values: Sequence[str], style: Style) -> str:
    """Join the literals with a value between each two.

    A full stop, unit or word that both a value and its literal supply is written once. In English, articles and nouns
    are made to agree with the values. An empty value marks where a wording begins, and that wording is fitted to the
    text before it in the same way.

    >>> splice(["It is a ", " bag with ", " pockets."], ["LED white", "1"], Style(english=True))
    'It is an LED white bag with 1 pocket.'
    """
    return splice_with_starts(literals, values, style)[0]


def splice_with_starts(literals: Sequence[str], values: Sequence[str], style: Style) -> tuple[str, list[int]]:
    """The result of `splice`, and the offset at which each value starts in it."""
    starts = []
    if style.lacks_capitals:
        literals = [re.sub(r"(?<=[.!?] )\w", lambda first: first[0].upper(), literal) for literal in literals]
    text = literals[0][:1].upper() + literals[0][1:] if style.lacks_capitals else literals[0]
    for value, literal in zip(values, literals[1:], strict=True):
        article = _ARTICLE.search(text, max(0, len(text) - len("The "))) if style.english else None
        if article and (value.startswith(("The ", "the ")) or (article[0] == "The " and _disagrees(value, literal))):
            text = text[: article.start()]
        elif article and article[1] and (value or literal):
            text = f"{text[: article.start()]}{article[1]}{english.article(value or literal)[1:]} "
        if value:
            literal = _undoubled(value, literal)
            if style.english and value[0].isdigit():
                value, literal = _agreeing(value, literal, style, is_modifier=bool(article))
        elif text.rstrip()[-1:] in ".!?" and not text[-1:].strip():
            literal = literal[:1].upper() + literal[1:]
        starts.append(len(text))
        text += value + literal
    return text, starts


def _disagrees(name: str, literal: str) -> bool:
    """Whether a title in the plural is followed by a singular verb. Without "The", it agrees.

    >>> _disagrees("Four Winds", " comes in"), _disagrees("Wrap Dress", " is"), _disagrees("Belted Jeans", " is")
    (True, False, False)
    """
    is_followed = may_be_name(name) and _SINGULAR_VERB.match(literal)
    return bool(is_followed) and english.is_plural(head_of(name)) and not is_plural_name(name)


def _undoubled(value: str, literal: str) -> str:
    """Drop the start of the literal if it repeats the full stop, unit or word that ends the value before it."""
    if value.endswith(tuple(".!?")):
        return literal.removeprefix(".")
    unit = _OWN_UNIT.search(value)
    own = (unit[0] if unit else value.rpartition(" ")[2] if " " in value else "").casefold()
    following = own and re.match(r" ?([^\W\d_]+" + r" [^\W\d_]+" * own.count(" ") + r")\b", literal)
    if following and (is_same_unit(following[1].casefold(), own, ENGLISH) if unit else following[1] == own):
        return literal[following.end() :]
    return literal


def _agreeing(value: str, literal: str, style: Style, *, is_modifier: bool) -> tuple[str, str]:
    """The amount and the literal after it, with the counted noun made singular or plural to agree."""
    following = _NEXT_WORDS.match(literal)
    words = list(
        takewhile(lambda word: word and word not in ENGLISH.function_words, following.groups() if following else ())
    )
    if value == "1":
        noun = next((word for word in words if english.is_plural(word)), None)
        return value, literal.replace(f" {noun}", f" {english.singular(noun)}", 1) if noun else literal
    if is_modifier:  # "a 3 pocket bag"
        return value, literal
    if len(words) == 1 and words[0] in style.counted and value.replace(".", "").isdigit():
        return value, literal.replace(words[0], english.plural(words[0]), 1)
    amount, _, unit = value.partition(" ")
    is_spelled_out = len(unit) > 2 and unit.islower() and english.plural(unit) in spellings(ENGLISH)
    if is_spelled_out and amount != "1" and not words and english.plural(unit).startswith(unit):  # "lasts 9 hour"
        return f"{amount} {english.plural(unit)}", literal
    return value, literal
