"""A triple as an English clause, from the shape of its property's name and the kind of its value.

foundedBy: was founded by Ada     capitalOf: is the capital of Peru     numberOfPiers: has 4 piers
releaseDate: was released on May 3, 2001     height: has a height of 9 metres     mayor: the mayor ... is Bo
"""

import re
import tomllib
from datetime import date
from functools import lru_cache
from importlib import resources
from typing import NamedTuple

from babel.dates import format_date

from sayback.records.fields import field_words
from sayback.records.named_patterns import flag_meaning, head_noun
from sayback.records.record import Fact
from sayback.text import english
from sayback.text.dates import find_dates, month_numbers
from sayback.text.language import ENGLISH
from sayback.text.units import spellings

_TABLE = tomllib.loads((resources.files("sayback.records") / "relations.toml").read_text(encoding="utf-8"))
_AGENTS, _EVENTS = _TABLE.pop("agents"), _TABLE.pop("events")
_WORDS = {name: frozenset(re.split(r",\s*", listed)) for name, listed in _TABLE.items()}
_OF_THINGS = _WORDS["made"] | _WORDS["standing"]
_PREPOSITIONS = ENGLISH.prepositions | {"about", "above", "after", "against", "as", "before", "into", "under", "within"}
_AUXILIARIES = {"is": "is", "are": "is", "was": "was", "were": "was", "can": "can", "has": "has"}

_NAMESPACE = re.compile(r"^\w+://\S*[/#](?=\w)|^\w+:(?=\w)")
_AMOUNT = re.compile(r"[-−$£€]?\d[\d,]*(?:\.\d+)?(?P<unit>(?: [a-z]+)*| ?%)")
_BRACKETED_UNIT = re.compile(r"([-−]?\d[\d,.]*) ?\(([A-Za-z ]+)\)")
_UNDERSCORED = re.compile(r"[^\W\d_]+(?:[.,]?_\(?[^\W\d_]+\)?)+")
_YEAR = re.compile(rf"(?i)(?:(?:{'|'.join(month_numbers(ENGLISH))}) )?[12]\d{{3}}")
_EVENT = re.compile(r"(\w+) (date|year|place)|(date|year|place) of (\w+)")
_COUNT = re.compile(r"(?:number of|num) (.+)|(\w+) count")


class Relation(NamedTuple):
    """The words around a value. They are a predicate ("was built by"), unless they name a `noun` ("mayor")."""

    before: str
    after: str = ""
    link: str = ""  # between a noun and its subject: "of" or "by"
    is_flag: bool = False  # the words say the value, which is then left out

    @property
    def is_of_a_thing(self) -> bool:
        """Whether it cannot be said of a person."""
        return not self.link and not _OF_THINGS.isdisjoint(self.before.split()[1:2])


@lru_cache(1 << 12)
def spoken(entity: str) -> str:
    """An entity as English prose spells it.

    >>> [spoken(each) for each in ("2001-05-03", "9.5 (squareMetres)", "folk_singer", "300 (film)", "SKU_12")]
    ['May 3, 2001', '9.5 square metres', 'folk singer', '300 (film)', 'SKU_12']
    """
    if re.fullmatch(r"[12]\d{3}-\d\d-\d\d", entity):
        try:
            return format_date(date.fromisoformat(entity), "long", locale="en")
        except ValueError:  # it only looks like a date
            return entity
    if found := _BRACKETED_UNIT.fullmatch(entity):
        unit = field_words(found[2]) if re.search("[a-z]{3}[A-Z]", found[2]) else found[2]
        return f"{found[1]} {unit}" if "." in found[1] or _is_unit(unit.rpartition(" ")[2]) else entity
    return entity.replace("_", " ") if _UNDERSCORED.fullmatch(entity) else entity


def takes_the(name: str) -> bool:
    """
    >>> takes_the("Czech Republic"), takes_the("University of Oslo"), takes_the("Oslo University")
    (True, True, False)
    """
    head, of, _ = re.split(r" \(|, ", name)[0].partition(" of ")
    *others, last = head.split() or [""]
    if not head[:1].isupper() or ENGLISH.articles.intersection(map(str.casefold, others)):
        return False
    return (last in _WORDS["titled"] and bool(others or of)) or (bool(of) and last in _WORDS["titled_before_of"])


def relation(fact: Fact) -> Relation:
    """How to state a triple. A name of no known shape is taken for a noun."""
    name = _NAMESPACE.sub("", fact.field)
    words, value = field_words(re.sub(r"(?<=\w{3})/(?=\w{3})", " or ", name)).split() or [name], spoken(fact.value)
    words[0] = _AUXILIARIES.get(words[0], words[0])
    meaning, when = flag_meaning(Fact(name, value)), _when(value)
    found = _verbal(words, when) if meaning is None else _flag(words, meaning)
    return found or _nominal(words[1:] if words[0] == "has" and words[1:] else words, value, when)


def _when(value: str) -> str:
    """The preposition for a day, a month or a year that has passed, and "" for any other value."""
    days = [day for span, found in find_dates(value) if span == (0, len(value)) for day in found.readings]
    if days:
        return "on" if max(days) <= date.today().isoformat() else ""
    return "in" if _YEAR.fullmatch(value) and int(value[-4:]) < date.today().year else ""


def _flag(words: list[str], meaning: bool) -> Relation | None:
    first, rest = words[0], " ".join(words[1:])
    if first == "has" and rest:
        is_one = meaning and not english.is_plural(words[-1]) and not words[-1].endswith("ing")
        return Relation(
            f"has {english.article(rest) + ' ' if is_one else '' if meaning else 'no '}{rest}", is_flag=True
        )
    if first not in _AUXILIARIES or not rest:
        if not (_is_participle(words[-1]) or flag_meaning(Fact(" ".join(words), "1"))):
            return None
        first, rest = "is", " ".join(words)
    return Relation(f"{first if meaning else 'cannot' if first == 'can' else f'{first} not'} {rest}", is_flag=True)


def _verbal(words: list[str], when: str) -> Relation | None:
    first, last, phrase = words[0], words[-1], " ".join(words)
    if first == "has":
        return Relation(phrase) if not words[1:] or words[1] in _PREPOSITIONS or last in _PREPOSITIONS else None
    if first in _AUXILIARIES:
        is_noun = first == "is" and last == "of" and words[1] not in ENGLISH.articles
        return _verbal(words[1:], when) if is_noun else Relation(phrase)
    verb = english.singular(first)
    if verb in _WORDS["verbs"] and (verb != first or last in _PREPOSITIONS):  # unlike "sell price"
        return Relation(" ".join([english.plural(verb), *words[1:]]))
    if (past := re.sub("ing$", "ed", phrase)) != phrase and past in _WORDS["active"] and not when:
        return Relation(past)
    at = int(bool(words[1:]) and (first in ("first", "last") or first.endswith("ly")))  # "first aired"
    if _is_participle(words[at]):
        if last in _PREPOSITIONS:
            return Relation(_with_auxiliary(phrase, words[at], last, is_past=bool(when)))
        is_whole = at == len(words) - 1 or words[at + 1] in _PREPOSITIONS  # unlike "estimated year"
        return Relation(_with_auxiliary(f"{phrase} {when}", words[at], when)) if when and is_whole else None
    if last not in _PREPOSITIONS or first in _PREPOSITIONS - {last}:
        return None
    if last == "of" and words[1:]:
        article = english.article(first) if words[-2] in _WORDS["several"] else "the"
        is_bare = words[-2] in _WORDS["bare"] or words[-2].endswith("ble")
        return Relation(f"is {phrase}" if is_bare else f"is {article} {phrase}")
    return Relation(phrase if english.is_plural(first) else f"is {phrase}")


def _nominal(words: list[str], value: str, when: str) -> Relation:
    phrase, amount = " ".join(words), _AMOUNT.fullmatch(value)
    if (participle := _AGENTS.get(phrase)) and not (amount or when):
        return Relation(_with_auxiliary(f"{participle} by", participle, "by", is_past=False))
    if (event := _EVENT.fullmatch(phrase)) and (participle := _EVENTS.get(event[1] or event[4])):
        if when or "place" in words:
            return Relation(_with_auxiliary(f"{participle} {when or 'in'}", participle, "in"))
        return Relation(phrase, link="of")
    if words[0] in _PREPOSITIONS or (phrase.endswith("ed") and not words[1:] and _is_participle(phrase)):
        return Relation("has", f' for "{phrase}"')
    if (count := _COUNT.fullmatch(phrase)) and value.replace(",", "").isdigit():
        nouns = count[1] or english.plural(english.singular(count[2]))
        if english.is_plural(head := head_noun(nouns)):
            return Relation("has", f" {nouns.replace(head, english.singular(head)) if value == '1' else nouns}")
    if amount and not (english.is_plural(head_noun(phrase)) or _is_participle(words[-1])):
        if not _WORDS["codes"].isdisjoint(phrase.casefold().split()):
            return Relation(f"has the {phrase}")
        if words[-2:-1] == ["in"] and words[2:] and _is_unit(words[-1]) and not amount["unit"]:
            return Relation(f"has {english.article(phrase)} {' '.join(words[:-2])} of", f" {words[-1]}")
        if not _YEAR.fullmatch(value) and _PREPOSITIONS.isdisjoint(words):
            return Relation(f"has {english.article(phrase)} {phrase} of")
    is_passive = words[1:] and words[-1].endswith("ed") and _is_participle(words[-1]) and not (amount or when)
    return Relation(phrase, link="by" if is_passive and words[-2] not in ENGLISH.function_words else "of")


def _with_auxiliary(phrase: str, participle: str, preposition: str, *, is_past: bool = True) -> str:
    if participle in _WORDS["active"] and preposition != "by":
        return phrase
    is_over = participle in _WORDS["made"] | _WORDS["done"] and preposition != "of"  # unlike "made of"
    return f"{'was' if is_past or is_over else 'is'} {phrase}"


def _is_participle(word: str) -> bool:
    is_listed = word in ENGLISH.participles or word in _OF_THINGS or word in _WORDS["active"]
    return (is_listed and word not in ("cast", "cut", "run", "set", "shot")) or bool(
        re.fullmatch(r"\w{2,}[^e]ed", word)
    )


def _is_unit(word: str) -> bool:
    return word.casefold() in spellings(ENGLISH)
