"""Reading graphs, with any language and text: from PENMAN files, tables, JSON or lists."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sayback import limits
from sayback.amr.graphs import open_brackets, without_comments
from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.input import Input
from sayback.files.item import Place, Rows
from sayback.files.reading import Source, read_rows, source_name
from sayback.files.streams import ending_of, is_file
from sayback.records.objects import is_blank, scalar

_SPELLINGS = {"amr": "graph", "lang": "language", "snt": "text"}
_ROLE_AT_END = re.compile(r"(?<!\S):[\w-]+(?:~\S+)?$")
_OWN_KEYS = {"id", "snt"}  # metadata that an entry has only once, so a repeat starts the next entry
# A sentence may have two colons of its own, so only a known key ends it.
_METADATA = re.compile(r"::(snt\b)((?:(?! ::(?:id|lang|language) ).)*)|::(\S+)((?:(?! ::).)*)")


class GraphItem(NamedTuple):
    """One entry of the input. A part that it lacks is an empty string."""

    place: Place
    graph: str = ""
    language: str = ""
    text: str = ""
    id: str = ""


def read_graphs(source: Source, name: str = "graphs") -> Iterator[GraphItem]:
    """Iterate over a source's items, without parsing their graphs. `name` is what errors call a list."""
    data = source.data if isinstance(source, Input) else source
    rows = read_rows([data] if isinstance(data, Mapping) else source, name, "graphs")
    if is_file(data) and "json" not in ending_of(source_name(source, name)):
        rows = _blocks(rows)
    for place, row in rows:
        try:
            yield _item(place, row)
        except SaybackError as error:
            raise error.at(*place) from None


def language_code(language: str) -> str:
    return language.strip().lower().replace("_", "-")


def _metadata(line: str) -> list[tuple[str, str]]:
    return [(snt or key, sentence or value) for snt, sentence, key, value in _METADATA.findall(line)]


def _item(place: Place, row: object) -> GraphItem:
    if isinstance(row, str):
        lines = row.splitlines()
        comments = [line for line in lines if line.lstrip().startswith("#")]
        row = {key: value for line in comments for key, value in _metadata(line)}
        row["graph"] = "\n".join(line for line in lines if not line.lstrip().startswith("#"))
    if not isinstance(row, Mapping):
        raise SaybackError(f"{excerpt(row)} is no graph", "Give PENMAN, or an object with a graph and a language.")
    cells = {_SPELLINGS.get(name := columns.plain(key), name): cell for key, cell in row.items()}
    given = {key: cells[key] for key in GraphItem._fields[1:] if key in cells}
    if not given.keys() & {"graph", "text"}:
        raise SaybackError(f"there is no graph or text among {', '.join(cells)}", "Name the columns graph and text.")
    item = GraphItem(place, **{key: "" if is_blank(cell) else scalar(cell, key).strip() for key, cell in given.items()})
    return item._replace(language=language_code(item.language))


def _blocks(rows: Rows) -> Rows:
    """Group a PENMAN file's lines into entries. An unclosed graph ends where the next clearly starts."""
    block = _Block()
    for place, row in rows:
        if not isinstance(row, str) or place.line is None:
            yield place, row
        elif not (line := row.strip()):
            block.after_gap = True
        else:
            if block.ends_before(line):
                yield block.start, "\n".join(block.lines)
                block = _Block()
            block.add(place, row)
    if block.last or block.keys & _OWN_KEYS:
        yield block.start, "\n".join(block.lines)


class _Block:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.keys: set[str] = set()
        self.start, self.last = Place(""), ""  # where the graph starts, and its latest line
        self.size, self.depth, self.after_gap = 0, 0, False

    def ends_before(self, line: str) -> bool:
        if not self.last:  # an entry may lack its graph
            return line.startswith("#") and any(key in self.keys & _OWN_KEYS for key, _ in _metadata(line))
        if line[0] in ":)/" or (line[0] == "(" and not self.after_gap and _ROLE_AT_END.search(self.last)):
            return False
        return self.after_gap or line.startswith(("(", "# ::")) or (self.depth <= 0 and line[0] != "#")

    def add(self, place: Place, row: str) -> None:
        self.start, line = self.start if self.last else place, row.strip()
        self.lines.append(row)
        self.size, self.depth, self.after_gap = self.size + len(line), self.depth + open_brackets(line), False
        if line.startswith("#"):
            self.keys.update(key for key, _ in _metadata(line))
        else:
            self.last = without_comments(line).rstrip()
        if self.size > limits.LINE:
            raise SaybackError(f"the graph has more than {limits.LINE:,} characters", "Split it.", *self.start)
