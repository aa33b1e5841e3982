"""The one `Checker`, for every kind of record and every writer."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import NamedTuple

from sayback import limits
from sayback.checking import cues, windows
from sayback.checking.judge.loading import Judges
from sayback.checking.judge.protocol import Judge, Thresholds
from sayback.checking.paraphrase import new_words
from sayback.checking.problems import Problem
from sayback.checking.text_check import TextCheck
from sayback.checking.verdict import Reader, Verdict
from sayback.errors import SaybackError
from sayback.option_names import option
from sayback.records import Record
from sayback.records.statements import Given, Statements
from sayback.records.untrained import untrained_statements
from sayback.text.language import ENGLISH, Language, text_language
from sayback.text.words import split_words

VERSION = 2  # of the exact values, the cues and the reader's part. Raise it whenever a change can alter a verdict


class Strictness(NamedTuple):
    thresholds: Callable[[Thresholds], Thresholds]
    cues: tuple[cues.Rule, ...]


def _stricter(thresholds: Thresholds) -> Thresholds:
    return replace(thresholds, fault=thresholds.strict, summary=thresholds.strict)


USUAL = Strictness(lambda thresholds: thresholds, (cues.hedges, cues.misattached_facts))
# A model's statements show in which tense its facts are told.
TRAINED = USUAL._replace(cues=(*USUAL.cues, cues.past_tense))
# For `generate`, with any writer or model. Another text is easy to get, so none needs the benefit of the doubt.
STRICT = Strictness(_stricter, (*TRAINED.cues, cues.guessed_pronouns))
# For asking whether a sentence follows from others or from a few facts, whatever its tense and pronouns.
SUPPORT = STRICT._replace(cues=())
# For a model's own texts of triples. The judge barely doubts a wrong relation between the right entities.
RELATIONS = STRICT._replace(thresholds=lambda own: replace(own, fault=own.relations, summary=own.relations))
# For a text and its own paraphrase, in either direction. Words that both have are seldom at fault.
REWRITTEN = Strictness(
    lambda own: replace(own, fault=own.shared, doubted=own.reworded, summary=own.shared), (new_words,)
)
# The same for a local model, which is small, and so likelier to be at fault.
REWRITTEN_LOCALLY = REWRITTEN._replace(thresholds=lambda own: replace(REWRITTEN.thresholds(own), doubted=own.strict))


@dataclass(frozen=True)
class Witnesses:
    """Checks texts with the judge, the exact values and any reader.

    Attributes:
        judges: Gives the judge for a language, or None.
        statements: A model's, or else the user's patterns, from which each record's statements are made.
        reader: A model's.
        language: Of the texts. By default, that of the model, or else each text's own.
        threshold: Replaces the judge's own threshold for a fault.
    """

    judges: Judges
    statements: Statements | Given
    reader: Reader | None = None
    strictness: Strictness = USUAL
    language: Language | None = None
    threshold: float | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None and not (isinstance(self.threshold, Real) and 0 < self.threshold < 1):
            raise SaybackError(f"{option('threshold')} is {self.threshold!r}", "Give a number between 0 and 1.")

    @property
    def signature(self) -> str:
        trained = self.statements.language if isinstance(self.statements, Statements) else None
        return self._signature(self.judges(trained or self.language or ENGLISH))

    @property
    def model_statements(self) -> Statements:
        if not isinstance(self.statements, Statements):
            raise TypeError("these are not the witnesses of a model")
        return self.statements

    def without_judge(self) -> "Witnesses":
        return replace(self, judges=lambda _: None)

    def check(self, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        verdicts = {
            at: Verdict([problem])
            for at, pair in enumerate(zip(records, texts, strict=True))
            if (problem := _refusal(*pair))
        }
        due = [at for at in range(len(texts)) if at not in verdicts]
        reads = (
            self.reader([records[at] for at in due], [texts[at] for at in due])
            if self.reader and due
            else [None] * len(due)
        )
        by_judge: dict[bool, dict[int, TextCheck]] = {}
        for at, read in zip(due, reads, strict=True):
            check = TextCheck(
                records[at], texts[at], self._statements(records[at], texts[at]), read, self.strictness.cues
            )
            by_judge.setdefault(check.language is ENGLISH, {})[at] = check
        for checks in by_judge.values():
            judge = self.judges(next(iter(checks.values())).language)
            if judge and (open_checks := {at: check for at, check in checks.items() if not check.is_plain}):
                trees, own_texts = [check.tree for check in open_checks.values()], [texts[at] for at in open_checks]
                thresholds = self.strictness.thresholds(judge.thresholds).moved_to(
                    self.threshold and float(self.threshold)
                )
                for (at, check), answer in zip(open_checks.items(), windows.read(judge, trees, own_texts), strict=True):
                    verdicts[at] = check.judged(answer, thresholds)
            for at, check in checks.items():
                verdicts[at] = replace(verdicts.get(at) or check.unjudged(), signature=self._signature(judge))
        return [verdicts[at] for at in range(len(texts))]

    def _statements(self, record: Record, text: str) -> Statements:
        if isinstance(self.statements, Statements):
            return self.statements
        language = self.language or text_language(text, record.strings(), ENGLISH)
        return untrained_statements(record, language, self.statements)

    def _signature(self, judge: Judge | None) -> str:
        return signature_of(judge, has_reader=self.reader is not None, threshold=self.threshold)


def signature_of(judge: Judge | None, *, has_reader: bool, threshold: float | None = None) -> str:
    judged = f"{judge.name}@{judge.version}" if judge else "none"
    return f"exact:{VERSION}|reader:{VERSION if has_reader else 'none'}|judge:{judged}" + (
        f",{threshold}" if threshold else ""
    )


def _refusal(record: Record, text: str) -> Problem | None:
    if (length := len(split_words(text))) > limits.WORDS:
        return Problem(kind="too-long", length=length, limit=limits.WORDS)
    return None if length and (record or record.unknown) else Problem(kind="empty")
