"""How near a sentence or a document is to the query, by TF-IDF."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence


class Rarity(dict[str, float]):
    """The inverse frequency of each stem among the sentences."""

    def __init__(self, sentences: Sequence[Iterable[str]]) -> None:
        counts = Counter(stem for sentence in sentences for stem in set(sentence))
        super().__init__({stem: math.log(1 + len(sentences) / count) for stem, count in counts.items()})
        self._rarest = math.log(2 + len(sentences))

    def __missing__(self, _: str) -> float:
        return self._rarest

    def mass(self, stems: Iterable[str]) -> float:
        return math.fsum(self[stem] for stem in stems)

    def similarity(self, query: Iterable[str], stems: Iterable[str]) -> float:
        """In proportion to the cosine, for one query."""
        vector = {stem: (1 + math.log(count)) * self[stem] for stem, count in Counter(stems).items()}
        return math.fsum(self[stem] * vector.get(stem, 0) for stem in set(query)) / (math.hypot(*vector.values()) or 1)
