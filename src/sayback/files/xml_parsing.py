"""Streaming an XML file's elements. No entity is expanded, and nothing outside the file is read."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, Protocol
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from sayback import limits
from sayback.errors import SaybackError
from sayback.files.streams import text_pieces
from sayback.option_names import layout_option

Path = tuple[str, ...]  # the names of an element and of those around it, from the root down and without prefixes
Found = tuple[Path, int, Element]  # an element, after its path and the line on which it starts

_CHUNK = 65_536  # characters that are parsed at a time
_DECLARATION = re.compile(r"\s*<\?xml\s[^>]*\?>")
_ENCODING = re.compile(rb"""\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.-]+)""")
# If a file names a DTD and is not declared to stand alone, expat silently drops the entities that it does not know.
_STANDALONE = '<?xml version="1.0" standalone="yes"?>'


class Target(Protocol):
    """Receives the parts of a file from `parse`. Tags and attributes are named as written, with any prefix."""

    def start(self, path: Path, tag: str, attributes: dict[str, str], line: int) -> None: ...
    def data(self, text: str) -> None: ...
    def end(self, tag: str) -> None: ...


def local(tag: str) -> str:
    """A name without its namespace's prefix: "price" for "g:price"."""
    return tag.rpartition(":")[2] or tag


def parse(file: IO[bytes], encoding: str | None, target: Target) -> Iterator[None]:
    """Send the file's parts to `target`, and pause after each chunk. `encoding` overrides the declared one."""
    parser = expat.ParserCreate()
    parser.buffer_text = parser.specified_attributes = True
    paths: list[Path] = [()]
    untagged = 0  # characters since the last tag

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal untagged
        if len(paths) > limits.NESTING:
            raise SaybackError(f"the XML is nested more than {limits.NESTING} deep", "Flatten it.")
        untagged = 0
        paths.append((*paths[-1], local(tag)))
        target.start(paths[-1], tag, attributes, parser.CurrentLineNumber)

    def end(tag: str) -> None:
        paths.pop()
        target.end(tag)

    def refuse_entity(name: str, *_: object) -> None:
        raise SaybackError(f"the entity {name!r} is declared, and none is expanded", "Write its text in its place.")

    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, target.data
    parser.EntityDeclHandler = refuse_entity
    with text_pieces(file, encoding or _declared_encoding(file)) as pieces:
        for chunk in _standing_alone(_chunks(pieces)):
            try:
                if untagged > limits.LINE + _CHUNK:
                    raise _too_long("a value or a comment")
                untagged += len(chunk)
                parser.Parse(chunk, not chunk)
            except expat.ExpatError as error:
                cause = f"not valid XML ({expat.ErrorString(error.code)})"
                remedy = "Close every element, and within a value write & as &amp; and < as &lt;."
                raise SaybackError(cause, remedy, line=error.lineno) from error
            except SaybackError as error:
                raise SaybackError(error.cause, error.remedy, line=error.line or parser.CurrentLineNumber) from None
            yield


def elements(file: IO[bytes], encoding: str | None, is_wanted: Callable[[Path], bool]) -> Iterator[Found]:
    """The outermost elements whose paths are wanted, each whole. Nothing else is held in memory."""
    collector = _Collector(is_wanted)
    for _ in parse(file, encoding, collector):
        yield from collector.finished
        collector.finished.clear()


class _Collector:
    def __init__(self, is_wanted: Callable[[Path], bool]) -> None:
        self._is_wanted, self._builder = is_wanted, TreeBuilder()
        self._path: Path = ()
        self._depth = self._line = self._size = 0
        self.finished: list[Found] = []

    def start(self, path: Path, tag: str, attributes: dict[str, str], line: int) -> None:
        if not self._depth:
            if not self._is_wanted(path):
                return
            self._builder, self._path, self._line, self._size = TreeBuilder(), path, line, 0
        self._depth += 1
        self._grow(len(tag) + sum(map(len, attributes.values())))
        self._builder.start(tag, attributes)

    def data(self, text: str) -> None:
        if self._depth:
            self._grow(len(text))
            self._builder.data(text)

    def end(self, tag: str) -> None:
        if self._depth:
            element = self._builder.end(tag)
            self._depth -= 1
            if not self._depth:
                self.finished.append((self._path, self._line, element))

    def _grow(self, size: int) -> None:
        self._size += size
        if self._size > limits.LINE:
            raise _too_long(f"this <{self._path[-1]}>", self._line)


def _too_long(what: str, line: int | None = None) -> SaybackError:
    return SaybackError(f"{what} has more than {limits.LINE:,} characters", "Close it, or shorten it.", line=line)


def _declared_encoding(file: Any) -> str | None:
    if not (declared := _ENCODING.match(file.peek(_CHUNK))):
        return None
    name = declared[1].decode()
    try:
        is_like_ascii = "<?xml".encode(name).endswith(b"<?xml")
    except (LookupError, ValueError):
        remedy = f"Name the file's encoding with {layout_option('encoding')}."
        raise SaybackError(f"the declared encoding {name!r} is unknown", remedy, line=1) from None
    if not is_like_ascii:  # the declaration was just read as ASCII, so it is wrong
        return None
    return "cp1252" if codecs.lookup(name).name == "iso8859-1" else name  # as browsers read it, with € and ™


def _chunks(pieces: Iterable[str]) -> Iterator[str]:
    lines, size = list[str](), 0
    for piece in pieces:
        lines.append(piece)
        if (size := size + len(piece)) >= _CHUNK:
            text, lines, size = "".join(lines), [], 0
            yield from (text[at : at + _CHUNK] for at in range(0, len(text), _CHUNK))
    if lines:
        yield "".join(lines)


def _standing_alone(chunks: Iterator[str]) -> Iterator[str]:
    """The chunks under the declaration `_STANDALONE`, on the same lines as before, and then "" for the end."""
    first = next(chunks, "")
    declared = found[0] if (found := _DECLARATION.match(first)) else ""
    yield _STANDALONE + re.sub(r"[^\r\n]", "", declared) + first[len(declared) :]
    yield from chunks
    yield ""
