"""Records of triples as graphs: which entities hang together, and in what order a text goes through them."""

from collections.abc import Iterable, Mapping

from sayback.records.record import Fact, Record


class Groups:
    """Entities, and which of them have been joined."""

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self._parents: dict[str | None, str | None] = {}
        for fact in facts:
            self.join(fact)

    def of(self, entity: str | None) -> str | None:
        while (parent := self._parents.get(entity, entity)) != entity:
            self._parents[entity] = self._parents.get(parent, parent)
            entity = parent
        return entity

    def join(self, fact: Fact) -> bool:
        """Whether its two entities were apart until now."""
        first, second = self.of(fact.subject), self.of(fact.value)
        self._parents[second] = first
        return first != second


def components(record: Record) -> list[Record]:
    """Its parts that share no entity."""
    groups, parts = Groups(record), dict[str | None, list[Fact]]()
    for fact in record:
        parts.setdefault(groups.of(fact.subject), []).append(fact)
    return [Record(tuple(facts)) for facts in parts.values()]


def plan(record: Record, places: Mapping[str, float]) -> Record:
    """The triples in an order to state them in, whatever order they came in.

    It goes depth first from the main subject. A subject's triples come by their fields' usual `places`, from 0 to 1,
    with those last whose values have triples of their own.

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
