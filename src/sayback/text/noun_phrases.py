"""English names of things: whether one is a plural, and how to say that something is one of a type.

Helmets -> a helmet      Ski Bindings -> a pair of ski bindings      Knitwear -> part of the Knitwear range
"""

import re
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from sayback.text.english import WORDS, is_plural, singular
from sayback.text.language import ENGLISH

A, A_PAIR_OF, PART_OF_THE = "a", "a pair of", "part of the"

_CACHED = 1 << 12
_AFTER_HEAD = re.compile(r" [-–—|(\[]|[,:]")
_SEVERAL_TYPES = re.compile(r"[&>/,+|;:()]| and | or | - ")
_COLLECTIVE = re.compile(r".{2}(?:wear|ware)$|['’]s?$")
_OWNERS = re.compile(r"\b(men|women|children)s\b")
_TITLED = re.compile(r"\b[A-Z](?=[a-z]+\b)")


class Phrase(NamedTuple):
    """The words that go after "is". The `noun` stands for the type."""

    determiner: str
    noun: str
    after: str = ""


@lru_cache(maxsize=_CACHED)
def head_of(name: str) -> str:
    """The noun that decides a name's number, in lower case.

    >>> head_of("Belted Jeans in Blue"), head_of("Trail Socks (3-Pack)"), head_of("Alto Skis 2024")
    ('jeans', 'socks', 'skis')
    """
    first, *others = _AFTER_HEAD.split(name)[0].casefold().split() or [""]
    words = [first, *takewhile(lambda word: word not in ENGLISH.prepositions, others)]
    return next((word.strip("®™") for word in reversed(words) if not re.search(r"\d", word)), "")


def is_pair(name: str) -> bool:
    return head_of(name) in WORDS["pairs"] and WORDS["not_pairs"].isdisjoint(name.casefold().split()[-2:-1])


def is_plural_name(name: str, type_: str = "") -> bool:
    """Whether a name is a plural. One such as "The Cricketers" is a title, so its noun must be one for goods.

    >>> is_plural_name("Tie Trousers"), is_plural_name("Oak Dowels", "Dowels"), is_plural_name("Kinky Boots", "Film")
    (True, True, False)
    """
    head = head_of(name)
    if not is_plural(head) or singular(head_of(type_)) in WORDS["works"] - {singular(head)}:
        return False
    return head in WORDS["pairs"] or head in WORDS["multiples"] or head in type_.casefold().split()


def is_countable(type_: str, name: str) -> bool:
    """Whether the type is surely a noun for things such as the one called `name`: it is a plural, or ends the name."""
    head = head_of(type_)
    return (is_plural(head) or head == head_of(name)) and one_of(type_, name).determiner != PART_OF_THE


@lru_cache(maxsize=_CACHED)
def one_of(type_: str, name: str = "") -> Phrase:
    """How to say that the thing called `name` is of this type.

    >>> one_of("Women's T-Shirts"), one_of("Dog Treats", "Chicken Bites")
    (Phrase(determiner='a', noun="women's T-shirt", after=''), Phrase(determiner='', noun='dog treats', after=''))
    """
    head, are_several = head_of(type_), is_plural_name(name, type_)
    is_activity = head.endswith("ing") and re.search("[aeiouy]", head[:-3]) and head != head_of(name)
    is_activity = is_activity and f"{head}s" not in WORDS["pairs"]
    is_collective = head in WORDS["uncounted"] or _COLLECTIVE.search(head)
    if is_activity or is_collective or not head or _SEVERAL_TYPES.search(type_):
        return Phrase(PART_OF_THE, type_, " range")
    noun = _OWNERS.sub(r"\1's", _TITLED.sub(lambda capital: capital[0].lower(), type_))
    if is_pair(type_):
        return Phrase("" if are_several else A_PAIR_OF, noun)
    if are_several and is_plural(head) and not is_pair(name):
        return Phrase("", noun)
    one = re.sub(f"(?i){re.escape(head)}(?!\\w)", lambda found: _cased(singular(head), found[0]), noun, count=1)
    return Phrase(A, one)


def _cased(word: str, like: str) -> str:
    return "".join(new.upper() if old.isupper() else new for new, old in zip(word, like.ljust(len(word)), strict=False))
