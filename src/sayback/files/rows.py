"""From a file to its rows: objects, arrays or lines, not yet understood as records or texts."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple, TextIO

from sayback.errors import SaybackError
from sayback.files import columns
from sayback.files.tables import looks_like_header, read_table

STANDARD_INPUT = "-"
_FORMATS = {".csv": "table", ".tsv": "table", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json", ".txt": "lines"}


def _constant(name: str) -> str | None:
    return None if name == "NaN" else name


# Numbers stay as they were written.
_loads = partial(json.loads, parse_int=str, parse_float=str, parse_constant=_constant, object_pairs_hook=columns.gather)


class Place(NamedTuple):
    file: str
    line: int | None = None


def name_of(path: str | Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def ending_of(path: str | Path) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def read_rows(
    path: str | Path, *, records_expected: bool = False, codec: str = "utf-8-sig"
) -> Iterator[tuple[Place, object]]:
    """The format follows from the file's ending or, where there is none, from its first line."""
    name = name_of(path)
    ending = ending_of(path)
    try:
        with _opened(path, codec) as file:
            if ending and ending not in _FORMATS:
                raise SaybackError(f"{ending} files cannot be read", f"Save it as one of {', '.join(_FORMATS)}.")
            lines: Iterable[str] = map(_require_text, file)
            if ending:
                kind = _FORMATS[ending]
            else:
                kind, lines = _recognise(iter(lines), records_expected)
            yield from _rows(kind, lines, name)
    except SaybackError as error:
        raise error.at(name) from None
    except UnicodeError as error:
        remedy = "Save it again as UTF-8, or name its encoding with --encoding (Excel on Windows often uses cp1252)."
        raise SaybackError(f"the file is not {codec.upper().removesuffix('-SIG')} text", remedy, name) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise SaybackError(f"the gzip file is damaged ({error})", "Compress it again.", name) from error
    except OSError as error:
        raise SaybackError(f"cannot be read ({error.strerror})", "Check the path.", name) from error


def parse_json_text(text: str, line: int | None = None) -> object:
    try:
        return _loads(text)
    except json.JSONDecodeError as error:
        cause = f"not valid JSON ({error.msg}, at column {error.colno})"
        remedy = (
            "Write one whole JSON value a line, or give an array the ending .json." if line else "Mend the JSON there."
        )
        raise SaybackError(cause, remedy, line=line or error.lineno) from error
    except RecursionError as error:
        raise SaybackError("the JSON is nested too deeply", "Flatten it.", line=line) from error


@contextmanager
def _opened(path: str | Path, codec: str) -> Iterator[TextIO]:
    if str(path) == STANDARD_INPUT:
        wrapper = io.TextIOWrapper(sys.stdin.buffer, encoding=codec, newline="")
        try:
            yield wrapper
        finally:
            wrapper.detach()
    else:
        opener = gzip.open if str(path).lower().endswith(".gz") else open
        with opener(path, "rt", encoding=codec, newline="") as file:
            yield file


def _require_text(line: str) -> str:
    if "\0" in line:
        raise SaybackError(
            "the file holds NUL bytes, so it is not plain text", "Save it as UTF-8, or try --encoding utf-16."
        )
    return line


def _recognise(lines: Iterator[str], records_expected: bool) -> tuple[str, Iterable[str]]:
    head = []
    for line in lines:
        head.append(line)
        if line.strip():
            break
    first = "".join(head).strip()
    if re.match(r'\{\s*("|\}|$)|\[\s*([\[{"\]]|$)', first):
        kind = "json"
    elif looks_like_header(first) or (records_expected and re.fullmatch(r"[^\[:]*[^\[:.!?)]", first)):
        kind = "table"
    else:
        kind = "lines"
    return kind, chain(head, lines)


def _rows(kind: str, lines: Iterable[str], name: str) -> Iterator[tuple[Place, object]]:
    if kind == "table":
        yield from ((Place(name, line), row) for line, row in read_table(lines, name))
    elif kind == "lines":
        yield from ((Place(name, line), text.rstrip("\r\n")) for line, text in enumerate(lines, 1))
    elif kind == "jsonl":
        for line, text in enumerate(lines, 1):
            if text.strip():
                yield Place(name, line), parse_json_text(text, line)
    else:
        yield from _json_rows(list(lines), name)


def _json_rows(lines: list[str], name: str) -> Iterator[tuple[Place, object]]:
    """An array, one object, or JSON Lines under the ending .json."""
    first = next((line.rstrip() for line in lines if line.strip()), "{}")
    if first.startswith("{") and first.endswith("}"):
        yield from _rows("jsonl", lines, name)
    elif isinstance(whole := parse_json_text("".join(lines)), list):
        yield from ((Place(f"{name}, item {number}"), row) for number, row in enumerate(whole, 1))
    else:
        yield Place(name), whole
