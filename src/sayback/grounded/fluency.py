"""A fluency check: count the n-grams of a template that no training text has.

Most of a small generator's grammatical errors show up as such unseen n-grams.
"""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

from sayback.records.templates import Template
from sayback.text.words import SENTENCE_ENDS, keys_of

_MAX_ORDER = 4  # the highest n-gram order
_LIST_REACH = 3  # a value and the joining words after it

Window = tuple[str, ...]


@dataclass(frozen=True)
class Fluency:
    seen: frozenset[int]  # the CRC-32 of each n-gram in the training templates

    @classmethod
    def learn(cls, templates: Iterable[Template]) -> "Fluency":
        windows = {window for template in templates for window in _windows(template)}
        return cls(frozenset(ngram for window in windows for ngram in _ngram_checksums(window)))

    def unseen_ngrams(self, template: Template) -> list[int]:
        """For each window, how many of the n-grams that end it are unseen. 1 means that only the longest is."""
        return list(map(self._count_unseen, _windows(template)))

    def follows(self, field: str, key: str) -> bool:
        """Whether a training text has this word right after a value of the field."""
        return not self._count_unseen((f"<{field}>", key))

    @cached_property
    def _count_unseen(self) -> Callable[[Window], int]:
        @lru_cache(maxsize=1 << 16)
        def count(window: Window) -> int:
            # If an n-gram has been seen, so have its suffixes.
            return sum(1 for _ in takewhile(lambda ngram: ngram not in self.seen, _ngram_checksums(window)))

        return count


def _windows(template: Template) -> list[Window]:
    """The longest n-gram that ends at each word.

    For longer range, each bigram far enough into a sentence is also paired with that sentence's first two words.
    """
    words, windows, opening = ("", *_skeleton(template), ""), list[Window](), 1
    for last in range(1, len(words)):
        windows.append(words[max(0, last + 1 - _MAX_ORDER) : last + 1])
        if last >= opening + _MAX_ORDER:
            windows.append((f"{words[opening]} {words[opening + 1]} … {words[last - 1]}", words[last]))
        if words[last] in SENTENCE_ENDS:
            opening = last + 1
    return windows


def _ngram_checksums(window: Window) -> Iterator[int]:
    """The checksum of each suffix of the window that has two words or more, longest first."""
    return (zlib.crc32(" ".join(window[first:]).encode(errors="replace")) for first in range(len(window) - 1))


def _skeleton(template: Template) -> list[str]:
    """The template's words, with `<field>` in place of each spelled-out value, or of a whole list of them."""
    words = list(keys_of(template.literals[0]))
    for slot, literal in zip(template.slots, template.literals[1:], strict=True):
        keys = keys_of(literal)
        field, spelled = (slot, ()) if isinstance(slot, str) else (slot.field, keys_of(slot.value))
        if keys[: len(spelled)] == spelled:
            placeholder = f"<{field}>"
            if not isinstance(slot, str) and placeholder in (
                recent := words[-_LIST_REACH:]
            ):  # a copied list has one slot
                del words[len(words) - len(recent) + recent.index(placeholder) :]
            words += [placeholder, *keys[len(spelled) :]]
        else:
            words += keys
    return words
