"""Tokenising a cell's format code, such as `#,##0.00;(#,##0.00)`."""

import re
from functools import lru_cache

from sayback.errors import SaybackError

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+(?:\.0+)?|.', re.IGNORECASE | re.DOTALL
)
_LONGEST = 255  # characters, which is Excel's own limit


@lru_cache(maxsize=1 << 10)
def sections_of(code: str) -> list[list[str]]:
    """The tokens of each section. Without conditions, sections are for positive, negative, zero and text values."""
    if len(code) > _LONGEST:
        raise SaybackError(f"a format of more than {_LONGEST} characters", "Give the cell another format.")
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return sections


def literal(token: str) -> str:
    """The fixed text that a token displays, for a token that is no placeholder for a part of the value."""
    if token[0] == "[":  # a currency, a language, a condition or a colour
        return token[2:-1].partition("-")[0] if token[1:2] == "$" else ""
    if len(token) > 1 and token[0] in "_*":  # padding
        return ""
    return token[1:-1] if token[0] == '"' else token.removeprefix("\\")
