"""From a file to its rows: objects, arrays or lines, not yet understood as records or texts."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any, NamedTuple

from sayback import limits
from sayback.errors import SaybackError
from sayback.files.input import Input
from sayback.files.json_text import parse_json_text, read_array
from sayback.files.parquet import read_parquet
from sayback.files.tables import looks_like_header, read_table
from sayback.files.webnlg import read_entries

STANDARD_INPUT = "-"
_FORMATS = {
    **dict.fromkeys([".csv", ".tsv"], "table"),
    **dict.fromkeys([".xlsx", ".xlsm"], "workbook"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    ".json": "json",
    ".parquet": "parquet",
    ".txt": "lines",
    ".xml": "webnlg",
}


class Place(NamedTuple):
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}" if self.line else self.file


Rows = Iterator[tuple[Place, object]]


def name_of(path: str | Path) -> str:
    return "standard input" if str(path) == STANDARD_INPUT else str(path)


def ending_of(path: str | Path) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def numbered(rows: Iterable[object], name: str) -> Rows:
    """For rows that are on no line."""
    return ((Place(f"{name}, item {number}"), row) for number, row in enumerate(rows, 1))


def read_rows(
    path: str | Path, layout: Input | None = None, *, records_expected: bool = False, other_files: str | None = None
) -> Rows:
    """The format follows from the file's ending or, where there is none, from its first line.

    `other_files` is the format to take where the ending is not known, and the file is not JSON.
    """
    name, ending, layout = name_of(path), ending_of(path), layout or Input(path)
    with _reading(path, layout) as file:
        may_be_json = not ending and other_files and file.peek(1).lstrip(codecs.BOM_UTF8).startswith((b"{", b"["))
        kind = _FORMATS.get(ending, None if may_be_json else other_files)
        if ending and not kind:
            raise SaybackError(f"{ending} files cannot be read", f"Save it as one of {', '.join(_FORMATS)}.")
        if kind == "workbook":
            from sayback.files.workbooks import read_workbook  # its libraries are slow to import

            yield from ((Place(name, line), row) for line, row in read_workbook(file, name, layout))
        elif kind in ("parquet", "webnlg"):
            yield from numbered(read_parquet(file) if kind == "parquet" else read_entries(file), name)
        else:
            # One --encoding serves all of a command's files, and those that sayback wrote are UTF-8.
            is_json = kind in ("json", "jsonl") and not codecs.lookup(layout.codec).name.startswith("utf")
            if layout.encoding and (is_json or file.peek(3).startswith(codecs.BOM_UTF8)):
                layout = replace(layout, encoding=None)
            yield from _text_rows(file, layout, kind, name, records_expected)


def read_text(path: str | Path, layout: Input, limit: int) -> str:
    """A whole file of plain text, of up to `limit` characters."""
    with _reading(path, layout) as file:
        if len(content := file.read(4 * limit + 1)) > 4 * limit or len(text := _decoded(content, layout)) > limit:
            raise SaybackError(f"the file has more than {limit:,} characters", "Give a part of it.")
        return text


def _decoded(content: bytes, layout: Input) -> str:
    if content.startswith(b"%PDF") or (b"\0" in content and not layout.encoding):
        remedy = "Save it as plain text in UTF-8, or leave it out. For UTF-16, give --encoding utf-16."
        raise SaybackError("the file is binary, not plain text", remedy)
    return _require_text(content.decode("utf-8-sig" if content.startswith(codecs.BOM_UTF8) else layout.codec))


@contextmanager
def _reading(path: str | Path, layout: Input) -> Iterator[Any]:
    """The open file. Whatever goes wrong with it becomes an error that names it."""
    name, ending = name_of(path), ending_of(path)
    try:
        with _opened(path) as file:
            yield file
    except SaybackError as error:
        raise error.at(name) from None
    except UnicodeError as error:
        other = ", or name its encoding with --encoding (Excel on Windows often uses cp1252)"
        remedy = f"Save it again as UTF-8{'' if ending in ('.json', '.jsonl') else other}."
        raise SaybackError(f"the file is not {layout.codec.upper().removesuffix('-SIG')} text", remedy, name) from error
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise SaybackError(f"the gzip file is damaged ({error})", "Compress it again.", name) from error
    except OSError as error:
        raise SaybackError(f"cannot be read ({error.strerror})", "Check the path.", name) from error


def _opened(path: str | Path) -> AbstractContextManager[Any]:
    if str(path) == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    return gzip.open(path) if str(path).lower().endswith(".gz") else Path(path).open("rb")


def _text_rows(file: IO[bytes], layout: Input, kind: str | None, name: str, records_expected: bool) -> Rows:
    text = io.TextIOWrapper(file, encoding=layout.codec, newline="")
    try:
        # A piece is a line, or as much of it as shows it to be too long.
        pieces: Iterator[str] = map(_require_text, iter(partial(text.readline, limits.LINE + 1), ""))
        head = []
        for piece in pieces:
            head.append(piece)
            if piece.strip():
                break
        first = "".join(head).strip()
        yield from _rows(
            kind or _recognise(first, records_expected), first, chain(head, pieces), name, layout.text_column
        )
    finally:
        text.detach()  # or it would close standard input


def _require_text(piece: str) -> str:
    if "\0" in piece:
        raise SaybackError(
            "the file holds NUL bytes, so it is not plain text", "Save it as UTF-8, or try --encoding utf-16."
        )
    return piece


def _recognise(first: str, records_expected: bool) -> str:
    if re.match(r'\{\s*("|\}|$)|\[\s*([\[{"\]]|$)', first):
        return "json"
    is_table = looks_like_header(first) or (records_expected and re.fullmatch(r"[^\[:]*[^\[:.!?)]", first))
    return "table" if is_table else "lines"


def _rows(kind: str, first: str, pieces: Iterator[str], name: str, text_column: str | None) -> Rows:
    """A .json file is an array, one object, or JSON Lines."""
    lines = enumerate(_whole_lines(pieces), 1)
    if kind == "table":
        rows = read_table((text for _, text in lines), name, text_column)
        yield from ((Place(name, line), row) for line, row in rows)
    elif kind == "lines":
        yield from ((Place(name, line), text.rstrip("\r\n")) for line, text in lines)
    elif kind == "jsonl" or not first or (first.startswith("{") and first.endswith("}")):
        yield from ((Place(name, line), parse_json_text(text, line)) for line, text in lines if text.strip())
    elif first.startswith("["):
        yield from numbered(read_array(pieces), name)
    else:
        yield from ((Place(name), row) for row in read_array(chain("[", pieces, "]")))


def _whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    for line, piece in enumerate(pieces, 1):
        if len(piece) > limits.LINE:
            raise SaybackError(
                f"the line has more than {limits.LINE:,} characters", "Give each item its own line.", line=line
            )
        yield piece
