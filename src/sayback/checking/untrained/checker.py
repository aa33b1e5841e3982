"""A `Checker` that needs no training."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from sayback import limits
from sayback.checking.entailment import EntailmentModel
from sayback.checking.judge import Judge, JudgeTask, RememberingJudge, run_tasks
from sayback.checking.problems import Problem
from sayback.checking.untrained.coverage import judge_facts
from sayback.checking.untrained.exact import Findings, check_exactly
from sayback.checking.untrained.flags import judge_flags, read_flags
from sayback.checking.untrained.record_index import RecordIndex
from sayback.checking.untrained.support import check_by_words, judge_claims
from sayback.checking.verdict import Verdict
from sayback.checking.witnesses import signature_of
from sayback.records import Record
from sayback.records.statements import Given
from sayback.text.language import ENGLISH, Language, text_language
from sayback.text.words import split_words


class UntrainedChecker:
    """Checks texts with the exact checks and the judge.

    `find_judge` gives the judge for a language. It is called at the first English text, and at the first text in any
    other language. `given` holds the user's statement patterns. `strict` is for a writer's texts: another is easy to
    get, so none needs the benefit of the doubt. Without `language`, each text's language is detected.
    """

    def __init__(
        self,
        find_judge: Callable[[Language], Judge | None],
        given: Given | None = None,
        *,
        strict: bool = False,
        language: Language | None = None,
    ) -> None:
        self._find_judge, self._given, self._strict = find_judge, given or {}, strict
        self._language = language
        self._judges: dict[bool, Judge | None] = {}

    @property
    def signature(self) -> str:
        return signature_of(self._judge(self._language or ENGLISH), has_reader=False)

    def check(self, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        languages = [
            self._language or text_language(text, record.strings(), ENGLISH)
            for record, text in zip(records, texts, strict=True)
        ]
        verdicts: dict[int, Verdict] = {}
        for is_english in dict.fromkeys(language is ENGLISH for language in languages):
            own = [at for at, language in enumerate(languages) if (language is ENGLISH) == is_english]
            judge = self._judge(languages[own[0]])
            indexes = [RecordIndex(records[at], languages[at], self._given) for at in own]
            tasks = [self._verdict(index, texts[at], judge) for at, index in zip(own, indexes, strict=True)]
            found = run_tasks(judge, tasks)
            signature = signature_of(judge, has_reader=False)
            verdicts |= {at: replace(each, signature=signature) for at, each in zip(own, found, strict=True)}
        return [verdicts[at] for at in range(len(texts))]

    def _verdict(self, index: RecordIndex, text: str, judge: Judge | None) -> JudgeTask[Verdict]:
        words = split_words(text)
        if len(words) > limits.WORDS:
            return Verdict([Problem(kind="too-long", length=len(words), limit=limits.WORDS)])
        if not (words and (index.facts or index.unknown)):
            return Verdict([Problem(kind="empty")])
        found = check_exactly(index, text, words, strict=self._strict)
        if judge:
            yield from judge_flags(found)
            yield from judge_claims(found, strict=self._strict)
            yield from judge_facts(found)
        else:
            read_flags(found)
            check_by_words(found)
        return _concluded(found)

    def _judge(self, language: Language) -> Judge | None:
        if (is_english := language is ENGLISH) not in self._judges:
            judge = self._find_judge(language)
            self._judges[is_english] = judge and RememberingJudge(
                judge.fast() if isinstance(judge, EntailmentModel) else judge
            )
        return self._judges[is_english]


def _concluded(found: Findings) -> Verdict:
    index, problems = found.index, list(dict.fromkeys(found.problems))
    if index.subject and (mention := found.spelled.get(index.subject)):
        found.credit(index.subject, mention.start, mention.end)
    reported = {each.fact for each in problems if each.kind in ("wrong", "missing")}
    unstated = (fact for fact in index.facts if fact not in found.evidence and fact not in reported)
    problems += [Problem.about("missing", fact) for fact in unstated]
    problems.sort(key=lambda each: len(found.text) if each.start is None else each.start)
    evidence = sorted((each for each in found.evidence.values() if each.fact not in reported), key=lambda e: e.start)
    return Verdict(problems, evidence, found.margin, is_judged=True)
