"""Checking one text: first with the exact checks and the reader, and then with the judge."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from operator import attrgetter

from sayback import limits
from sayback.checking.assertions import AssertionChecks
from sayback.checking.judge import JudgeTask, gather_tasks
from sayback.checking.mentions import find_mentions
from sayback.checking.problems import Problem
from sayback.checking.sentence_questions import Judged, Passed, SentenceQuestions
from sayback.checking.sentences import Sentence, group_by_sentence, split_sentences
from sayback.checking.verdict import Evidence, ReadBack, Verdict
from sayback.records import ACT, Fact, Record
from sayback.records.statements import Statements
from sayback.text.values import blank
from sayback.text.words import MARK, Word, split_words

_START, _END = attrgetter("start"), attrgetter("end")


class TextCheck:
    """The state of checking one text, given what the reader found in it (`read`).

    The constructor runs the exact checks. Then either `judge` or `without_judge` gives the verdict.
    """

    def __init__(self, statements: Statements, record: Record, text: str, read: ReadBack, *, strict: bool) -> None:
        self._strict, self._statements, self._record, self._text = strict, statements, record, text
        self._subject = self._statements.subject_of(record)
        self._evidence: dict[Fact, Evidence] = {}  # of the facts that are settled
        self._problems: list[Problem] = []
        self._doubts: list[Problem] = []
        self._sentences: list[Sentence] = []
        self._read, self._needed = read, set[Fact]()
        words = split_words(text)
        if len(words) > limits.WORDS:
            self._problems.append(Problem(kind="too-long", length=len(words), limit=limits.WORDS))
        elif not (words and record):
            self._problems.append(Problem(kind="empty"))
        else:
            self._check_exactly(words)

    @property
    def needs_judge(self) -> bool:
        """Whether any sentence is left to judge. A strict check skips the judge once the text has failed.

        The reader of triples overlooks many, so a `missing` triple is left to the judge even when strict.
        """
        final = [each for each in self._doubts if not (each.kind == "missing" and each.subject)]
        return bool(self._sentences) and not (self._strict and (self._problems or final))

    def _check_exactly(self, words: list[Word]) -> None:
        statements, record, text, strict = self._statements, self._record, self._text, self._strict
        rest, read = self._take_statements(), self._read
        words = [word for word in words if rest[word.start] != "\0" or text[word.start] == "\0"]
        mentions = find_mentions(rest, words, record, statements, read, strict=strict)
        self._problems += mentions.problems
        self._needed = mentions.needed
        self._sentences = [
            each for each in split_sentences(words, mentions.found, text) if any(w.shape != MARK for w in each.words)
        ]
        self._doubts = self._readers_doubts(rest)
        assertions = AssertionChecks(text, record, statements, read.wordings, strict)
        for sentence, evidence in zip(self._sentences, group_by_sentence(read.evidence, self._sentences), strict=True):
            sentence.evidence = [each for each in evidence if each.field != ACT]
            self._problems += assertions.check(sentence)
        if self._problems or self._doubts:
            self._share_doubts()
        # A doubt outside every sentence, such as one about "★★★★★", cannot be judged and so is final.
        placed = {each for sentence in self._sentences for each in sentence.doubts}
        self._problems += [each for each in self._doubts if each.start is not None and each not in placed]
        for mention in mentions.found:
            if self._subject in mention.facts and self._subject:
                self._evidence.setdefault(self._subject, Evidence.of(self._subject, mention.start, mention.end))
        self._evidence |= {each.fact: each for each in read.evidence if each.field == ACT or not each.value}

    def _take_statements(self) -> str:
        """Record evidence for the statements that the text has verbatim, and return the text with those blanked out."""
        found, text = self._statements.find(self._record, self._text), self._text
        for group, start, end in found:
            for fact in (*group, *filter(None, [self._subject])):
                at = text.find(fact.value, start, end)
                if at >= 0 or fact in group:
                    span = (
                        (at, at + len(fact.value))
                        if at >= 0 and self._statements.field(fact.field).kind != "flag"
                        else (start, end)
                    )
                    self._evidence.setdefault(fact, Evidence.of(fact, *span))
        return blank(text, [stated[1:] for stated in found])

    def _readers_doubts(self, rest: str) -> list[Problem]:
        """Return the reader's problems that the judge may clear, and record as final those that it could not.

        `rest` is the text with its verbatim statements blanked out. Problems that those statements settle are dropped.
        """
        read, doubts = self._read, list[Problem]()
        outside = {each.fact for each in read.evidence if rest[each.start] != "\0"}
        is_conversational = self._statements.is_conversational(self._record)
        for problem in read.problems:
            fact = problem.fact
            is_in_statement = problem.start is not None and not rest[problem.start : problem.end].strip("\0 ")
            if problem.field == ACT and problem.kind == "added":  # the reader finds an act in any text
                continue
            if problem.field == ACT or (problem.kind == "repeated" and fact in outside and not fact.subject):
                self._problems.append(problem)
            elif not is_in_statement and not (problem.kind == "missing" and fact in self._evidence):
                (self._problems if is_conversational else doubts).append(problem)
        if self._strict:
            added = (Problem(kind="added", field=e.field, found=e.value, start=e.start, end=e.end) for e in read.idle)
            doubts += [each for each in added if rest[each.start or 0] != "\0"]
        return doubts

    def _share_doubts(self) -> None:
        """Give each sentence the doubts that overlap it, except those whose words an exact check has reported."""
        sentences, explained = self._sentences, set[Problem]()
        shares = group_by_sentence(self._problems, sentences), group_by_sentence(self._doubts, sentences)
        for sentence, problems, doubts in zip(sentences, *shares, strict=True):
            aside = {sentence.words[at].start for at in sentence.set_aside}
            sentence.evidence = [each for each in sentence.evidence if aside.isdisjoint(range(each.start, each.end))]
            reported = {at for each in problems for at in _places(each)}
            if not reported:
                continue
            words = [word for word in sentence.words if word.shape != MARK]
            for doubt in doubts:
                inside = words[
                    bisect_right(words, doubt.start or 0, key=_END) : bisect_left(words, doubt.end or 0, key=_START)
                ]
                is_whole = bool(inside) and all(word.start in reported for word in inside)
                if is_whole if doubt.kind == "unsupported" else not reported.isdisjoint(_places(doubt)):
                    explained.add(doubt)
        self._doubts = [each for each in self._doubts if each not in explained]
        for doubt in (each for each in self._doubts if each.start is not None):
            first, last = (
                bisect_right(sentences, doubt.start or 0, key=_END),
                bisect_left(sentences, doubt.end or 0, key=_START),
            )
            for sentence in sentences[first:last]:
                sentence.doubts.append(doubt)

    def without_judge(self) -> Verdict:
        """The verdict with the reader's evidence accepted and its doubts final."""
        doubts = dict.fromkeys([*(each for sentence in self._sentences for each in sentence.doubts), *self._doubts])
        for sentence in self._sentences:
            self._evidence = {each.fact: each for each in sentence.evidence} | self._evidence
        return self._verdict([each for each in doubts if each.kind != "missing"], {})

    def judge(self, passed: Passed) -> JudgeTask[Verdict]:
        """Ask the judge about each sentence, and return the verdict. `passed` caches wordings that have passed."""
        judging = SentenceQuestions(self._text, self._record, self._statements, self._strict, passed)
        sentences = self._sentences
        sought, tasks = self._sought(), []
        for before, sentence in zip([None, *sentences], sentences, strict=False):
            idle = [each.fact for each in self._read.idle if sentence.holds(each)]
            if self._has_nothing_to_judge(sentence):
                tasks.append(_finished_task(Judged(0.0 if sentence.doubts else 1.0)))
            else:
                tasks.append(judging.sentence(sentence, sought, idle, self._context(sentence, before)))
        results = yield from gather_tasks(tasks)
        problems, scores, margin = list[Problem](), dict[Fact, float](), 1.0
        for sentence, judged in zip(sentences, results, strict=True):
            for fact, score in judged.stated.items():
                scores[fact] = max(score, scores.get(fact, 0))
                if score >= 0.5 and fact not in self._evidence and self._may_state(sentence, fact):
                    self._evidence[fact] = self._where(sentence, fact)
        for sentence, judged in zip(sentences, results, strict=True):
            problems += self._faults(sentence, judged)
            margin = min(margin, judged.support) if judged.support >= 0.5 else margin
        margin = min([margin, *(score for score in scores.values() if score >= 0.5)])
        return replace(self._verdict(problems, scores), margin=margin, is_judged=True)

    def _sought(self) -> list[Fact]:
        """The facts that nothing has found yet, and that a paraphrase could state."""
        found = {each.fact for sentence in self._sentences for each in sentence.evidence} | self._evidence.keys()
        spelled = {fact for sentence in self._sentences for each in sentence.mentions.values() for fact in each.facts}
        if self._strict:
            return [fact for fact in self._record if fact not in found and fact in spelled and fact.subject]
        return [fact for fact in self._record if fact not in found | spelled | self._needed and self._must_state(fact)]

    def _context(self, sentence: Sentence, before: Sentence | None) -> str:
        """For triples, the context for resolving pronouns: the text's first sentence and the previous one."""
        if not self._record.has_subjects or not self._text[: sentence.start].strip():
            return ""
        named = {each.value for each in sentence.mentions.values()}
        has_subjects = all(fact.subject in named for each in sentence.mentions.values() for fact in each.facts)
        if has_subjects and not self._sought():
            return ""
        first = self._text[: self._sentences[0].end if self._sentences[0] is not sentence else sentence.start]
        return (
            f"{first} {self._text[before.start : before.end]}" if before and before is not self._sentences[0] else first
        )

    def _has_nothing_to_judge(self, sentence: Sentence) -> bool:
        """Whether the sentence has only the subject's name, as a heading does, and words already reported."""
        left = (at for at, word in enumerate(sentence.words) if word.shape != MARK and at not in sentence.set_aside)
        return all(at in sentence.mentions and sentence.mentions[at].facts == (self._subject,) for at in left)

    def _may_state(self, sentence: Sentence, fact: Fact) -> bool:
        return fact not in self._needed or any(
            fact in each.facts and not each.is_wrong for each in sentence.mentions.values()
        )

    def _where(self, sentence: Sentence, fact: Fact) -> Evidence:
        read = [(each.start, each.end) for each in sentence.evidence if each.fact == fact]
        spelled = [mention[:2] for mention in sentence.mentions.values() if fact in mention.facts]
        return Evidence.of(fact, *[*read, *spelled, (sentence.start, sentence.end)][0])

    def _faults(self, sentence: Sentence, judged: Judged) -> list[Problem]:
        """The problems of a judged sentence, each on the narrowest span that any witness gives."""
        if judged.support >= 0.5 and not sentence.doubts:
            return []
        unstated = [fact for fact in self._record if fact not in self._evidence]
        wrong = [p for p in sentence.doubts if p.kind == "wrong" and p.fact in unstated]
        if judged.support >= 0.5:
            return [each.scored(1 - judged.stated.get(each.fact, 0)) for each in wrong]
        for fact in unstated:
            is_reported = any(each.fact == fact for each in (*wrong, *self._problems))
            if judged.contradicted.get(fact, 0) >= 0.5 and not is_reported:
                where = self._where(sentence, fact)
                wrong.append(
                    Problem.at("wrong", self._text, where.start, where.end, fact, "{found} contradicts the record.")
                )
        faults = wrong + [each for each in sentence.doubts if each.kind != "wrong"]
        opinions = [each for each in faults if each.kind == "opinion"]
        faults = [f for f in faults if f in opinions or not any(f.overlaps(o.start or 0, o.end or 0) for o in opinions)]
        if not (faults or any(map(sentence.holds, self._problems))):
            faults = [Problem.at("unsupported", self._text, sentence.start, sentence.end)]
        return [each.scored(1 - judged.support) for each in faults]

    def _must_state(self, fact: Fact) -> bool:
        return self._statements.field(fact.field).must_state(fact.value)

    def _verdict(self, more: list[Problem], scores: dict[Fact, float]) -> Verdict:
        problems = self._problems + more
        if any(problem.kind in ("empty", "too-long") for problem in problems):
            return Verdict(problems[:1])
        wrong = {p.fact for p in problems if p.kind == "wrong"}
        missing = [
            fact for fact in self._record if fact not in self._evidence and fact not in wrong and self._must_state(fact)
        ]
        problems = list(_widest(problems))
        problems += [
            Problem.about("missing", fact).scored(1 - scores.get(fact, 0) if fact not in self._needed else 1)
            for fact in missing
        ]
        evidence = sorted(
            (each for fact, each in self._evidence.items() if fact not in wrong), key=lambda each: each.start
        )
        return Verdict(problems, evidence)


def _places(problem: Problem) -> range:
    return range(problem.start or 0, problem.end or 0)


def _widest(problems: list[Problem]) -> Iterator[Problem]:
    """The problems in the text's order, without duplicates or `unsupported` spans that lie within another."""
    reach = 0
    for problem in sorted(dict.fromkeys(problems), key=lambda each: (each.start or 0, -(each.end or 0))):
        if problem.kind != "unsupported" or (problem.end or 0) > reach:
            yield problem
        reach = max(reach, problem.end or 0) if problem.kind == "unsupported" else reach


def _finished_task(judged: Judged) -> JudgeTask[Judged]:
    """A task that asks nothing. The unreachable `yield` makes it a generator."""
    return judged
    yield []
