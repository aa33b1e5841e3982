"""WebNLG's XML: entries of triples, each with any number of texts."""

import re
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree

from sayback.errors import SaybackError
from sayback.files import columns

_EXPECTED = "Expected WebNLG's XML: <entry> elements, with triples in <mtriple> and texts in <lex>."


def read_entries(file: IO[bytes]) -> Iterator[dict[str, object]]:
    """A row for each text, or one for an entry that has none."""
    is_empty = True
    try:
        for _, entry in ElementTree.iterparse(file):
            if entry.tag == "entry":
                is_empty = False
                triples = [_plain((triple.text or "").strip().split(" | ", 2)) for triple in entry.iter("mtriple")]
                row: dict[str, object] = {columns.RECORD: triples}
                texts = [(lex.findtext("text") or lex.text or "").strip() for lex in entry.iter("lex")]
                yield from [row | {columns.TEXT: text} for text in texts] or [row]
                entry.clear()
    except ElementTree.ParseError as error:
        raise SaybackError(f"not valid XML ({error})", _EXPECTED) from error
    if is_empty:
        raise SaybackError("there are no entries in it", _EXPECTED)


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
