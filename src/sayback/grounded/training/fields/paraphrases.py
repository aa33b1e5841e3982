"""Learning from unpaired texts that a sign, such as "mediocre", paraphrases a fact that it does not spell out.

A sign substitutes for a field if the texts that have it seldom have an anchor for that field, although their other
facts predict one. The value that it means is the one that those other facts clearly predict. Failing that, it is the
value that shares a word with the sign, as "5 out of 5" does with "5 star", or the one that a few pairs agree on.

Throughout, a row is a text and a column is a fact. `known` counts the anchors found, and `due` those expected.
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
_EVERYDAY = 0.1  # a word that is in this share of the texts, outside any anchor, is too common to be a sign
_STANDS_IN = 0.5  # the highest ratio of found to expected anchors in a sign's texts
_SELDOM = 0.7  # the same, for a sign that only raises a doubt
_PLAINLY = 0.17  # the same, if the other facts do not predict the value
_PLAINLY_IN_PART = 0.3  # the same, if the sign shares a word with the value
_MAJORITY = 0.65  # the share of the pairs with a sign that must have its fact
_SHORTFALL = 2.5  # the least log-likelihood ratio that the lack of anchors is not chance
_TELLING = 0.2  # a fact is predictable if, in the texts that state it, the other facts add this to its probability
_PURITY = 0.75  # the share of that gain which a sign's texts must show
_LIKELY = 0.4  # and the least mean probability that they must give the fact
_KEPT = 0.65  # as `_PURITY`, for a sign that was learned from the pairs or that only raises a doubt
_SHORTER = 1.2  # a bigram is preferred to a unigram only with this many times the evidence


class Paraphrases:
    def __init__(
        self,
        schema: Schema,
        facts: Sequence[Fact],
        records: Sequence[Record],
        texts: Sequence[Seen],
        stems: Mapping[str, str],
    ) -> None:
        """`facts` are the worded facts to find signs for. `stems` maps each inflection to the word of its value."""
        self._schema, self._facts, self._texts, self._stems = schema, facts, texts, stems
        self._own_words = [_own_words(fact, facts) for fact in facts]
        self._whole_values = {fold(fact.value) for fact in facts}
        expectations = Expectations(records, facts)
        self._expected = expectations.given([text.stated for text in texts])  # [texts, facts]
        self._stated = np.array([[fact in text.stated for fact in facts] for text in texts])
        self._priors = expectations.priors
        gains = (self._expected - self._priors) * self._stated
        self._usual_gains: Matrix = gains.sum(axis=0) / self._stated.sum(axis=0).clip(min=1)

    def refuted(self, learned: Mapping[Sign, Fact]) -> list[Sign]:
        """The signs in `learned` whose fact is contradicted by the pairs, or the unpaired texts, that have the sign."""
        having = _rows([text.words for text in self._texts])
        refuted = []
        for sign, fact in learned.items():
            if sign in having and fact in self._facts:
                agreeing = [fact in record.facts for row in having[sign] if (record := self._texts[row].record)]
                if (
                    3 * sum(agreeing) + 1 < len(agreeing)
                    or self._purity(having[sign], self._facts.index(fact), 1) < _KEPT
                ):
                    refuted.append(sign)
        return refuted

    def learn(self) -> tuple[dict[Sign, Fact], dict[Sign, set[str]]]:
        """The signs of facts, and the hints: weaker signs that may substitute for a field, and leave it unlabelled."""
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
            known, due = self._observed_and_expected(columns)
            for sign, rows in having.items():
                if self._raises_doubt(rows, columns, known[rows].sum(), due[rows].sum()):
                    hints.setdefault(sign, set()).add(self._facts[columns[0]].field)
        return {sign: self._facts[column] for _, sign, column in found}, hints

    def _raises_doubt(self, rows: Rows, columns: list[int], known: int, due: float) -> bool:
        if len(rows) < 2 * _FEWEST or known >= _SELDOM * due:
            return False
        records = [record for row in rows if (record := self._texts[row].record)]
        agreeing = sum(any(self._facts[column] in record.facts for column in columns) for record in records)
        return agreeing >= _MAJORITY * len(records) and (
            _is_plain(due, known) or bool(self._predicted(rows, columns, _KEPT))
        )

    def _observed_and_expected(self, columns: list[int]) -> tuple[Flags, Matrix]:
        """For each text, whether it has an anchor for one of these facts, and the expected probability of that."""
        known = self._stated[:, columns].sum(axis=1) > 0
        due = self._expected[:, columns].sum(axis=1).clip(max=1)
        return known, due * known.sum() / max(1, due.sum())

    def _choose(self, columns: list[int], having: dict[Sign, Rows]) -> Iterator[tuple[float, Sign, int]]:
        """Greedily choose signs, best first. A text counts only once, so "mediocre" rules out "mediocre game"."""
        known, due = self._observed_and_expected(columns)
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
        unanchored = rows[~known]
        if len(unanchored) < _FEWEST * len(sign.keys):
            return []
        if predicted := self._predicted(unanchored, columns, _PURITY):
            return predicted
        # The remaining clues are weaker, so they need a larger shortfall of anchors.
        if known.sum() > _PLAINLY_IN_PART * due:
            return []
        # List items do not exclude each other, so the evidence is weaker and the word must match without stemming.
        keys = [self._stems.get(key, key) if len(columns) > 1 else key for key in sign.keys]
        shared = [column for column in columns if not sign.denied and self._own_words[column].intersection(keys)]
        if not shared and _is_plain(due, known.sum()) and (len(keys) > 1 or keys[0] not in self._whole_values):
            records = [record for row in unanchored if (record := self._texts[row].record)]
            votes = {column: sum(self._facts[column] in record.facts for record in records) for column in columns}
            shared = [column for column, count in votes.items() if count >= max(2, _MAJORITY * len(records))]
        beside = self._stated[rows[known]][:, shared].sum()  # where a text also has an anchor, the two must agree
        agrees = known.sum() < _FEWEST or 2 * beside >= known.sum()
        return shared if len(shared) == 1 and agrees else []

    def _predicted(self, rows: Rows, columns: list[int], purity: float) -> list[int]:
        """The facts among `columns` that the other facts of these texts clearly predict."""
        likely = [column for column in columns if self._expected[rows, column].mean() >= _LIKELY]
        return [column for column in likely if self._purity(rows, column, 0) >= purity]

    def _purity(self, rows: Rows, column: int, untold: float) -> float:
        """Estimate the share of these texts that have a fact. It is `untold` if other facts cannot predict that one."""
        if self._usual_gains[column] < _TELLING:
            return untold
        return float((self._expected[rows, column].mean() - self._priors[column]) / self._usual_gains[column])


def _shortfall(due: float, known: int) -> float:
    """The Poisson log-likelihood ratio for only `known` anchors where `due` are expected, or 0 if they are not few."""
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
