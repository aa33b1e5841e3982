"""Opening a user's file, stream or standard input, and decoding it as text."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import IO, Any

from sayback import limits
from sayback.errors import SaybackError
from sayback.option_names import layout_option

STANDARD_INPUT = "-"
File = str | os.PathLike[str] | IO[bytes]

_BYTE_ORDER_MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def is_file(data: object) -> bool:
    """Whether this is a path or an open binary file, and not data in memory."""
    return isinstance(data, str | os.PathLike | io.BufferedIOBase)


def name_of(file: File) -> str:
    name = os.fspath(file) if isinstance(file, str | os.PathLike) else str(getattr(file, "name", "the stream"))
    return "standard input" if name == STANDARD_INPUT else name


def ending_of(path: str | Path) -> str:
    """A file name's extension in lower case, ignoring a final .gz."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    """Open a file as a binary stream, decompressed if its name ends in .gz. Errors in the block get its name."""
    name = name_of(file)
    try:
        with ExitStack() as stack:
            stream: Any = sys.stdin.buffer if file == STANDARD_INPUT else file
            if isinstance(stream, str | os.PathLike):
                stream = stack.enter_context(Path(stream).open("rb"))
            if name.lower().endswith(".gz") and not isinstance(stream, gzip.GzipFile):
                stream = stack.enter_context(gzip.open(stream))
            if not hasattr(stream, "peek"):
                stack.callback((stream := io.BufferedReader(stream)).detach)
            yield stream
    except SaybackError as error:
        raise error.at(name) from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise SaybackError(f"the gzip file is damaged ({error})", "Compress it again.", name) from error
    except OSError as error:
        raise SaybackError(f"cannot be read ({error.strerror})", "Check the path.", name) from error


@contextmanager
def text_pieces(file: Any, encoding: str | None, *, is_json: bool = False) -> Iterator[Iterator[str]]:
    """Yield an iterator over a binary file's decoded lines. A line over `limits.LINE` comes in several pieces.

    The file's own byte order mark overrides `encoding`, which is given once for all of a command's files. With
    `is_json`, an `encoding` that is not a UTF is ignored.
    """
    codec = codecs.lookup(encoding or "utf-8").name
    if not codec.startswith("utf-32"):  # UTF-32's byte order mark starts like UTF-16's
        marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if file.peek(3).startswith(mark))
        codec = next(marked, "utf-8" if is_json and not codec.startswith("utf") else codec)
    text = io.TextIOWrapper(file, encoding=codec, newline="")
    try:
        yield map(_require_text, iter(partial(text.readline, limits.LINE + 1), ""))
    except UnicodeError as error:
        other = f", or name its encoding with {layout_option('encoding')} (Excel on Windows often uses cp1252)"
        cause = f"the file is not {codec.upper().removesuffix('-SIG')} text"
        raise SaybackError(cause, f"Save it again as UTF-8{'' if is_json else other}.") from error
    finally:
        text.detach()  # or it would close the caller's stream


def whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    """Pass on the lines of `text_pieces`, and refuse any that is too long."""
    for line, piece in enumerate(pieces, 1):
        if len(piece) > limits.LINE:
            remedy = "Give each item its own line, or in JSON make the file one array of items."
            raise SaybackError(f"the line has more than {limits.LINE:,} characters", remedy, line=line)
        yield piece


def read_text(file: File, encoding: str | None, limit: int) -> str:
    """A whole file of plain text, of up to `limit` characters."""
    stream: Any
    with opened(file) as stream, text_pieces(stream, encoding) as pieces:
        if (start := stream.peek(4)).startswith(b"%PDF") or (
            b"\0" in start and not (encoding or start[:2] in _BYTE_ORDER_MARKS)
        ):
            raise SaybackError("the file is binary, not plain text", "Save it as plain text, or leave it out.")
        text = io.StringIO()
        for piece in pieces:
            if text.write(piece) and text.tell() > limit:
                raise SaybackError(f"the file has more than {limit:,} characters", "Give a part of it.")
        return text.getvalue()


def _require_text(piece: str) -> str:
    if "\0" in piece:
        remedy = f"Save it as UTF-8, or try {layout_option('encoding', 'utf-16-le')}."
        raise SaybackError("the file holds NUL bytes, so it is binary, not plain text", remedy)
    return piece
