"""Texts with slots. The grounded generator never sees an open value or a number, so it cannot mangle one."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from sayback.records import Fact, Record

_ARTICLE = re.compile(r"(?<![\w'’-])([Aa])n? $")
_BRACKETED_UNIT = re.compile(r"(?<=\d \()[^()]+(?=\)$)")
_UNIT = re.compile(r"(?:(?<=\d)|(?<=\d ))[a-z]+$")
_VOWEL_SOUND = re.compile(
    r"(?i:(?!uni[^mn]|us[eau]|eu|ut[aio]|ub[iu]|one\b|once\b)[aeiouàáâäåèéêëìíîïòóôöøùúûü]|hour|honest|heir|hono)"
    r"|8|1[18](?:\d\d)?(?![\d])|[FHLMNRSX](?![a-zà-ÿ]|[AEIOU][A-Z])"
)


# The name of a field whose value is copied in here, or a fact whose wording begins here and which takes no room.
Slot = str | Fact


class Template(NamedTuple):
    literals: list[str]  # before, between and after the slots
    slots: list[Slot]


@dataclass(frozen=True)
class Style:
    """How the training texts join the items of a list, and whether they are English enough to need "an"."""

    between: str = ", "
    before_last: str = ", "
    between_two: str = ", "
    english: bool = False

    def join(self, values: list[str]) -> str:
        if len(values) <= 2:
            return self.between_two.join(values)
        return self.between.join(values[:-1]) + self.before_last + values[-1]


def is_english(words: Counter[str]) -> bool:
    return min(words["a"], words["is"] + words["the"]) > 0.005 * words.total()


def fill(template: Template, record: Record, style: Style) -> str:
    values = record.by_field()
    text = template.literals[0]
    for slot, literal in zip(template.slots, template.literals[1:], strict=True):
        value = style.join(values[slot]) if isinstance(slot, str) else ""
        if style.english and (value or literal) and (article := _ARTICLE.search(text)):
            text = f"{text[: article.start()]}{article[1]}{'n' if _VOWEL_SOUND.match(value or literal) else ''} "
        if style.english and value.startswith("The ") and text.casefold().endswith(" the "):
            text = text[: -len("the ")]
        if isinstance(slot, Fact) and text.rstrip()[-1:] in ".!?" and not text[-1:].strip():
            literal = literal[:1].upper() + literal[1:]
        unit = _UNIT.search(value) or _BRACKETED_UNIT.search(value)
        if unit and re.match(rf" ?{re.escape(unit[0])}\b", literal):  # the value brings its own
            literal = literal.removeprefix(" ").removeprefix(unit[0])
        text += value + (literal[1:] if value.endswith(".") and literal.startswith(".") else literal)
    return text
