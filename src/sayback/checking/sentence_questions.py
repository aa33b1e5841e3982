"""What the judge is asked about one sentence.

The sentence is *supported* if it follows from the statements of its facts. A fact is *stated* if its statement follows
from the sentence. A wording that the reader knows is judged with stand-in values, against the low threshold `KNOWN`.
Any other is judged as written, against the high threshold `UNKNOWN`.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from sayback.checking.judge import JudgeTask, Question, best_answer, gather_tasks
from sayback.checking.scores import score
from sayback.checking.sentences import Sentence
from sayback.checking.stand_ins import View, as_written, stand_in, with_stand_ins
from sayback.records import Fact, Record
from sayback.records.statements import Group, Statements

# Entailment thresholds, tuned on model-written cases and on the development sets of E2E and WebNLG.
KNOWN = 0.5
UNKNOWN = 0.9
_MOST_STATEMENTS = 12  # in a premise, for facts that were not found in the sentence
_MOST_WORDINGS = 50_000

Passed = dict[Hashable, tuple[float, float]]  # from a wording to its support and the lowest score of its facts


@dataclass
class Judged:
    """The judge's scores for one sentence, from 0 to 1. A score of 0.5 or more counts as yes."""

    support: float = 1.0
    stated: dict[Fact, float] = field(default_factory=dict)
    contradicted: dict[Fact, float] = field(default_factory=dict)

    @property
    def passes(self) -> bool:
        return min([self.support, *self.stated.values()]) >= 0.5


@dataclass
class SentenceQuestions:
    """Judges the sentences of one text. `passed`, the cache of wordings that have passed, is shared among texts."""

    text: str
    record: Record
    statements: Statements
    strict: bool
    passed: Passed

    def sentence(
        self, sentence: Sentence, sought: Sequence[Fact], idle: Sequence[Fact], earlier: str
    ) -> JudgeTask[Judged]:
        """Score whether the sentence is supported, and which facts it states.

        `sought` are the facts not yet found in the text, and `idle` are facts that the sentence may assume although the
        record lacks them. `earlier` is as much of the preceding text as is needed to resolve pronouns.
        """
        read = {each.fact for each in sentence.evidence}
        spelled = {
            fact for at, each in sentence.mentions.items() if at not in sentence.set_aside for fact in each.facts
        }
        own = [fact for fact in self.record if fact in read or fact in spelled]
        if self.strict and self.record.has_subjects:  # naming an entity again does not restate its triple
            named = {each.value for each in sentence.mentions.values()}
            own = [fact for fact in own if fact in read or (fact in sought and fact.subject in named)]
        wording = self._wording(sentence, own, read)
        if scores := self.passed.get(wording):
            return Judged(scores[0], dict.fromkeys(own, scores[1]))
        groups = self.statements.groups(own)
        if self.statements.is_conversational(self.record):
            return (yield from self._uncontradicted(sentence, groups))
        unread = [group for group in groups if not read.issuperset(group)]
        # When not strict, a value that is both mentioned and found by the reader needs no question of its own. Only
        # its role is in doubt, and the sentence's support settles that.
        settled = set() if self.strict or self.record.has_subjects else read & spelled
        if not sentence.doubts and (self.strict or not unread):
            view = with_stand_ins(self.text, sentence, groups, self.statements)
            judged = yield from self._as_known(view, groups, unread, settled, idle)
            if wording and judged.passes and len(self.passed) < _MOST_WORDINGS:
                self.passed[wording] = judged.support, min(judged.stated.values(), default=1.0)
            if self.strict or (judged.passes and not sought):
                return judged
            if judged.passes:  # the sentence may state more facts than the reader found
                more = yield from self._stated(
                    as_written(self.text, sentence, self.record, self.statements), sought, earlier
                )
                return Judged(judged.support, more.stated | judged.stated)
        judged = yield from self._as_unknown(sentence, own, sought, idle, earlier)
        if judged.support >= 0.5:
            judged.stated |= {
                fact: judged.support for fact in settled if self.statements.field(fact.field).kind != "number"
            }
        return judged

    def _wording(self, sentence: Sentence, own: Sequence[Fact], read: set[Fact]) -> Hashable:
        """A cache key shared by generated sentences whose questions would be the same, or None if not cacheable.

        Building the key is far faster than building the questions.
        """
        if not self.strict or self.record.has_subjects or self.statements.is_conversational(self.record):
            return None
        subject, mentions = self.statements.learned.subject, sentence.mentions.values()
        edges = [sentence.start, *(edge for mention in mentions for edge in mention[:2]), sentence.end]
        return (
            tuple(self.text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)),
            tuple(tuple(map(own.index, mention.facts)) for mention in mentions),
            tuple((f.field, f.field == subject or stand_in(f, self.statements) or f.value, f in read) for f in own),
        )

    @property
    def _bar(self) -> float:
        """The threshold for an unknown wording. Nearly every wording of triples is unknown, so theirs is not raised."""
        return KNOWN if self.record.has_subjects else UNKNOWN

    def _uncontradicted(self, sentence: Sentence, groups: Sequence[Group]) -> JudgeTask[Judged]:
        """Judge a sentence for contradiction only, since no record entails a question or an opinion."""
        if not groups:
            return Judged()
        view = with_stand_ins(self.text, sentence, groups, self.statements)
        (answer,) = yield [Question(" ".join(view.said(group)[0] for group in groups), view.sentence)]
        stated = {each.fact: 1.0 for each in sentence.evidence}
        return Judged(1 - score(answer.contradicted, UNKNOWN), stated)

    def _as_known(
        self, view: View, groups: Sequence[Group], unread: Sequence[Group], settled: set[Fact], idle: Sequence[Fact]
    ) -> JudgeTask[Judged]:
        """Judge a wording that the reader knows.

        Two questions usually suffice: whether the statements entail the sentence, and whether it entails them all.
        """
        said = {group: view.said(group, loosely=not self.strict) for group in groups}
        granted = [view.said((fact,))[0] for fact in idle]
        options = [each[0] for each in said.values()], [sentence for each in said.values() for sentence in each]
        is_doubted = self.strict and self.record.has_subjects  # hundreds of properties share their wordings
        bar = UNKNOWN if is_doubted else KNOWN
        answer = yield from best_answer(
            [Question(view.premise_for([*o, *granted]), view.sentence) for o in options], bar
        )
        if (support := score(answer.entailed, bar)) < 0.5:
            return Judged(support)
        judged = Judged(support, dict.fromkeys(settled, support))
        said = {group: each for group, each in said.items() if not settled.issuperset(group)}
        bars = {group: UNKNOWN if is_doubted or group in unread else KNOWN for group in said}
        if said and UNKNOWN not in bars.values():
            joined = " ".join(each[0] for each in said.values())
            (whole,) = yield [Question(view.as_premise(joined), joined)]
            if whole.entailed >= UNKNOWN:
                judged.stated |= {fact: whole.entailed for group in said for fact in group}
                return judged
        asked = [best_answer([Question(view.as_premise(s), s) for s in said[group]], bars[group]) for group in said]
        for group, answer in zip(said, (yield from gather_tasks(asked)), strict=True):
            is_worded = not is_doubted or view.has_a_word_for(group)
            judged.stated |= dict.fromkeys(group, score(answer.entailed, bars[group]) if is_worded else 0.0)
        return judged

    def _as_unknown(
        self, sentence: Sentence, own: Sequence[Fact], sought: Sequence[Fact], idle: Sequence[Fact], earlier: str
    ) -> JudgeTask[Judged]:
        view = as_written(self.text, sentence, self.record, self.statements)
        judged = yield from self._stated(view, [*own, *(fact for fact in sought if fact not in own)], earlier)
        own = [fact for fact in self.record if fact in own or judged.stated.get(fact, 0) >= 0.5]
        said = [view.said(group, loosely=True) for group in self.statements.groups([*own, *idle])]
        others = [view.said(group)[0] for group in self.statements.groups([f for f in self.record if f not in own])]
        options = [each[0] for each in said], [*others[:_MOST_STATEMENTS], *(one for each in said for one in each)]
        questions = [Question(view.premise_for(each), view.sentence) for each in options]
        judged.support = score((yield from best_answer(questions, self._bar)).entailed, self._bar)
        return judged

    def _stated(self, view: View, facts: Sequence[Fact], earlier: str) -> JudgeTask[Judged]:
        """Ask separately whether the sentence states each fact. A triple's subject may have been named `earlier`."""

        def premise(statement: str) -> str:
            return f"{earlier} {view.sentence}".strip() if self.record.has_subjects else view.as_premise(statement)

        facts = [fact for fact in facts if self.statements.groups([fact])]
        asked = [
            best_answer([Question(premise(each), each) for each in view.said((fact,), loosely=True)], self._bar)
            for fact in facts
        ]
        answers = dict(zip(facts, (yield from gather_tasks(asked)), strict=True))
        return Judged(
            stated={fact: score(answer.entailed, self._bar) for fact, answer in answers.items()},
            contradicted={fact: score(answer.contradicted, UNKNOWN) for fact, answer in answers.items()},
        )
