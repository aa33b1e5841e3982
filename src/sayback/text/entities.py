"""Finding known entities in a text, by their exact spelling or by a shortened form."""

import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from sayback.text.dates import find_dates
from sayback.text.language import ENGLISH
from sayback.text.names import is_title_case
from sayback.text.numbers import Quantity, find_quantities, parse_quantity
from sayback.text.phrases import Phrases
from sayback.text.units import is_same_unit
from sayback.text.words import DIGITS, MARK, UPPER, Span, Word, keys_of, normalised, split_words

EXACT, SAME, SHORTENED = range(3)  # closeness of a match: the same words, equal once normalised, or a short form

_BRACKETS = re.compile(r" ?\([^()]*\)$")


class Hit(NamedTuple):
    span: Span
    entities: dict[str, int]  # the candidate entities, each with the closeness of its match


class EntityMention(NamedTuple):
    span: Span
    entity: str


class Entities:
    """An index of entities by their spellings, short forms and initials, and by the date or amount that they denote."""

    def __init__(self, entities: Iterable[str]) -> None:
        tables: list[dict[tuple[str, ...], dict[str, int]]] = [{}, {}, {}]  # of words, of terms, and of initials
        self._literals: dict[Hashable, dict[str, str]] = {}  # from a date or an amount to entities and their units
        for entity in entities:
            literal, spellings = _spellings(entity)
            if literal:
                self._literals.setdefault(literal[0], {})[entity] = literal[1]
            for table, keys, closeness in spellings:
                tables[table].setdefault(keys, {}).setdefault(entity, closeness)
        self._exact, self._loose, self._initials = map(Phrases, tables)

    def find(self, text: str, words: Sequence[Word]) -> list[Hit]:
        """Each span that may mention an entity, in the text's order. Of overlapping spans, the longest wins."""
        terms, spans = _terms(words)
        inside = {index for first, last in spans for index in range(first + 1, last)}  # as "5" is in "1.5"
        hits = [hit for hit in self._exact.find([word.key for word in words]) if inside.isdisjoint(hit[0])]
        for phrases in (self._loose, self._initials):
            for (first, last), entities in phrases.find(terms):
                span = Span(spans[first].first, spans[last - 1].last)
                if phrases is self._loose or all(
                    w.shape in (UPPER, MARK) or len(w.key) == 1 for w in words[slice(*span)]
                ):
                    hits.append((span, entities))
        for span, key, unit in literals(text, words):
            units, after = self._literals.get(key, {}), [unit, *(word.key for word in words[span.last :][:2])]
            stated = (entity for entity, own in units.items() if not (own and unit) or is_same_unit(own, unit, ENGLISH))
            hits.append((span, {entity: SAME for entity in stated if _has_unit(entity, after)}))
            if words[span.first].shape == MARK and words[span.first].key in "-−":  # "-6" does not state 6
                hits = [hit for hit in hits if hit[0][0] != span.first + 1 or hit[0][1] > span.last]
        merged: dict[Span, dict[str, int]] = {}
        for span, entities in hits:
            if entities:
                merged[span] = entities | merged.get(span, {})
        taken: set[int] = set()
        kept = []
        for span in sorted(merged, key=lambda span: span.first - span.last):
            if taken.isdisjoint(range(*span)):
                taken.update(range(*span))
                kept.append(Hit(span, merged[span]))
        return sorted(kept, key=lambda hit: hit.span)


def literals(text: str, words: Sequence[Word]) -> Iterator[tuple[Span, Hashable, str]]:
    """Each date (in ISO form) and each amount in a text that has digits, as (word span, value, unit)."""
    firsts = {word.start: index for index, word in enumerate(words)}
    lasts = {word.end: index + 1 for index, word in enumerate(words)}
    if any(word.shape == DIGITS for word in words):
        found: list[tuple[int, int, Hashable, str]] = [(*span, date.readings[0], "") for span, date in find_dates(text)]
        found += [(*each.span, *each.quantity) for each in find_quantities(text)]
        for start, end, key, unit in found:
            if start in firsts and end in lasts:
                yield Span(firsts[start], lasts[end]), key, unit


def _has_unit(entity: str, after: Sequence[str]) -> bool:
    """Whether the words `after` an amount give the entity's bracketed unit, if any, in full or abbreviated."""
    if not (found := _BRACKETS.search(entity)):
        return True
    unit = "".join(keys_of(found[0])[1:-1])
    return any(key.isalpha() and re.match(".*".join(key) if len(key) < 4 else key[:3], unit) for key in after)


def literal_of(entity: str) -> tuple[Hashable, str] | None:
    """The (ISO date, "") or the (amount, unit) that an entity denotes, or None if it is neither."""
    if date := next((date for span, date in find_dates(entity) if span == (0, len(entity))), None):
        return date.readings[0], ""
    quantity: Quantity | None = parse_quantity(_BRACKETS.sub("", entity)) if re.search(r"\d", entity) else None
    return quantity and (quantity.amount, quantity.unit)


@lru_cache(maxsize=1 << 14)
def _spellings(entity: str) -> tuple[tuple[Hashable, str] | None, list[tuple[int, tuple[str, ...], int]]]:
    spellings = [(0, keys_of(entity), EXACT)]
    if literal := literal_of(entity):
        return literal, spellings
    bare = _BRACKETS.sub("", entity)
    words = bare.split()
    shorter = [bare, bare.partition(", ")[0]]
    if len(words) == 2 and words[0].istitle() and words[1].islower():  # "Spanish language"
        shorter.append(words[0])
    for spelling in (entity, *shorter):
        if terms := tuple(_terms(split_words(spelling))[0]):
            spellings.append((1, terms, SAME if spelling is entity else SHORTENED))
    if is_title_case(words):
        initials = tuple(_bare(word[0].casefold()) for word in words)
        spellings += [(2, initials, SHORTENED), (2, ("".join(initials),), SHORTENED)]
    return None, spellings


def _terms(words: Sequence[Word]) -> tuple[list[str], list[Span]]:
    """The words without accents or punctuation, and the span of each. A number such as 1.5 is one term."""
    terms: list[str] = []
    spans: list[Span] = []
    for index, word in enumerate(words):
        before = words[max(0, index - 2) : index]
        goes_on = len(before) == 2 and before[0].shape == word.shape == DIGITS and before[1].key in ".,"
        if goes_on and before[0].end + 1 == word.start:
            terms[-1] += before[1].key + word.key
            spans[-1] = Span(spans[-1].first, index + 1)
        elif word.shape != MARK or word.key in "+#":
            terms.append(_bare(word.key))
            spans.append(Span(index, index + 1))
    return terms, spans


def _bare(key: str) -> str:
    return key if key.isascii() else "".join(c for c in normalised(key, "NFD") if not "\u0300" <= c <= "\u036f")


def find_entities(text: str, words: Sequence[Word], wanted: Iterable[str]) -> list[EntityMention]:
    """Find the mentions of the `wanted` entities in a text.

    An ambiguous span goes to the entity that it spells exactly, else to one not yet mentioned, else to the closest
    match.
    """
    mentions, seen = [], set()
    for span, entities in Entities(dict.fromkeys(wanted)).find(text, words):
        spelled = span.spelling(text, words)
        entity = min(entities, key=lambda entity: (entity != spelled, entity in seen, entities[entity]))
        mentions.append(EntityMention(span, entity))
        seen.add(entity)
    exact = {entity for span, entity in mentions if span.spelling(text, words) == entity}
    # If a capitalised entity occurs exactly, drop its lower-case matches: "city" is then no mention of "City".
    return [m for m in mentions if m.entity not in exact or m.entity.islower() or not is_lower(words, m.span)]


def is_lower(words: Sequence[Word], span: Span) -> bool:
    """Whether the span is in lower case and has no digits."""
    return (
        not any(word.is_capitalised or word.shape == DIGITS for word in words[slice(*span)])
        and words[span.first].key.islower()
    )
