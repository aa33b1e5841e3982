"""The triple generator's training examples: each text that the reader fully explains, with the triples found there."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean

import numpy as np

from sayback.grounded.training.generator import Example
from sayback.grounded.triples.lexicon import ANY, TripleLexicon
from sayback.grounded.triples.reader import MaskedText, TripleReader
from sayback.records import Fact, Record
from sayback.records.templates import Template
from sayback.records.triples import Groups
from sayback.text.language import Language
from sayback.text.words import MARK, MASK

Read = tuple[MaskedText, list[Fact]]

_ROUNDS = 8
_SHARE = 0.004  # the least P(word | field) for a word to go with that field
_GENERAL_SHARE = 0.0004  # the same for a word that goes with no field
_SIGHTINGS = 0.6  # the least expected count of a word with its field
_GENERAL_PRIOR = 3  # against 1 for each field of a text


def learn_lexicon(read: Sequence[Read]) -> TripleLexicon:
    """Align words to fields with IBM model 1: each word of a text comes from one of its fields, or from none."""
    ids: dict[tuple[str, str], int] = {}
    links, places, priors, place = [], [], [], 0
    for masked, facts in read:
        fields = [ANY, *dict.fromkeys(fact.field for fact in facts)]
        for word in masked.words:
            if word.shape not in (MARK, MASK):
                links += [ids.setdefault((name, word.key), len(ids)) for name in fields]
                places += [place] * len(fields)
                priors += [_GENERAL_PRIOR] + [1] * (len(fields) - 1)
                place += 1
    if not ids:
        return TripleLexicon()
    _, owners = np.unique([name for name, _ in ids], return_inverse=True)
    at, linked, chances = np.array(places), np.array(links), np.ones(len(ids))
    for _ in range(_ROUNDS):
        weights = chances[linked] * priors
        counts = np.bincount(linked, weights / np.bincount(at, weights)[at])
        chances = counts / np.bincount(owners, counts)[owners]
    by_field: dict[str, set[str]] = {}
    for (name, key), chance, count in zip(ids, chances, counts, strict=True):
        if chance >= (_GENERAL_SHARE if name == ANY else _SHARE) and count >= _SIGHTINGS:
            by_field.setdefault(name, set()).add(key)
    return TripleLexicon({name: frozenset(keys) for name, keys in by_field.items()})


def sort_examples(reader: TripleReader, read: Sequence[Read], language: Language) -> tuple[list[Read], Counter[str]]:
    """The texts that are usable as examples, and a count of the others by the reason for leaving them out."""
    usable, left_out = [], Counter[str]()
    for masked, facts in read:
        groups, uses, mentions = (
            Groups(facts),
            Counter(Record(tuple(facts)).strings()),
            Counter(masked.entities.values()),
        )
        if not facts or len({groups.of(entity) for entity in mentions}) > 1:
            left_out["entities that no triple joins"] += 1
        elif reader.unsupported(masked, facts):
            left_out["words that no triple explains"] += 1
        elif any(word.key in language.gendered or word.key in language.praise for word in masked.words):
            left_out["praise, or a pronoun that guesses a gender"] += 1
        elif any(uses[fact.value] == 1 < mentions[fact.value] for fact in facts):
            left_out["a repeated value"] += 1
        else:
            usable.append((masked, _in_order(masked, facts)))
    return usable, left_out


def learn_places(read: Sequence[Read]) -> dict[str, float]:
    """Where among its subject's triples each field tends to be stated, from 0 to 1."""
    places: dict[str, list[float]] = {}
    for _, facts in read:
        for subject in dict.fromkeys(fact.subject for fact in facts):
            fields = [fact.field for fact in facts if fact.subject == subject]
            if len(fields) > 1:
                for number, name in enumerate(fields):
                    places.setdefault(name, [0.5]).append(number / (len(fields) - 1))
    return {name: round(fmean(found), 3) for name, found in places.items()}


def example(masked: MaskedText, facts: list[Fact], slot_values: Record) -> Example:
    """Delexicalise a masked text. `slot_values` has a fact for each entity, whose field names that entity's slot."""
    record = Record(tuple(facts))
    slots = {slot.value: slot.field for slot in slot_values}
    words = [masked.words[at] for at in masked.entities]
    ends, starts = [0, *(word.end for word in words)], [*(word.start for word in words), len(masked.text)]
    literals = [masked.text[end:start] for end, start in zip(ends, starts, strict=True)]
    if masked.text[-1].isalnum():  # or read-back would take each such text for one that was cut off
        literals[-1] += "."
    return Example(record, Template(literals, [slots[entity] for entity in masked.entities.values()]))


def _in_order(masked: MaskedText, facts: list[Fact]) -> list[Fact]:
    """Sort the facts into the text's order, so that the generator learns to follow the order of its record."""
    firsts: dict[str | None, int] = {entity: at for at, entity in reversed(masked.entities.items())}
    return sorted(facts, key=lambda fact: sorted((firsts[fact.subject], firsts[fact.value]), reverse=True))
