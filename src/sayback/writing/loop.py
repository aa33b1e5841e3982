"""The generation loop: writers propose texts, a checker finds the problems of each, and the writers try again."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

from sayback.checking.problems import Problem
from sayback.checking.verdict import Checker, Verdict
from sayback.records import Record
from sayback.text.passages import stems

# A writer's list of texts for a record is abandoned once the judge has failed this many. Each costs the judge's time,
# and the next text seldom fares better.
_MOST_VETOES = 3
_SHARED = 1 / 3  # of a text's content words, which the record must have for the text to be more than a refusal


class Attempt(NamedTuple):
    text: str
    verdict: Verdict
    writer: str


class Writer(Protocol):
    @property
    def name(self) -> str:
        """The name that a result gives as its `writer`."""

    @property
    def tries(self) -> int:
        """How many times the writer may be asked about one record. Later tries can repair earlier attempts."""

    def propose(self, records: Sequence[Record], attempts: Sequence[Sequence[Attempt]]) -> Sequence[Iterable[str]]:
        """For each record, any number of texts, best first. `attempts` holds each record's attempts so far."""


@dataclass
class Draft:
    """A record with all the attempts at its text, and those of them that were verified."""

    record: Record
    attempts: list[Attempt] = field(default_factory=list)
    passed: list[Attempt] = field(default_factory=list)


def require_a_fact(verdict: Verdict, record: Record, text: str) -> Verdict:
    """Where facts may be left out, a refusal would pass for a text. Only a reply in a chat need state none."""
    if verdict.problems or verdict.evidence or record.is_history:
        return verdict
    said = set(stems(text))  # a text that states only a part of a passage has no evidence
    if len(said.intersection(stems(" ".join(record.strings())))) >= max(2, _SHARED * len(said)):
        return verdict
    return replace(verdict, problems=[Problem(kind="empty", message="The text states none of the record's facts.")])


def write(records: Sequence[Record], writers: Sequence[Writer], checker: Checker, wanted: int = 1) -> list[Draft]:
    """Get up to `wanted` verified texts for each record.

    The `writers` are tried in order, each only on the records that still have too few.
    """
    drafts = [Draft(record) for record in records]
    go_on(drafts, writers, checker, wanted)
    return drafts


def go_on(drafts: Sequence[Draft], writers: Sequence[Writer], checker: Checker, wanted: int) -> None:
    """Add the attempts of more writers to the drafts that have too few verified texts."""
    for writer in writers:
        for _ in range(writer.tries):
            if unfinished := [draft for draft in drafts if draft.record and len(draft.passed) < wanted]:
                proposed = writer.propose(
                    [draft.record for draft in unfinished], [draft.attempts for draft in unfinished]
                )
                _check_in_turn(unfinished, proposed, writer.name, checker, wanted)


def _check_in_turn(
    drafts: list[Draft], proposed: Sequence[Iterable[str]], writer: str, checker: Checker, wanted: int
) -> None:
    untried = [_untried(texts, draft) for draft, texts in zip(drafts, proposed, strict=True)]
    due, vetoes = list(range(len(drafts))), [0] * len(drafts)
    while texts := {number: text for number in due if (text := next(untried[number], None)) is not None}:
        verdicts = checker.check([drafts[number].record for number in texts], list(texts.values()))
        for (number, text), verdict in zip(texts.items(), verdicts, strict=True):
            drafts[number].attempts.append(attempt := Attempt(text, verdict, writer))
            if not verdict.problems:
                drafts[number].passed.append(attempt)
            elif verdict.is_judged:
                vetoes[number] += 1
        due = [number for number in texts if len(drafts[number].passed) < wanted and vetoes[number] < _MOST_VETOES]


def _untried(texts: Iterable[str], draft: Draft) -> Iterator[str]:
    return (text for text in texts if all(text != attempt.text for attempt in draft.attempts))
