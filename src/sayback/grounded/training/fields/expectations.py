"""Predicting a text's facts from the other facts that it states, by their correlations in the records.

This is a guess, so it is never used to parse a text. Averaged over many texts, it shows what a word means.
"""

from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np
from numpy.typing import NDArray

from sayback.records import Fact, Record
from sayback.text.words import keys_of

Matrix = NDArray[np.float32]

_MOST_RECORDS = 20_000
_MOST_CLUES = 600
_RIDGE = 3.0
_UNREAD = 0.1  # the share of a text's facts that are assumed to go undetected


class Expectations:
    """A ridge regression from a record's other fields to each of `facts`."""

    def __init__(self, records: Sequence[Record], facts: Sequence[Fact]) -> None:
        records = list({record.key(): record for record in records}.values())[:_MOST_RECORDS]
        counts = Counter(clue for record in records for clue in _clues(record.facts))
        self._clues = {clue: n for n, (clue, count) in enumerate(counts.most_common(_MOST_CLUES)) if count > 1}
        given = self._matrix([record.facts for record in records])
        present = np.array([[fact in record.facts for fact in facts] for record in records], dtype=np.float32)
        self.priors: Matrix = present.mean(axis=0)
        self._means = given.mean(axis=0)
        centred = given - self._means
        products = centred.T @ centred + np.diag(_RIDGE + _UNREAD * given.sum(axis=0))
        targets = centred.T @ present
        self._weights = np.zeros_like(targets)
        for field in {fact.field for fact in facts}:
            rows = [number for (name, _), number in self._clues.items() if name != field]
            columns = [number for number, fact in enumerate(facts) if fact.field == field]
            if rows:
                solved = np.linalg.solve(products[np.ix_(rows, rows)], targets[np.ix_(rows, columns)])
                self._weights[np.ix_(rows, columns)] = solved

    def given(self, stated: Sequence[Collection[Fact]]) -> Matrix:
        """[texts, facts]: the probability that each text's record has each fact, given the facts `stated` in it."""
        chances: Matrix = np.clip(self.priors + (self._matrix(stated) - self._means) @ self._weights, 0, 1)
        return chances

    def _matrix(self, groups: Sequence[Collection[Fact]]) -> Matrix:
        matrix = np.zeros((len(groups), len(self._clues)), dtype=np.float32)
        for row, facts in zip(matrix, groups, strict=True):
            row[[self._clues[clue] for clue in _clues(facts) if clue in self._clues]] = 1
        return matrix


def _clues(facts: Collection[Fact]) -> list[tuple[str, tuple[str, ...]]]:
    """The regression's features: one for each value, and one for the presence of each field."""
    return list(dict.fromkeys((fact.field, keys) for fact in facts for keys in (keys_of(fact.value), ("",))))
