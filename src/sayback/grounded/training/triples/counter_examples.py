"""Negative examples: texts in which the words before a value, its lead, are swapped for those of another field.

Every real text relates each of its entities to another. From those alone, the reader would learn to guess a field from
what kind of thing the value is, and would pass a text that only names it.
"""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sayback.grounded.training.triples.labels import LabelledTriples
from sayback.records import Fact
from sayback.text.words import MARK, SENTENCE_ENDS, Span, Word

_LONGEST_LEAD = 8  # words


class Leads:
    def __init__(self, labelled: Sequence[LabelledTriples]) -> None:
        self._leads: list[list[Word]] = []
        self._seen: set[tuple[str, ...]] = set()
        for each in labelled:
            for fact, span in _leads(each):
                self._leads.append(lead := each.masked.words[slice(*span)])
                self._seen.add((fact.field, *(word.key for word in lead)))

    def corrupt(self, each: LabelledTriples, stream: random.Random) -> LabelledTriples:
        """Swap one triple's lead for another field's, and mark that triple `denied`. If it cannot, nothing changes."""
        if not (self._leads and (found := [(f, span) for f, span in _leads(each) if span.last - span.first > 1])):
            return each
        (fact, span), lead = stream.choice(found), stream.choice(self._leads)
        if (fact.field, *(word.key for word in lead)) in self._seen:
            return each
        return each._replace(masked=each.masked.with_words(span, lead), denied=fact)


def _leads(each: LabelledTriples) -> Iterator[tuple[Fact, Span]]:
    """The lead of each value that is mentioned once and ends its clause: the words since the previous mention."""
    words, entities = each.masked.words, each.masked.entities
    uses = Counter(entity for fact in each.facts for entity in (fact.subject, fact.value))
    uses.update(entities.values())
    leaves = {fact.value: fact for fact in each.facts if uses[fact.value] == 2}
    for before, at in pairwise(entities):
        lead, rest = words[before + 1 : at], words[at + 1 : at + 2]
        ends_clause = all(word.shape == MARK or word.key == "and" for word in rest)
        is_short = 0 < len(lead) <= _LONGEST_LEAD and not any(word.key in SENTENCE_ENDS for word in lead)
        if entities[at] in leaves and ends_clause and is_short:
            yield leaves[entities[at]], Span(before + 1, at)
