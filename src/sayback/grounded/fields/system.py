"""The grounded system for records of fields."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sayback.checking.judge.protocol import Judge
from sayback.checking.problems import Problem
from sayback.checking.usable import split_usable
from sayback.checking.verdict import ReadBack, moved
from sayback.files import columns
from sayback.grounded.fields.comparison import read_back, readable
from sayback.grounded.fields.parser import FieldParser
from sayback.grounded.fields.reader import EvidenceReader
from sayback.grounded.fields.statement_learning import learn_statements
from sayback.grounded.fields.storing import restored_parser, stored_parser
from sayback.grounded.system import GroundedSystem, restored_parts
from sayback.grounded.wordings import split_wordings
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.tokens.slots import SlotVocabulary
from sayback.records import ACT, Fact, Record
from sayback.records.schema import Schema, itemise, to_state, worded_facts
from sayback.settings import BATCH_SIZE
from sayback.tagger.network import EncoderNetwork
from sayback.text.language import language_of

_NEXT_WORD = re.compile(r" (\w+)")

_UNLISTED = "The statements under [fields.{}] have none for this value. Add one."


@dataclass(kw_only=True)
class FieldSystem(GroundedSystem):
    reader: EvidenceReader
    pieces: list[int] | None  # the tokenizer's ids that the generator has learned to write
    tagger: EncoderNetwork | None = None  # only for parsing

    def __post_init__(self) -> None:
        self.slots = SlotVocabulary(self.tokenizer, self.reader.schema, self.pieces)
        super().__post_init__()
        self.networks["reader"] = self.reader.networks
        if self.tagger:
            self.networks["tagger"] = self.tagger

    @property
    def schema(self) -> Schema:
        return self.reader.schema

    def accepts(self, fact: Fact, *, to_write: bool) -> bool:
        return fact.field in self.schema or fact.field in self.given

    def use_judge(self, judge: Judge | None) -> None:
        """Set the judge. Unvetted statements are relearned from the generator's texts for each fact on its own."""
        super().use_judge(judge)
        if self.judge and not self.learned.is_vetted:
            generator, schema, subject = self.searcher(SearchSettings(), BATCH_SIZE), self.schema, self.learned.subject
            facts = [*(Fact(name, "x") for name in schema if schema[name].is_copied), *worded_facts(schema)]
            records = [Record((Fact(subject or f.field, "x"), f)) for f in facts if f.value and f.field != ACT]
            found = (
                generator.beam([generator.source(each) for each in records])
                if subject and records and ACT not in schema
                else []
            )
            ranked = (each.template for own in found for rank, each in enumerate(own) for _ in range(len(own) - rank))
            wordings = (wording for template in ranked for wording in split_wordings(template))
            self.learned = learn_statements(wordings, self.statements, self.judge, [])

    def split_usable(self, record: Record, *, to_write: bool) -> tuple[Record, list[Problem]]:
        usable, problems = split_usable(record, self.schema, language_of(self.learned.language), to_write=to_write)
        if unlisted := [fact for fact in usable if self.statements.is_unlisted(fact)]:
            usable = Record(tuple(fact for fact in usable if fact not in unlisted))
            problems += [Problem.about("unknown-value", fact, _UNLISTED.format(fact.field)) for fact in unlisted]
        return to_state(usable, self.schema) if to_write else usable, problems

    def can_write(self, record: Record) -> bool:
        """The record needs a subject or an act: without one, the generator writes only the end of a sentence."""
        has_subject = self.learned.subject is None or any(fact.field in (self.learned.subject, ACT) for fact in record)
        has_act = ACT not in self.schema or any(fact.field == ACT for fact in record)
        return has_subject and has_act and any(fact.field != ACT for fact in record) and not self._unlearned(record)

    def parts(self, record: Record) -> list[Record]:
        """Both parts keep the subject. Fields with a value that the generator never saw go in the second.

        A question or an opinion should not be voiced twice, so its second part has no dialogue act and is written
        plain.
        """
        rest = [name for name in self.fields if name in record.by_field() and name not in (ACT, self.learned.subject)]
        statements = self.statements
        second = self._unlearned(record) or set(rest[(len(rest) + 1) // 2 :])
        is_conversational = statements.is_conversational(record)
        if not second or second.issuperset(rest) or (is_conversational and not statements.subject_of(record)):
            return []
        left_out = second, ({*rest, ACT} if is_conversational else {*rest}) - second
        return [Record(tuple(fact for fact in record if fact.field not in out)) for out in left_out]

    def _unlearned(self, record: Record) -> set[str]:
        """The fields with a value, or with a number of values, that the generator never had."""
        known = readable(record, self.schema).by_field()
        return {
            name
            for name, values in record.by_field().items()
            if known.get(name) != values or (values[1:] and not self.schema[name].is_list)
        }

    def read_back(self, records: Sequence[Record], texts: Sequence[str], batch_size: int) -> list[ReadBack]:
        """A text in which the reader finds problems is read in its neutral form too, and the better reading counts."""
        reads, statements = self._read_back(records, texts, batch_size), self.statements
        forms = {at: statements.agreement(records[at]).neutral(texts[at]) for at, r in enumerate(reads) if r.problems}
        due = {at: form for at, form in forms.items() if form.changes}
        again = self._read_back([records[at] for at in due], [form.text for form in due.values()], batch_size)
        for (at, form), read in zip(due.items(), again, strict=True):
            if len(read.problems) < len(reads[at].problems):
                problems = [
                    replace(each, found=texts[at][each.start : each.end]) if each.kind == "unsupported" else each
                    for each in moved(read.problems, form.span_before)
                ]
                evidence, idle = (moved(found, form.span_before) for found in (read.evidence, read.idle))
                reads[at] = ReadBack(evidence, problems, idle)
        return reads

    def _read_back(self, records: Sequence[Record], texts: Sequence[str], batch_size: int) -> list[ReadBack]:
        reads = read_back(self.reader, records, texts, batch_size)
        return [
            read._replace(problems=[*read.problems, *self._out_of_place(read, text)])
            for read, text in zip(reads, texts, strict=True)
        ]

    def _out_of_place(self, read: ReadBack, text: str) -> Iterator[Problem]:
        """Flag an amount followed by a preposition that never followed its field in training: "8 km from X".

        The tagger assigns an amount's field mostly by its unit, but such a preposition may change the amount's role.
        """
        for found in (each for each in read.evidence if self.schema[each.field].units and self.fluency.seen):
            word = _NEXT_WORD.match(text, found.end)
            if (
                word
                and word[1] in self.statements.language.prepositions
                and not self.fluency.follows(found.field, word[1])
            ):
                yield Problem.at("unsupported", text, found.start, word.end())

    def text_parser(self, search: SearchSettings) -> FieldParser:
        return FieldParser(self.reader, language_of(self.learned.language), self.tagger)

    def comparable(self, record: Record) -> Record:
        return itemise(columns.respell(record, {columns.plain(name): name for name in self.schema}), self.schema)

    def stored_extras(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        about, words, tagger_files = stored_parser(self.reader, self.tagger)
        about, files = self._stored(about, words | {"pieces": self.pieces})
        return about, files | tagger_files

    @classmethod
    def restore(cls, about: dict[str, Any], files: dict[str, bytes], **common: Any) -> "FieldSystem":
        words = json.loads(files["words.json"])
        parts = restored_parts(about, words) | restored_parser(about, words, files)
        return cls(**common, **parts, pieces=words["pieces"])
