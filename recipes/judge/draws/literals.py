"""Find a record's value where a text spells it out."""

import re
from dataclasses import dataclass

PROSE_LENGTH = 70  # characters; a value this long is prose, which a text retells rather than copies

_NUMBER = re.compile(r"-?\d+(\.\d+)?")
_JOINED_BEFORE = re.compile(r"([a-zà-я0-9]|\d[.,:/-])$")
_JOINED_AFTER = re.compile(r"[a-zà-я0-9]|[.,:/-]\d")
_COMMON_WORDS = ("yes", "no", "y", "n", "true", "false", "a", "none")


@dataclass(frozen=True)
class Literal:
    """A value that a text may copy. It matches in any letter case, but not as part of a longer word or number."""

    value: str

    @property
    def is_number(self) -> bool:
        return is_number(self.value)

    def spans(self, text: str) -> list[tuple[int, int]]:
        wanted, lowered = self.value.lower(), text.lower()
        if len(lowered) != len(text):  # as with "İ", after which the places would be off
            return []
        spans, end = [], 0
        while (start := lowered.find(wanted, end)) >= 0:
            end = start + len(wanted)
            if not _JOINED_BEFORE.search(lowered[max(start - 2, 0) : start]) and not _JOINED_AFTER.match(lowered, end):
                spans.append((start, end))
        return spans

    def is_in(self, text: str) -> bool:
        return bool(self.spans(text))

    def is_substring_of(self, text: str) -> bool:
        """True even if it is part of a longer word."""
        return self.value.lower() in text.lower()

    def replaced(self, text: str, new: str) -> str:
        for start, end in reversed(self.spans(text)):
            text = text[:start] + new + text[end:]
        return text


def literal_of(value: object) -> Literal | None:
    """None for a flag, a null, a container or prose."""
    if isinstance(value, str) and 0 < len(value) < PROSE_LENGTH and value.lower() not in _COMMON_WORDS:
        return Literal(value)
    return None


def is_spelled_out(value: object, text: str) -> bool:
    literal = literal_of(value)
    return literal is not None and literal.is_in(text)


def is_number(value: str) -> bool:
    return bool(_NUMBER.fullmatch(value))
