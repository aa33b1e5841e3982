"""Choosing each fact's statements from the candidates. The judge will take them as true, so it vets them first.

A fact's first statement must follow from what its field's name says, or from most of the pairs' texts that have the
fact. So a claim that some texts make beside a fact ("Made in Peru.") never becomes its statement. Further statements
are common wordings that agree with the first.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sayback.checking.judge.protocol import Judge
from sayback.grounded.fields.premises import Premises
from sayback.grounded.fields.statement_candidates import Candidates, find_candidates
from sayback.grounded.stand_ins import NAMES
from sayback.grounded.wordings import Wording
from sayback.records import ACT, Fact, Record
from sayback.records.fields import field_words
from sayback.records.named_patterns import NAME, VALUE
from sayback.records.schema import worded_facts
from sayback.records.statements import Learned, Statements
from sayback.text.sentences import split_prose
from sayback.text.words import keys_of

Pairs = Sequence[tuple[Record, str]]

_TRIED = 4  # candidates for a fact
_FEWEST = 2  # occurrences that a candidate needs
_COMMON = 0.1  # the share of a fact's sentences that a further statement must have
_MAIN_KIND = 0.4  # the share of introductions that the main kind ("{name} is a walk.") needs
_USUAL = 0.05  # and of all sentences
_SAMPLE = 5  # pairs that a candidate is tried on
_MOST = 0.6  # of which it must follow from this share
_SHORT = 300  # characters: of a longer text, only the sentences most like the candidate are read


def learn_statements(wordings: Iterable[Wording], statements: Statements, judge: Judge | None, pairs: Pairs) -> Learned:
    """Learn statements from the training sentences' `wordings`, and test them against `pairs`, which may be empty.

    `statements` gives the language and the subject. Without a judge, the commonest candidates are accepted untested.
    """
    premises = Premises(judge, statements) if judge else None
    return _Chooser(find_candidates(wordings, statements), statements, pairs, premises).choose()


@dataclass
class _Chooser:
    found: Candidates
    statements: Statements
    pairs: Pairs
    premises: Premises | None

    def choose(self) -> Learned:
        schema, learned = self.statements.schema, self.statements.learned
        self._kinds = self._choose_kinds()
        names = [name for name in schema if name not in (ACT, learned.subject) and schema[name].kind != "flag"]
        by_field = {name: self._for_field(name) for name in names}
        facts = [fact for fact in worded_facts(schema) if fact.value and fact.field != ACT]
        facts = [
            f
            for f in facts
            if not any(self.found.by_fact.get(f, Counter())[each] for each in by_field.get(f.field, ()))
        ]
        firsts = {fact: self._first_for(fact) for fact in facts}
        by_value: dict[str, dict[str, list[str]]] = {}
        for fact in facts:
            if patterns := self._for_fact(fact, firsts):
                by_value.setdefault(fact.field, {})[fact.value] = patterns
        by_field = {name: patterns for name, patterns in by_field.items() if patterns}
        return replace(learned, kinds=self._kinds, by_field=by_field, by_value=by_value, is_vetted=bool(self.premises))

    def _choose_kinds(self) -> list[str]:
        """The patterns that say what every subject is, such as "{name} is a walk.".

        The commonest must follow from most of the pairs' texts, whatever their records. Others must follow from it.
        """
        values = {key for fact in worded_facts(self.statements.schema) for key in keys_of(fact.value)}
        counts = [(kind, n) for kind, n in self.found.kinds.most_common(_TRIED) if keys_of(kind)[-2] not in values]
        if not counts or counts[0][1] < max(
            _FEWEST, _MAIN_KIND * self.found.introductions, _USUAL * self.found.sentences
        ):
            return []
        (first, _), *others = counts
        if not self.premises:
            return [first]
        if self.pairs and not self._follows_from_pairs(first, None):
            return []
        others = [(kind, count) for kind, count in others if count >= _COMMON * self.found.introductions]
        return [first, *(kind for kind, _ in others if self.premises.support([self._say(first)], self._say(kind)))]

    def _for_field(self, name: str) -> list[str]:
        field, counts = self.statements.field(name), self.found.by_field.get(name, Counter())
        facts = {
            pattern: [f for f, own in self.found.by_fact.items() if f.field == name and own[pattern]]
            for pattern in counts
        }
        # A pattern that was seen with just one value may fit no other: "along the coast", but not "along the moor".
        general = Counter(
            {p: n for p, n in counts.items() if field.is_copied or len(facts[p]) >= min(2, len(field.values))}
        )
        paired = (fact for record, _ in self.pairs for fact in record if fact.field == name and fact.value)
        example = next(
            paired, Fact(name, next(iter(field.values), f"12 {field.units[0]}" if field.units else NAMES[1]))
        )
        for pattern in self._likeliest(general):
            fact = next(iter(facts[pattern]), example)
            if self._is_true(pattern, fact, whole_field=True):
                return self._with_others(pattern, general, fact, None)
        return []

    def _first_for(self, fact: Fact) -> str | None:
        is_flag = self.statements.field(fact.field).kind == "flag"
        for pattern in self._likeliest(self.found.by_fact.get(fact, Counter())):
            if is_flag or VALUE in pattern or self._says_the_value(pattern, fact):
                is_opposed = is_flag and not self.pairs and self._is_opposed(pattern, fact)
                if is_opposed or self._is_true(pattern, fact, whole_field=False):
                    return pattern
        return None

    def _for_fact(self, fact: Fact, firsts: dict[Fact, str | None]) -> list[str]:
        if not (first := firsts[fact]):
            return []
        is_flag = self.statements.field(fact.field).kind == "flag"
        opposite = next((p for f, p in firsts.items() if is_flag and f.field == fact.field and f != fact), None)
        patterns = self._with_others(first, self.found.by_fact[fact], fact, opposite)
        return [self._say(pattern, fact.value, NAME) for pattern in patterns]

    def _likeliest(self, counts: Counter[str]) -> list[str]:
        """The commonest patterns. Those that name the subject go first, if at least half as common as the top one."""
        ranked = [pattern for pattern, count in counts.most_common(_TRIED) if count >= _FEWEST]
        return sorted(ranked, key=lambda pattern: not (NAME in pattern and 2 * counts[pattern] >= counts[ranked[0]]))

    def _with_others(self, first: str, counts: Counter[str], fact: Fact, opposite: str | None) -> list[str]:
        """`first`, and each common pattern that follows from it or that clearly contradicts a flag's `opposite`."""
        others = [
            p for p, n in counts.most_common(_TRIED) if p != first and n >= max(_FEWEST, _COMMON * counts.total())
        ]
        if not (others and self.premises):
            return [first]
        premise, agreeing = [*map(self._say, self._kinds), self._say(first, fact.value)], [first]
        for pattern in others:
            said = self._say(pattern, fact.value)
            if self.premises.support(premise, said) or (
                opposite
                and self.premises.contradict([self._say(opposite)], said)
                and not self.premises.contradict(premise, said)
            ):
                agreeing.append(pattern)
        return agreeing

    def _is_true(self, pattern: str, fact: Fact, *, whole_field: bool) -> bool:
        if not self.premises:
            return True
        if _is_worded(fact.field):
            premise: list[Fact | str] = [*self._with_subject(fact), *map(self._say, self._kinds[:1])]
            if (is_supported := self.premises.support(premise, self._say(pattern, fact.value))) or not self.pairs:
                return is_supported
        if not self.pairs:
            return VALUE in pattern and len(keys_of(re.sub("{.*?}", "", pattern))) <= _TRIED + 1
        return self._follows_from_pairs(pattern, fact.field if whole_field else fact)

    def _says_the_value(self, pattern: str, fact: Fact) -> bool:
        """Whether a pattern with no value slot states the fact, as far as its field's name and its value tell.

        Co-occurrence is not enough: a sentence may accompany a value in every text and be about something else.
        """
        facts, said = self._with_subject(fact), self._say(pattern, fact.value)
        return bool(
            self.premises and self.premises.are_stated(facts, said if NAME in pattern else f"{NAMES[0]}. {said}")
        )

    def _is_opposed(self, pattern: str, fact: Fact) -> bool:
        """Whether the pattern contradicts the commonest pattern for the flag's other value."""
        others = [counts for other, counts in self.found.by_fact.items() if other.field == fact.field and other != fact]
        if not (others and self.premises):
            return False
        return self.premises.contradict([self._say(others[0].most_common(1)[0][0])], self._say(pattern))

    def _follows_from_pairs(self, pattern: str, about: Fact | str | None) -> bool:
        """Whether the pattern follows from most of a sample of the pairs' texts.

        `about` selects the pairs: those with this fact, those with this field, or any if it is None. For a fact, the
        pattern must also not follow from most of the pairs that lack it.
        """
        having, lacking = list[tuple[str, str]](), list[tuple[str, str]]()
        for record, text in self.pairs:
            values = [fact.value for fact in record if about in (fact, fact.field)]
            subject = self.statements.subject_of(record)
            sample = having if values or about is None else lacking
            if len(sample) < _SAMPLE and (sample is having or isinstance(about, Fact)):
                name = subject.value if subject else NAMES[0]
                said = self.statements.say(pattern, name, values or [about.value if isinstance(about, Fact) else ""])
                sample.append((self._premise(text, name, said), said))

        def supporting(sample: list[tuple[str, str]]) -> int:
            return sum(bool(self.premises and self.premises.support([text], said)) for text, said in sample)

        return (
            bool(having)
            and supporting(having) >= _MOST * len(having)
            and supporting(lacking) <= (1 - _MOST) * len(lacking)
        )

    def _premise(self, text: str, name: str, said: str) -> str:
        if len(text) > _SHORT:
            wanted = set(keys_of(said))
            nearest = sorted(split_prose(text), key=lambda sentence: -len(wanted.intersection(keys_of(sentence))))
            text = " ".join(nearest[:2])
        return text if name in text else f"{self.statements.say(self.statements.language.topic, name)} {text}"

    def _with_subject(self, fact: Fact) -> list[Fact]:
        return [Fact(self.statements.learned.subject or "name", NAMES[0]), fact]

    def _say(self, pattern: str, value: str = "", name: str = NAMES[0]) -> str:
        return self.statements.say(pattern, name, [value])


def _is_worded(name: str) -> bool:
    """Whether a field's name contains a real word, unlike "f3"."""
    return any(len(word) > 2 and word.isalpha() for word in field_words(name).split())
