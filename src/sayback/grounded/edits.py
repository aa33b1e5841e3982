"""Edits: the wordings that a user has struck out or rewritten, and how `generate` obeys them.

The generator is not changed. A text that has passed is refused if it has a struck wording, and the loop goes on to
the next. If it has a rewritten one, that sentence is replaced, and the new text must pass as well.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

from sayback.checking.checker import Witnesses
from sayback.checking.problems import Problem
from sayback.checking.verdict import Checker, Evidence, ReadBack, Verdict
from sayback.grounded.uses import Use, uses_in
from sayback.grounded.wording_checks import PASSES, WordingScores
from sayback.records import ACT, Fact, Record
from sayback.records.statements import Learned, Statements
from sayback.writing.loop import Attempt, Draft
from sayback.writing.plain import PLAIN, PlainWriter

STRUCK = ""

_REFUSED = Verdict([Problem(kind="unsupported", message="The text has a wording that was edited out.")])


class Edit(NamedTuple):
    use: Use  # an example of the model's own wording
    wording: str  # the user's, or `STRUCK`


Edits = Mapping[str, Edit]  # by the key of the model's own wording


def dump_edits(edits: Edits) -> list[Any]:
    return [[edit.use.to_json(), edit.wording] for edit in edits.values()]


def load_edits(stored: Sequence[Any]) -> dict[str, Edit]:
    edits = (Edit(Use.from_json(use), wording) for use, wording in stored)
    return {edit.use.key: edit for edit in edits}


@dataclass(frozen=True, eq=False)
class Unstruck(Statements):
    """Statements minus the patterns that the user struck out, in either their first-sentence or their later form."""

    edits: Edits = field(default_factory=dict)

    @classmethod
    def of(cls, statements: Statements, edits: Edits) -> "Unstruck":
        return cls(statements.schema, statements.learned, statements.style, statements.given, edits)

    @cached_property
    def last_resort(self) -> "Unstruck":
        """The statements from the config or the field names. These cannot be struck out, so every record has a text."""
        return replace(self, learned=Learned(self.learned.language, self.learned.subject), edits={})

    def patterns(self, fact: Fact) -> list[str]:
        patterns = super().patterns(fact)
        return [each for each in patterns if not self._is_struck(each, fact)] or patterns

    def uses(self, facts: Sequence[Fact], name: str) -> Iterator[Use]:
        """The sentences with which a plain text can introduce a subject called `name` and state these facts."""
        if self.learned.subject:
            subject = Fact(self.learned.subject, name)
            yield from self._uses_in(self.plain(Record((subject,))), [subject])
        for fact in facts:
            yield from self._pattern_uses(self._to_write(fact), fact, name)

    def _is_struck(self, pattern: str, fact: Fact) -> bool:
        keys = (use.key for use in self._pattern_uses(pattern, fact, "Arden"))
        return any(key in self.edits and self.edits[key].wording == STRUCK for key in keys)

    def _pattern_uses(self, pattern: str, fact: Fact, name: str) -> Iterator[Use]:
        subject = self.learned.subject
        forms = [pattern] if subject or fact.subject else []
        if not fact.subject:
            forms.append(self._later_form(pattern, fact, bool(subject)))
        facts = [Fact(subject, name), fact] if subject else [fact]
        for form in dict.fromkeys(forms):
            yield from self._uses_in(self.say(form, fact.subject or name, [fact.value]), facts)

    def _uses_in(self, text: str, facts: Sequence[Fact]) -> list[Use]:
        return uses_in(text, [Evidence.of(fact, 0, len(text)) for fact in facts], self)


class _Rewritten(NamedTuple):
    record: Record
    uses: list[Use]  # of the new text
    changed: list[Use]
    margin: float  # of the verdict on the text before it was rewritten

    @property
    def text(self) -> str:
        return " ".join(use.sentence for use in self.uses)

    def vouched(self, read: ReadBack) -> ReadBack:
        """Clear the reader's problems, and add evidence for the facts whose new words the reader does not know."""
        evidence, start = list[Evidence](), 0
        for use in self.uses:
            end = start + len(use.sentence)
            own = [each for each in read.evidence if start <= each.start < end and each.fact in use.facts]
            found = {each.fact for each in (*evidence, *own)}
            evidence += own
            for fact in (fact for fact in use.facts if fact not in found):
                at = use.sentence.find(fact.value) if fact.field in use.values else -1
                span = (start + at, start + at + len(fact.value)) if at >= 0 else (start, end)
                evidence.append(Evidence.of(fact, *span))
            start = end + 1
        return read._replace(evidence=evidence, problems=())


class Editor:
    """A `Checker` that also refuses a text with a struck wording, or with a rewritten one that does not pass.

    `checker` checks the model's own texts, and `witnesses` the rewritten ones.
    """

    def __init__(self, checker: Checker, witnesses: Witnesses, scores: WordingScores, edits: Edits) -> None:
        self._checker, self._witnesses, self._edits, self.signature = checker, witnesses, edits, checker.signature
        self._scores = scores
        self._outcomes: dict[tuple[Record, str], tuple[str, Verdict]] = {}  # for each text that an edit affects
        unstruck = Unstruck.of(witnesses.model_statements, edits)
        self.plain_writers = [PlainWriter(unstruck), PlainWriter(unstruck.last_resort)]

    def check(self, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        verdicts, statements = self._checker.check(records, texts), self._witnesses.model_statements
        rewritten: dict[int, _Rewritten] = {}
        for at, (record, text, verdict) in enumerate(zip(records, texts, verdicts, strict=True)):
            uses = [] if verdict.problems else uses_in(text, verdict.evidence, statements)
            wordings = {use.key: self._edits[use.key].wording for use in uses if use.key in self._edits}
            if not wordings:
                continue
            self._outcomes[record, text], verdicts[at] = (text, verdict), _REFUSED
            if STRUCK not in wordings.values():
                new = [use.reworded(wordings[use.key], statements) if use.key in wordings else use for use in uses]
                changed = [use for use, old in zip(new, uses, strict=True) if old.key in wordings]
                rewritten[at] = _Rewritten(record, new, changed, verdict.margin)
        for (at, new_text), verdict in zip(rewritten.items(), self._check_new([*rewritten.values()]), strict=True):
            if not verdict.problems:
                self._outcomes[records[at], texts[at]], verdicts[at] = (new_text.text, verdict), verdict
        return verdicts

    def finished(self, draft: Draft) -> Draft:
        """Apply the rewrites to the draft's texts. If no text passed, use the last-resort plain text, unedited."""
        attempts = draft.passed
        if not attempts and draft.record:
            text = self.plain_writers[-1].statements.plain(draft.record)
            attempts = [each._replace(writer=PLAIN) for each in draft.attempts if each.text == text]
        final: dict[str, Attempt] = {}
        for text, verdict, writer in attempts:
            text, verdict = self._outcomes.get((draft.record, text), (text, verdict))
            final.setdefault(text, Attempt(text, verdict, writer))
        return Draft(draft.record, [*final.values()], [*final.values()] if draft.passed else [])

    def _check_new(self, rewritten: Sequence[_Rewritten]) -> list[Verdict]:
        """Check rewritten texts as leniently as `check` does, since the reader may not know the user's words.

        That is slow, so each new sentence is first checked alone with stand-in values. If all of them pass, the text
        needs no judge. Triples and dialogue acts get no such shortcut: their sentences need context.
        """
        lenient, statements = self._witnesses, self._witnesses.model_statements
        tried = [
            at for at, each in enumerate(rewritten) if not (each.record.has_subjects or ACT in each.record.by_field())
        ]
        trials = iter(
            self._scores.of(lenient, [u.on_stand_ins(statements) for at in tried for u in rewritten[at].changed])
        )
        margins: dict[int, float] = {}
        for at in tried:
            own = [next(trials) for _ in rewritten[at].changed]
            if min(own) >= PASSES:
                margins[at] = min(rewritten[at].margin, *own)

        def vouched(records: Sequence[Record], texts: Sequence[str]) -> list[ReadBack]:
            reads = lenient.reader(records, texts) if lenient.reader else [ReadBack()] * len(texts)
            return [rewritten[at].vouched(read) for at, read in zip(margins, reads, strict=True)]

        def check(witnesses: Witnesses, places: list[int]) -> Iterator[tuple[int, Verdict]]:
            records, texts = [rewritten[at].record for at in places], [rewritten[at].text for at in places]
            return zip(places, witnesses.check(records, texts) if places else [], strict=True)

        exact = check(replace(lenient.without_judge(), reader=vouched), list(margins))
        verdicts = {at: replace(verdict, margin=margins[at]) for at, verdict in exact if not verdict.problems}
        verdicts |= check(lenient, [at for at in range(len(rewritten)) if at not in verdicts])
        return [verdicts[at] for at in range(len(rewritten))]
