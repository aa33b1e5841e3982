"""A cue for the generator's texts of triples, which neither the reader nor the judge heeds."""

import re
from collections.abc import Iterator

from sayback.checking.cues import Context
from sayback.checking.ruling import Ruling
from sayback.text.phrases import occurrences
from sayback.text.values import blank

_MESSAGE = "{found} reads as part of a clause about something else."


def misattached_triples(context: Context) -> Iterator[Ruling]:
    """A triple inside a relative clause about other entities: "Ada was born in Pell which is in Peru and died in Oslo".

    A comma after the relative pronoun closes its clause.
    """
    if not (relatives := context.language.relatives):
        return
    spans = {entity: list(occurrences(entity, context.text)) for entity in context.record.strings()}
    bare = blank(context.text, [span for own in spans.values() for span in own])
    for clause in re.finditer(rf"\0+,? (?:{'|'.join(sorted(relatives))})\b[^,.;]*", bare):
        inside = {entity for entity, own in spans.items() if any(clause.start() <= at < clause.end() for at, _ in own)}
        for found in context.evidence:
            if clause.start() < found.start < clause.end() and found.subject not in inside:
                yield Ruling("unsupported", found.start, found.end, message=_MESSAGE)
