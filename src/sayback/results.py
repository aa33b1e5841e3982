"""What `generate`, `parse` and `check` return for each input."""

from dataclasses import dataclass, field
from typing import Any

from sayback.checking.parser import Evidence
from sayback.checking.problems import Problem
from sayback.checking.sources import Citation
from sayback.records.objects import JsonRecord


@dataclass(frozen=True, kw_only=True)
class Result:
    """`verified` is the verdict on the text. In a result of `parse`, it is None."""

    record: JsonRecord
    text: str
    verified: bool | None = None
    problems: list[Problem] = field(default_factory=list)
    evidence: list[Evidence] = field(default_factory=list)
    variants: list[str] | None = None  # further verified wordings, if any were asked for
    kept: dict[str, str] = field(default_factory=dict)  # the input's columns that are carried through

    def to_dict(self) -> dict[str, Any]:
        """The result as the command writes it in JSON."""
        problems = list(map(details, self.problems))
        kept = {"kept": self.kept} if self.kept else {}
        if self.verified is not None:
            verdict = {"record": self.record, "text": self.text, "verified": self.verified, "problems": problems}
            return verdict | ({} if self.variants is None else {"variants": self.variants}) | kept
        evidence = list(map(details, self.evidence))
        return {"text": self.text, "record": self.record, "problems": problems, "evidence": evidence} | kept


def details(finding: Problem | Evidence) -> dict[str, Any]:
    return {name: value for name, value in vars(finding).items() if value is not None}


def sourced(text: str, sources: list[Citation], problems: list[Problem]) -> dict[str, Any]:
    """A free text as JSON. Nothing checks more of it than its names and numbers, so it is never verified."""
    cited = [source._asdict() for source in sources]
    return {"text": text, "sources": cited, "verified": False, "problems": list(map(details, problems))}
