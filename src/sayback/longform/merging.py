"""Entity merging: deciding which names refer to the same node."""

import re
from collections import defaultdict
from collections.abc import Iterable

from sayback.longform.relevance import Rarity
from sayback.text.names import is_title_case
from sayback.text.passages import stems
from sayback.text.words import NEGATORS, keys_of

_ALIKE = 0.8  # the minimum IDF-weighted Jaccard similarity for two names to merge
_COMPARED = 50  # for each of a name's rarest stems, only this many of the latest nodes with it are compared
_LIMITING = NEGATORS | {"few", "some", "most", "all", "other", "another", "more", "over", "under", "before", "after"}
# Distinctions that stemming loses: a number's sign and form, names spelled like function words, and "from X".
_EXACT = re.compile(r"[-−$£€¥]?\d+(?:[-–.,:/]\d+)*|\bMay\b|(?<=\w )[AI]\b|\bfrom \w+")


def key_of(name: str) -> frozenset[str]:
    """A name's stems, with the quantifiers, negations and exact forms that must also match for two names to merge."""
    exact = [f"={' '.join(found)}"] if (found := _EXACT.findall(name)) else []
    return frozenset([*stems(name), *_LIMITING.intersection(keys_of(name)), *exact] or keys_of(name))


class Merger:
    """Assigns names to nodes one at a time, by their IDF-weighted overlap with the nodes so far."""

    def __init__(self, rarity: Rarity) -> None:
        self._rarity = rarity
        self._nodes: dict[frozenset[str], frozenset[str]] = {}
        self._holding: defaultdict[str, list[frozenset[str]]] = defaultdict(list)

    def node(self, name: str) -> frozenset[str]:
        """The key of the node for this name: an existing node that is similar enough, or else a new one."""
        if (key := key_of(name)) not in self._nodes:
            rarest = sorted(key, key=lambda stem: (-self._rarity[stem], stem))[:2]
            others = (other for stem in rarest for other in self._holding[stem][-_COMPARED:])
            self._nodes[key] = next((other for other in others if self._are_alike(key, other)), key)
            for stem in key if self._nodes[key] is key else ():
                self._holding[stem].append(key)
        return self._nodes[key]

    def _are_alike(self, first: frozenset[str], second: frozenset[str]) -> bool:
        if any(stem in _LIMITING or stem[0] == "=" for stem in first ^ second):
            return False
        return self._rarity.mass(first & second) >= _ALIKE * self._rarity.mass(first | second)


def full_names(names: Iterable[str]) -> dict[str, str]:
    """Map each surname to its full name, leaving out surnames that several people share.

    >>> full_names(["Albert Einstein", "Plato", "Marie Curie", "Pierre Curie"])
    {'Einstein': 'Albert Einstein'}
    """
    endings = defaultdict(set)
    for name in names:
        if len(words := name.split()) <= 3 and is_title_case(words):
            endings[words[-1]].add(name)
    return {surname: found.pop() for surname, found in endings.items() if len(found) == 1}
