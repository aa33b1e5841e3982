"""Aligning a graph's names, numbers and rare concepts with spans of its text, so as to delexicalise them."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

import regex

from sayback.amr.graphs import Part
from sayback.amr.numerals import in_words

Spans = dict[int, tuple[int, int]]  # from a part's index in its graph to its character span in the text

Similarity = Callable[[str, str], float]  # of a concept and a word in lower case

WORD = regex.compile(r"[\w\p{M}]+")
_SHORTEST_STEM = 4  # a name this long may have an ending attached
_LEAST_SIMILARITY = 0.1  # of static vectors; that of unrelated words is 0, give or take 0.04


@dataclass
class Aligner:
    """Aligns graphs with texts, using co-occurrence counts from one language's pairs.

    Args:
        pairs: Each linearised graph with its text.
        language: The language's code, for numbers in words.
        similarity: The cross-lingual similarity of a concept and a word, if there are embeddings.
        rare: A concept is rare if at most this many pairs have it.
    """

    pairs: Sequence[tuple[list[Part], str]]
    language: str = ""
    similarity: Similarity | None = None
    rare: int = 1

    def __post_init__(self) -> None:
        self._words: Counter[str] = Counter()
        self._parts: Counter[tuple[str, str]] = Counter()
        together: Counter[tuple[str, str]] = Counter()
        for parts, text in self.pairs:
            words = {word.casefold() for word in WORD.findall(text)}
            self._words.update(words)
            self._parts.update({part[:2] for part in parts})
            together.update({(part.text, word) for part in parts if part.kind == "number" for word in words})
        # A number's word is the one with the highest Dice coefficient, among the words that mostly occur with it.
        self._dice = {
            (number, word): 2 * count / (self._parts["number", number] + self._words[word])
            for (number, word), count in together.items()
        }
        ranked = sorted(self._dice, key=lambda key: (self._dice[key], key))
        best = {number: word for number, word in ranked if together[number, word] > max(1, self._words[word] / 2)}
        self._number_words = set(best.values())

    def is_rare(self, part: Part) -> bool:
        return part.is_word and self._parts[part[:2]] <= self.rare

    def align(self, parts: list[Part], text: str) -> Spans:
        """The span of `text` for each name, number and rare concept among `parts` that can be found.

        String matches come first, then number words by co-occurrence, then translations by similarity.
        """
        spans: Spans = {}

        def is_free(span: tuple[int, int]) -> bool:
            return all(end <= span[0] or span[1] <= start for start, end in spans.values())

        wanted = [at for at, part in enumerate(parts) if part.kind in ("name", "number") or self.is_rare(part)]
        for at in sorted(wanted, key=lambda at: -len(parts[at].text)):
            part = parts[at]
            ending = "" if part.kind != "number" and len(part.text) >= _SHORTEST_STEM else r"(?!\w)"
            forms = [part.text, *(in_words(part.text, self.language) if part.kind == "number" else [])]
            found = regex.finditer(rf"(?<!\w)\L<forms>{ending}", text, regex.IGNORECASE, forms=forms)
            if part.text and (span := next(filter(is_free, (each.span() for each in found)), None)):
                spans[at] = span

        words = [(found[0].casefold(), found.span()) for found in WORD.finditer(text) if is_free(found.span())]
        numbers = [at for at in wanted if at not in spans and parts[at].kind == "number"]
        for is_number, group in groupby(words, lambda word: word[0] in self._number_words):
            run = list(group)
            merits = {at: sum(self._dice[parts[at].text, word] for word, _ in run) for at in numbers if at not in spans}
            if is_number and merits and is_free(whole := (run[0][1][0], run[-1][1][1])):
                spans[max(merits, key=merits.__getitem__)] = whole

        for at, span in self._translations(parts, words):
            if at in wanted and at not in spans and is_free(span):
                spans[at] = span

        # If just one part is unaligned, and just one unaligned word occurs in no other text, align the two.
        left = [at for at in wanted if at not in spans]
        rare = [span for word, span in words if self._words[word] == 1 and is_free(span)]
        if len(left) == len(rare) == 1:
            spans[left[0]] = rare[0]
        return spans

    def lexicon(self, alignments: Sequence[Spans]) -> dict[str, str]:
        """The commonest word for each rare concept that is aligned in at least half of its pairs.

        `alignments` has the result of `align` for each of the pairs.
        """
        words: dict[str, Counter[str]] = defaultdict(Counter)
        for concept, word in self._aligned("concept", alignments):
            words[concept][word] += 1
        worded = (concept for concept, each in words.items() if 2 * each.total() >= self._parts["concept", concept])
        return {concept: words[concept].most_common(1)[0][0] for concept in worded}

    def spells_numbers(self, alignments: Sequence[Spans]) -> bool:
        """Whether the texts mostly spell numbers out. Those below 13 do not count, as most styles spell them."""
        large = [
            word for number, word in self._aligned("number", alignments) if number.isdecimal() and float(number) >= 13
        ]
        return 2 * sum(word[0].isalpha() for word in large) > len(large)

    def _aligned(self, kind: str, alignments: Sequence[Spans]) -> Iterator[tuple[str, str]]:
        for (parts, text), spans in zip(self.pairs, alignments, strict=True):
            yield from (
                (parts[at].text, text[start:end]) for at, (start, end) in spans.items() if parts[at].kind == kind
            )

    def _translations(
        self, parts: list[Part], words: list[tuple[str, tuple[int, int]]]
    ) -> list[tuple[int, tuple[int, int]]]:
        """Match concepts with words one to one, most similar first, so that a common concept keeps its own word."""
        if not self.similarity:
            return []
        concepts = [(at, part.text) for at, part in enumerate(parts) if part.kind == "concept"]
        ranked = [(self.similarity(concept, word), at, span) for at, concept in concepts for word, span in words]
        paired: Spans = {}
        for similarity, at, span in sorted(ranked, reverse=True):
            if similarity >= _LEAST_SIMILARITY and at not in paired and span not in paired.values():
                paired[at] = span
        return list(paired.items())
