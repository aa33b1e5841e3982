"""What `generate`, `parse` and `check` return for each input."""

from dataclasses import dataclass, field
from typing import Any

from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence
from sayback.records.objects import JsonRecord


@dataclass(frozen=True, kw_only=True)
class Result:
    """`verified`, `score` and `checked_by` are the verdict on the text. In a result of `parse`, they are None."""

    record: JsonRecord
    text: str
    verified: bool | None = None
    score: float | None = None  # from 0 to 1, for ranking: at least 0.5 if verified, and otherwise less
    problems: list[Problem] = field(default_factory=list)
    allowed: list[Problem] | None = None  # problems of the kinds that the caller allows, if it allows any
    evidence: list[Evidence] = field(default_factory=list)
    checked_by: str | None = None  # the witnesses, and their versions
    writer: str | None = None  # of a generated text: "model", "template", "instruction", "plain", or "model+plain"
    variants: list[str] | None = None  # further verified wordings, if any were asked for
    kept: dict[str, str] = field(default_factory=dict)  # the input's columns that are carried through

    def to_dict(self) -> dict[str, Any]:
        """The result as the command writes it in JSON."""
        problems = list(map(details, self.problems))
        kept = {"kept": self.kept} if self.kept else {}
        evidence = list(map(details, self.evidence))
        if self.verified is None:
            return {"text": self.text, "record": self.record, "problems": problems, "evidence": evidence} | kept
        verdict = {"record": self.record, "text": self.text, "verified": self.verified, "problems": problems}
        allowed = None if self.allowed is None else list(map(details, self.allowed))
        more = {
            "allowed": allowed,
            "variants": self.variants,
            "writer": self.writer,
            "score": self.score,
            "evidence": evidence,
        }
        return (
            verdict
            | {key: value for key, value in more.items() if value is not None}
            | {"checked_by": self.checked_by}
            | kept
        )


def details(finding: Problem | Evidence) -> dict[str, Any]:
    return {name: value for name, value in vars(finding).items() if value is not None}
