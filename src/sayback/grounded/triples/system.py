"""The grounded system for records with subjects."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from sayback.checking.checker import STRICT
from sayback.checking.problems import Problem
from sayback.checking.usable import is_filler
from sayback.checking.verdict import Evidence, ReadBack
from sayback.grounded.system import GroundedSystem, restored_parts
from sayback.grounded.triples.attachment import misattached_triples
from sayback.grounded.triples.comparison import read_back
from sayback.grounded.triples.knowledge import Knowledge
from sayback.grounded.triples.lexicon import TripleLexicon
from sayback.grounded.triples.reader import TripleReader
from sayback.grounded.triples.slots import TripleVocabulary
from sayback.grounded.wording_checks import WordingChecker
from sayback.networks.search.strategy import SearchSettings
from sayback.networks.tokens.tokenizer import Tokenizer
from sayback.records import Fact, Record
from sayback.records.relations import spoken
from sayback.records.triples import components, plan
from sayback.system import Written
from sayback.text.language import ENGLISH

Named = TypeVar("Named", Fact, Problem, Evidence)

_LONG_UNIT = re.compile(r"[\d.,]+(?: [a-z]+){2,}")
_NO_TRIPLE = "This model takes triples, each with a subject and another entity as its value."


@dataclass(kw_only=True)
class TripleSystem(GroundedSystem):
    reader: TripleReader
    places: dict[str, float]  # each property's usual position among its subject's triples, from 0 to 1
    most_facts: int  # the most triples in one of the generator's training examples

    def __post_init__(self) -> None:
        self.slots = triple_vocabulary(self.tokenizer, self.reader.knowledge, self.most_facts)
        super().__post_init__()
        self.networks["reader"] = self.reader.networks

    def accepts(self, fact: Fact, *, to_write: bool) -> bool:
        """Any property is accepted, since its name gives it a statement, and the judge can go by that name."""
        return True

    def write(self, records: Sequence[Record], search: SearchSettings, batch_size: int, wanted: int) -> list[Written]:
        """A text spells each entity as prose does. Its problems and evidence spell it as the record does."""
        spellings, results = list(map(self._spellings, records)), []
        respelled = [Record(tuple(facts)) for facts in map(_renamed, records, spellings)]
        for own, written in zip(spellings, super().write(respelled, search, batch_size, wanted), strict=True):
            given = {new: old for old, new in own.items()}
            problems, evidence = written.verdict.problems, written.verdict.evidence
            verdict = replace(written.verdict, problems=_renamed(problems, given), evidence=_renamed(evidence, given))
            results.append(written._replace(verdict=verdict))
        return results

    def _spellings(self, record: Record) -> dict[str, str]:
        """How prose spells each entity, unless another is spelled so too, or the user's statements have it."""
        entities = set(record.strings()) if self.statements.language is ENGLISH else set()
        uses, kept = Counter(map(spoken, entities)), {fact.value for fact in record if fact.field in self.given}
        return {entity: spoken(entity) for entity in entities - kept if uses[spoken(entity)] == 1}

    def split_usable(self, record: Record, *, to_write: bool) -> tuple[Record, list[Problem]]:
        broken = (fact for fact in record if not stated_triples(Record((fact,))))
        usable = stated_triples(record)
        return plan(usable, self.places) if to_write else usable, [
            Problem.about("unknown-value", f, _NO_TRIPLE) for f in broken
        ]

    def can_write(self, record: Record) -> bool:
        return self.slots.fits(record) and all(map(self._knows, record))

    def _knows(self, fact: Fact) -> bool:
        """Whether the generator can state a triple.

        The reader confirms only a property that training had. And the generator may add a unit of its own after a
        value, which filling drops only where the value's unit is one word.
        """
        return self.tokenizer.knows(fact.field) and not _LONG_UNIT.fullmatch(fact.value)

    def wording_checker(self, batch_size: int) -> WordingChecker:
        checker = super().wording_checker(batch_size)
        strictness = STRICT._replace(cues=(*STRICT.cues, misattached_triples))
        return replace(checker, witnesses=replace(checker.witnesses, strictness=strictness))

    def parts(self, record: Record) -> list[Record]:
        """Split off the triples that the generator cannot state, which are stated plainly.

        Split any others between connected components, or else near the middle, where the halves share fewest entities.
        """
        if not all(map(self._knows, record)):
            kinds = [Record(tuple(fact for fact in record if self._knows(fact) is known)) for known in (True, False)]
            return sorted(kinds, key=lambda part: part.facts[0].subject != record.facts[0].subject) if kinds[0] else []
        if len(apart := components(record)) > 1:
            sides = apart[: len(apart) // 2], apart[len(apart) // 2 :]
            return [Record(tuple(fact for part in side for fact in part)) for side in sides]

        def halves(cut: int) -> list[Record]:
            return [Record(record.facts[:cut]), Record(record.facts[cut:])]

        def shared(cut: int) -> int:
            return len(set.intersection(*(set(part.strings()) for part in halves(cut))))

        middle = len(record) // 2
        cuts = [cut for cut in (middle, middle + 1, middle - 1) if 0 < cut < len(record)]
        return halves(min(cuts, key=shared)) if cuts else []

    def read_back(self, records: Sequence[Record], texts: Sequence[str], batch_size: int) -> list[ReadBack]:
        return read_back(self.reader, records, texts, batch_size)

    def text_parser(self, search: SearchSettings) -> TripleReader:
        return self.reader

    def stored_extras(self) -> tuple[dict[str, Any], dict[str, bytes]]:
        words = {
            "vocabulary": self.reader.vocabulary,
            "triples": [[fact.subject, fact.field, fact.value] for fact in self.reader.knowledge.facts],
            "wordings": {name: sorted(keys) for name, keys in self.reader.lexicon.by_field.items()},
            "places": self.places,
        }
        return self._stored({"triples": True, "most_facts": self.most_facts}, words)

    @classmethod
    def restore(cls, about: dict[str, Any], files: dict[str, bytes], **common: Any) -> "TripleSystem":
        words = json.loads(files["words.json"])
        reader = TripleReader(
            Knowledge([Fact(name, value, subject) for subject, name, value in words["triples"]]),
            words["vocabulary"],
            TripleLexicon({name: frozenset(keys) for name, keys in words["wordings"].items()}),
        )
        own = {"reader": reader, "places": words["places"], "most_facts": about["most_facts"]}
        return cls(**common, **restored_parts(about, words), **own)


def _renamed(items: Iterable[Named], names: Mapping[Any, str]) -> list[Named]:
    return [
        replace(item, subject=names.get(item.subject, item.subject), value=names.get(item.value, item.value))
        for item in items
    ]


def triple_vocabulary(tokenizer: Tokenizer, knowledge: Knowledge, most_facts: int) -> TripleVocabulary:
    """The generator's vocabulary. An entity's hint is its name for a pretrained network, and otherwise its type."""
    return TripleVocabulary(tokenizer, str if tokenizer.reads_words else knowledge.kind, most_facts)


def stated_triples(record: Record) -> Record:
    """The record's distinct facts that join two different entities, with surrounding spaces stripped."""
    facts = (replace(fact, subject=(fact.subject or "").strip(), value=fact.value.strip()) for fact in record)
    joining = (fact for fact in facts if len({"", fact.subject, fact.value}) == 3 and not is_filler(fact.value))
    return Record(tuple(dict.fromkeys(joining)))
