"""WebNLG's XML: entries of triples, each with any number of texts."""

import io
import re
from collections.abc import Iterator
from typing import Any

from sayback.files import columns
from sayback.files.xml_outline import Kind
from sayback.files.xml_parsing import elements


def is_webnlg(root: Kind) -> bool:
    """Whether a file's outline has entries with triples, or is that of the corpus's files of texts alone."""
    return any(
        ("entry" in kind.path and kind.name == "mtriple") or kind.path == ("benchmark", "entries", "entry", "lex")
        for kind in root.walk()
    )


def read_entries(file: Any, encoding: str | None = None) -> Iterator[dict[str, object]]:
    """A row for each text, or one for an entry that has none."""
    stream = file if hasattr(file, "peek") else io.BufferedReader(file)
    for _, _, entry in elements(stream, encoding, lambda path: path[-1] == "entry"):
        triples = [_plain((triple.text or "").strip().split(" | ", 2)) for triple in entry.iter("mtriple")]
        row: dict[str, object] = {columns.RECORD: triples}
        texts = [(lex.findtext("text") or lex.text or "").strip() for lex in entry.iter("lex")]
        yield from [row | {columns.TEXT: text} for text in texts] or [row]


def _plain(triple: list[str]) -> list[str]:
    """
    >>> _plain(["Ada_Byron", "timeAtSea", '"52.0"(minutes)']), _plain(["A", "b_c", '"x_y"@en'])
    (['Ada Byron', 'timeAtSea', '52.0 (minutes)'], ['A', 'b_c', 'x_y'])
    """
    plain = []
    for place, part in enumerate(triple):
        if literal := re.fullmatch(r'"([^"]*)"(?:@[\w-]+|\^\^\S+| ?(\(.*\)))?', part.strip()):
            part = " ".join(filter(None, literal.groups()))
        elif place != 1:
            part = part.replace("_", " ")
        plain.append(part.strip())
    return plain
