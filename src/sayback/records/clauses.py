"""The plain English text of triples: their clauses joined into sentences, and the finding of such sentences in a text.

    Orlo was built by Ada and has 4 piers. Its mayor is Bo, whose home is Pell.

Both go by `_forms`, so a sentence is found only if it could be written. "It" stands only for what is surely a thing.
"""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from sayback.records.named_patterns import head_noun
from sayback.records.record import Fact, Record
from sayback.records.relations import Relation, relation, spoken, takes_the
from sayback.records.templates import Style
from sayback.records.triples import plan
from sayback.text import english
from sayback.text.language import ENGLISH

_MOST = 3  # clauses in a sentence
_SENTENCE_START = re.compile(r"(?:^|(?<=[.!?])\s)\s*(?=\S)")


class Clause(NamedTuple):
    facts: tuple[Fact, ...]  # with one subject and one property
    relation: Relation
    is_about_a_thing: bool

    @property
    def subject(self) -> str:
        return self.facts[0].subject or ""

    @property
    def values(self) -> str:
        return Style.of(ENGLISH).join([_named(fact.value) for fact in self.facts])

    @property
    def predicate(self) -> str:
        before, after, _, is_flag = self.relation
        return before if is_flag else f"{before} {self.values}{after}"

    def of(self, owner: str, after: str = "") -> str:
        """The clause of a noun: "its mayor is Bo", or with words `after` it, "the mayor of Orlo is Bo"."""
        noun, head = self.relation.before, head_noun(self.relation.before)
        is_plural = english.is_plural(head) or bool(self.facts[1:])
        if self.facts[1:] and not english.is_plural(head):
            noun = english.plural(head).join(noun.rsplit(head, 1))
        return f"{owner} {noun}{after} {'are' if is_plural else 'is'} {self.values}"


def joined_text(record: Record, fixed: Mapping[Fact, str]) -> str:
    """State all the triples. Those in `fixed` have a sentence of their own."""
    places = {fact.field: bool(relation(fact).link) + at / len(record) for at, fact in enumerate(record)}
    sentences: list[tuple[list[Clause], list[str]]] = []
    for clause in _clauses(plan(record, places), fixed):
        clauses, pieces = sentences[-1] if sentences else ([], [])
        if clause.facts[0] in fixed:
            sentences.append(([], [fixed[clause.facts[0]]]))
        elif clauses and (forms := _forms(clause, clauses, None)):
            if forms[1:] and clauses[1:]:  # a list of three has one "and"
                pieces[1] = _forms(clauses[1], clauses[:1], None)[1]
            clauses.append(clause)
            pieces.append(forms[0])
        else:
            sentences.append(([clause], _forms(clause, [], _topic(clauses))[:1]))
    return " ".join(_ended("".join(pieces)) if clauses else pieces[0] for clauses, pieces in sentences)


def find_joined(record: Record, text: str, fixed: Container[Fact]) -> Iterator[tuple[tuple[Fact, ...], int, int]]:
    """The facts and the span of each clause, in the sentences of the text that have nothing else."""
    whole = [clause for clause in _clauses(record, fixed) if clause.facts[0] not in fixed]
    options = whole + [clause._replace(facts=(fact,)) for clause in whole if clause.facts[1:] for fact in clause.facts]
    options = [clause for clause in options if clause.relation.is_flag or clause.values in text]
    stated: set[Fact] = set()

    def rest(at: int, before: list[Clause], topic: str | None) -> list[tuple[Clause, int, int]]:
        for clause in options:
            for form in _forms(clause, before, topic) if stated.isdisjoint(clause.facts) else ():
                if text.startswith(form, at) and all(set(clause.facts).isdisjoint(c.facts) for c in before):
                    if later := rest(at + len(form), [*before, clause], None):
                        return [(clause, at, at + len(form)), *later]
                    end = at + len(_ended(form))
                    if text[at:end] == _ended(form) and not text[end : end + 1].strip():
                        return [(clause, at, end)]
        return []

    topic, reached = None, 0
    for start in (found.end() for found in _SENTENCE_START.finditer(text)):
        if start >= reached:
            pieces = rest(start, [], topic)
            topic = _topic([clause for clause, _, _ in pieces])
            for clause, first, reached in pieces:
                stated.update(clause.facts)
                yield clause.facts, first, reached


def _forms(clause: Clause, before: Sequence[Clause], topic: str | None) -> list[str]:
    """The ways to add a clause to those `before` it in a sentence, best first. `topic` is what "it" would mean."""
    link, is_thing = clause.relation.link, clause.is_about_a_thing
    if not before:
        name = _named(clause.subject)
        opening = f"The {name[4:]}" if takes_the(clause.subject) else name
        named = clause.of("The", f" {link} {name}") if link else f"{opening} {clause.predicate}"
        if is_thing and topic == clause.subject and link != "by":
            return [clause.of("Its") if link else f"It {clause.predicate}", named]
        return [named]
    last = before[-1]
    if len(before) == _MOST or link == "by" or (last.facts[1:] and not link):
        return []
    if all(other.subject == clause.subject and bool(other.relation.link) <= bool(link) for other in before):
        if link and not (is_thing or last.relation.link):
            return []
        words = clause.of("its" if is_thing else "the") if link else clause.predicate
        is_list = bool(before[0].relation.link) == bool(link)
        return [f" and {words}", f", {words}"] if is_list else [] if before[1:] else [f" and {words}"]
    if [clause.subject] != [fact.value for fact in last.facts] or last.relation.after or last.relation.is_flag:
        return []
    return [f", {clause.of('whose')}"] if link else [f", which {clause.predicate}"] if is_thing else []


def _clauses(record: Record, apart: Container[Fact]) -> list[Clause]:
    """A clause for each subject and property, with all its values that take the same words."""
    groups: dict[tuple[object, ...], list[Fact]] = {}
    for fact in dict.fromkeys(record):
        words = relation(fact)
        is_alone = fact in apart or words.after or words.is_flag or "," in spoken(fact.value)
        groups.setdefault((words, fact.subject, fact.field, is_alone and fact), []).append(fact)
    things = {fact.subject for fact in record if relation(fact).is_of_a_thing or takes_the(fact.subject or "")}
    return [
        Clause(tuple(sorted(facts, key=Fact.key)), relation(facts[0]), facts[0].subject in things)
        for facts in groups.values()
    ]


def _topic(sentence: Sequence[Clause]) -> str | None:
    """What "it" means after a sentence: its subject, if it has only one and does not open with a noun of it."""
    subjects = {clause.subject for clause in sentence}
    return subjects.pop() if len(subjects) == 1 and not sentence[0].relation.link else None


def _named(entity: str) -> str:
    return f"the {spoken(entity)}" if takes_the(entity) else spoken(entity)


def _ended(sentence: str) -> str:
    return sentence if sentence.endswith((".", "!", "?")) else f"{sentence}."
