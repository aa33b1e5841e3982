"""Which of a record's facts can be stated at all. A cell may hold "N/A", or a value that does not fit its field."""

import re
from collections import Counter

from sayback.checking.problems import Problem
from sayback.errors import excerpt
from sayback.option_names import layout_option
from sayback.records import ACT, Fact, Record
from sayback.records.schema import NEW_FIELD, Field, Schema, fold, itemise, truth
from sayback.text.dates import Date
from sayback.text.language import ENGLISH, LANGUAGES, Language
from sayback.text.numbers import parse_quantity
from sayback.text.units import kinds_of
from sayback.text.values import Measure, find_values, parse_value

# What programs and spreadsheets write for a missing value.
_FILLER = re.compile(r"nan|NaN|NaT|null|NULL|undefined|<NA>|\\N|[-–—?]+|#[A-Z/0]+[!?]|#N/A")
_FILLERS = frozenset(filler for language in LANGUAGES.values() for filler in language.fillers)
_PLACEHOLDERS = frozenset(each for language in LANGUAGES.values() for each in language.placeholders)


def split_usable(
    record: Record, schema: Schema, language: Language = ENGLISH, *, to_write: bool = False
) -> tuple[Record, list[Problem]]:
    """Return a record of the facts that can be stated, and a problem for each other fact.

    In that record, each item of a list is a fact of its own, and known values are spelled as in training. `to_write`
    also refuses an amount without the unit that its field always had.
    """
    usable: list[Fact] = []
    problems = []
    for fact in itemise(record, schema):
        field = schema.get(fact.field, NEW_FIELD)
        if reason := _objection(fact, field, language, to_write):
            problems.append(Problem.about("unknown-value", fact, f"{fact.field} is {excerpt(fact.value)}, {reason}"))
        else:
            usable.append(Fact(fact.field, field.known(fact.value) or fact.value))
    usable = list(dict.fromkeys(usable))
    if len({fact.field for fact in usable}) == len(usable):
        return Record(tuple(usable)), problems
    counts = Counter(fact.field for fact in usable)
    several = {name for name, count in counts.items() if count > 1 and not schema.get(name, NEW_FIELD).takes_several}
    for fact in (fact for fact in usable if fact.field in several):
        remedy = f"Give one, or train with is_list = true under [fields.{fact.field}]."
        cause = f"{fact.field} is {excerpt(fact.value)} and something else too, but it is no list."
        problems.append(Problem.about("unknown-value", fact, f"{cause} {remedy}"))
    return Record(tuple(fact for fact in usable if fact.field not in several)), problems


def is_filler(value: str) -> bool:
    """Whether the value is a marker of missing data, such as "N/A" or "NaN"."""
    return fold(value) in _FILLERS or bool(_FILLER.fullmatch(value))


def _objection(fact: Fact, field: Field, language: Language, to_write: bool) -> str | None:
    value, is_known = fact.value.strip(), field.known(fact.value) is not None
    if fact.subject is not None:
        return "in a triple, but this model takes fields. Give a record without subjects."
    if (is_filler(value) and not (is_known and value == "-")) or (fold(value) in _PLACEHOLDERS and not is_known):
        return f"which stands for no value. Empty the cell, or give {layout_option('empty', value)}."
    if not is_known and (fact.field == ACT or not value):
        return "which training never had. Train with pairs that have it."
    if field.kind == "flag" and not is_known and truth(value) is None:
        return "which is neither yes nor no. Give one of those."
    return _number_objection(value, field, language, to_write) if field.kind == "number" else None


def _number_objection(value: str, field: Field, language: Language, to_write: bool) -> str | None:
    parsed = parse_value(value, language, field.decimal_mark)
    found = [parsed] if parsed else [each.value for each in find_values(value, language, field.units)]
    if any(isinstance(each, Date) for each in found) or not (re.search(r"\d", value) or parse_quantity(value)):
        return "which is no amount. Give a number, or empty the cell."
    units = [each.unit for each in found if isinstance(each, Measure) and each.unit]
    usual = [unit for unit in (*field.units, *field.implied_units) if unit]
    own, expected = ({kind for unit in each for kind in kinds_of(unit, language)} for each in (units, usual))
    if own and (field.units or field.implied_units) and own.isdisjoint(expected):
        remedy = f"an amount in a unit such as {usual[0]}" if usual else "a number without a unit"
        return f"which is not measured as its other values are. Give {remedy}."
    if not units and field.units and not field.implied_units and (to_write or len(field.units) > 1):
        return f"without a unit, which its other values all have. Add the unit, such as {field.units[0]}."
    return None
