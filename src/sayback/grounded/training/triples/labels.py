"""Distant labels for the triple reader: a text that names two entities probably states their known relation."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sayback.grounded.triples.knowledge import Knowledge, own_words
from sayback.grounded.triples.reader import MaskedText
from sayback.records import Fact, Record
from sayback.records.triples import Groups
from sayback.text.entities import EntityMention, find_entities
from sayback.text.names import is_capitalised_mid_sentence
from sayback.text.words import DIGITS, Word, split_words

LONGEST = 400  # words in a text that the reader learns from


class LabelledTriples(NamedTuple):
    words: list[Word]
    mentions: list[EntityMention]
    masked: MaskedText
    facts: list[Fact]  # if two entities have several relations, the text states at least one
    doubtful: set[Fact]  # facts that the text may well not state
    is_whole: bool  # whether these facts connect all of the text's names and numbers
    denied: Fact | None = None  # a fact that the text has been altered not to state


def label_pairs(pairs: Iterable[tuple[Record, str]]) -> list[LabelledTriples]:
    labelled = []
    for record, text in pairs:
        mentions = find_entities(text, words := split_words(text), record.strings())
        found = {entity for _, entity in mentions}
        facts = [fact for fact in record if found.issuperset((fact.subject, fact.value))]
        labelled.append(_labelled(text, words, mentions, facts, set()))
    return [each for each in labelled if each.facts and len(each.words) <= LONGEST]


def label_texts(texts: Iterable[str], knowledge: Knowledge) -> list[LabelledTriples]:
    labelled = []
    for text in texts:
        if len(words := split_words(text)) > LONGEST:
            continue
        mentions = knowledge.choose(knowledge.entities.find(text, words))
        found = list(dict.fromkeys(entity for _, entity in mentions))
        links = [(subject, value) for subject in found for value in found if (subject, value) in knowledge.links]
        facts = [Fact(name, value, subject) for subject, value in links for name in knowledge.links[subject, value]]
        linked = {entity for link in links for entity in link}
        # A link that is not needed to connect the entities may be true and yet not stated.
        doubtful = set()
        for fact in facts:
            others = Groups(other for other in facts if (other.subject, other.value) != (fact.subject, fact.value))
            if not others.join(fact):
                doubtful.add(fact)
        labelled.append(_labelled(text, words, [m for m in mentions if m.entity in linked], facts, doubtful))
    return [each for each in labelled if each.facts]


def _labelled(
    text: str, words: list[Word], mentions: list[EntityMention], facts: Sequence[Fact], doubtful: set[Fact]
) -> LabelledTriples:
    masked, groups = MaskedText.of(text, words, mentions), Groups(facts)
    own = {word for fact in facts for word in own_words(fact.field)}
    strays = (
        word.shape == DIGITS or is_capitalised_mid_sentence(masked.words, at)
        for at, word in enumerate(masked.words[1:], 1)
        if word.key not in own
    )
    is_whole = not any(strays) and len({groups.of(entity) for _, entity in mentions}) == 1
    facts = [fact for fact in facts if fact.subject != fact.value]
    return LabelledTriples(words, mentions, masked, facts, doubtful, is_whole)
