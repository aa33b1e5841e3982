"""Decoding a stream of bytes into rows: objects, arrays or lines, not yet parsed as records or texts."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, Literal

from sayback.errors import SaybackError
from sayback.files.delimited import looks_like_header, read_table
from sayback.files.input import Input
from sayback.files.item import Place, Rows, Warn, numbered
from sayback.files.json_text import is_history_line, parse_json_text, read_array, rows_of_array, rows_of_object
from sayback.files.parquet import read_parquet
from sayback.files.streams import ending_of, text_pieces, whole_lines
from sayback.files.xml_rows import read_xml

# What the caller expects, which helps to detect the format. "graphs" (AMR) are read as lines even from a file with an
# unknown ending, unless they are clearly JSON.
Expected = Literal["records", "texts", "pairs", "graphs"] | None

_FORMATS = {
    **dict.fromkeys([".csv", ".tsv"], "table"),
    **dict.fromkeys([".xlsx", ".xlsm"], "workbook"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    ".json": "json",
    ".parquet": "parquet",
    ".txt": "lines",
    **dict.fromkeys([".xml", ".rss", ".atom"], "xml"),
}
_XML = re.compile(rb"(?:\xef\xbb\xbf)?\s*<(?:\?xml|rss|feed)\b")  # any other tag may open a text in HTML


def read_stream(file: Any, name: str, layout: Input, warn: Warn, expected: Expected = None) -> Rows:
    """A file's rows, with their places.

    Args:
        file: The open binary file.
        name: Its name. The ending gives the format or, without one, the first line does.
        layout: The user's options, such as the encoding, the separator and the sheet.
        warn: Called with a line number, if there is one, and a warning.
        expected: What the rows should hold, which helps to detect the format.
    """
    ending = ending_of(name)
    kind = _FORMATS.get(ending, "lines" if ending and expected == "graphs" else None)
    if ending and not kind:
        raise SaybackError(f"{ending} files cannot be read", f"Save it as one of {', '.join(_FORMATS)}.")
    if kind == "workbook":
        from sayback.files.workbooks import read_workbook  # its libraries are slow to import

        yield from ((Place(name, line), row) for line, row in read_workbook(file, layout, warn))
    elif kind == "parquet":
        yield from numbered(read_parquet(file), name)
    elif kind == "xml" or (not ending and _XML.match(file.peek(1))):
        yield from read_xml(file, name, layout, warn)
    else:
        with text_pieces(file, layout.encoding, is_json=kind in ("json", "jsonl")) as pieces:
            head = []
            for piece in pieces:
                head.append(piece)
                if piece.strip():
                    break
            first, pieces = "".join(head[-1:]).strip(" \r\n"), chain(head, pieces)
            kind = text_format(name, first, layout, expected)
            yield from _text_rows(kind, first.strip(), pieces, name, layout, warn)


def format_of(name: str) -> str | None:
    """The format that the ending of a file's name stands for, if any."""
    return _FORMATS.get(ending_of(name))


def text_format(name: str, first: str, layout: Input, expected: Expected = None) -> str:
    """The format of a file of text, whose first line that is not blank is `first`."""
    kind = format_of(name)
    if kind and kind != "lines":
        return kind
    return _recognise(first.strip(" \r\n"), layout, expected, has_ending=bool(ending_of(name)))


def _recognise(first: str, layout: Input, expected: Expected, *, has_ending: bool) -> str:
    """Guess the format of a .txt file, or of a file with no ending, from its first line.

    A .txt file is read as lines, unless it is the tab-separated table that a spreadsheet saves under that ending.
    """
    if not has_ending and re.match(r'\s*(?:\{\s*("|\}|$)|\[\s*([\[{"\]]|$))', first):
        return "json"
    if expected == "graphs":
        return "lines"
    if layout.separator or layout.skip_rows is not None or re.fullmatch(r"sep=.", first):
        return "table"
    has_tabs, is_no_prose = "\t" in first, "[" not in first and not first.rstrip().endswith((*".!?}",))
    if has_ending:
        is_header = looks_like_header(first, layout, named=True) or (expected != "texts" and is_no_prose)
        return "table" if has_tabs and is_header else "lines"
    has_names = expected == "records" and is_no_prose and (has_tabs or not (":" in first or first.endswith(")")))
    return "table" if first and (has_names or looks_like_header(first, layout)) else "lines"


def _text_rows(kind: str, first: str, pieces: Iterator[str], name: str, layout: Input, warn: Warn) -> Rows:
    """The rows of a text file in the format `kind`. A .json file may be an array, one object, or JSON Lines."""
    lines = enumerate(whole_lines(pieces), 1)
    values: Rows = ((Place(name, line), parse_json_text(text, line)) for line, text in lines if text.strip())
    if kind == "table":
        yield from ((Place(name, line), row) for line, row in read_table((text for _, text in lines), layout, warn))
    elif kind == "lines":
        yield from ((Place(name, line), text.rstrip("\r\n")) for line, text in lines)
    elif kind == "jsonl" or not first or is_history_line(first):
        yield from values
    elif first.startswith("["):
        yield from numbered(rows_of_array(read_array(pieces)), name)
    else:
        if not (first.startswith("{") and first.endswith("}")):
            values = ((Place(name), row) for row in read_array(chain("[", pieces, "]")))
        only, second = next(values), next(values, None)
        inner: list[Any] | None = None if second else rows_of_object(only[1])
        yield from chain([only], [second] if second else [], values) if inner is None else numbered(inner, name)
