"""The English grammar of single words: articles by sound, and the number of nouns and verbs."""

import re
import tomllib
from functools import lru_cache
from importlib import resources

from sayback.text.language import ENGLISH

_VOWEL_SOUND = re.compile(
    r"(?i:(?!uni(?![mn]|de|ro|ss)|unanim|us[eau]|eu|ewe|u[rt][aeio]|ub[iu]|uk|one\b|once\b)"
    r"[aeiouàáâäåèéêëìíîïòóôöøùúûü]|hour|honest|heir|hono|x[^aeiouy\W])"
    r"|8|1[18](?:\d\d|(?:,\d\d\d)*)(?![\d,]\d|\d)"
)
# Up to three capitals are read letter by letter, and so are more that make no word: "LED", "HTML", but not "NASA".
_INITIALS = re.compile(r"(?:[A-Z]{1,3}|[A-Z][B-DF-HJ-NP-TV-Z]{2}[A-Z]*)s?(?![^\W\d_'])|[a-z](?=[-\d])")
_LETTERS_WITH_AN = "AEFHILMNORSX"
_TABLE = tomllib.loads((resources.files("sayback.text") / "english.toml").read_text(encoding="utf-8"))
_PLURALS: dict[str, str] = _TABLE.pop("plurals")
WORDS = {name: frozenset(re.split(r",\s*", listed)) for name, listed in _TABLE.items()}
_PLURALS |= {noun: f"{noun}s" for noun in WORDS["regulars"]} | {noun: noun for noun in WORDS["invariants"]}
_SINGULARS = {noun: noun for noun in WORDS["singulars"]} | {many: one for one, many in _PLURALS.items()}
_PLURAL_VERBS = {"is": "are", "has": "have", "does": "do", "was": "were", "goes": "go"}
_AGENT = re.compile(r"(?<=\w{3})[eo]rs?$")  # an ending that the stemmer leaves on a short word


def article(following: str) -> str:
    """
    >>> [article(word) for word in ("hour", "unit", "UV", "LED", "NASA", "18 km")]
    ['an', 'a', 'a', 'an', 'a', 'an']
    """
    if _INITIALS.match(following):
        return "an" if following[0].upper() in _LETTERS_WITH_AN else "a"
    return "an" if _VOWEL_SOUND.match(following) else "a"


def plural(noun: str) -> str:
    if noun in _PLURALS:
        return _PLURALS[noun]
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if re.search("(?:[sxz]|[cs]h)$", noun) else f"{noun}s"


def singular(noun: str) -> str:
    """
    >>> [singular(noun) for noun in ("pockets", "inches", "batteries", "ties", "feet", "glass", "skis")]
    ['pocket', 'inch', 'battery', 'tie', 'foot', 'glass', 'ski']
    """
    if noun in _SINGULARS:
        return _SINGULARS[noun]
    return re.sub("(?<=..)ies$", "y", re.sub("(?:(?<=ss|[cs]h)|(?<=x))es$|(?<![sui'’])(?<!\\w\\wie)s$", "", noun))


def is_plural(noun: str) -> bool:
    return singular(noun) != noun


def plural_verb(verb: str) -> str:
    """
    >>> [plural_verb(verb) for verb in ("is", "comes", "carries", "matches")]
    ['are', 'come', 'carry', 'match']
    """
    return _PLURAL_VERBS.get(verb) or singular(verb)


def share_a_stem(one: str, other: str) -> bool:
    """Whether two English words in lower case have one stem. A noun for an agent counts as a form of its verb.

    >>> share_a_stem("directed", "director"), share_a_stem("stars", "starring"), share_a_stem("employee", "employer")
    (True, True, False)
    """
    return one[:3] == other[:3] and not _stems(one).isdisjoint(_stems(other))


@lru_cache(maxsize=1 << 14)
def _stems(word: str) -> frozenset[str]:
    return frozenset((ENGLISH.stem(word), ENGLISH.stem(_AGENT.sub("ing", word))))
