"""Reading JSON Lines, and streaming JSON arrays of any size. Numbers are kept as strings, exactly as written."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import chain, count, islice
from typing import Any

from sayback import limits
from sayback.errors import SaybackError
from sayback.files import columns
from sayback.records.chat_log import log_in
from sayback.records.history import MESSAGES, decoded, messages_in

_DECODER = json.JSONDecoder(
    parse_int=str,
    parse_float=str,
    parse_constant=lambda name: None if name == "NaN" else name,
    object_pairs_hook=columns.gather,
)
_SPACE = re.compile(r"[ \t\r\n]*")
_MEND = "Mend the JSON there."


def parse_json_text(text: str, line: int | None = None) -> object:
    """Parse one JSON value. `line` is its line in a JSON Lines file, for error messages."""
    try:
        value = _DECODER.decode(text)
    except json.JSONDecodeError as error:
        remedy = "Write one whole JSON value a line, or give an array the ending .json." if line else _MEND
        cause = f"not valid JSON ({error.msg}, at column {error.colno})"
        raise SaybackError(cause, remedy, line=line or error.lineno) from error
    except RecursionError as error:
        raise _too_deep(line) from error
    return _require_shallow(value, line)


def read_array(pieces: Iterable[str]) -> Iterator[object]:
    """Yield an array's items one at a time. `pieces` are chunks of its text, from the opening bracket on."""
    text = _Window(iter(pieces))
    text.take("[")
    for number in count():
        if text.peek() == "]":
            break
        if number:
            text.take(",")
        yield text.value()
    text.take("]")
    if text.peek():
        raise SaybackError("not valid JSON (something follows the array)", _MEND, line=text.line)


def rows_of_array(items: Iterator[object]) -> Iterator[object]:
    """The rows of a file that is one JSON array: its items, unless they are the messages of one chat history."""
    head: list[Any] = list(islice(items, 1))
    if messages_in({MESSAGES: head}) and columns.TEXT not in map(columns.plain, head[0]):
        head += items
        head = [head] if messages_in(head) else head
    yield from chain(head, items)


def is_history_line(line: str) -> bool:
    """Whether the line is a whole chat history. It then begins JSON Lines, although it is an array."""
    return line.endswith("]") and '"role"' in line and bool(messages_in(decoded(line)))


def rows_of_object(value: object) -> list[object] | None:
    """The rows of a file that is one JSON object, or None if that object is itself a single row.

    Two forms hold rows: `{"products": [{...}, {...}]}`, and columns of equal length, `{"a": [1, 2], "b": [3, 4]}`. An
    object that seems to hold rows in any other form is refused.
    """
    if not (value and isinstance(value, dict)):
        return None
    names = set(map(columns.plain, value))
    if any(map(columns.is_reserved, names - {columns.TEXT})) or log_in(value):
        return None
    parts, remedy = list(value.values()), "Save an array with an object for each row. One record may stand in it alone."
    holders = [key for key, part in value.items() if part and isinstance(part, list) and isinstance(part[0], dict)]
    if holders and len(parts) == 1:
        return list(parts[0])
    if holders and columns.TEXT not in names:
        raise SaybackError(f"the file is one object, which seems to have the rows under {holders[0]!r}", remedy)
    if not all(isinstance(part, list | dict) for part in parts):
        return None
    is_flat = all(isinstance(part, list) and not any(isinstance(cell, list) for cell in part) for part in parts)
    if not (is_flat and len(parts) > 1 and len(set(map(len, parts))) == 1):
        if is_flat and len(parts) == 1 and columns.TEXT not in names:
            return None
        raise SaybackError("the file is one object of columns, or of rows by their keys", remedy)
    return [dict(zip(value, cells, strict=True)) for cells in zip(*parts, strict=True)]


class _Window:
    """A buffer over a stream of text, which holds just enough to parse the next JSON value."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._text, self._at = pieces, "", 0
        self.line = 1

    def peek(self) -> str:
        """Skip whitespace and return the next character, or "" at the end."""
        while True:
            self._move(_SPACE.match(self._text, self._at).end())  # type: ignore[union-attr]
            if self._at < len(self._text) or not self._grow():
                return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> None:
        if self.peek() != mark:
            raise SaybackError(f"not valid JSON (expected {mark!r})", _MEND, line=self.line)
        self._move(self._at + 1)

    def value(self) -> object:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                line = self.line + self._text.count("\n", self._at, error.pos)
                if not self._grow():
                    limit = f"An item, or a file that is no array, may have up to {limits.LINE:,} characters."
                    raise SaybackError(f"not valid JSON ({error.msg})", f"{_MEND} {limit}", line=line) from error
            except RecursionError as error:
                raise _too_deep(self.line) from error
            else:
                if end < len(self._text) or not self._grow():  # a number might continue in the next piece
                    self._move(end)
                    return _require_shallow(value, self.line)

    def _move(self, to: int) -> None:
        self.line += self._text.count("\n", self._at, to)
        self._at = to

    def _grow(self) -> bool:
        """Read on until the unparsed text has doubled, and return whether anything was added.

        Doubling keeps a value of many lines from being parsed again for each line.
        """
        parts, unread = [self._text[self._at :]], len(self._text) - self._at
        added = 0
        while added <= unread <= limits.LINE and (piece := next(self._pieces, "")):
            parts.append(piece)
            added += len(piece)
        if added:
            self._text, self._at = "".join(parts), 0
        return bool(added)


def _require_shallow(value: object, line: int | None) -> object:
    level = [value]
    for _ in range(limits.NESTING + 1):
        holders = [part.values() if isinstance(part, dict) else part for part in level if isinstance(part, dict | list)]
        if not holders:
            return value
        level = [part for holder in holders for part in holder]
    raise _too_deep(line)


def _too_deep(line: int | None) -> SaybackError:
    return SaybackError(f"the JSON is nested more than {limits.NESTING} deep", "Flatten it.", line=line)
