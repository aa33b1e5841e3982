"""Deciding whether a user's rewrite of a wording is true, once for all the texts that will have it.

    It comes in {color}.   ->   Available in {color}.   is tried as   Available in White.   Available in Belmont.

The judge reads the rewrite alone, with a few *samples* of values. The reader has no say, as it does not know the user's
words. The scores are stored with the model, so `generate` only looks them up.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property

from sayback.checking.checker import Witnesses
from sayback.checking.cues import listed_claims
from sayback.checking.problems import Problem
from sayback.grounded.stand_ins import NAMES
from sayback.grounded.uses import NAMED_SLOT, Use
from sayback.grounded.wording_checks import PASSES, WordingScores, check_alone
from sayback.records import Fact, Record
from sayback.records.statements import Statements

_NOISE = 0.15  # by how much the scores of two true wordings differ on an odd value. Tuned on model-written rewrites
_UNSEEN = NAMES[1]  # stands in for a closed value that training never had
_LISTED = 3  # values in a sample of a list


def rewritten(use: Use, wording: str, statements: Statements) -> Use:
    """The sentence in another wording, which may gain or lose the slot of the subject."""
    values = {fact.field: fact.value for fact in use.facts if fact.field == statements.learned.subject} | use.values
    own = {name: values[name] for name in NAMED_SLOT.findall(wording) if name in values}
    return use._replace(values=own).reworded(wording, statements)


def facts_in(slot: str, use: Use) -> list[Fact]:
    """The facts whose values fill a slot. A field's second slot in a sentence is named "color 2"."""
    names, filling = (slot, slot.rstrip("0123456789").rstrip()), use.values[slot]
    return [fact for fact in use.facts if fact.field in names and fact.value and fact.value in filling]


class Rewrite:
    """The trials of one rewrite. `example` has the model's own wording, and `witnesses` are those of `check`."""

    def __init__(self, example: Use, wording: str, witnesses: Witnesses, scores: WordingScores) -> None:
        self._example, self._wording, self._witnesses, self._scores = example, wording, witnesses, scores
        self._statements = witnesses.model_statements
        self._is_alone = self._can_stand_alone(example)
        self._margin = cache(self._find_margin)

    def margin(self, use: Use) -> float:
        """The margin with which the rewrite of this sentence passes, or 0 if its text must be checked."""
        if not (self._is_alone and self._can_stand_alone(use)):
            return 0.0
        choices = [
            (slot, fact.value if fact.value in field.values else _UNSEEN)
            for slot in use.values.keys() & self._example.values.keys()
            for fact in facts_in(slot, use)
            if not (field := self._statements.field(fact.field)).is_copied
        ]
        return min(self._margin(self._worded(use), choice) for choice in (None, *choices))

    def fault(self) -> tuple[Use, list[Problem]] | None:
        """A sample that shows the rewrite to be false, and its problems. A closed slot must fail with most values."""
        spoiled = [sample for sample in self._samples(self._example) if self._is_spoiled(sample)]
        for samples in () if spoiled else self._closed_samples():
            failing = [sample for value, sample in samples.items() if self._is_spoiled(sample) and value != _UNSEEN]
            spoiled += failing if 2 * len(failing) >= len(samples) else []
        if not spoiled:
            return None
        new = rewritten(spoiled[0], self._wording, self._statements)
        verdicts = (check_alone(witnesses, [new])[0] for witnesses in self._views.values())
        return new, next(verdict.problems for verdict in verdicts if verdict.problems)

    def is_tested(self) -> bool:
        """Whether it passes with any sample. The model's own wording may pass with none, if it needs its context."""
        return any(map(self._passing, self._samples(self._example)))

    def unfit(self) -> list[str]:
        """The closed values that it does not pass with."""
        tried = ((value, sample) for samples in self._closed_samples() for value, sample in samples.items())
        return [value for value, sample in tried if value != _UNSEEN and not self._passing(sample)]

    def _can_stand_alone(self, use: Use) -> bool:
        """A sentence of triples or of a conversation can be judged only in its text."""
        record = Record(use.facts)
        return not (record.has_subjects or self._statements.is_conversational(record))

    def _worded(self, use: Use) -> frozenset[Fact]:
        """The facts that a sentence states in words of its own, as "Dogs are welcome" does."""
        in_slots = {fact for slot in use.values for fact in facts_in(slot, use)}
        return frozenset(f for f in use.facts if f not in in_slots and f.field != self._statements.learned.subject)

    def _find_margin(self, worded: frozenset[Fact], choice: tuple[str, str] | None) -> float:
        """The least score of the samples with these `worded` facts, or of the one with this value in a slot."""
        own = self._worded(self._example)
        kept = (fact for fact in self._example.facts if fact in worded or fact not in own)
        example = self._example._replace(facts=(*kept, *sorted(worded - own, key=repr)))
        samples = [self._with_values(example, choice[0], choice[1:])] if choice else list(self._samples(example))
        return 0.0 if any(map(self._is_spoiled, samples)) else min(filter(None, map(self._passing, samples)), default=0)

    def _samples(self, example: Use) -> Iterator[Use]:
        """The example, then stand-ins, and then a list in each slot that takes one, and each unit of an amount."""
        yield example
        if not self._is_alone:
            return
        yield example.on_stand_ins(self._statements)
        for slot in example.values:
            for fact in facts_in(slot, example)[:1]:
                field = self._statements.field(fact.field)
                if field.is_list and field.kind != "number" and fact.value == example.values[slot]:
                    yield self._with_values(example, slot, [*filter(None, field.values or NAMES)][-_LISTED:])
                for unit in field.units if field.units[1:] else ():
                    yield self._with_values(example, slot, [f"12 {unit}".strip()])

    def _closed_samples(self) -> Iterator[dict[str, Use]]:
        """For each slot of a closed field, a sample with each value."""
        for slot in self._example.values if self._is_alone else ():
            for fact in facts_in(slot, self._example)[:1]:
                if not (field := self._statements.field(fact.field)).is_copied:
                    values = *filter(None, field.values), _UNSEEN
                    yield {value: self._with_values(self._example, slot, [value]) for value in values}

    def _with_values(self, example: Use, slot: str, values: Sequence[str]) -> Use:
        """The example with these values in a slot, and stand-ins for its other names and amounts."""
        use = example.on_stand_ins(self._statements)
        old = facts_in(slot, use)
        facts = (*(fact for fact in use.facts if fact not in old), *(Fact(f.field, v) for f in old[:1] for v in values))
        filled = use._replace(values=use.values | {slot: self._statements.listed(list(values))}, facts=facts)
        return filled.reworded(use.wording, self._statements)

    def _passing(self, sample: Use) -> float:
        """The rewrite's score, or 0 if it fails. A near miss passes if the model's own wording does little better."""
        score = self._score(rewritten(sample, self._wording, self._statements))
        return max(score, PASSES) if score >= PASSES - _NOISE and not self._is_spoiled(sample) else 0.0

    def _is_spoiled(self, sample: Use) -> bool:
        """Whether the rewrite fails, and the values are not to blame."""
        score = self._score(rewritten(sample, self._wording, self._statements))
        return score < PASSES and score < self._score(sample) - _NOISE

    def _score(self, use: Use) -> float:
        """The score in the first view. Another view can only lower it, by half the difference."""
        scores = [self._scores.of(witnesses, [use], name)[0] for name, witnesses in self._views.items()]
        return min(scores[0], sum(scores) / len(scores))

    @cached_property
    def _views(self) -> dict[str, Witnesses]:
        """How the judge is shown a sample's facts: by their fields' names, and as the fields' statements.

        A statement draws the judge to its own words: after "made by", it passes "handmade by" and fails "presents". So
        the names come first, unless they are too obscure for the model's own wording to pass.
        """
        statements, learned = self._statements, self._statements.learned
        if not (self._is_alone and self._witnesses.judges(statements.language)):
            return {"read": self._witnesses}
        strictness = self._witnesses.strictness
        judged = replace(
            self._witnesses, reader=None, strictness=strictness._replace(cues=(*strictness.cues, listed_claims))
        )
        named, stated = (
            replace(judged, statements=replace(statements, learned=replace(learned, by_field=by_field, by_value={})))
            for by_field in ({}, learned.by_field)
        )
        if self._scores.of(named, [self._example], "named")[0] < PASSES:
            return {"learned": judged}
        has_statement = any(fact.field in learned.by_field for fact in self._example.facts)
        return {"named": named, "stated": stated} if has_statement else {"named": named}
