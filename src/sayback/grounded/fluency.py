"""How unlike the training texts a template is. A small generator slips mostly into runs that no one wrote."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile

from sayback.records.templates import Template
from sayback.text.words import SENTENCE_ENDS, keys_of

_LONGEST_RUN = 4  # words
_LIST_REACH = 3  # a value and the joining words after it
_GAP = "…".encode()
_ENDS = frozenset(mark.encode() for mark in SENTENCE_ENDS)


@dataclass(frozen=True)
class Fluency:
    seen: frozenset[int]  # the checksum of each run

    @classmethod
    def learn(cls, templates: Iterable[Template]) -> "Fluency":
        return cls(frozenset(zlib.crc32(run) for template in templates for runs in _runs(template) for run in runs))

    def slips(self, template: Template) -> int:
        """How many of its runs of words no training text had."""
        return sum(self._new_runs(template))

    def is_sound(self, template: Template, *, wholly: bool = False) -> bool:
        """Whether training had all of its runs but the longest, or `wholly`, all of them."""
        return max(self._new_runs(template)) <= (0 if wholly else 1)

    def _new_runs(self, template: Template) -> Iterator[int]:
        for runs in _runs(template):
            # Once a run has been seen, so have the shorter ones.
            yield sum(1 for _ in takewhile(lambda run: zlib.crc32(run) not in self.seen, runs))


def _runs(template: Template) -> Iterator[Iterable[bytes]]:
    """The runs of words that end at each word, the longest first.

    Also each two neighbours with the way their sentence opens, which reaches further.
    """
    words = [b"", *(word.encode(errors="replace") for word in _skeleton(template)), b""]
    opening = 1
    for last in range(1, len(words)):
        yield (b" ".join(words[first : last + 1]) for first in range(max(0, last + 1 - _LONGEST_RUN), last))
        if last >= opening + _LONGEST_RUN:
            yield [b" ".join((words[opening], words[opening + 1], _GAP, words[last - 1], words[last]))]
        opening = last + 1 if words[last] in _ENDS else opening


def _skeleton(template: Template) -> list[str]:
    """The words, with a field in place of each value that is spelled out, and once for a whole list."""
    words = list(keys_of(template.literals[0]))
    for slot, literal in zip(template.slots, template.literals[1:], strict=True):
        keys = keys_of(literal)
        field, spelled = (slot, ()) if isinstance(slot, str) else (slot.field, keys_of(slot.value))
        if keys[: len(spelled)] == spelled:
            mark = f"<{field}>"
            if mark in (recent := words[-_LIST_REACH:]):
                del words[len(words) - len(recent) + recent.index(mark) :]
            words += [mark, *keys[len(spelled) :]]
        else:
            words += keys
    return words
