"""Other values that a fact could have."""

import re
from collections.abc import Sequence
from random import Random

from recipes.judge.draws.literals import is_number, literal_of
from recipes.judge.record import Record, steps_of

_MOST_RECORDS = 3000  # whose values are collected
_YEAR = re.compile(r"(1[2-9]|20)\d\d")
_DATE_OR_TIME = re.compile(r"\d[-:]\d\d")
_FULL_NAME = re.compile(r"[A-Z][a-z]+( [A-Z][a-z]+)+")


def field_of(record: Record, path: str) -> str:
    """What a fact is a value of: a triple's field, or else the path without the indexes below its first step."""
    if record.is_triples:
        return str(record.tree[int(steps_of(path)[0])][1])
    return re.sub(r"/\d+", "", path[1:])


class Substitutes:
    """Makes up values, from those of a set of records."""

    def __init__(self, records: Sequence[Record]) -> None:
        self._by_field: dict[str, list[str]] = {}
        for record in Random(0).sample(records, min(len(records), _MOST_RECORDS)):
            for path, value in record.facts().items():
                if literal_of(value):
                    self._by_field.setdefault(field_of(record, path), []).append(value)
        words = {word for values in self._by_field.values() for value in values for word in value.split()}
        self._names = sorted(word for word in words if re.fullmatch(r"[A-Z][a-z]{3,}", word))

    def draw_seen(self, field: str, value: str, rng: Random) -> str:
        """A value that the field has in some record. It may be the same one."""
        return rng.choice(self._by_field.get(field, [value]))

    def draw_altered(self, value: str, rng: Random, *, any_digits: bool) -> str | None:
        """Another number or another name. With `any_digits`, a value such as "Orlo 20" gets other digits too."""
        if is_number(value):
            new = _with_other_digits(value, rng)
            return None if float(new) == float(value) else new
        if any_digits and re.search(r"\d", value) and not _DATE_OR_TIME.search(value):
            new = _with_other_digits(value, rng)
        elif _FULL_NAME.fullmatch(value) and self._names:
            new = " ".join([rng.choice(self._names), *value.split()[1:]])
        else:
            return None
        return None if new == value else new


def _with_other_digits(value: str, rng: Random) -> str:
    """A near year; or else the value with one or all of its digits drawn anew, or with the last two swapped."""
    if _YEAR.fullmatch(value):
        return str(int(value) + rng.choice((-1, 1)) * rng.choice((1, 1, 2, 3, 4, 5, 7, 10)))
    places = [place for place, character in enumerate(value) if character.isdigit()]
    characters, roll = list(value), rng.random()
    for place in places if roll < 0.35 else [rng.choice(places)]:
        is_leading = place == places[0] and len(places) > 1
        characters[place] = str(rng.randint(1 if is_leading else 0, 9))
    if roll > 0.85 and len(places) > 1 and value[places[-1]] != "0":
        characters = list(value)
        characters[places[-2]], characters[places[-1]] = value[places[-1]], value[places[-2]]
    return "".join(characters)
