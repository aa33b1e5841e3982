"""Vary what a record holds besides the facts that the text rests on. No label of the text changes."""

import re
from collections.abc import Sequence
from random import Random

from recipes.judge.draws.labels import Draw, citing
from recipes.judge.record import Record, path_of
from sayback.checking.judge.linearise import OMITTED, key_words

_IMPLIED_KEY = re.compile("unit|curr|type|categ|kind|name|title", re.IGNORECASE)  # unmarked words may rest on these


def drop_untold_fields(draw: Draw, untold: list[str], rng: Random) -> None:
    """Delete most of the `untold` facts at the top of the record, so that some texts tell all of their record."""
    for key in list(draw.record.tree)[1:]:
        path = path_of(key)
        if not citing(draw.pieces, path) and rng.random() < 0.8 and path in untold and not _IMPLIED_KEY.search(key):
            draw.record.put(path, OMITTED)


def add_clutter(draw: Draw, others: Sequence[Record], rng: Random) -> None:
    """Sometimes add facts of other records, and sometimes shuffle the fields."""
    record = draw.record
    if record.is_triples and rng.random() < 0.3:
        _add_triple(record, rng.choice(others), draw.text)
    if not record.is_object:
        return
    fields = list(record.tree.items())
    if rng.random() < 0.2:
        for _ in range(rng.choice((1, 1, 2, 5))):
            _add_fields(fields, rng.choice(others), draw.text, rng)
    if rng.random() < 0.4:
        rng.shuffle(fields)
    record.tree = dict(fields)


def _add_triple(record: Record, other: Record, text: str) -> None:
    if other.is_triples:
        _, field, value = other.tree[0]
        if str(value).lower() not in text.lower() and all(field != known for _, known, _ in record.tree):
            record.tree.append([record.tree[0][0], field, value])


def _add_fields(fields: list[tuple[str, object]], other: Record, text: str, rng: Random) -> None:
    """Insert some fields of the other record whose keys share no word with the text or with the present keys."""
    if not other.is_object:
        return
    keys = [key for key, _ in fields]
    taken_words = _long_words(text + " ".join(map(key_words, keys)))
    for key, value in other.tree.items():
        if key not in keys and taken_words.isdisjoint(_long_words(key_words(key))) and rng.random() < 0.6:
            fields.insert(rng.randint(1, len(fields)), (key, value))


def _long_words(text: str) -> set[str]:
    return set(re.findall("[a-z]{4,}", text.lower()))
