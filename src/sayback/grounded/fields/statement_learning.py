"""Choosing each fact's statements from the candidates. The judge will take them as true, so it vets them first.

A fact's first statement must follow from what its field's name says, or from most of the pairs' texts that have the
fact. So a claim that some texts make beside a fact ("Made in Peru.") never becomes its statement. Further statements
are common wordings that agree with the first.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from sayback.checking.judge import Judge, JudgeTask, Question, gather_tasks, run_tasks
from sayback.checking.sentence_questions import KNOWN, UNKNOWN
from sayback.checking.stand_ins import NAMES
from sayback.grounded.fields.statement_candidates import Candidates, find_candidates
from sayback.grounded.wordings import Wording
from sayback.records import ACT, Fact, Record
from sayback.records.fields import field_words
from sayback.records.schema import truth, worded_facts
from sayback.records.statements import NAME, VALUE, Learned, Statements, patterns_from_name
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
    chooser = _Chooser(find_candidates(wordings, statements), statements, pairs, is_judged=judge is not None)
    return run_tasks(judge, [chooser.choose()])[0]


@dataclass
class _Chooser:
    found: Candidates
    statements: Statements
    pairs: Pairs
    is_judged: bool

    def choose(self) -> JudgeTask[Learned]:
        schema, learned = self.statements.schema, self.statements.learned
        self._kinds = yield from self._choose_kinds()
        names = [name for name in schema if name not in (ACT, learned.subject) and schema[name].kind != "flag"]
        by_field = dict(zip(names, (yield from gather_tasks([self._for_field(name) for name in names])), strict=True))
        facts = [fact for fact in worded_facts(schema) if fact.value and fact.field != ACT]
        facts = [
            f
            for f in facts
            if not any(self.found.by_fact.get(f, Counter())[each] for each in by_field.get(f.field, ()))
        ]
        firsts = dict(zip(facts, (yield from gather_tasks([self._first_for(fact) for fact in facts])), strict=True))
        by_value: dict[str, dict[str, list[str]]] = {}
        for fact, patterns in zip(
            facts, (yield from gather_tasks([self._for_fact(f, firsts) for f in facts])), strict=True
        ):
            if patterns:
                by_value.setdefault(fact.field, {})[fact.value] = patterns
        by_field = {name: patterns for name, patterns in by_field.items() if patterns}
        return replace(learned, kinds=self._kinds, by_field=by_field, by_value=by_value, is_vetted=self.is_judged)

    def _choose_kinds(self) -> JudgeTask[list[str]]:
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
        if not self.is_judged:
            return [first]
        if self.pairs and not (yield from self._follows_from_pairs(first, None)):
            return []
        others = [(kind, count) for kind, count in others if count >= _COMMON * self.found.introductions]
        answers = yield [Question(self._say(first), self._say(kind)) for kind, _ in others]
        return [first, *(kind for (kind, _), answer in zip(others, answers, strict=True) if answer.entailed >= KNOWN)]

    def _for_field(self, name: str) -> JudgeTask[list[str]]:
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
            if (yield from self._is_true(pattern, fact, whole_field=True)):
                return (yield from self._with_others(pattern, general, fact, None))
        return []

    def _first_for(self, fact: Fact) -> JudgeTask[str | None]:
        is_flag = self.statements.field(fact.field).kind == "flag"
        for pattern in self._likeliest(self.found.by_fact.get(fact, Counter())):
            if is_flag or VALUE in pattern or (yield from self._says_the_value(pattern, fact)):
                is_opposed = is_flag and not self.pairs and (yield from self._is_opposed(pattern, fact))
                if is_opposed or (yield from self._is_true(pattern, fact, whole_field=False)):
                    return pattern
        return None

    def _for_fact(self, fact: Fact, firsts: dict[Fact, str | None]) -> JudgeTask[list[str]]:
        if not (first := firsts[fact]):
            return []
        is_flag = self.statements.field(fact.field).kind == "flag"
        opposite = next((p for f, p in firsts.items() if is_flag and f.field == fact.field and f != fact), None)
        patterns = yield from self._with_others(first, self.found.by_fact[fact], fact, opposite)
        return [self._say(pattern, fact.value, NAME) for pattern in patterns]

    def _likeliest(self, counts: Counter[str]) -> list[str]:
        """The commonest patterns. Those that name the subject go first, if at least half as common as the top one."""
        ranked = [pattern for pattern, count in counts.most_common(_TRIED) if count >= _FEWEST]
        return sorted(ranked, key=lambda pattern: not (NAME in pattern and 2 * counts[pattern] >= counts[ranked[0]]))

    def _with_others(self, first: str, counts: Counter[str], fact: Fact, opposite: str | None) -> JudgeTask[list[str]]:
        """`first`, and each common pattern that follows from it or that clearly contradicts a flag's `opposite`."""
        others = [
            p for p, n in counts.most_common(_TRIED) if p != first and n >= max(_FEWEST, _COMMON * counts.total())
        ]
        if not (others and self.is_judged):
            return [first]
        premise = " ".join([*map(self._say, self._kinds), self._say(first, fact.value)])
        following = yield [Question(premise, self._say(pattern, fact.value)) for pattern in others]
        agreeing = {pattern for pattern, answer in zip(others, following, strict=True) if answer.entailed >= KNOWN}
        if opposite:
            opposed = yield [Question(self._say(opposite), self._say(pattern)) for pattern in others]
            agreeing |= {
                p
                for p, one, other in zip(others, following, opposed, strict=True)
                if one.contradicted < KNOWN <= other.contradicted
            }
        return [first, *(pattern for pattern in others if pattern in agreeing)]

    def _is_true(self, pattern: str, fact: Fact, *, whole_field: bool) -> JudgeTask[bool]:
        if not self.is_judged:
            return True
        if _is_worded(fact.field):
            premise = " ".join([*map(self._say, self._kinds[:1]), self._from_name(fact)])
            (answer,) = yield [Question(premise, self._say(pattern, fact.value))]
            if answer.entailed >= UNKNOWN or not self.pairs:
                return answer.entailed >= KNOWN
        if not self.pairs:
            return VALUE in pattern and len(keys_of(re.sub("{.*?}", "", pattern))) <= _TRIED + 1
        return (yield from self._follows_from_pairs(pattern, fact.field if whole_field else fact))

    def _says_the_value(self, pattern: str, fact: Fact) -> JudgeTask[bool]:
        """Whether a pattern with no value slot entails, or follows from, the statement made from the field's name.

        Co-occurrence is not enough: a sentence may accompany a value in every text and be about something else.
        """
        if not self.is_judged:
            return False
        said, named = self._say(pattern, fact.value), self._from_name(fact)
        answers = yield [Question(said, named), Question(named, said)]
        return max(answer.entailed for answer in answers) >= KNOWN

    def _is_opposed(self, pattern: str, fact: Fact) -> JudgeTask[bool]:
        """Whether the pattern contradicts the commonest pattern for the flag's other value."""
        others = [counts for other, counts in self.found.by_fact.items() if other.field == fact.field and other != fact]
        if not (others and self.is_judged):
            return False
        (answer,) = yield [Question(self._say(others[0].most_common(1)[0][0]), self._say(pattern))]
        return answer.contradicted >= UNKNOWN

    def _follows_from_pairs(self, pattern: str, about: Fact | str | None) -> JudgeTask[bool]:
        """Whether the pattern follows from most of a sample of the pairs' texts.

        `about` selects the pairs: those with this fact, those with this field, or any if it is None. For a fact, the
        pattern must also not follow from most of the pairs that lack it.
        """
        having, lacking = list[Question](), list[Question]()
        for record, text in self.pairs:
            values = [fact.value for fact in record if about in (fact, fact.field)]
            subject = self.statements.subject_of(record)
            questions = having if values or about is None else lacking
            if len(questions) < _SAMPLE and (questions is having or isinstance(about, Fact)):
                name = subject.value if subject else NAMES[0]
                said = self.statements.say(pattern, name, values or [about.value if isinstance(about, Fact) else ""])
                questions.append(Question(self._premise(text, name, said), said))
        passed = [answer.entailed >= KNOWN for answer in (yield having)]
        if not passed or sum(passed) < _MOST * len(passed):
            return False
        return sum(answer.entailed >= KNOWN for answer in (yield lacking)) <= (1 - _MOST) * len(lacking)

    def _premise(self, text: str, name: str, said: str) -> str:
        if len(text) > _SHORT:
            wanted = set(keys_of(said))
            nearest = sorted(split_prose(text), key=lambda sentence: -len(wanted.intersection(keys_of(sentence))))
            text = " ".join(nearest[:2])
        return text if name in text else f"{self.statements.say(self.statements.language.topic, name)} {text}"

    def _from_name(self, fact: Fact) -> str:
        meaning = truth(fact.value) if self.statements.field(fact.field).kind == "flag" else None
        return self._say(patterns_from_name(fact.field, meaning, self.statements.language)[-1], fact.value)

    def _say(self, pattern: str, value: str = "", name: str = NAMES[0]) -> str:
        return self.statements.say(pattern, name, [value])


def _is_worded(name: str) -> bool:
    """Whether a field's name contains a real word, unlike "f3"."""
    return any(len(word) > 2 and word.isalpha() for word in field_words(name).split())
