"""The little English grammar that filling a slot needs: articles by sound, and regular plurals."""

import re
from functools import lru_cache

from sayback.text.language import ENGLISH

_VOWEL_SOUND = re.compile(
    r"(?i:(?!uni(?![mn]|de|ro|ss)|unanim|us[eau]|eu|ewe|u[rt][aeio]|ub[iu]|uk|one\b|once\b)"
    r"[aeiouàáâäåèéêëìíîïòóôöøùúûü]|hour|honest|heir|hono|x[^aeiouy\W])"
    r"|8|1[18](?:\d\d|(?:,\d\d\d)*)(?![\d,]\d|\d)"
)
# Up to three capitals are read letter by letter, and so are more that make no word: "LED", "HTML", but not "NASA".
_INITIALS = re.compile(r"(?:[A-Z]{1,3}|[A-Z][B-DF-HJ-NP-TV-Z]{2}[A-Z]*)s?(?![^\W\d_'])|[a-z](?=[-\d])")
_LETTERS_WITH_AN = "AEFHILMNORSX"
_IRREGULAR = {"foot": "feet", "person": "people", "child": "children", "shelf": "shelves", "leaf": "leaves"}
_IRREGULAR |= {"knife": "knives", "tooth": "teeth", "lens": "lenses", "series": "series", "movie": "movies"}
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
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if re.search("(?:[sxz]|[cs]h)$", noun) else f"{noun}s"


def singular(noun: str) -> str:
    """
    >>> [singular(noun) for noun in ("pockets", "inches", "batteries", "sizes", "feet", "glass")]
    ['pocket', 'inch', 'battery', 'size', 'foot', 'glass']
    """
    irregular = next((one for one, many in _IRREGULAR.items() if noun in (one, many)), None)
    return irregular or re.sub("(?<=..)ies$", "y", re.sub("(?:(?<=ss|[cs]h)|(?<=x))es$|(?<![sui])(?<!ie)s$", "", noun))


def share_a_stem(one: str, other: str) -> bool:
    """Whether two English words in lower case have one stem. A noun for an agent counts as a form of its verb.

    >>> share_a_stem("directed", "director"), share_a_stem("stars", "starring"), share_a_stem("employee", "employer")
    (True, True, False)
    """
    return one[:3] == other[:3] and not _stems(one).isdisjoint(_stems(other))


@lru_cache(maxsize=1 << 14)
def _stems(word: str) -> frozenset[str]:
    return frozenset((ENGLISH.stem(word), ENGLISH.stem(_AGENT.sub("ing", word))))
