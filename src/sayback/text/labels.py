"""Telling an English label or value from one in the text's own language. The lists are in `labels.toml`."""

import re
import tomllib
from functools import cache, lru_cache
from importlib import resources
from typing import Any

from sayback.text.language import Language


@lru_cache(maxsize=1 << 12)
def is_english(words: str, language: Language, *, is_label: bool = True) -> bool:
    """Whether the words have one that English has and this language lacks, and none with a letter that English lacks.

    A label may be a loan word, such as "Design".

    >>> from sayback.text.language import language_of
    >>> [is_english(label, language_of("de")) for label in ("size options", "Farbe", "Material")]
    [True, False, False]
    """
    found = re.findall(r"[^\W\d_]+", words.casefold())
    return all(map(str.isascii, found)) and not _only_english(language.code, is_label).isdisjoint(found)


def is_evident(label: str) -> bool:
    """Whether the values of an English label say what they are without it, as colours do."""
    return label.casefold() in _table()["evident"].split()


def yes_or_no(meaning: bool, language: Language) -> str | None:
    words: list[str] | None = _table()["yes_and_no"].get(language.code)
    return words[not meaning] if words else None


@cache
def _only_english(code: str, allows_loans: bool) -> frozenset[str]:
    """A language with no list is taken to have every word that another shares with English."""
    tables = [_table()[name] for name in (("shared", "loans") if allows_loans else ("shared",))]
    lists = (words for table in tables for name, words in table.items() if name == code or code not in table)
    return frozenset(_table()["words"]["en"].split()).difference(*map(str.split, lists))


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads((resources.files("sayback.text") / "labels.toml").read_text(encoding="utf-8"))
