"""Texts with slots. The grounded generator never sees an open value or a number, so it cannot mangle one."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from sayback.records import Fact, Record
from sayback.records.schema import Schema
from sayback.tokens.tokenizer import END, VALUE, Tokenizer

_ARTICLE = re.compile(r"(?<![\w'’-])([Aa])n? $")
_VOWEL_SOUND = re.compile(
    r"(?i:(?!uni[^mn]|us[eau]|eu|ut[aio]|ub[iu]|one\b|once\b)[aeiouàáâäåèéêëìíîïòóôöøùúûü]|hour|honest|heir|hono)"
    r"|8|1[18](?:\d\d)?(?![\d])|[FHLMNRSX](?![a-zà-ÿ]|[AEIOU][A-Z])"
)


class Template(NamedTuple):
    literals: list[str]  # before, between and after the slots
    fields: list[str]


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


def blank(record: Record, schema: Schema) -> Record:
    """The record as the generator sees it: of a copied field, only whether it has one value or several."""
    facts = []
    for name, values in record.by_field().items():
        if schema[name].is_copied and any(values):
            facts.append(Fact(name, "1" if len(values) == 1 else "2"))
        else:
            facts += [Fact(name, value) for value in sorted(values)]
    return Record(tuple(facts))


def fill(template: Template, record: Record, style: Style) -> str | None:
    """The text, unless it has a slot that the record cannot fill."""
    values = record.by_field()
    text = template.literals[0]
    for name, literal in zip(template.fields, template.literals[1:], strict=True):
        if not any(values.get(name, ())):
            return None
        value = style.join(values[name])
        if style.english and (article := _ARTICLE.search(text)):
            text = f"{text[: article.start()]}{article[1]}{'n' if _VOWEL_SOUND.match(value) else ''} "
        text += value + (literal[1:] if value.endswith(".") and literal.startswith(".") else literal)
    return text


def encode_template(template: Template, tokenizer: Tokenizer) -> list[int]:
    """A slot is its field's token, which brings a space before it as a word does. VALUE takes that space away."""
    first, *others = template.literals
    literals, ids = [" " + first, *others], []
    for literal, name in zip(literals, template.fields, strict=False):
        ids += tokenizer.encode_pieces(literal.removesuffix(" "))
        ids += [tokenizer.field_id(name)] if literal.endswith(" ") else [VALUE, tokenizer.field_id(name)]
    return [*ids, *tokenizer.encode_pieces(literals[-1]), END]


def decode_template(ids: Iterable[int], tokenizer: Tokenizer) -> Template:
    slots = {tokenizer.field_id(name): name for name in tokenizer.fields}
    literals, fields = [], []
    pending: list[int] = []
    for token in ids:
        if token in slots:
            literals.append(tokenizer.decode_pieces(pending) + ("" if pending[-1:] == [VALUE] else " "))
            fields.append(slots[token])
            pending = []
        else:
            pending.append(token)
    literals.append(tokenizer.decode_pieces(pending))
    return Template([literals[0].removeprefix(" "), *literals[1:]], fields)


def never_in_template(tokenizer: Tokenizer, schema: Schema) -> tuple[int, ...]:
    slots = {tokenizer.field_id(name) for name, field in schema.items() if field.is_copied}
    return tuple(token for token in tokenizer.never_in_text if token not in slots | {VALUE})
