"""How unlike the training texts a template is. A small generator slips mostly into runs that no one wrote."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile

from sayback.records.templates import Template
from sayback.text.words import SENTENCE_ENDS, keys_of

_LONGEST_RUN = 4  # words
_LIST_REACH = 3  # a value and the joining words after it

Window = tuple[str, ...]


@dataclass(frozen=True)
class Fluency:
    seen: frozenset[int]  # the checksum of each run

    @classmethod
    def learn(cls, templates: Iterable[Template]) -> "Fluency":
        windows = {window for template in templates for window in _windows(template)}
        return cls(frozenset(run for window in windows for run in _runs(window)))

    def slips(self, template: Template) -> list[int]:
        """For each word, how many of the runs that end there no training text had. Only the longest is new at 1."""
        return list(map(self._new_runs, _windows(template)))

    def follows(self, field: str, key: str) -> bool:
        """Whether a training text has this word right after a value of the field."""
        return not self._new_runs((f"<{field}>", key))

    @cached_property
    def _new_runs(self) -> Callable[[Window], int]:
        @lru_cache(maxsize=1 << 16)
        def count(window: Window) -> int:
            # Once a run has been seen, so have the shorter ones.
            return sum(1 for _ in takewhile(lambda run: run not in self.seen, _runs(window)))

        return count


def _windows(template: Template) -> list[Window]:
    """The words up to each word. Also each two neighbours with the way their sentence opens, which reaches further."""
    words, windows, opening = ("", *_skeleton(template), ""), list[Window](), 1
    for last in range(1, len(words)):
        windows.append(words[max(0, last + 1 - _LONGEST_RUN) : last + 1])
        if last >= opening + _LONGEST_RUN:
            windows.append((f"{words[opening]} {words[opening + 1]} … {words[last - 1]}", words[last]))
        if words[last] in SENTENCE_ENDS:
            opening = last + 1
    return windows


def _runs(window: Window) -> Iterator[int]:
    """The checksum of each run of two words or more that ends it, the longest first."""
    return (zlib.crc32(" ".join(window[first:]).encode(errors="replace")) for first in range(len(window) - 1))


def _skeleton(template: Template) -> list[str]:
    """The words, with a field in place of each value that is spelled out, and once for a whole list."""
    words = list(keys_of(template.literals[0]))
    for slot, literal in zip(template.slots, template.literals[1:], strict=True):
        keys = keys_of(literal)
        field, spelled = (slot, ()) if isinstance(slot, str) else (slot.field, keys_of(slot.value))
        if keys[: len(spelled)] == spelled:
            mark = f"<{field}>"
            if not isinstance(slot, str) and mark in (recent := words[-_LIST_REACH:]):  # a copied list has one slot
                del words[len(words) - len(recent) + recent.index(mark) :]
            words += [mark, *keys[len(spelled) :]]
        else:
            words += keys
    return words
