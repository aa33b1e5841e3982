"""A record prepared for checking texts against it: its statements, and an inverted index of their terms.

A *passage* is what the judge may be given as a premise: the statement of one fact, that of an array's element with all
of its facts, or one sentence of a value that is prose.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from sayback.checking.usable import is_filler
from sayback.records import ACT, Fact, Record
from sayback.records.fields import field_words
from sayback.records.nested import element_of
from sayback.records.schema import Field
from sayback.records.statements import Given, Learned, Statements, flag_meaning
from sayback.text.language import ENGLISH, Language
from sayback.text.sentences import split_prose
from sayback.text.terms import may_abbreviate, terms_of
from sayback.text.values import parse_value

_SUBJECTS = re.compile(r"(?i)(?:(?:product|item|business|display|full)[ _]?)?(?:name|title|label)")
_KINDS = re.compile(r"(?i)(?:\w+ )?(?:type|kind|sort|category)")
_PROSE = 20  # words; the scale of the length limits by which a value counts as prose
_LIST = re.compile(r"\n+")
_SHORT = 130  # words; up to this length a record is short, and the judge is asked about each fact
_PREMISE = 40  # words, after which a premise takes no further passage
_MOST_CANDIDATES = 200  # passages that are looked at for one word
_MOST_MEMBERS = 8  # facts of an element in one passage
ALIKE = 5  # terms that share this many first letters count as forms of one word
NAMELESS = "This"  # the subject's name in the statements of a record that has none


class Passage(NamedTuple):
    text: str
    facts: tuple[Fact, ...]
    terms: frozenset[str]
    is_prose: bool = False


class RecordIndex:
    """A record's facts, classified and indexed. `language` is the text's, and `given` holds the user's patterns."""

    def __init__(self, record: Record, language: Language, given: Given) -> None:
        facts = [fact for fact in record if fact.field != ACT and fact.value.strip()]
        self.unknown = [*record.unknown, *(replace(fact, value="") for fact in facts if is_filler(fact.value))]
        self.facts = list(dict.fromkeys(fact for fact in facts if not is_filler(fact.value)))
        self.language = language
        self.subject = _subject(self.facts)
        self.name = self.subject.value if self.subject else NAMELESS
        self.flags = _flags(self.facts)
        self.prose = {fact for fact in self.facts if _is_prose(fact.value)}
        schema = {fact.field: Field("flag") if fact in self.flags else Field(is_list=True) for fact in self.facts}
        spellings = {name.casefold(): name for name in schema}
        given = {spellings.get(name.casefold(), name): each for name, each in given.items()}
        subject = self.subject.field if self.subject else None
        self.statements = Statements(schema, Learned(language.code, subject), given=given)
        # Fields' names are mostly English whatever the texts are in, and the multilingual judge reads both.
        self._said = Statements(schema, Learned(ENGLISH.code, subject), given=given)
        self.record, self.is_flat = Record(tuple(self.facts)), record.nested is None
        # Records often have decimal points whatever the language, so only a comma between digits shows otherwise.
        has_comma = any(re.search("[0-9],[0-9]", fact.value) for fact in self.facts)
        self.decimal_mark = language.decimal_mark if has_comma else "."
        parsed = (
            (fact, parse_value(fact.value, language, self.decimal_mark))
            for fact in self.facts
            if fact != self.subject and fact not in self.prose
        )
        self.literals = {fact: value for fact, value in parsed if value}
        self.passages = list(self._passages())

    def statement(self, *facts: Fact) -> str:
        """The statement of one fact, or of several values of one field."""
        patterns, subject = self._said.patterns(facts[0]), facts[0].subject or self.name
        pattern = patterns[0] if facts[0].field in self._said.given else patterns[-1]
        return self._said.say(
            pattern, subject, [" ".join(_LIST.sub("; ", fact.value.strip()).split()) for fact in facts]
        )

    def terms(self, text: str) -> frozenset[str]:
        return frozenset(terms_of(text, self.language))

    def label(self, fact: Fact) -> frozenset[str]:
        """The terms of the fact's field name. Those of "WiFi" are "wi", "fi" and "wifi"."""
        words = field_words(fact.field).split()
        return self.terms(" ".join([*words, *map("".join, pairwise(words))]))

    def about(self, premise: str) -> str:
        """Prefix the premise with a sentence that names the subject, unless the premise names it already."""
        return f"This is about {self.name}. {premise}".strip() if self.subject and self.name not in premise else premise

    def has(self, term: str) -> bool:
        """Whether the record has this term, or one with the same prefix: "directed", for "director"."""
        return term in self.by_term or term[:ALIKE] in self._beginnings

    def abbreviates(self, word: str) -> bool:
        """Whether one of the record's values may be short for this word: "CA", for "California"."""
        return any(may_abbreviate(each, word) for each in self._abbreviations.get(word[0], ()))

    @cached_property
    def _beginnings(self) -> set[str]:
        return {term[:ALIKE] for term in self.by_term if len(term) >= ALIKE}

    @cached_property
    def _abbreviations(self) -> dict[str, set[str]]:
        """The values that look like abbreviations, by first letter. A flag's "NO" does not count."""
        found: dict[str, set[str]] = {}
        for fact in self.facts:
            if re.fullmatch("[A-Z]{2,3}", fact.value) and fact not in self.flags:
                found.setdefault(fact.value[0], set()).add(fact.value)
        return found

    @cached_property
    def wholes(self) -> list[Fact]:
        """The facts that are amounts or dates of the subject itself, and not of an element."""
        return [fact for fact in self.literals if not element_of(fact.path)]

    @cached_property
    def has_kind(self) -> bool:
        """Whether a field says what the subject is."""
        return any(_KINDS.fullmatch(field_words(fact.field)) for fact in self.facts if (fact.path or "").count("/") < 2)

    @cached_property
    def flag_names(self) -> dict[Fact, tuple[list[str], list[str]]]:
        """For each flag and null, the words of its key, and of any parent key needed to name it: "valet", "parking"."""
        names = {fact: _key_words(fact) for fact in (*self.unknown, *self.flags)}
        openings = Counter(own[0] for own in {tuple(own) for own, _ in names.values()} if own[1:])
        siblings = Counter(tuple(above) for _, above in names.values())
        mixed = {parent_of(fact) for fact in self.facts if fact not in names}
        fields: dict[tuple[str, ...], set[str]] = {}
        for fact, (own, _) in names.items():
            fields.setdefault(tuple(own), set()).add(fact.field)
        for fact, (own, above) in names.items():
            if own[1:] and openings[own[0]] > 1 and own[0] not in ("is", "has"):  # drop a prefix that keys share
                own = own[1:]
            is_choice = not own[1:] and siblings[tuple(above)] > 1 and parent_of(fact) not in mixed
            names[fact] = own, above if len(fields[tuple(names[fact][0])]) > 1 else above[-1:] if is_choice else []
        return names

    @cached_property
    def is_short(self) -> bool:
        return sum(len(each.text.split()) for each in self.passages) <= _SHORT

    @cached_property
    def by_term(self) -> dict[str, list[Passage]]:
        index: dict[str, list[Passage]] = {}
        for passage in self.passages:
            for term in passage.terms:
                index.setdefault(term, []).append(passage)
        for term in self.terms(self.name if self.subject else ""):
            index.setdefault(term, [])
        return index

    def is_single(self, fact: Fact) -> bool:
        """Whether the fact is its field's only value, so that a different value in a text would contradict it."""
        return self._counts[fact.subject, fact.field] == 1

    def is_member(self, fact: Fact) -> bool:
        """Whether other elements of the fact's array have its field too. Name/value pairs do not count as elements."""
        return self._counts[fact.subject, fact.field] > 1 and fact.field.endswith((fact.path or "").rpartition("/")[2])

    @cached_property
    def _counts(self) -> Counter[tuple[str | None, str]]:
        return Counter((fact.subject, fact.field) for fact in (*self.facts, *self.unknown))

    def premise(self, terms: frozenset[str]) -> list[Passage]:
        """Greedily choose a few passages that cover most of `terms`. A short record adds others, if there is room.

        Word overlap is no guide if the text is not in the record's language, so a text that is not in English gets all
        of a short record.
        """
        if self.is_short and self.language is not ENGLISH:
            return self.passages
        wanted = {term: self._weight(term) for term in sorted(terms) if self.by_term.get(term)}
        candidates = list(dict.fromkeys(each for term in wanted for each in self.by_term[term][:_MOST_CANDIDATES]))
        chosen, length = list[Passage](), 0
        while wanted and length < (_SHORT if self.is_short else _PREMISE):
            chosen.append(best := max(candidates, key=lambda each: _merit(each, wanted)))
            length += len(best.text.split())
            wanted = {term: weight for term, weight in wanted.items() if term not in best.terms}
        if self.is_short:
            for passage in self.passages:
                if passage not in chosen and length < _PREMISE:
                    chosen.append(passage)
                    length += len(passage.text.split())
        return chosen

    def _weight(self, term: str) -> float:
        return math.log(1 + len(self.passages) / len(self.by_term[term]))

    def _passages(self) -> Iterator[Passage]:
        groups: dict[object, list[Fact]] = {}
        for fact in self.facts:
            if fact in self.prose:
                for sentence in (each for line in fact.value.splitlines() for each in split_prose(line) if each):
                    yield Passage(sentence, (fact,), self.terms(sentence) | self.label(fact), is_prose=True)
            elif fact != self.subject:
                is_alone = fact.subject or (fact in self.flags and not self.is_member(fact))
                groups.setdefault(fact if is_alone else element_of(fact.path) or fact.field, []).append(fact)
        for facts in groups.values():
            for first in range(0, len(facts), _MOST_MEMBERS):
                part = facts[first : first + _MOST_MEMBERS]
                values = self.terms(" ".join(f"{fact.value} {fact.subject or ''}" for fact in part))
                yield Passage(self._together(part), tuple(part), values.union(*map(self.label, part)))

    def _together(self, facts: Sequence[Fact]) -> str:
        if len({fact.field for fact in facts}) == 1:
            return self.statement(*facts)
        members = ", ".join(map(self._member, facts))
        return f"{self.name} has an entry with {members}."

    def _member(self, fact: Fact) -> str:
        key = " ".join(_key_words(fact)[0])
        return f"{key} {fact.value}" if fact not in self.flags else key if self.flags[fact] else f"not {key}"


def parent_of(fact: Fact) -> str:
    return (fact.path or "").rpartition("/")[0]


def _key_words(fact: Fact) -> tuple[list[str], list[str]]:
    key = (fact.path or "").rpartition("/")[2]
    own = key if key and fact.field.endswith(key) else fact.field
    return field_words(own).split(), field_words(fact.field.removesuffix(own)).split()


def _merit(passage: Passage, wanted: dict[str, float]) -> float:
    return sum(weight for term, weight in wanted.items() if term in passage.terms) / (1 + len(passage.terms) / 40)


def _subject(facts: Iterable[Fact]) -> Fact | None:
    """The shallowest field that is called a name or a title."""
    own = [fact for fact in facts if not fact.subject and not element_of(fact.path)]
    counts = Counter(fact.field for fact in own)
    own = [fact for fact in own if counts[fact.field] == 1 and len(fact.value.split()) < _PROSE]
    named = [fact for fact in own if _SUBJECTS.fullmatch((fact.path or fact.field).rpartition("/")[2])]
    return min(named, key=lambda fact: (fact.path or "").count("/"), default=None)


def _flags(facts: Iterable[Fact]) -> dict[Fact, bool]:
    """The truth value of each flag. A field that lists both yes and no, as options to choose from, is not a flag."""
    found = {fact: meaning for fact in facts if (meaning := flag_meaning(fact)) is not None}
    meanings = {(fact.field, fact.path, meaning) for fact, meaning in found.items()}
    return {fact: meaning for fact, meaning in found.items() if (fact.field, fact.path, not meaning) not in meanings}


def _is_prose(value: str) -> bool:
    words = value.split()
    return (
        len(words) >= _PROSE / 2 and 4 * sum(word.casefold() in ENGLISH.function_words for word in words) > len(words)
    ) or (len(words) >= 2 * _PROSE and bool(re.search(r"\w[.!?] ", value)))
