"""Statements: for each fact, a plain sentence that says it and nothing else.

    start[Penny Bridge]   ->   "{name} starts at {value}."   ->   "Wren Hollow starts at Penny Bridge."

A sentence that is a statement needs no check, so statements are the fallback text when no writer's text passes. The
template in the middle is a *pattern*. A fact's patterns come from the user's config, else from the training texts, else
from its field's name.
"""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from sayback.errors import SaybackError, excerpt
from sayback.records.agreement import Agreement
from sayback.records.clauses import find_joined, joined_text
from sayback.records.named_patterns import (
    ALONE,
    IS_A,
    NAME,
    VALUE,
    has_foreign_words,
    labelled,
    names_a_type,
    needs_no_label,
    patterns_from_name,
)
from sayback.records.record import ACT, Fact, Record
from sayback.records.schema import NEW_FIELD, Field, Schema, fold, truth
from sayback.records.templates import Style, splice
from sayback.text import english
from sayback.text.labels import is_english
from sayback.text.language import ENGLISH, Language, language_of
from sayback.text.noun_phrases import is_countable
from sayback.text.numbers import NUMERAL
from sayback.text.units import CURRENCY_SIGNS

Group = tuple[Fact, ...]  # the facts that one statement says: a field's values, or one triple
Given = Mapping[str, str | Mapping[str, str]]  # for a field, the user's pattern, or one for each value

_INTRODUCTION = f"{NAME}."  # opens a text in which no statement names the subject
_General = tuple[str, str, str | None]  # a fact's field, value and subject
_CACHED = 1 << 12
_SLOT = re.compile(r"(\{name\}|\{value\})")
_BARE = re.compile(NUMERAL)
_INVARIANT = re.compile(rf"\b((?:{'|'.join(english.WORDS['invariants'])})(?: of \S+)?) is (?=\{{value\}})")


@dataclass(frozen=True)
class Learned:
    """What training found out about how texts state facts. It is plain JSON."""

    language: str = "en"
    subject: str | None = None  # the field that names what a record is about
    kinds: list[str] = field(default_factory=list)  # patterns for what every subject is: "{name} is a walk."
    by_field: dict[str, list[str]] = field(default_factory=dict)  # patterns for any value, the best first
    by_value: dict[str, dict[str, list[str]]] = field(default_factory=dict)  # patterns by field and value
    conversational: list[str] = field(default_factory=list)  # dialogue acts whose texts ask, hedge and give opinions
    is_vetted: bool = False  # whether a judge has passed the patterns


class Stated(NamedTuple):
    """The character span at which a text has a group's statement verbatim."""

    group: Group
    start: int
    end: int


@dataclass(frozen=True, eq=False)
class Statements:
    """Makes the statements of facts, and finds them in texts. `given` holds the patterns from the user's config.

    A model's plain texts are neutral, like its others, until it applies `agreement`. Without one they are final.
    """

    schema: Schema
    learned: Learned = field(default_factory=Learned)
    style: Style = field(default_factory=Style)
    given: Given = field(default_factory=dict)
    has_model: bool = field(default=True, kw_only=True)

    @cached_property
    def language(self) -> Language:
        return language_of(self.learned.language)

    def field(self, name: str) -> Field:
        """The schema's field of this name, or `NEW_FIELD` if it has none."""
        return self.schema.get(name) or NEW_FIELD

    def subject_of(self, record: Record) -> Fact | None:
        """The fact that names what the record is about, if it has one."""
        return next((fact for fact in record if fact.field == self.learned.subject), None)

    def agreement(self, facts: Sequence[Fact] | Record) -> Agreement:
        """English agreement with a record's values. It changes nothing in other languages, or for triples."""
        if self.language is not ENGLISH or any(fact.subject for fact in facts):
            return Agreement((), None)
        subject = next((fact for fact in facts if fact.field == self.learned.subject), None)
        return Agreement(facts, subject, self.learned.kinds[0].rpartition(" ")[2][:-1] if self.learned.kinds else "")

    def is_conversational(self, record: Record) -> bool:
        """Whether the record has a dialogue act whose texts ask, hedge and give opinions."""
        return any(fact.field == ACT and fact.value in self.learned.conversational for fact in record)

    def is_unlisted(self, fact: Fact) -> bool:
        """Whether the field is not in the schema, and the user's table of statements for it lacks this value.

        Such a value is not for publishing.
        """
        has_table = fact.field not in self.schema and isinstance(self.given.get(fact.field), Mapping)
        return has_table and not self._own_patterns(fact)

    def groups(self, facts: Sequence[Fact] | Record) -> list[Group]:
        """Group the facts by statement, in the fields' usual order.

        The subject, a dialogue act and a question about a field have no statement, and are left out.
        """
        groups: dict[object, list[Fact]] = {}
        for fact in facts:
            if fact.value and fact.field not in (ACT, self.learned.subject):
                is_alone = fact.subject is not None or self._own_patterns(fact)
                groups.setdefault(fact if is_alone else fact.field, []).append(fact)
        found = list(map(tuple, groups.values()))
        return sorted(
            found, key=lambda group: 0 if group[0].subject else self._order.get(group[0].field, len(self._order))
        )

    def patterns(self, fact: Fact) -> list[str]:
        """The fact's patterns, best first."""
        return self._patterns(self._general(fact))

    def own_pattern(self, fact: Fact) -> str | None:
        """The fact's best pattern, unless that says no more than its field's name and its value do."""
        return None if (best := self.patterns(fact)[0]) in self._from_name(fact) else best

    def _from_name(self, fact: Fact) -> tuple[str, ...]:
        meaning = truth(fact.value) if self.field(fact.field).kind == "flag" else None
        return patterns_from_name(fact.field, meaning, self.language, bool(fact.subject))

    def _general(self, fact: Fact) -> _General:
        """A cache key for the fact's patterns: the fact without the details that they do not depend on."""
        about = self.field(fact.field)
        if not about.is_copied or fact.field in self.given:
            return fact.field, fact.value, fact.subject and NAME
        return fact.field, "0" if about.implied_units and _BARE.fullmatch(fact.value) else "", fact.subject and NAME

    @cached_property
    def _patterns(self) -> Callable[[_General], list[str]]:
        return lru_cache(_CACHED)(lambda general: self._find_patterns(Fact(*general)))

    def _find_patterns(self, fact: Fact) -> list[str]:
        given, named = self.given.get(fact.field), self._from_name(fact)
        if isinstance(given, str):
            return [given]
        if len(units := self.field(fact.field).implied_units) == 1 and units[0] and _BARE.fullmatch(fact.value):
            is_leading = units[0] in CURRENCY_SIGNS and self.language is ENGLISH
            amount = f"{units[0]}{VALUE}" if is_leading else f"{VALUE} {units[0]}"
            named = tuple(pattern.replace(VALUE, amount) for pattern in named)
        if fact.subject:
            return [*self._own_patterns(fact), *named]
        return [*self._own_patterns(fact), *self.learned.by_field.get(fact.field, ()), *named]

    def say(self, pattern: str, name: str, values: Sequence[str] = ()) -> str:
        """Fill a pattern: `{name}` with the subject's `name`, and `{value}` with `values` joined as a list."""
        return self._say(pattern, name, tuple(values))

    @cached_property
    def _say(self) -> Callable[[str, str, tuple[str, ...]], str]:
        @lru_cache(_CACHED)
        def say(pattern: str, name: str, values: tuple[str, ...]) -> str:
            pattern = _INVARIANT.sub(r"\1 are ", pattern) if values[1:] else pattern
            parts, listed = _SLOT.split(pattern), self._lists.join(list(values))
            return splice(parts[::2], [name if slot == NAME else listed for slot in parts[1::2]], self._lists)

        return say

    def listed(self, values: list[str]) -> str:
        """Join the values as a list: "red, green and blue"."""
        return self._lists.join(values)

    def plain(self, record: Record) -> str:
        """Write a text that consists of the record's statements, and names its subject once.

        It leaves out the facts that are `unsayable`.
        """
        subject = self.subject_of(record)
        chosen = [(group, pattern) for group in self.groups(record) if (pattern := self._for_group(group, subject))]
        if record.has_subjects:
            said = {group[0]: self.say(pattern, group[0].subject or "", [group[0].value]) for group, pattern in chosen}
            fixed = {fact: sentence for fact, sentence in said.items() if self._is_fixed(fact)}
            return " ".join(fixed.values()) if fixed == said else joined_text(Record(tuple(said)), fixed)
        opening = next((each for each in chosen if subject and NAME in each[1]), None)
        if opening:
            chosen.remove(opening)
        elif subject:
            opening = (), _INTRODUCTION
        later = [(group, self._later_form(pattern, group[0], bool(subject))) for group, pattern in chosen]
        name = subject.value if subject else ""
        sentences = [opening, *later] if opening else later
        text = " ".join(self._sentence(pattern, name, group) for group, pattern in sentences)
        return text if self.has_model else self.agreement(record).agreed(text).text

    def unsayable(self, record: Record) -> list[Fact]:
        """The facts that have no statement but one with English words, if the text's language is another."""
        subject = self.subject_of(record)
        return [fact for group in self.groups(record) if not self._for_group(group, subject) for fact in group]

    def _sentence(self, pattern: str, name: str, group: Group) -> str:
        sentence = self.say(pattern, name, [fact.value for fact in group])
        return sentence[:1].upper() + sentence[1:] if pattern == ALONE and "@" not in sentence else sentence

    def introduction(self, record: Record, named: Container[object]) -> str:
        """What must precede a sentence for it to stand alone: its subject, unless that field is among the `named`."""
        subject = self.subject_of(record)
        return f"{self.plain(Record((subject,)))} " if subject and subject.field not in named else ""

    def find(self, record: Record, text: str) -> list[Stated]:
        """Find the record's statements that are whole sentences of the text, each once, in the text's order."""
        subject, found = self.subject_of(record), list[Stated]()
        name = subject.value if subject else ""
        if record.has_subjects:
            found += map(Stated._make, find_joined(record, text, set(filter(self._is_fixed, record))))
        joined = {fact for stated in found for fact in stated.group}
        options = [
            (group, self._forms(self._general(group[0]), bool(subject), self._for_values(group, subject)))
            for group in self.groups(record)
            if group[0] not in joined
        ]
        introduction: tuple[Group, list[tuple[tuple[str, ...], str]]] = (), [((), _INTRODUCTION)]
        agreement = self.agreement(record)
        for group, patterns in [*options, *([introduction] if subject else [])]:
            for pattern in [p for words, p in patterns if agreement.is_plural or all(map(text.__contains__, words))]:
                neutral = self._sentence(pattern, (group and group[0].subject) or name, group)
                forms = dict.fromkeys([neutral, agreement.agreed(neutral).text])
                spans = (span for sentence in forms if sentence in text for span in _as_sentence(sentence, text))
                if free := [span for span in spans if all(span[1] <= s.start or s.end <= span[0] for s in found)]:
                    found.append(Stated(group, *free[0]))
                    break
        return sorted(found, key=lambda stated: stated.start)

    def referring_back(self, text: str, record: Record) -> str:
        """Adapt a text to follow one that has named the subject: drop its introduction, and open with a pronoun."""
        subject = self.subject_of(record)
        if not subject or NAME in text:
            return text
        text = text.removeprefix(f"{self.say(_INTRODUCTION, subject.value)} ")
        if self.language is not ENGLISH:
            return text
        pattern = text.replace(subject.value, NAME, 1)
        shorter = opening_pronoun(pattern)
        return text if NAME in shorter else shorter

    def _is_fixed(self, fact: Fact) -> bool:
        """Whether a triple's pattern is written as it is. Any other triple is a clause, and is joined to others."""
        return self.language is not ENGLISH or not (fact.subject and fact.value) or bool(self.own_pattern(fact))

    def _for_group(self, group: Group, subject: Fact | None) -> str | None:
        """The pattern to write, or None if the group is `unsayable`."""
        pattern, fact = self._to_write(group[0]), group[0]
        if self._is_foreign(pattern if subject or fact.subject else self._later_form(pattern, fact, False), fact):
            return self._for_values(group, subject)
        return (pattern in self._from_name(fact) and self._for_values(group, subject)) or pattern

    def _for_values(self, group: Group, subject: Fact | None) -> str | None:
        """A pattern that is better than the one from the field's name, but holds only for some values."""
        fact = group[0]
        if self.language is ENGLISH:
            is_type = not (group[1:] or fact.subject) and names_a_type(fact.field)
            return IS_A if is_type and is_countable(fact.value, subject.value if subject else "") else None
        is_evident = all(needs_no_label(each, self.language) for each in group)
        return ALONE if is_evident and self._is_foreign(labelled(fact.field), fact) else None

    def _is_foreign(self, pattern: str, fact: Fact) -> bool:
        """Whether the pattern is made from the field's name, and has English words that the text may not have."""
        if not self._bars_english or pattern in self._chosen_patterns(fact):
            return False
        is_flag = self.field(fact.field).kind == "flag"
        return pattern == self._from_name(fact)[-1] or has_foreign_words(pattern, fact, is_flag, self.language)

    def _chosen_patterns(self, fact: Fact) -> list[object]:
        return [self.given.get(fact.field), *self._own_patterns(fact), *self.learned.by_field.get(fact.field, ())]

    @cached_property
    def _bars_english(self) -> bool:
        """Training finds no language in terse English texts either, so there its statements must show another."""
        if self.language.code or not self.has_model:
            return self.language is not ENGLISH
        learned = [_SLOT.sub("", each) for patterns in self.learned.by_field.values() for each in patterns]
        return 2 * sum(is_english(each, self.language) for each in learned) < len(learned)

    def _to_write(self, fact: Fact) -> str:
        """The user's pattern, or else the best one that has no foreign words and fits a noun of any gender."""
        patterns, language = self.patterns(fact), self.language
        if not language.agreeing or fact.field in self.given:
            return patterns[0]

        def agrees(pattern: str) -> bool:
            before_slots = re.findall(r"(\w+) \{", pattern.casefold())
            words = re.findall(r"\w+", pattern.casefold())
            return not (language.articles.isdisjoint(before_slots) and language.agreeing.isdisjoint(words))

        return min(patterns, key=lambda pattern: (self._is_foreign(pattern, fact), agrees(pattern)))

    def _own_patterns(self, fact: Fact) -> list[str]:
        """The patterns that are specific to the fact's value."""
        if isinstance(given := self.given.get(fact.field), Mapping):
            meaning = truth(fact.value)
            same = (
                key for key in given if fold(key) == fold(fact.value) or (meaning is not None and truth(key) is meaning)
            )
            if (key := next(same, None)) is not None:
                return [given[key]]
        return self.learned.by_value.get(fact.field, {}).get(fact.value, [])

    @cached_property
    def _forms(self) -> Callable[[_General, bool, str | None], list[tuple[tuple[str, ...], str]]]:
        """A cached function from a fact to its patterns, in their forms for a first sentence and for a later one.

        Each pattern is paired with words that a text must contain to match it, as a quick filter.
        """

        @lru_cache(_CACHED)
        def forms(general: _General, has_name: bool, further: str | None) -> list[tuple[tuple[str, ...], str]]:
            fact, patterns = Fact(*general), [*self._patterns(general), *filter(None, [further])]
            later = [] if fact.subject else [self._later_form(pattern, fact, has_name) for pattern in patterns]
            return [(_sure_words(each), each) for each in (patterns + later if has_name or fact.subject else later)]

        return forms

    def _later_form(self, pattern: str, fact: Fact, has_name: bool) -> str:
        if self.language is ENGLISH:
            return _with_pronoun(pattern)
        return pattern if has_name or NAME not in pattern else labelled(fact.field)

    @cached_property
    def _order(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.schema)}

    @cached_property
    def _lists(self) -> Style:
        """The style for filling patterns. Lists use the language's conjunction, as commas alone make no sentence."""
        return replace(Style.of(self.language), counted=self.style.counted, lacks_capitals=self.style.lacks_capitals)


def read_given(fields: Mapping[str, Any]) -> dict[str, str | Mapping[str, str]]:
    """Read the statements in a config's `[fields]`. The error for an invalid one names its field."""
    given = {}
    for name, settings in fields.items():
        if not isinstance(settings, Mapping):
            raise SaybackError(
                f"'fields.{name}' is not a table of settings", f"Put its settings under [fields.{name}]."
            )
        if (statement := settings.get("statement")) is None:
            continue
        patterns = list(statement.values()) if isinstance(statement, Mapping) else [statement]
        is_whole = all(
            isinstance(each, str) and each.strip() and not re.search(r"[{}]", _SLOT.sub("", each)) for each in patterns
        )
        if not (patterns and is_whole and (isinstance(statement, Mapping) or VALUE in statement)):
            remedy = 'Give a sentence such as "{name} starts at {value}.", or a table with a sentence for each value.'
            raise SaybackError(f"[fields.{name}] statement is {excerpt(statement)}", remedy)
        given[name] = statement
    return given


def opening_pronoun(pattern: str) -> str:
    """Replace `{name}` at the start of an English pattern with "It" or "Its"."""
    pattern = re.sub(r"^The ([^{}.]+) of \{name\} (?=is |are )", r"Its \1 ", pattern)
    pattern = re.sub(r"^(?:[Tt]he )?\{name\}'s\b", "Its", pattern)
    return re.sub(r"^(?:[Tt]he )?\{name\}(?= (?:can|[a-z]+s)\b)", "It", pattern)


@lru_cache(_CACHED)
def _with_pronoun(pattern: str) -> str:
    pattern = re.sub(r"\b([Tt])he \{name\} (?=[a-z])", r"\1his ", opening_pronoun(pattern))
    return pattern.replace(f" the {NAME}", " it").replace(NAME, "It" if pattern.startswith(NAME) else "it")


def _sure_words(pattern: str) -> tuple[str, ...]:
    """The words of a pattern that survive filling, which may change an article or a noun's ending, or drop a word."""
    words = re.findall(
        r"[^\W\d_]+", re.sub(r"(?:\S+ )?\{value\}(?: \S+){,2}|\b[Tt]he \{|\{?(?:name|value)\}", " ", pattern)
    )
    return tuple(sorted((word for word in words if len(word) > 2), key=len, reverse=True))


def _as_sentence(sentence: str, text: str) -> Iterator[tuple[int, int]]:
    start = text.find(sentence)
    while start >= 0:
        end, before = start + len(sentence), text[max(0, start - 8) : start]
        opens = not start or (before[-1].isspace() and before.rstrip()[-1:] in ".!?")
        if opens and not text[end : end + 1].strip():
            yield start, end
        start = text.find(sentence, start + 1)
