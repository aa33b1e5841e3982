"""What the grounded systems for fields and for triples share: how they write, check and are stored."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from sayback.checking.checker import STRICT, TRAINED, VERSION, Strictness, Witnesses
from sayback.checking.judge.protocol import Judge
from sayback.checking.problems import Problem
from sayback.checking.verdict import ReadBack, Verdict, moved
from sayback.files import columns
from sayback.grounded.edits import Editor, Edits, dump_edits, load_edits, struck_keys
from sayback.grounded.fluency import Fluency
from sayback.grounded.phrasebook import Phrasebook, PhrasebookWriter
from sayback.grounded.revetting import vetted_again
from sayback.grounded.wording_checks import WordingChecker, WordingScores
from sayback.grounded.wordings import Wordings
from sayback.grounded.writer import Generator, PartsWriter
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.records import ACT, Fact, Record
from sayback.records.statements import Given, Learned, Statements, read_given
from sayback.records.templates import Style
from sayback.system import System, Written
from sayback.writing.loop import write
from sayback.writing.plain import PlainWriter
from sayback.writing.unsayable import with_remedies


@dataclass(kw_only=True)
class GroundedSystem(System):
    style: Style
    fluency: Fluency  # has no n-grams if no text was usable for training the generator
    learned: Learned
    wordings: Wordings = field(default_factory=Wordings)
    phrasebook: Phrasebook = field(default_factory=Phrasebook)
    answers: dict[str, Any] = field(default_factory=dict)  # stored `WordingScores`, by the `checks` that gave them
    usage: list[Any] = field(default_factory=list)  # how often training used each wording: `Usage`s as JSON
    edits: Edits = field(default_factory=dict)
    judge: Judge | None = None
    slots: SlotVocabulary = field(init=False)
    _scores: dict[str, WordingScores] = field(default_factory=dict, init=False)
    _statements: Statements | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.given: Given = read_given(self.config.fields)

    @property
    def vocabulary(self) -> int:
        return self.slots.vocabulary

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys([*self.tokenizer.fields, *self.given]))

    @property
    def statements(self) -> Statements:
        """The statements. They cache their results, so they are rebuilt only when one of their inputs changes."""
        last, parts = self._statements, (self.schema, self.learned, self.style, self.given)
        if last is None or (last.schema, last.learned, last.style, last.given) != parts:
            self._statements = last = Statements(dict(self.schema), *parts[1:])
        return last

    @property
    def signature(self) -> str:
        return self.witnesses(1).signature

    @property
    def checks(self) -> str:
        """Identifies what decides a verdict and can change after training: the checks, judge and statements."""
        return json.dumps([VERSION, self.judge and self.judge.version, self.given], sort_keys=True)

    def origins(self, tokenizer: PretrainedTokenizer) -> list[list[int]]:
        return self.slots.origins(tokenizer)

    def add_statements(self, fields: Mapping[str, Any]) -> None:
        """Add each `statement` in a config's `[fields]` to the model's own config. Names match in any letter case."""
        spellings = {columns.plain(name): name for name in self.fields}
        for name, statement in read_given(fields).items():
            name = spellings.get(columns.plain(name), name)
            self.config.fields[name] = {**self.config.fields.get(name, {}), "statement": statement}
        self.given = read_given(self.config.fields)

    def use_judge(self, judge: Judge | None) -> None:
        self.judge = judge

    @property
    def scores(self) -> WordingScores:
        """The scores of the wordings that the present checks have read, in training or since."""
        if (checks := self.checks) not in self._scores:
            self._scores[checks] = WordingScores(dict(self.answers.get(checks, {})))
        return self._scores[checks]

    def keep_scores(self) -> None:
        """Make the wordings' scores so far a part of the model."""
        if self.judge:
            self.answers = {self.checks: dict(self.scores.scores)}

    @abstractmethod
    def split_usable(self, record: Record, *, to_write: bool) -> tuple[Record, list[Problem]]:
        """Split a record into its usable facts and a problem for each of the others.

        With `to_write`, the result has only the facts to be stated, in the order in which to state them.
        """

    @abstractmethod
    def can_write(self, record: Record) -> bool:
        """Whether the generator has learned to write such a record without splitting it."""

    @abstractmethod
    def parts(self, record: Record) -> list[Record]:
        """Split a record into two smaller ones that cover all its facts. The list is empty if it cannot be split."""

    @abstractmethod
    def read_back(self, records: Sequence[Record], texts: Sequence[str], batch_size: int) -> list[ReadBack]: ...

    def check(
        self, records: Sequence[Record], texts: Sequence[str], batch_size: int, threshold: float | None = None
    ) -> list[Verdict]:
        splits = [self.split_usable(record, to_write=False) for record in records]
        verdicts = replace(self.witnesses(batch_size), threshold=threshold).check(
            [usable for usable, _ in splits], texts
        )
        return [verdict.after(problems) for verdict, (_, problems) in zip(verdicts, splits, strict=True)]

    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> list[Written]:
        generator = self.searcher(search, batch_size, wanted)
        written = self.write_with(generator, records)
        failed = [at for at, own in enumerate(written) if own.verdict.problems]
        for at, own in self._without_unsayable(generator, {at: records[at] for at in failed}).items():
            written[at] = own
        return list(map(self._agreed, written))

    def _without_unsayable(self, generator: Generator, records: dict[int, Record]) -> dict[int, Written]:
        """Write again for the records with a fact that has no statement in the language, nor a learned wording."""
        statements, subject = self.statements, self.learned.subject
        usable = {at: self.split_usable(record, to_write=True) for at, record in records.items()}
        parts = {
            (at, fact): Record(tuple(each for each in record if each == fact or each.field in (subject, ACT)))
            for at, (record, _) in usable.items()
            for fact in statements.unsayable(record)
        }
        unsaid: dict[int, list[Fact]] = {at: [] for at, _ in parts}
        for (at, fact), own in zip(
            parts, self.write_with(generator, list(parts.values())) if parts else [], strict=True
        ):
            unsaid[at] += [fact] if own.verdict.problems else []
        rests = [Record(tuple(fact for fact in usable[at][0] if fact not in facts)) for at, facts in unsaid.items()]
        written = {}
        for at, own in zip(unsaid, self.write_with(generator, rests) if rests else [], strict=True):
            verdict = own.verdict.after([*usable[at][1], *(Problem.about("missing", fact) for fact in unsaid[at])])
            variants = [] if verdict.problems else own.variants
            written[at] = own._replace(verdict=with_remedies(verdict, usable[at][0], statements), variants=variants)
        return written

    def _agreed(self, written: Written) -> Written:
        verdict = written.verdict
        agreement = self.statements.agreement([each.fact for each in verdict.evidence])
        agreed = agreement.agreed(written.text)
        if agreed.changes:
            evidence, problems = moved(verdict.evidence, agreed.span), moved(verdict.problems, agreed.span)
            verdict = replace(verdict, evidence=evidence, problems=problems)
        variants = [agreement.agreed(text).text for text in written.variants]
        return Written(agreed.text, verdict, written.writer, variants)

    def searcher(self, search: SearchSettings, batch_size: int, wanted: int = 1) -> Generator:
        """The generator, set up to search for `wanted` verified texts for each record."""
        parts = self.generator, self.longest_text, self.slots, self.statements, self.fluency, self.wordings
        return Generator(*parts, self.can_write, search, batch_size, wanted, self.config.grounded.variety)

    def write_with(self, generator: Generator, records: Sequence[Record]) -> list[Written]:
        """Write each record's text in its neutral form."""
        own = self.wording_checker(generator.batch_size)
        if self.judge and self.phrasebook.openers and self.phrasebook.checks != self.checks:
            self.phrasebook = vetted_again(self.phrasebook, self.checks, self.slots, own)
        phrasebook = self.phrasebook.without(struck_keys(self.edits), self.slots, self.statements)
        book = PhrasebookWriter(phrasebook, generator, own, is_current=phrasebook.checks == self.checks)
        editor = Editor(book, self.witnesses(generator.batch_size), self.scores, self.edits) if self.edits else None
        checker, plain = editor or book, editor.plain_writers if editor else [PlainWriter(generator.statements)]
        searches = generator.writers(book if phrasebook.openers else None)
        in_parts = PartsWriter(self.parts, searches, plain[0], checker, generator.statements)
        writers = [*searches, in_parts] if self.fluency.seen else []
        splits = [self.split_usable(record, to_write=True) for record in records]
        drafts = write([usable for usable, _ in splits], [*writers, *plain], checker, generator.wanted)
        for draft in drafts:
            draft.passed = [attempt._replace(writer=in_parts.writer_of(attempt)) for attempt in draft.passed]
        drafts = list(map(editor.finished, drafts)) if editor else drafts
        return [Written.of(draft, problems) for draft, (_, problems) in zip(drafts, splits, strict=True)]

    def samples(self, records: Sequence[Record]) -> list[str]:
        generator = self.searcher(SearchSettings(), len(records))
        usable = (self.split_usable(record, to_write=True)[0] for record in records)
        return [
            generator.text(generator.greedy([generator.source(each)])[0][0].template, each)
            if each and self.can_write(each)
            else ""
            for each in usable
        ]

    def witnesses(self, batch_size: int, strictness: Strictness = TRAINED) -> Witnesses:
        """The checker for other authors' texts."""
        return Witnesses(
            lambda _: self.judge, self.statements, partial(self.read_back, batch_size=batch_size), strictness
        )

    def wording_checker(self, batch_size: int) -> WordingChecker:
        """The checker for its own texts, which may not add even a fact that authors take for granted."""

        def read(records: Sequence[Record], texts: Sequence[str]) -> list[ReadBack]:
            return [read.without_leeway() for read in self.read_back(records, texts, batch_size)]

        return WordingChecker(replace(self.witnesses(batch_size, STRICT), reader=read), self.scores)

    def _stored(self, about: dict[str, Any], words: dict[str, Any]) -> tuple[dict[str, Any], dict[str, bytes]]:
        """The folder's description and files: a subclass's `about` and `words`, plus what all grounded systems save."""
        words |= {"runs": sorted(self.fluency.seen), "judged": sorted(self.wordings.passed), "answers": self.answers}
        about |= {"style": asdict(self.style), "statements": asdict(self.learned), "edits": dump_edits(self.edits)}
        words |= {"usage": self.usage, "phrasebook": self.phrasebook.to_json()}
        return about, {"words.json": json.dumps(words).encode()}


def restored_parts(about: Mapping[str, Any], words: Mapping[str, Any]) -> dict[str, Any]:
    """The constructor arguments that all grounded systems share, from a folder's description and `words.json`."""
    return {
        "style": Style(**about["style"]),
        "fluency": Fluency(frozenset(words["runs"])),
        "learned": Learned(
            **{key: part for key, part in about["statements"].items() if key != "paraphrases"}
        ),  # once stored
        "wordings": Wordings(set(words["judged"])),
        "phrasebook": Phrasebook.from_json(*words.get("phrasebook", [])),
        "answers": words["answers"],
        "usage": words.get("usage", []),
        "edits": load_edits(about.get("edits", [])),
    }
