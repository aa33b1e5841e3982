"""Ruling on a word that the record spells without its accents, as databases often do."""

import re
import unicodedata
from collections.abc import Iterator

from sayback.checking.exact.linked import SURE, Links
from sayback.checking.ruling import Ruling
from sayback.checking.tree import RecordTree
from sayback.text.phrases import occurrences

_WORD = re.compile(r"\b[^\W\d_]{2,40}\b")


def rule_on_accents(tree: RecordTree, text: str, links: Links) -> Iterator[Ruling]:
    """The judge takes "Citroën" for another name than "Citroen"."""
    for word in () if text.isascii() else _WORD.finditer(text):
        bare = "".join(char for char in unicodedata.normalize("NFD", word[0]) if not unicodedata.combining(char))
        if bare != word[0] and bare.isascii():
            sure = (path for path, chance in links(*word.span()).items() if chance >= SURE)
            if any(occurrences(bare, str(tree.leaves[path].value)) for path in sure):
                yield Ruling("follows", *word.span())
