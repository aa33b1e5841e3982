"""TF-IDF weights, for the relevance of a sentence or a document to the query."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence


class Rarity(dict[str, float]):
    """Each stem's inverse document frequency (IDF), with sentences as the documents. An unseen stem is the rarest."""

    def __init__(self, sentences: Sequence[Iterable[str]]) -> None:
        counts = Counter(stem for sentence in sentences for stem in set(sentence))
        super().__init__({stem: math.log(1 + len(sentences) / count) for stem, count in counts.items()})
        self._rarest = math.log(2 + len(sentences))

    def __missing__(self, _: str) -> float:
        return self._rarest

    def mass(self, stems: Iterable[str]) -> float:
        """The sum of the stems' IDF weights."""
        return math.fsum(self[stem] for stem in stems)

    def similarity(self, query: Iterable[str], stems: Iterable[str]) -> float:
        """The TF-IDF cosine of `stems` with the query, up to a factor that depends only on the query."""
        vector = {stem: (1 + math.log(count)) * self[stem] for stem, count in Counter(stems).items()}
        return math.fsum(self[stem] * vector.get(stem, 0) for stem in set(query)) / (math.hypot(*vector.values()) or 1)
