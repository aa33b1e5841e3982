"""How unlike the training texts a template is. A small generator slips mostly into runs that no one wrote."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sayback.tokens.templates import Template
from sayback.tokens.words import SENTENCE_ENDS, keys_of

_LONGEST_RUN = 4  # words
_LIST_REACH = 3  # a value and the joining words after it


@dataclass(frozen=True)
class Fluency:
    seen: frozenset[int]  # the checksum of each run

    @classmethod
    def learn(cls, templates: Iterable[Template]) -> "Fluency":
        return cls(frozenset(run for template in templates for run in _runs(template)))

    def slips(self, template: Template) -> int:
        return sum(run not in self.seen for run in _runs(template))


def _runs(template: Template) -> Iterator[int]:
    """Runs of neighbouring words; and each two neighbours with the way their sentence opens, which reaches further."""
    words = ["", *_skeleton(template), ""]
    opening = 1
    for last in range(1, len(words)):
        runs = [words[last + 1 - length : last + 1] for length in range(2, min(_LONGEST_RUN, last + 1) + 1)]
        if last >= opening + _LONGEST_RUN:
            runs.append([*words[opening : opening + 2], "…", *words[last - 1 : last + 1]])
        yield from (zlib.crc32(" ".join(run).encode(errors="replace")) for run in runs)
        opening = last + 1 if words[last] in SENTENCE_ENDS else opening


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
