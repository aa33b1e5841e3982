"""Records of triples as graphs: their connected components, and the order in which a text should state them."""

from collections.abc import Iterable, Mapping

from sayback.records.record import Fact, Record


class Groups:
    """A union-find structure over entities, in which each triple joins its subject and its value."""

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self._parents: dict[str | None, str | None] = {}
        for fact in facts:
            self.join(fact)

    def of(self, entity: str | None) -> str | None:
        """The representative of the entity's group."""
        while (parent := self._parents.get(entity, entity)) != entity:
            self._parents[entity] = self._parents.get(parent, parent)
            entity = parent
        return entity

    def join(self, fact: Fact) -> bool:
        """Merge the groups of the triple's subject and value. Returns whether they were separate before."""
        first, second = self.of(fact.subject), self.of(fact.value)
        self._parents[second] = first
        return first != second


def components(record: Record) -> list[Record]:
    """Split a record of triples into its connected components."""
    groups, parts = Groups(record), dict[str | None, list[Fact]]()
    for fact in record:
        parts.setdefault(groups.of(fact.subject), []).append(fact)
    return [Record(tuple(facts)) for facts in parts.values()]


def plan(record: Record, places: Mapping[str, float]) -> Record:
    """Order the triples for stating in a text (content planning), independently of their input order.

    The order is depth first from the main subject. A subject's triples are sorted by `places`, each field's usual
    position in a text from 0 to 1, except that triples whose values have triples of their own come last.

    >>> facts = Fact("country", "Norway", "Oslo"), Fact("city", "Oslo", "Vigeland"), Fact("opened", "1907", "Vigeland")
    >>> [fact.field for fact in plan(Record(facts), {})]
    ['opened', 'city', 'country']
    """
    subjects, values = {fact.subject for fact in record}, {fact.value for fact in record}
    about: dict[str | None, list[Fact]] = {}
    for fact in sorted(
        set(record), key=lambda f: (f.value in subjects, places.get(f.field, 0.5), f.key()), reverse=True
    ):
        about.setdefault(fact.subject, []).append(fact)
    ordered = []
    for root in sorted(about, key=lambda subject: (subject in values, -len(about[subject]), subject or "")):
        pending = about.pop(root, [])
        while pending:
            ordered.append(fact := pending.pop())
            pending += about.pop(fact.value, [])
    return Record(tuple(ordered))
