"""Whole numbers in words, by the Unicode CLDR's rules for each language."""

import re
from functools import cache
from typing import Any

from sayback.amr.extra import library

_WHOLE = re.compile(r"0|[1-9][0-9]{0,11}")


def in_words(number: str, language: str) -> list[str]:
    """The spellings of a whole number in a language, with the cardinal for counting first.

    There are none for a fraction, a code or a language without rules.

    >>> in_words("42", "de")[0], in_words("007", "de")
    ('zweiundvierzig', [])
    """
    if not (_WHOLE.fullmatch(number) and (rules := _rules(language.partition("-")[0]))):
        return []
    spelled = rules.format_number(int(number))
    return list(dict.fromkeys(form.lower() for form in (spelled.text, *spelled.text_by_ruleset.values())))


@cache
def _rules(language: str) -> Any:
    engine = library("unicode_rbnf").RbnfEngine
    return engine.for_language(language) if language in engine.get_supported_languages() else None
