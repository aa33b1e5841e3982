"""Learning from unpaired texts that a word or two, such as "mediocre", state a fact which they do not spell out.

Such a sign stands in for a field: texts that have it seldom state the field in a known way, though their other facts
say that they should. Which value it means is told by those other facts, where they all but settle on one. Failing that,
it is told by a word that the sign shares with one value, as "5 star" does with "5 out of 5", or by a few pairs.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from sayback.grounded.training.fields.expectations import Expectations, Matrix
from sayback.grounded.training.fields.signs import Seen, Sign, find_signs
from sayback.records import Fact, Record
from sayback.records.schema import Schema, fold
from sayback.text.words import MASK, Word, keys_of

Rows = NDArray[np.int64]
Flags = NDArray[np.bool_]

_FEWEST = 4  # texts
_EVERYDAY = 0.1  # a word in this share of the texts, outside any known wording, is no sign
_STANDS_IN = 0.5  # of the known wordings that are expected beside a sign, at most this share is there
_SELDOM = 0.7  # the same, for a sign that only raises a doubt
_PLAINLY = 0.17  # the same, where the other facts do not tell the value
_PLAINLY_IN_PART = 0.3  # and where a part of the value does
_MAJORITY = 0.65  # of the pairs that have a sign
_SHORTFALL = 2.5  # the least log-likelihood ratio, against that being luck
_TELLING = 0.2  # how much likelier than usual its other facts must make a fact, in the texts that state it
_PURITY = 0.75  # the share of that gain which a sign's texts must show
_LIKELY = 0.4  # and the least chance that they must give it
_KEPT = 0.65  # the same share, for a sign that the pairs have taught or that only raises a doubt
_SHORTER = 1.2  # two words are preferred to one only with this many times the evidence


class Paraphrases:
    def __init__(
        self,
        schema: Schema,
        facts: Sequence[Fact],
        records: Sequence[Record],
        texts: Sequence[Seen],
        stems: Mapping[str, str],
    ) -> None:
        """`stems` gives the word of a value for each form of it."""
        self._schema, self._facts, self._texts, self._stems = schema, facts, texts, stems
        self._own_words = [_own_words(fact, facts) for fact in facts]
        self._whole_values = {fold(fact.value) for fact in facts}
        expectations = Expectations(records, facts)
        self._expected = expectations.given([text.stated for text in texts])  # [texts, facts]
        self._stated = np.array([[fact in text.stated for fact in facts] for text in texts])
        self._priors = expectations.priors
        gains = (self._expected - self._priors) * self._stated
        self._usual_gains: Matrix = gains.sum(axis=0) / self._stated.sum(axis=0).clip(min=1)

    def refuted(self, taught: Mapping[Sign, Fact]) -> list[Sign]:
        """The signs that were taken to state a fact, though the pairs or the unpaired texts that have them say not."""
        having = _rows([text.words for text in self._texts])
        refuted = []
        for sign, fact in taught.items():
            if sign in having and fact in self._facts:
                held = [fact in record.facts for row in having[sign] if (record := self._texts[row].record)]
                if 3 * sum(held) + 1 < len(held) or self._purity(having[sign], self._facts.index(fact), 1) < _KEPT:
                    refuted.append(sign)
        return refuted

    def learn(self) -> tuple[dict[Sign, Fact], dict[Sign, set[str]]]:
        """The signs of facts; and signs that may stand in for a field, and so raise a doubt about it."""
        having = _rows([text.unanchored for text in self._texts])
        counts = Counter(
            key for text in self._texts for key in {word.key for word in text.unanchored if word.shape != MASK}
        )
        everyday = {key for key, count in counts.items() if count > _EVERYDAY * len(self._texts)}
        having = {sign: rows for sign, rows in having.items() if not everyday.issuperset(sign.keys)}
        for words in self._own_words:
            words -= everyday
        choices: dict[object, list[int]] = {}  # facts that rule each other out
        for number, fact in enumerate(self._facts):
            choices.setdefault(fact if self._schema[fact.field].is_list else fact.field, []).append(number)
        found = sorted(found for columns in choices.values() for found in self._choose(columns, having))
        hints: dict[Sign, set[str]] = {}
        for columns in choices.values():
            known, due = self._known_and_due(columns)
            for sign, rows in having.items():
                if self._raises_doubt(rows, columns, known[rows].sum(), due[rows].sum()):
                    hints.setdefault(sign, set()).add(self._facts[columns[0]].field)
        return {sign: self._facts[column] for _, sign, column in found}, hints

    def _raises_doubt(self, rows: Rows, columns: list[int], known: int, due: float) -> bool:
        if len(rows) < 2 * _FEWEST or known >= _SELDOM * due:
            return False
        records = [record for row in rows if (record := self._texts[row].record)]
        held = sum(any(self._facts[column] in record.facts for column in columns) for record in records)
        return held >= _MAJORITY * len(records) and (_is_plain(due, known) or bool(self._told(rows, columns, _KEPT)))

    def _known_and_due(self, columns: list[int]) -> tuple[Flags, Matrix]:
        """For each text, whether it has a known wording of one of these facts, and the chance that it would."""
        known = self._stated[:, columns].sum(axis=1) > 0
        due = self._expected[:, columns].sum(axis=1).clip(max=1)
        return known, due * known.sum() / max(1, due.sum())

    def _choose(self, columns: list[int], having: dict[Sign, Rows]) -> Iterator[tuple[float, Sign, int]]:
        """The best first. A text counts for one sign only, so "mediocre" leaves nothing to "mediocre game"."""
        known, due = self._known_and_due(columns)
        free = np.ones_like(known)
        while scored := [
            (shortfall * (_SHORTER if len(sign.keys) == 1 else 1), sign, column)
            for sign, every in having.items()
            if (shortfall := _shortfall(due[rows := every[free[every]]].sum(), known[rows].sum())) >= _SHORTFALL
            for column in self._meanings(sign, columns, rows, known[rows], due[rows].sum())
        ]:
            yield (best := max(scored))
            free[having[best[1]]] = False
            having = {sign: having[sign] for _, sign, _ in scored}

    def _meanings(self, sign: Sign, columns: list[int], rows: Rows, known: Flags, due: float) -> list[int]:
        silent = rows[~known]
        if len(silent) < _FEWEST * len(sign.keys):
            return []
        if told := self._told(silent, columns, _PURITY):
            return told
        # The other clues are weaker, so the sign must stand in for its field more plainly.
        if known.sum() > _PLAINLY_IN_PART * due:
            return []
        # An item of a list rules out no other, which leaves too little to go on for a word that is only alike.
        keys = [self._stems.get(key, key) if len(columns) > 1 else key for key in sign.keys]
        shared = [column for column in columns if not sign.denied and self._own_words[column].intersection(keys)]
        if not shared and _is_plain(due, known.sum()) and (len(keys) > 1 or keys[0] not in self._whole_values):
            records = [record for row in silent if (record := self._texts[row].record)]
            votes = {column: sum(self._facts[column] in record.facts for record in records) for column in columns}
            shared = [column for column, count in votes.items() if count >= max(2, _MAJORITY * len(records))]
        beside = self._stated[rows[known]][:, shared].sum()  # where a known wording is there too, it must agree
        agrees = known.sum() < _FEWEST or 2 * beside >= known.sum()
        return shared if len(shared) == 1 and agrees else []

    def _told(self, rows: Rows, columns: list[int], purity: float) -> list[int]:
        """The facts on which the other facts of these texts settle."""
        likely = [column for column in columns if self._expected[rows, column].mean() >= _LIKELY]
        return [column for column in likely if self._purity(rows, column, 0) >= purity]

    def _purity(self, rows: Rows, column: int, untold: float) -> float:
        """An estimate of the share of these texts that have a fact, or `untold` if their other facts cannot tell."""
        if self._usual_gains[column] < _TELLING:
            return untold
        return float((self._expected[rows, column].mean() - self._priors[column]) / self._usual_gains[column])


def _shortfall(due: float, known: int) -> float:
    """The log-likelihood ratio against so few known wordings being luck, or 0 if they are not few."""
    return float(due - known + known * math.log(max(known, 1) / due)) if known < _STANDS_IN * due else 0.0


def _is_plain(due: float, known: int) -> bool:
    return known <= _PLAINLY * due and _shortfall(due, known) >= 2 * _SHORTFALL


def _own_words(fact: Fact, facts: Sequence[Fact]) -> set[str]:
    """The words that a value of several words has more often than any other value of its field."""
    own = Counter(keys_of(fact.value))
    others = [Counter(keys_of(other.value)) for other in facts if other.field == fact.field and other != fact]
    return {key for key, count in own.items() if own.total() > 1 and all(other[key] < count for other in others)}


def _rows(texts: Sequence[Sequence[Word]]) -> dict[Sign, Rows]:
    having: dict[Sign, list[int]] = {}
    for number, words in enumerate(texts):
        for sign in dict.fromkeys(sign for _, sign in find_signs(words)):
            having.setdefault(sign, []).append(number)
    return {sign: np.array(rows) for sign, rows in having.items() if len(rows) >= _FEWEST}
