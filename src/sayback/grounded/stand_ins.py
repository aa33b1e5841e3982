"""Stand-ins: neutral dummy values, with which the judge reads a wording.

    Wren Hollow starts at Penny Bridge.   ->   Arden starts at Belmont.

All texts that share a wording then share its verdict, and no value's own meaning sways the judge.
"""

import re
from functools import lru_cache

from sayback.records import Fact
from sayback.records.schema import Schema
from sayback.records.statements import Statements
from sayback.text.dates import Date
from sayback.text.names import may_be_name
from sayback.text.numbers import NUMERAL
from sayback.text.values import parse_value

# Each name is a single token for the default judges, and carries little meaning.
NAMES = "Arden Belmont Corwin Dalton Elgin Farley Gresham Halton Irwin Jarvis Kendal Linden Marlow Norwood".split()  # noqa: SIM905


@lru_cache(maxsize=1 << 12)
def stand_in(fact: Fact, statements: Statements) -> str | None:
    """The dummy value that replaces the fact's value for the judge, or None if the real value must stay."""
    field, schema = statements.field(fact.field), statements.schema
    if field.is_copied:
        place = list(schema).index(fact.field) if fact.field in schema else len(schema)
        return _like(fact.value, 1 + place % (len(NAMES) - 1), statements, is_name=field.kind == "open")
    own = statements.learned.by_value.get(fact.field, {})
    if (
        fact.value in own
        or fact.field in statements.given
        or (_shape(fact.value) == "word" and _shares_values(fact.field, schema))
    ):
        return None  # "It is cheap" states a price, but "It is high" does not
    return next((value for value in field.values if value not in own and _shape(value) == _shape(fact.value)), None)


def _like(value: str, number: int, statements: Statements, *, is_name: bool = False) -> str:
    """A dummy of the value's type: a name, a date, or an amount in the same unit. `number` selects which one."""
    parsed = parse_value(value, statements.language)
    if isinstance(parsed, Date):
        return f"19{50 + number % 50}-03-{10 + number % 18}"
    if parsed and not (parsed.upper or parsed.out_of):
        amount = str(1950 + number) if re.fullmatch("[12][0-9]{3}", value) else str(12 + 7 * number)
        return re.sub(NUMERAL, "1" if parsed.amount == 1 else amount, value, count=1)
    return NAMES[number % len(NAMES)] if (is_name or may_be_name(value)) and not parsed else value


def _shape(value: str) -> str:
    return "amount" if re.search("[0-9]", value) else "name" if may_be_name(value) else "word"


def _shares_values(name: str, schema: Schema) -> bool:
    own = set(schema[name].values)
    return any(
        other != name and field.kind == "closed" and own.intersection(field.values) for other, field in schema.items()
    )
