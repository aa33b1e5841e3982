"""How often each wording is used, and how many wordings it takes to cover most texts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import Any, NamedTuple

from sayback.checking.verdict import Evidence, moved
from sayback.grounded.uses import Use, uses_in
from sayback.records.statements import Statements

MOST_TEXTS = 0.95


class Usage(NamedTuple):
    use: Use  # an example: the first use of the wording's commonest spelling
    texts: int
    completed: int  # texts in which this is the rarest wording

    def to_json(self) -> list[Any]:
        return [self.use.to_json(), self.texts, self.completed]

    @classmethod
    def from_json(cls, stored: Sequence[Any]) -> "Usage":
        return cls(Use.from_json(stored[0]), *stored[1:])


def count_usage(texts: Iterable[tuple[str, Sequence[Evidence]]], statements: Statements) -> list[Usage]:
    """Count the wordings in (text, evidence) pairs. The most used comes first."""
    examples, spellings, combinations = dict[str, Use](), Counter[str](), Counter[frozenset[str]]()
    for text, evidence in texts:
        neutral = statements.agreement([each.fact for each in evidence]).neutral(text)
        if uses := uses_in(neutral.text, moved(evidence, neutral.span), statements):
            combinations[frozenset(use.key for use in uses)] += 1
            spellings.update(examples.setdefault(use.wording, use).wording for use in uses)
    by_key = {examples[wording].key: examples[wording] for wording, _ in reversed(spellings.most_common())}
    counts = Counter[str]()
    for keys, count in combinations.items():
        counts.update(dict.fromkeys(keys, count))
    ranks = {key: rank for rank, key in enumerate(sorted(counts, key=lambda key: (-counts[key], key)))}
    completed = Counter[str]()
    for keys, count in combinations.items():
        completed[max(keys, key=ranks.__getitem__)] += count
    return [Usage(by_key[key], counts[key], completed[key]) for key in ranks]


def shares_covered(usage: Sequence[Usage]) -> list[float]:
    """For each wording, the share of texts that use only that wording and earlier ones."""
    total = sum(each.completed for each in usage) or 1
    return [covered / total for covered in accumulate(each.completed for each in usage)]


def needed_for(usage: Sequence[Usage], share: float = MOST_TEXTS) -> int:
    """How many of the first wordings cover this share of the texts, or 0 if no text was counted."""
    return next((count for count, covered in enumerate(shares_covered(usage), 1) if covered >= share), 0)
