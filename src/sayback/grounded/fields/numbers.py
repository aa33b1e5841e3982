"""Finding a schema's numbers among a text's words."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sayback.records.schema import Schema, worded_facts
from sayback.text.numbers import FoundQuantity, find_quantities, parse_quantity
from sayback.text.phrases import Phrases
from sayback.text.words import MASK, Span, Word, keys_of


def find_numbers(
    text: str, words: Sequence[Word], schema: Schema, more_units: Iterable[str] = ()
) -> Iterator[tuple[Span, FoundQuantity]]:
    """The quantities that are aligned with word boundaries, or none if the schema has no number field.

    `more_units` are recognised in addition to the schema's units.
    """
    fields = [field for field in schema.values() if field.kind == "number"]
    if not fields:
        return
    starts = {word.start: index for index, word in enumerate(words) if word.shape != MASK}
    ends = {word.end: index + 1 for index, word in enumerate(words) if word.shape != MASK}
    units = {unit for field in fields for unit in field.units}.union(more_units)
    for found in find_quantities(text, units, min(field.decimal_mark for field in fields)):
        if found.span[0] in starts and found.span[1] in ends:
            yield Span(starts[found.span[0]], ends[found.span[1]]), found


def worded_with_digits(schema: Schema) -> Phrases[None]:
    """A matcher for closed values such as "Windows 8.1", whose digits must not be read as a number."""
    values = (fact.value for fact in worded_facts(schema) if not parse_quantity(fact.value))
    return Phrases({keys_of(value): None for value in values if re.search(r"[0-9]", value)})
