"""What `generate`, `parse` and `check` return for each input."""

import json
from dataclasses import dataclass, field
from typing import Any

from sayback.checking.marking import marked, marked_html, printable
from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence
from sayback.records.objects import JsonRecord


@dataclass(frozen=True, kw_only=True)
class Result:
    """The outcome for one input. In a result of `parse`, `verified`, `score` and `checked_by` are None.

    A result that has a verdict is true only if it is verified. Printed, it shows its text with each problem marked.

    Attributes:
        record: The record as JSON: the one given or, from `parse`, the one extracted.
        text: The text: the one given or, from `generate`, the one written.
        verified: Whether the text states its record and nothing else, apart from any allowed problems.
        score: From 0 to 1, for ranking: at least 0.5 if verified, and otherwise less.
        problems: What is wrong with the text or the input.
        allowed: Problems of the kinds that the caller allows, or None if it allows none.
        evidence: The spans of the text that state the record's facts.
        checked_by: The checks (witnesses) that gave the verdict, and their versions.
        writer: What wrote a generated text: "model", "template", "instruction", "plain", or "model+plain".
        variants: Further verified texts for the record, if any were asked for.
        kept: The input's columns that are carried through unchanged, such as an id.
        attempts: From `Guard.write`, the result of each text that the LLM wrote, in order.
    """

    record: JsonRecord
    text: str
    verified: bool | None = None
    score: float | None = None
    problems: list[Problem] = field(default_factory=list)
    allowed: list[Problem] | None = None
    evidence: list[Evidence] = field(default_factory=list)
    checked_by: str | None = None
    writer: str | None = None
    variants: list[str] | None = None
    kept: dict[str, str] = field(default_factory=dict)
    attempts: "list[Result] | None" = None

    def __bool__(self) -> bool:
        return self.verified is not False

    def __str__(self) -> str:
        return f"{printable(self._heading)}\n{marked(self.text, self.problems)}"

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _repr_html_(self) -> str:
        return marked_html(self._heading, self.text, self.problems)

    @property
    def _heading(self) -> str:
        tries = len(self.attempts or ())
        if self.verified is None:
            return json.dumps(self.record, ensure_ascii=False)
        if self.verified:
            return f"Verified, at attempt {tries}:" if tries > 1 else "Verified:"
        return f"Not verified. None of {tries} attempts passed, and this is the best:" if tries > 1 else "Not verified:"

    def to_dict(self) -> dict[str, Any]:
        """The result as the command writes it in JSON."""
        problems = list(map(details, self.problems))
        kept = {"kept": self.kept} if self.kept else {}
        evidence = list(map(details, self.evidence))
        if self.verified is None:
            return {"text": self.text, "record": self.record, "problems": problems, "evidence": evidence} | kept
        verdict = {"record": self.record, "text": self.text, "verified": self.verified, "problems": problems}
        allowed = None if self.allowed is None else list(map(details, self.allowed))
        more: dict[str, Any] = {
            "allowed": allowed,
            "variants": self.variants,
            "writer": self.writer,
            "score": self.score,
            "evidence": evidence,
            "attempts": None if self.attempts is None else [attempt.to_dict() for attempt in self.attempts],
        }
        return (
            verdict
            | {key: value for key, value in more.items() if value is not None}
            | {"checked_by": self.checked_by}
            | kept
        )


def details(finding: Problem | Evidence) -> dict[str, Any]:
    """A problem or a piece of evidence as JSON, without the attributes that are None."""
    return {name: value for name, value in vars(finding).items() if value is not None}
