"""The exact check of values: where a text mentions its record's values, and which of its numbers match none."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from sayback.checking.problems import Problem
from sayback.checking.verdict import Evidence, ReadBack
from sayback.records import ACT, Fact, Record
from sayback.records.fields import field_words
from sayback.records.statements import Statements
from sayback.text.dates import Date
from sayback.text.entities import find_entities
from sayback.text.language import Language
from sayback.text.numbers import decimal_mark_of
from sayback.text.phrases import Phrases, is_mention
from sayback.text.units import is_same_unit, kinds_of, spellings
from sayback.text.values import (
    FoundValue,
    Measure,
    Value,
    ValueIndex,
    ambiguity,
    blank,
    find_values,
    parse_value,
    states,
)
from sayback.text.words import DIGITS, MARK, Span, Word, keys_of, split_words


class Mention(NamedTuple):
    start: int
    end: int
    value: str  # as the record spells it
    facts: tuple[Fact, ...]  # the facts with this value; empty for an entity that is only a triple's subject
    is_wrong: bool = False  # the text has another value in its place


class Mentions(NamedTuple):
    found: list[Mention]  # in order, and none overlap
    problems: list[Problem]
    needed: set[Fact]  # names, numbers and dates, which no paraphrase can state


def find_mentions(
    text: str, words: Sequence[Word], record: Record, statements: Statements, read: ReadBack, *, strict: bool
) -> Mentions:
    """Find the mentions of the record's values, and a problem for each number or date that the record lacks.

    `read`, the reader's findings, decides which fact an ambiguous or wrong value belongs to. With `strict`, a text may
    not add a unit to a triple's amount that has none.
    """
    facts = [f for f in record if f.value and f.field != ACT and statements.field(f.field).kind != "flag"]
    literals = {
        fact: parsed
        for fact in facts
        if fact.field != statements.learned.subject
        if (parsed := parse_value(fact.value, statements.language, statements.field(fact.field).decimal_mark))
    }
    worded = [fact for fact in facts if fact not in literals]
    if record.has_subjects:
        names, needed = find_entity_mentions(text, words, record, literals), set(literals)
    else:
        names = find_names(text, words, worded, statements)
        others = [fact.value.casefold() for fact in facts]
        needed = set(literals) | {
            fact
            for fact in worded
            if _is_name(fact, statements) and sum(fact.value.casefold() in other for other in others) == 1
        }
    amounts, problems = _amounts(
        blank(text, [name[:2] for name in names]), text, words, record, literals, statements, read, strict
    )
    return Mentions([_narrowed(mention, read) for mention in sorted(names + amounts)], problems, needed)


def _is_name(fact: Fact, statements: Statements) -> bool:
    field = statements.field(fact.field)
    is_subject = fact.field == statements.learned.subject
    return is_subject or field.kind == "number" or (field.kind == "open" and not fact.value[0].islower())


def find_entity_mentions(text: str, words: Sequence[Word], record: Record, literals: Collection[Fact]) -> list[Mention]:
    """Find the subjects and values of triples, except the values of `literals`, which are amounts and dates."""
    numbers = {fact.value for fact in literals} - {fact.subject for fact in record}
    return [
        Mention(words[first].start, words[last - 1].end, entity, tuple(fact for fact in record if fact.value == entity))
        for (first, last), entity in find_entities(
            text, words, (each for each in record.strings() if each not in numbers)
        )
    ]


def find_names(text: str, words: Sequence[Word], facts: Sequence[Fact], statements: Statements) -> list[Mention]:
    """Find the facts' values verbatim or, failing that, without their article or in another inflection."""
    language, found = statements.language, list[tuple[Span, tuple[Fact, ...]]]()
    for span, own in _phrases([(keys_of(fact.value), fact) for fact in facts]).find([word.key for word in words]):
        if is_mention(words, span, own[0].value):
            found.append((span, own))
    # If a name occurs exactly, drop its lower-case matches: "it" is then no mention of a film called "It".
    exact = {own for span, own in found if span.spelling(text, words) == own[0].value and _is_name(own[0], statements)}
    found = [
        (span, own)
        for span, own in found
        if own not in exact or words[span.first].is_capitalised or span.spelling(text, words) == own[0].value
    ]
    spelled = {fact for _, own in found for fact in own}
    if rest := [fact for fact in facts if fact not in spelled and statements.field(fact.field).kind != "number"]:
        taken = {index for span, _ in found for index in range(*span)}
        found += [each for each in _inflected(words, rest, statements, language) if taken.isdisjoint(range(*each[0]))]
    return [
        Mention(words[first].start, words[last - 1].end, own[0].value, own)
        for (first, last), own in sorted(found, key=lambda each: each[0])
    ]


def _inflected(
    words: Sequence[Word], facts: Sequence[Fact], statements: Statements, language: Language
) -> Iterator[tuple[Span, tuple[Fact, ...]]]:
    def terms(value: str) -> tuple[str, ...]:
        keys = [word.key for word in split_words(value) if word.shape != MARK or word.key not in "-'"]
        return tuple(keys[1:] if len(keys) > 1 and keys[0] in language.articles else keys)

    places = [index for index, word in enumerate(words) if word.shape != MARK or word.key not in "-'"]
    table = _phrases([(tuple(map(language.stem, terms(fact.value))), fact) for fact in facts])
    for (first, last), own in table.find([language.stem(words[index].key) for index in places]):
        span = Span(places[first], places[last - 1] + 1)
        is_exact = terms(own[0].value) == tuple(words[index].key for index in places[first:last])
        if is_mention(words, span, own[0].value) and (
            is_exact or language.inflects_names or not _is_name(own[0], statements)
        ):
            yield span, own


def _phrases(entries: Sequence[tuple[tuple[str, ...], Fact]]) -> Phrases[tuple[Fact, ...]]:
    table: dict[tuple[str, ...], tuple[Fact, ...]] = {}
    for keys, fact in entries:
        table[keys] = (*table.get(keys, ()), fact)
    return Phrases(table)


def _amounts(
    blanked: str,
    text: str,
    words: Sequence[Word],
    record: Record,
    literals: dict[Fact, Value],
    statements: Statements,
    read: ReadBack,
    strict: bool,
) -> tuple[list[Mention], list[Problem]]:
    """Match the text's amounts and dates with the record's `literals`. `blanked` is the text without its names."""
    language = statements.language
    units = {value.unit for value in literals.values() if isinstance(value, Measure) and value.unit}
    marks = (statements.field(fact.field).decimal_mark for fact in literals)
    mark = decimal_mark_of(blanked, language, (fact.value for fact in literals), min(marks, default="."))
    values = find_values(blanked, language, units, mark)
    mentions, strays, index = [], [], ValueIndex(literals, language)
    for found in values:
        near = index.candidates(found.value)
        if own := tuple(
            f for f in near if states(found.value, literals[f], language, implied_units(f, statements, strict))
        ):
            if isinstance(found.value, Date):  # a date also states its year
                own += tuple(fact for fact in literals if fact.value == found.value.readings[0][:4])
            has_unit = not isinstance(wanted := literals[own[0]], Measure) or wanted.unit
            mentions.append(Mention(*(found.span if has_unit else found.amount_span), own[0].value, own))
        else:
            strays.append(found)
    covered = blank(blanked, [found.span for found in values])
    digits = [word for word in words if word.shape == DIGITS and covered[word.start] != "\0"]  # as in "A380"
    if not (strays or digits):
        return mentions, []
    known = _known_digits(record, literals, statements)
    problems = [Problem.at("unsupported", text, word.start, word.end) for word in digits if word.key not in known]
    stated = {fact for mention in mentions for fact in mention.facts}
    absent = {fact: value for fact, value in literals.items() if fact not in stated}
    by_place: dict[int, list[Problem | Evidence]] = {}
    findings: list[Problem | Evidence] = [*(p for p in read.problems if p.kind in ("wrong", "added")), *read.evidence]
    for each in findings:
        for at in range(each.start or 0, each.end or 0):
            by_place.setdefault(at, []).append(each)
    for found in strays:
        if not _is_harmless(found, text, known):
            read_here = [each for at in range(*found.span) for each in by_place.get(at, ())]
            problems.append(problem := _stray(found, text, absent, read_here, language))
            if problem.kind == "wrong" and problem.fact in absent:
                del absent[problem.fact]
                mentions.append(Mention(*found.span, problem.fact.value, (problem.fact,), is_wrong=True))
    return mentions, problems


def implied_units(fact: Fact, statements: Statements, strict: bool) -> Sequence[str]:
    """The units that a text may add to an amount without one: those of the pairs, or the one in the field's name.

    An empty result allows any unit. With `strict`, a triple that has neither kind of unit allows none.
    """
    if usual := statements.field(fact.field).usual_units:
        return usual
    last = field_words(fact.field).casefold().split()[-1].strip("()")
    is_unit = last in spellings(statements.language) and " " in field_words(fact.field)
    return [last] if is_unit else [""] if strict and fact.subject else []


def _known_digits(record: Record, literals: dict[Fact, Value], statements: Statements) -> set[str]:
    """The digit runs in the record's names, dates and statements, which a text may use alone: "the 2001 model"."""
    strings = [fact.value for fact in record if not isinstance(literals.get(fact), Measure)]
    strings += [each for fact in record for each in (fact.subject or "", *statements.patterns(fact))]
    return {digits for string in strings for run in re.findall("[0-9]+", string) for digits in (run, run.lstrip("0"))}


def _is_harmless(found: FoundValue, text: str, known: set[str]) -> bool:
    value = found.value
    if not isinstance(value, Measure) or value.bound:
        return False
    is_pronoun = value == Measure(value.amount) and value.amount == 1 and not text[found.span[0]].isdigit()
    numbers = re.findall("[0-9]+", text[slice(*found.span)]) or [str(value.amount)]
    return is_pronoun or known.issuperset(numbers)


def _stray(
    found: FoundValue, text: str, absent: dict[Fact, Value], read: list[Problem | Evidence], language: Language
) -> Problem:
    """The problem for a value that the record lacks: `wrong` if it replaces one of the `absent` values."""
    there, fields = [each for each in read if isinstance(each, Problem)], {each.field for each in read}
    alike = (fact for fact, wanted in absent.items() if are_alike(found.value, wanted, language))
    if fact := next(chain((fact for fact in absent if fact.field in fields) if fields else (), alike), None):
        return Problem.at("wrong", text, *found.span, fact, ambiguity(found.value, absent[fact]))
    return there[0] if there else Problem.at("unsupported", text, *found.span)


def are_alike(found: Value, wanted: Value, language: Language) -> bool:
    """Whether `found` could be a wrong value for `wanted`: both are dates, or amounts with comparable units."""
    if isinstance(found, Date) or isinstance(wanted, Date):
        return type(found) is type(wanted)
    same_kind = kinds_of(found.unit, language) & kinds_of(wanted.unit, language)
    return bool(same_kind) or not wanted.unit or is_same_unit(found.unit, wanted.unit, language)


def _narrowed(mention: Mention, read: ReadBack) -> Mention:
    """If several facts have the mention's value, keep only those that the reader finds at this span, if any."""
    if len(mention.facts) < 2 or mention.facts[0].subject:
        return mention
    here = {each.fact for each in read.evidence if each.start < mention.end and mention.start < each.end}
    return mention._replace(facts=tuple(fact for fact in mention.facts if fact in here) or mention.facts)
