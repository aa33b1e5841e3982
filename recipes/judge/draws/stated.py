"""Label each fact as stated by the text, or not."""

import re
from collections.abc import Container

from recipes.judge.draws.labels import Draw, Label, citing
from recipes.judge.draws.literals import is_spelled_out, literal_of

_UNIT_PATH = re.compile("unit|curr", re.IGNORECASE)  # a text states a unit or a currency without a claim of its own


def untold_facts(draw: Draw) -> list[str]:
    """The paths of the facts that no claim rests on, and whose values are nowhere in the text."""
    text = draw.text
    return [
        path
        for path, value in draw.record.facts().items()
        if not citing(draw.pieces, path) and not ((literal := literal_of(value)) and literal.is_substring_of(text))
    ]


def label_facts(draw: Draw, original_paths: Container[str], *, is_marked: bool, is_complete: bool) -> dict[str, bool]:
    """Whether each fact is stated, by its path. A fact outside `original_paths` is clutter.

    A fact gets no label if it is told wrongly, or only as part of a list. Nor does one that a plain pair may state in
    other words, unless the pair `is_complete`.
    """
    stated, text = {}, draw.text
    for path, value in draw.record.facts().items():
        claims = citing(draw.pieces, path)
        exact_paths = {path, path.removesuffix("/2")} if draw.record.is_triples else {path}
        if path not in original_paths:
            stated[path] = False
        elif claims:
            if any(claim.label == Label.OK and exact_paths.intersection(claim.paths) for claim in claims):
                stated[path] = True
        elif is_complete:
            stated[path] = True
        elif is_marked and not is_spelled_out(value, text) and not _UNIT_PATH.search(path):
            stated[path] = False
    return stated
