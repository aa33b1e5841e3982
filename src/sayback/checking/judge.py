"""The `Judge` protocol for entailment (NLI) models, a cache of their answers, and the batching of questions."""

import hashlib
from collections.abc import Generator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeVar

T = TypeVar("T")

_MOST_REMEMBERED = 100_000  # answers, besides those stored with a model


class Question(NamedTuple):
    premise: str
    hypothesis: str


class JudgeAnswer(NamedTuple):
    """The probabilities of entailment and contradiction. The remainder is that of "neutral"."""

    entailed: float
    contradicted: float


class Judge(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def version(self) -> str:
        """An identifier that changes with the weights, but not with where they are stored."""

    def ask(self, questions: Sequence[Question]) -> list[JudgeAnswer]: ...


class RememberingJudge:
    """A judge with a cache. `stored` holds the same judge's answers from training, as `answers` returned them."""

    def __init__(self, judge: Judge, stored: Mapping[str, Sequence[float]] | None = None) -> None:
        self._judge, self.name, self.version = judge, judge.name, judge.version
        self._stored = {key: JudgeAnswer(*answer) for key, answer in (stored or {}).items()}
        self._recent: dict[str, JudgeAnswer] = {}
        self.asked = 0

    @property
    def answers(self) -> dict[str, JudgeAnswer]:
        """All cached answers, keyed by a checksum of the question."""
        return self._stored | self._recent

    def ask(self, questions: Sequence[Question]) -> list[JudgeAnswer]:
        keys = list(map(_checksum, questions))
        known = {key: answer for key in keys if (answer := self._stored.get(key) or self._recent.get(key))}
        if new := {key: question for key, question in zip(keys, questions, strict=True) if key not in known}:
            fresh = dict(zip(new, self._judge.ask(list(new.values())), strict=True))
            if len(self._recent) > _MOST_REMEMBERED:
                self._recent = {}
            self._recent |= fresh
            self.asked += len(fresh)
            known |= fresh
        return [known[key] for key in keys]


@lru_cache(maxsize=1 << 14)
def _checksum(question: Question) -> str:
    return hashlib.blake2b(ascii(tuple(question)).encode(), digest_size=8).hexdigest()


# What to ask next often depends on the last answer, but a judge is fast only on many questions at once. So a task
# is a generator, which yields its questions and is sent their answers, and many tasks advance side by side.
JudgeTask = Generator[list[Question], list[JudgeAnswer], T]


def gather_tasks(tasks: Sequence[JudgeTask[T]]) -> JudgeTask[list[T]]:
    """Combine tasks into one, each of whose rounds batches the next questions of them all."""
    results: dict[int, T] = {}
    due: dict[int, list[JudgeAnswer] | None] = dict.fromkeys(range(len(tasks)))
    while True:
        asked: dict[int, list[Question]] = {}
        for number, answers in due.items():
            try:
                asked[number] = next(tasks[number]) if answers is None else tasks[number].send(answers)
            except StopIteration as stop:
                results[number] = stop.value
        if not asked:
            return [results[number] for number in range(len(tasks))]
        batch = [question for questions in asked.values() for question in questions]
        given = iter((yield batch) if batch else [])
        due = {number: [next(given) for _ in questions] for number, questions in asked.items()}


def run_tasks(judge: Judge | None, tasks: Sequence[JudgeTask[T]]) -> list[T]:
    """Run the tasks to completion, and return their results. If `judge` is None, none may ask anything."""
    everything = gather_tasks(tasks)
    try:
        questions = next(everything)
        while judge:
            questions = everything.send(judge.ask(questions))
        raise ValueError("there is no judge to ask")
    except StopIteration as stop:
        results: list[T] = stop.value
        return results


def best_answer(questions: Sequence[Question], enough: float) -> JudgeTask[JudgeAnswer]:
    """Get the highest entailment among alternative questions, with the first question's contradiction.

    The others are asked only if the first one's entailment is below `enough`.
    """
    first, *others = dict.fromkeys(questions)
    answers = yield [first]
    if answers[0].entailed < enough and others:
        answers += yield others
    return JudgeAnswer(max(answer.entailed for answer in answers), answers[0].contradicted)
