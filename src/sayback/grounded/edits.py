"""Edits: the wordings that a user has struck out or rewritten, and how `generate` obeys them.

The generator is not changed. A text that has passed is refused if it has a struck wording, and the loop goes on to
the next. If it has a rewritten one, that sentence is replaced. The new text's verdict is put together from the old
one and the rewrite's own, or else the new text is checked.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from sayback.checking.checker import Witnesses
from sayback.checking.problems import Problem
from sayback.checking.verdict import Checker, Evidence, Verdict
from sayback.grounded.rewrites import Rewrite, facts_in, rewritten
from sayback.grounded.stand_ins import NAMES
from sayback.grounded.uses import NAMED_SLOT, Use, uses_in
from sayback.grounded.wording_checks import WordingScores
from sayback.records import Fact, Record
from sayback.records.statements import Learned, Statements
from sayback.records.templates import splice_with_starts
from sayback.text.phrases import occurrences
from sayback.text.values import blank
from sayback.writing.loop import Attempt, Draft
from sayback.writing.plain import PLAIN, PlainWriter

STRUCK = ""

_REFUSED = Verdict([Problem(kind="unsupported", message="The text has a wording that was edited out.")])


class Edit(NamedTuple):
    use: Use  # an example of the model's own wording
    wording: str  # the user's, or `STRUCK`


Edits = Mapping[str, Edit]  # by the key of the model's own wording


def struck_keys(edits: Edits) -> frozenset[str]:
    return frozenset(key for key, edit in edits.items() if edit.wording == STRUCK)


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

    def _is_fixed(self, fact: Fact) -> bool:
        """An edit is of a triple's own sentence. As a last resort each has one, since a joined one may be struck."""
        if not self.edits or super()._is_fixed(fact):
            return True
        return any(use.key in self.edits for use in self._pattern_uses(self._to_write(fact), fact, NAMES[0]))

    @cached_property
    def _is_struck(self) -> Callable[[str, Fact], bool]:
        struck = struck_keys(self.edits)

        @lru_cache(1 << 12)
        def is_struck(pattern: str, fact: Fact) -> bool:
            return bool(struck) and any(use.key in struck for use in self._pattern_uses(pattern, fact, NAMES[0]))

        return is_struck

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


class _Sentence(NamedTuple):
    use: Use
    evidence: list[Evidence]  # with offsets into the sentence


class Editor:
    """A `Checker` that also refuses a text with a struck wording, or with a rewritten one that does not pass.

    `checker` checks the model's own texts. `witnesses` are those of `check`, as a rewrite is another author's.
    """

    def __init__(self, checker: Checker, witnesses: Witnesses, scores: WordingScores, edits: Edits) -> None:
        self._checker, self._witnesses, self.signature = checker, witnesses, checker.signature
        self._statements = witnesses.model_statements
        self._wordings = {key: edit.wording for key, edit in edits.items()}
        self._rewrites = {key: Rewrite(*edit, witnesses, scores) for key, edit in edits.items() if edit.wording}
        self._outcomes: dict[tuple[Record, str], tuple[str, Verdict]] = {}  # for each text that an edit affects
        unstruck = Unstruck.of(self._statements, edits)
        self.plain_writers = [PlainWriter(unstruck), PlainWriter(unstruck.last_resort)]

    def check(self, records: Sequence[Record], texts: Sequence[str]) -> list[Verdict]:
        """The verdicts are on the model's own texts, which `finished` rewrites."""
        verdicts, unsure = self._checker.check(records, texts), dict[int, str]()
        for at, (record, text, verdict) in enumerate(zip(records, texts, verdicts, strict=True)):
            uses = [] if verdict.problems else uses_in(text, verdict.evidence, self._statements)
            if not (edited := [use for use in uses if use.key in self._wordings]):
                continue
            self._outcomes[record, text] = text, verdict
            if any(self._wordings[use.key] == STRUCK for use in edited) or not all(map(self._can_fill, edited)):
                verdicts[at] = _REFUSED
                continue
            sentences = self._introduced(list(_sentences(text, uses, verdict.evidence)), record)
            new_text, evidence = _joined(map(self._rewritten, sentences))
            margins = [self._rewrites[use.key].margin(use) for use, _ in sentences if use.key in self._rewrites]
            if all(margins):
                margin = min(verdict.margin, *margins)
                self._outcomes[record, text] = new_text, replace(verdict, evidence=evidence, margin=margin)
            else:
                unsure[at] = new_text
        checked = self._witnesses.check([records[at] for at in unsure], list(unsure.values()))
        for (at, new_text), verdict in zip(unsure.items(), checked, strict=True):
            if verdict.problems:
                verdicts[at] = replace(_REFUSED, is_judged=verdict.is_judged)
            else:
                self._outcomes[records[at], texts[at]] = new_text, verdict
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

    def _can_fill(self, use: Use) -> bool:
        """A rewrite may name the subject, which a record may lack."""
        return {*NAMED_SLOT.findall(self._wordings[use.key])} <= {*use.values, *(fact.field for fact in use.facts)}

    def _introduced(self, sentences: list[_Sentence], record: Record) -> list[_Sentence]:
        """Open with the subject's name, as a plain text does, if the rewrites leave no sentence that has it."""
        subject = self._statements.subject_of(record)
        wordings = (self._wordings.get(use.key, use.wording) for use, _ in sentences)
        is_named = subject and any(subject.field in use.values for use, _ in sentences)
        if not (subject and is_named) or any(f"{{{subject.field}}}" in wording for wording in wordings):
            return sentences
        text = self._statements.plain(Record((subject,)))
        evidence = [Evidence.of(subject, 0, len(subject.value))]
        return [*_sentences(text, uses_in(text, evidence, self._statements), evidence), *sentences]

    def _rewritten(self, sentence: _Sentence) -> _Sentence:
        """The sentence in the user's wording, if it has one.

        A value's evidence moves with its slot. Other evidence keeps its words if it can, or else takes the sentence.
        """
        old, statements = sentence.use, self._statements
        if old.key not in self._rewrites:
            return sentence
        new = rewritten(old, self._wordings[old.key], statements)
        literals, slots = (parts := NAMED_SLOT.split(new.wording))[::2], parts[1::2]
        _, starts = splice_with_starts(literals, [new.values[slot] for slot in slots], statements.style)
        evidence: dict[Fact, Evidence] = {}
        for slot, start in zip(slots, starts, strict=True):
            filling = new.values[slot]
            for fact in sorted(facts_in(slot, new), key=lambda fact: -len(fact.value)):  # "X-Small" before "Small"
                first, last = next(iter(occurrences(fact.value, filling)), (0, len(filling)))
                evidence.setdefault(fact, Evidence.of(fact, start + first, start + last))
                filling = blank(filling, [(first, last)])
        for found in (found for found in sentence.evidence if found.field != statements.learned.subject):
            spans = occurrences(old.sentence[found.start : found.end], new.sentence)
            evidence.setdefault(found.fact, Evidence.of(found.fact, *next(iter(spans), (0, len(new.sentence)))))
        return _Sentence(new, list(evidence.values()))


def _sentences(text: str, uses: Sequence[Use], evidence: Sequence[Evidence]) -> Iterator[_Sentence]:
    end = 0
    for use in uses:
        start = text.index(use.sentence, end)
        end = start + len(use.sentence)
        own = (found for found in evidence if start <= found.start < end)
        yield _Sentence(use, [replace(e, start=e.start - start, end=min(e.end, end) - start) for e in own])


def _joined(sentences: Iterable[_Sentence]) -> tuple[str, list[Evidence]]:
    """The text of these sentences, and the first evidence of each fact in it."""
    text, evidence = "", dict[Fact, Evidence]()
    for use, own in sentences:
        for found in sorted(own, key=lambda found: found.start):
            evidence.setdefault(found.fact, replace(found, start=len(text) + found.start, end=len(text) + found.end))
        text += f"{use.sentence} "
    return text[:-1], list(evidence.values())
