"""Flags and nulls: what a text says is there, or is not, where the record says otherwise or does not know."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from sayback.checking.untrained.known import Known
from sayback.records import Fact
from sayback.records.fields import field_words
from sayback.records.statements import NAME, patterns_from_name
from sayback.text.language import ENGLISH


class Flag(NamedTuple):
    fact: Fact
    meaning: bool | None  # None for a null
    affirmed: str  # the sentence that says it is so


class Flags:
    def __init__(self, known: Known) -> None:
        meanings: dict[Fact, bool | None] = {**dict.fromkeys(known.unknown), **known.flags}
        names = {fact: _names(fact) for fact in meanings}
        openings = Counter(leaf[0] for leaf in {tuple(leaf) for _, leaf in names.values()} if leaf[1:])
        self._by_term: dict[str, list[Flag]] = {}
        self.all: list[Flag] = []
        siblings = Counter(tuple(parent) for parent, _ in names.values())
        others = {(fact.path or "").rpartition("/")[0] for fact in known.facts if fact not in meanings}
        for fact, (parent, leaf) in names.items():
            if leaf[1:] and openings[leaf[0]] > 1 and leaf[0] not in ("is", "has"):  # a prefix that says nothing
                leaf = leaf[1:]
            is_choice = (
                not leaf[1:] and siblings[tuple(parent)] > 1 and (fact.path or "").rpartition("/")[0] not in others
            )
            flag = Flag(fact, meanings[fact], _affirmed(known, fact, [*leaf, *(parent[-1:] if is_choice else ())]))
            self.all.append(flag)
            words = [word for word in leaf if known.terms(word)][-1:] + ["".join(pair) for pair in pairwise(leaf)]
            for term in known.terms(" ".join(words)):
                self._by_term.setdefault(term, []).append(flag)

    def named_by(self, terms: Iterable[str]) -> dict[Flag, str]:
        """The flags that these terms may speak of, each with its term."""
        return {flag: term for term in sorted(terms) for flag in self._by_term.get(term, ())[:_MOST]}


_MOST = 8  # flags that one word names


def _names(fact: Fact) -> tuple[list[str], list[str]]:
    """The words of the key above it, and of its own."""
    key = (fact.path or "").rpartition("/")[2]
    own = key if key and fact.field.endswith(key) else fact.field
    return field_words(fact.field.removesuffix(own)).split(), field_words(own).split()


def _affirmed(known: Known, fact: Fact, words: list[str]) -> str:
    if fact.field in known.statements.given and fact in known.flags:
        return known.statement(Fact(fact.field, "yes"))
    sentence = patterns_from_name(" ".join(words), True, ENGLISH)[-1]
    return sentence.replace(NAME, known.name) if NAME in sentence else f"{known.name} has {' '.join(words)}."
