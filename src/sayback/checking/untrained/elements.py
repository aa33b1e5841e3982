"""An element of an array is its own subject: one variant's price does not state another's."""

from collections.abc import Iterator

from sayback.checking.mentions import Mention
from sayback.checking.problems import Problem
from sayback.checking.untrained.claims import Claim
from sayback.checking.untrained.record_index import RecordIndex
from sayback.records.nested import element_of


def mixed_elements(claim: Claim, index: RecordIndex, text: str) -> Iterator[Problem]:
    """Each value that the claim gives to an element which has another."""
    by_array: dict[str, list[Mention]] = {}
    for mention in claim.mentions:
        arrays = {(element_of(fact.path) or "").rpartition("/")[0] for fact in mention.facts}
        if len(arrays) == 1 and "" not in arrays and all(map(index.has_siblings, mention.facts)):
            by_array.setdefault(min(arrays), []).append(mention)
    for earlier, later in (row for own in by_array.values() for row in _rows(own)):
        holders = set.intersection(*({element_of(fact.path) for fact in each.facts} for each in earlier))
        if holders and holders.isdisjoint(element_of(fact.path) for fact in later.facts):
            members = (fact for holder in sorted(holders, key=str) for fact in index.elements[holder])
            if rival := next((fact for fact in members if fact.field == later.facts[0].field), None):
                yield Problem.at("wrong", text, later.start, later.end, rival)


def _rows(mentions: list[Mention]) -> Iterator[tuple[list[Mention], Mention]]:
    """Each mention after those of its row. A field that comes again starts a new row."""
    row: list[Mention] = []
    for mention in mentions:
        if any(each.facts[0].field == mention.facts[0].field for each in row):
            if row[-1].facts[0].field == mention.facts[0].field:  # "S and M cost 10 and 12" cannot be paired off
                return
            row = []
        if row:
            yield list(row), mention
        row.append(mention)
