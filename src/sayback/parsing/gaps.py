"""Gaps in a shop's export: empty cells whose descriptions have a value, which is what filling is for."""

from collections.abc import Sequence

from sayback.files.item import Pair
from sayback.text.words import keys_of

_LONGEST = 4  # words in a value


def without_gaps(pairs: Sequence[Pair]) -> list[Pair]:
    """The pairs, but for those that would teach a parser to pass over a value.

    Such a pair lacks a field, and its text has a value in words that the field has in another pair. If that is most of
    them, the words are likelier to mean something else, and all stay.
    """
    fields_of: dict[tuple[str, ...], set[str]] = {}
    for fact in (fact for pair in pairs for fact in pair.record if any(map(str.isalpha, fact.value))):
        fields_of.setdefault(keys_of(fact.value), set()).add(fact.field)

    def has_gap(pair: Pair) -> bool:
        keys, filled = keys_of(pair.text), pair.record.by_field()
        runs = (keys[at : at + length] for at in range(len(keys)) for length in range(1, _LONGEST + 1))
        return any(run in fields_of and fields_of[run].isdisjoint(filled) for run in runs)

    whole = [pair for pair in pairs if not has_gap(pair)]
    return whole if 2 * len(whole) >= len(pairs) else list(pairs)
