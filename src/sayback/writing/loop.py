"""The one loop: writers propose texts, a checker says what is wrong with each, and they try again."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from sayback.checking.verdict import Checker, Verdict
from sayback.records import Record

_MOST_VETOES = 3  # of one writer's texts for one record. Each costs the judge's time, and the next seldom fares better


class Attempt(NamedTuple):
    text: str
    verdict: Verdict
    writer: str


class Writer(Protocol):
    @property
    def name(self) -> str:
        """What a result says of the texts that it wrote."""

    @property
    def tries(self) -> int:
        """How often it is asked about one record. Above 1, it can repair a text by the attempts so far."""

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> list[list[str]]:
        """For each record, any number of texts, the best first."""


@dataclass
class Draft:
    record: Record
    attempts: list[Attempt] = field(default_factory=list)
    passed: list[Attempt] = field(default_factory=list)


def write(records: Sequence[Record], writers: Sequence[Writer], checker: Checker, wanted: int = 1) -> list[Draft]:
    """Up to `wanted` verified texts for each record. Each writer is asked only about what those before it left."""
    drafts = [Draft(record) for record in records]
    for writer in writers:
        for _ in range(writer.tries):
            if unfinished := [draft for draft in drafts if draft.record and len(draft.passed) < wanted]:
                proposed = writer.propose(
                    [draft.record for draft in unfinished], [draft.attempts for draft in unfinished]
                )
                _check_in_turn(unfinished, proposed, writer.name, checker, wanted)
    return drafts


def _check_in_turn(drafts: list[Draft], proposed: list[list[str]], writer: str, checker: Checker, wanted: int) -> None:
    queues, vetoes = [], [0] * len(drafts)
    for draft, texts in zip(drafts, proposed, strict=True):
        tried = {attempt.text for attempt in draft.attempts}
        queues.append([text for text in dict.fromkeys(texts) if text not in tried][::-1])
    while turn := [
        n for n, queue in enumerate(queues) if queue and len(drafts[n].passed) < wanted and vetoes[n] < _MOST_VETOES
    ]:
        texts = [queues[number].pop() for number in turn]
        for number, text, verdict in zip(
            turn, texts, checker.check([drafts[n].record for n in turn], texts), strict=True
        ):
            drafts[number].attempts.append(attempt := Attempt(text, verdict, writer))
            if not verdict.problems:
                drafts[number].passed.append(attempt)
            elif verdict.is_judged:
                vetoes[number] += 1
