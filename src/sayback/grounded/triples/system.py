"""The grounded system for records with subjects."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from sayback.checking.problems import Problem
from sayback.grounded.fluency import Fluency
from sayback.grounded.triples.comparison import check_triples
from sayback.grounded.triples.knowledge import Knowledge
from sayback.grounded.triples.lexicon import TripleLexicon
from sayback.grounded.triples.reader import TripleReader
from sayback.grounded.triples.slots import TripleVocabulary
from sayback.grounded.writers import TripleWriter
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.tokens.pretrained import PretrainedTokenizer
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.records import Fact, Record
from sayback.records.templates import Style
from sayback.records.triples import plan
from sayback.system import System, Written

_NO_TRIPLE = "This model takes triples, each with a subject and another entity as its value."


@dataclass(kw_only=True)
class TripleSystem(System):
    reader: TripleReader
    style: Style
    fluency: Fluency
    places: dict[str, float]
    most_facts: int  # in a text that the generator has learned from

    def __post_init__(self) -> None:
        self.slots = triple_vocabulary(self.tokenizer, self.reader.knowledge, self.most_facts)
        super().__post_init__()
        self.networks["reader"] = self.reader.networks

    @property
    def vocabulary(self) -> int:
        return self.slots.vocabulary

    def origins(self, tokenizer: PretrainedTokenizer) -> list[list[int]]:
        return self.slots.origins(tokenizer)

    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> list[Written]:
        writer = TripleWriter(
            self.generator, self.longest_text, search, self.slots, self.style, self.fluency, batch_size, self.reader
        )
        sorted_out = list(map(_sort_out, records))
        drafts = writer.write([plan(known, self.places) for known, _ in sorted_out], wanted)
        return [draft.written(unknown) for draft, (_, unknown) in zip(drafts, sorted_out, strict=True)]

    def text_parser(self, search: SearchSettings) -> TripleReader:
        return self.reader

    def check(self, records: Sequence[Record], texts: Sequence[str], batch_size: int) -> list[list[Problem]]:
        sorted_out = list(map(_sort_out, records))
        found = check_triples(self.reader, [known for known, _ in sorted_out], texts, batch_size)
        return [unknown + problems for (_, unknown), problems in zip(sorted_out, found, strict=True)]

    def particulars(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        words = {
            "vocabulary": self.reader.vocabulary,
            "triples": [[fact.subject, fact.field, fact.value] for fact in self.reader.knowledge.facts],
            "wordings": {name: sorted(keys) for name, keys in self.reader.wordings.by_field.items()},
            "places": self.places,
            "runs": sorted(self.fluency.seen),
        }
        about = {"triples": True, "most_facts": self.most_facts, "style": asdict(self.style)}
        return about, {"words.json": json.dumps(words).encode()}

    @classmethod
    def restore(cls, about: dict[str, Any], files: dict[str, bytes], **common: Any) -> "TripleSystem":
        words = json.loads(files["words.json"])
        reader = TripleReader(
            Knowledge([Fact(name, value, subject) for subject, name, value in words["triples"]]),
            words["vocabulary"],
            TripleLexicon({name: frozenset(keys) for name, keys in words["wordings"].items()}),
        )
        style, fluency = Style(**about["style"]), Fluency(frozenset(words["runs"]))
        return cls(
            **common,
            reader=reader,
            style=style,
            fluency=fluency,
            places=words["places"],
            most_facts=about["most_facts"],
        )


def triple_vocabulary(tokenizer: Tokenizer, knowledge: Knowledge, most_facts: int) -> TripleVocabulary:
    """A pretrained network can tell what an entity is from its name. Another is told its kind."""
    return TripleVocabulary(tokenizer, str if tokenizer.reads_words else knowledge.kind, most_facts)


def stated_triples(record: Record) -> Record:
    """Without stray spaces, and without the facts that do not join two entities."""
    facts = (replace(fact, subject=(fact.subject or "").strip(), value=fact.value.strip()) for fact in record)
    return Record(tuple(dict.fromkeys(fact for fact in facts if len({"", fact.subject, fact.value}) == 3)))


def _sort_out(record: Record) -> tuple[Record, list[Problem]]:
    broken = (fact for fact in record if not stated_triples(Record((fact,))))
    return stated_triples(record), [
        Problem(kind="unknown-value", message=_NO_TRIPLE, **asdict(fact)) for fact in broken
    ]
