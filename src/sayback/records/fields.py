"""Statistics of each field over a set of records, and field names as words."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from sayback.records.record import Record


@dataclass
class FieldSummary:
    records: int = 0  # records that have the field
    repeating: int = 0  # records that have the field more than once
    values: Counter[str] = field(default_factory=Counter)


def summarise(records: Iterable[Record]) -> dict[str, FieldSummary]:
    """Each field's counts, with the fields in the order in which records tend to give them."""
    summaries: dict[str, FieldSummary] = {}
    places: dict[str, float] = {}
    for record in records:
        fields = record.by_field()
        for position, (name, values) in enumerate(fields.items()):
            summary = summaries.setdefault(name, FieldSummary())
            summary.records += 1
            summary.repeating += len(values) > 1
            summary.values.update(values)
            places[name] = places.get(name, 0.0) + position / len(fields)
    order = sorted(summaries, key=lambda name: (places[name] / summaries[name].records, name))
    return {name: summaries[name] for name in order}


def field_words(name: str) -> str:
    """
    >>> field_words("birthPlace"), field_words("ICAOLocation_id"), field_words("1stRunway")
    ('birth place', 'ICAO location id', '1st runway')
    """
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|_", " ", name).split()
    return " ".join(word if word.isupper() else word.lower() for word in words) or name
