"""The knowledge base of the training records' triples, for entity linking and entity types."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from sayback.records import Fact
from sayback.records.fields import field_words
from sayback.text.entities import Entities, EntityMention, Hit, literal_of
from sayback.text.words import keys_of

_SHARED = 4  # a word is a type if this many entities contain it, or it ends a value of this many subjects


@dataclass(frozen=True)
class Knowledge:
    facts: Sequence[Fact]

    @cached_property
    def fields(self) -> list[str]:
        return sorted({fact.field for fact in self.facts})

    @cached_property
    def links(self) -> dict[tuple[str | None, str], list[str]]:
        """From a subject and a value to the fields that join them."""
        links: dict[tuple[str | None, str], list[str]] = {}
        for fact in self.facts:
            links.setdefault((fact.subject, fact.value), []).append(fact.field)
        return links

    @cached_property
    def uses(self) -> Counter[str]:
        """For each entity, the number of links that it takes part in."""
        return Counter(entity or "" for link in self.links for entity in link)

    @cached_property
    def entities(self) -> Entities:
        return Entities(self.uses)

    @cached_property
    def kinds(self) -> frozenset[str]:
        """The words that serve as entity types."""
        words = Counter(key for entity in self.uses for key in {*keys_of(entity)} if len(key) > 2 and key.isalpha())
        values = Counter(value for _, value in self.links)
        common = (keys_of(value)[-1] for value, count in values.items() if count >= _SHARED and not literal_of(value))
        return frozenset({"date", "year", "number", *common, *(key for key in words if words[key] >= _SHARED)})

    def kind(self, entity: str) -> str:
        """The entity's type, such as "airport" or "date", or "" if it has none."""
        if literal := literal_of(entity):
            return (
                "date" if isinstance(literal[0], str) else "year" if len(entity) == 4 and entity.isdigit() else "number"
            )
        return next((key for key in reversed(keys_of(entity)) if key in self.kinds and key.isalpha()), "")

    def choose(self, hits: Sequence[Hit]) -> list[EntityMention]:
        """Disambiguate each hit: prefer the entity with most links to nearby hits, then best match, then most uses."""

        def merit(number: int, entity: str) -> tuple[int, int, int]:
            others = (hit.entities for hit in hits[max(0, number - 20) : number + 20] if hit is not hits[number])
            linked = sum(any(self.are_linked(entity, other) for other in each) for each in others)
            return linked, -hits[number].entities[entity], self.uses[entity]

        return [
            EntityMention(span, max(entities, key=partial(merit, number) if len(entities) > 1 else len))
            for number, (span, entities) in enumerate(hits)
        ]

    def are_linked(self, first: str, second: str) -> bool:
        return (first, second) in self.links or (second, first) in self.links


def own_words(field: str) -> list[str]:
    """The words of a property's name, without the very short ones unless it has no others."""
    keys = [key for key in keys_of(field_words(field)) if key.isalnum()]
    return [key for key in keys if len(key) > 2] or keys
