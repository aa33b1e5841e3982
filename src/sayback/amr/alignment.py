"""Finding where a training text states what will be copied: a name, a number or a rare concept."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import regex

from sayback.amr.graphs import Part

Spans = dict[int, tuple[int, int]]  # from a part's place in its graph to characters of the text

_WORD = regex.compile(r"[\w\p{M}]+")
_SHORTEST_STEM = 4  # a name this long may have an ending attached


@dataclass
class Aligner:
    """For one language's pairs."""

    pairs: Sequence[tuple[list[Part], str]]

    def __post_init__(self) -> None:
        self._words: Counter[str] = Counter()
        self._parts: Counter[tuple[str, str]] = Counter()
        together: Counter[tuple[str, str]] = Counter()
        for parts, text in self.pairs:
            words = {word.casefold() for word in _WORD.findall(text)}
            self._words.update(words)
            self._parts.update({part[:2] for part in parts})
            together.update({(part.text, word) for part in parts if part.kind == "number" for word in words})
        # A number's word is the one that most nearly always comes with it, of those that mostly come only with it.
        self._dice = {
            (number, word): 2 * count / (self._parts["number", number] + self._words[word])
            for (number, word), count in together.items()
        }
        ranked = sorted(self._dice, key=lambda key: (self._dice[key], key))
        best = {number: word for number, word in ranked if together[number, word] > max(1, self._words[word] / 2)}
        self._number_words = set(best.values())

    def is_rare(self, part: Part) -> bool:
        return part.kind == "concept" and self._parts[part[:2]] == 1

    def align(self, parts: list[Part], text: str) -> Spans:
        spans: Spans = {}

        def is_free(span: tuple[int, int]) -> bool:
            return all(end <= span[0] or span[1] <= start for start, end in spans.values())

        wanted = [at for at, part in enumerate(parts) if part.kind in ("name", "number") or self.is_rare(part)]
        for at in sorted(wanted, key=lambda at: -len(parts[at].text)):
            part = parts[at]
            ending = "" if part.kind != "number" and len(part.text) >= _SHORTEST_STEM else r"(?!\w)"
            found = regex.finditer(rf"(?<!\w){regex.escape(part.text)}{ending}", text, regex.IGNORECASE)
            if part.text and (span := next(filter(is_free, (each.span() for each in found)), None)):
                spans[at] = span

        words = [(found[0].casefold(), found.span()) for found in _WORD.finditer(text) if is_free(found.span())]
        numbers = [at for at in wanted if at not in spans and parts[at].kind == "number"]
        for is_number, group in groupby(words, lambda word: word[0] in self._number_words):
            run = list(group)
            merits = {at: sum(self._dice[parts[at].text, word] for word, _ in run) for at in numbers if at not in spans}
            if is_number and merits and is_free(whole := (run[0][1][0], run[-1][1][1])):
                spans[max(merits, key=merits.__getitem__)] = whole

        # What only this graph has is worded by what only this text has.
        left = [at for at in wanted if at not in spans]
        rare = [span for word, span in words if self._words[word] == 1 and is_free(span)]
        if len(left) == len(rare) == 1:
            spans[left[0]] = rare[0]
        return spans
