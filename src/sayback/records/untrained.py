"""The statements of a record when no model has learned any: from the user's config, or else from its fields' names."""

import re
from collections import Counter
from collections.abc import Iterable

from sayback.records.named_patterns import flag_meaning
from sayback.records.nested import element_of
from sayback.records.record import Fact, Record
from sayback.records.schema import Field
from sayback.records.statements import Given, Learned, Statements
from sayback.text.language import Language

_SUBJECTS = re.compile(r"(?i)(?:(?:product|item|business|display|full)[ _]?)?(?:name|title|label)")
_LONGEST_NAME = 20  # words


def untrained_statements(record: Record, language: Language, given: Given) -> Statements:
    """The fields in `given` match the record's in any letter case."""
    flags = _flags(record)
    schema = {fact.field: Field("flag") if fact in flags else Field(is_list=True) for fact in record}
    spellings = {name.casefold(): name for name in schema}
    given = {spellings.get(name.casefold(), name): patterns for name, patterns in given.items()}
    name = naming_fact(record)
    return Statements(schema, Learned(language.code, name.field if name else None), given=given, has_model=False)


def naming_fact(facts: Iterable[Fact]) -> Fact | None:
    """The shallowest fact whose field is called a name or a title."""
    own = [fact for fact in facts if fact.value.strip() and not fact.subject and not element_of(fact.path)]
    counts = Counter(fact.field for fact in own)
    single = [fact for fact in own if counts[fact.field] == 1 and len(fact.value.split()) < _LONGEST_NAME]
    named = [fact for fact in single if _SUBJECTS.fullmatch((fact.path or fact.field).rpartition("/")[2])]
    return min(named, key=lambda fact: (fact.path or "").count("/"), default=None)


def _flags(facts: Iterable[Fact]) -> set[Fact]:
    """A field that lists both yes and no, as options to choose from, is not a flag."""
    found = {fact: meaning for fact in facts if (meaning := flag_meaning(fact)) is not None}
    meanings = {(fact.field, fact.path, meaning) for fact, meaning in found.items()}
    return {fact for fact, meaning in found.items() if (fact.field, fact.path, not meaning) not in meanings}
