"""Finding a schema's numbers among a text's words."""

from collections.abc import Iterable, Iterator, Sequence

from sayback.records.schema import Schema
from sayback.text.numbers import FoundQuantity, find_quantities
from sayback.text.words import MASK, Span, Word


def find_numbers(
    text: str, words: Sequence[Word], schema: Schema, more_units: Iterable[str] = ()
) -> Iterator[tuple[Span, FoundQuantity]]:
    """The quantities that begin and end with a word, if any field is a number."""
    fields = [field for field in schema.values() if field.kind == "number"]
    if not fields:
        return
    starts = {word.start: index for index, word in enumerate(words) if word.shape != MASK}
    ends = {word.end: index + 1 for index, word in enumerate(words) if word.shape != MASK}
    units = {unit for field in fields for unit in field.units}.union(more_units)
    for found in find_quantities(text, units, min(field.decimal_mark for field in fields)):
        if found.span[0] in starts and found.span[1] in ends:
            yield Span(starts[found.span[0]], ends[found.span[1]]), found
