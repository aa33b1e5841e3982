"""Slot error: missing, added and wrong slots, over all slots."""

from collections.abc import Iterable
from typing import NamedTuple


class SlotErrors(NamedTuple):
    slots: int
    missing: tuple[str, ...] = ()  # each names a field
    added: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()

    @property
    def total(self) -> int:
        return len(self.missing) + len(self.added) + len(self.wrong)


def compare(wanted: dict[str, set[str]], found: dict[str, set[str]]) -> SlotErrors:
    """A value found in place of a wanted one is one wrong slot, not a missing one and an added one."""
    missing, added, wrong = [], [], []
    for field in sorted(wanted.keys() | found.keys()):
        absent = len(wanted.get(field, set()) - found.get(field, set()))
        extra = len(found.get(field, set()) - wanted.get(field, set()))
        swapped = min(absent, extra)
        wrong += [field] * swapped
        missing += [field] * (absent - swapped)
        added += [field] * (extra - swapped)
    return SlotErrors(sum(map(len, wanted.values())), tuple(missing), tuple(added), tuple(wrong))


def slot_error(errors: Iterable[SlotErrors]) -> float:
    errors = list(errors)
    return sum(text.total for text in errors) / sum(text.slots for text in errors)
