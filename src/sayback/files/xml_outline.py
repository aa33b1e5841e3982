"""The outline of an XML file: which kinds of element it has, and which kind is the record.

<shop>                                shop
  <name>Norrby</name>                   name
  <offer id="1"><tag>a</tag></offer>    offer    repeats, and is the outermost that does: the record
  <offer id="2"><tag>b</tag></offer>      tag
</shop>
"""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import IO

from sayback import limits
from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.item import Warn
from sayback.files.xml_parsing import Path, local, parse
from sayback.option_names import layout_option

_FEEDS = {"rss": "item", "RDF": "item", "feed": "entry"}  # the roots of RSS and Atom, and their records
_BLOCKS = re.compile(r"p|div|[uod]l|h[1-6]|table|blockquote|br")  # HTML's
_INLINE = re.compile(r"[abius]|em|strong|span|font|su[bp]|small|del|ins|img|hr|li|code")
_ABOUT_XML = re.compile(r"xmlns|(?:xmlns|xml|xsi):.*")


@dataclass
class Kind:
    """What is true of the elements at one path, taken together."""

    path: Path
    children: dict[str, "Kind"] = field(default_factory=dict)
    attributes: dict[str, None] = field(default_factory=dict)
    values: int = 0  # the number of texts and attributes that they hold directly
    repeats: bool = False  # whether any parent has two
    has_text: bool = False
    has_text_after_child: bool = False

    @property
    def name(self) -> str:
        return self.path[-1]

    @property
    def is_html(self) -> bool:
        """Whether the children are the markup of one text, and not fields."""
        is_marked_up = all(_BLOCKS.fullmatch(name) or _INLINE.fullmatch(name) for name in self.children)
        return bool(self.children) and is_marked_up and (self.has_text or any(map(_BLOCKS.fullmatch, self.children)))

    def lists(self, child: "Kind") -> bool:
        """Whether the child is an item of a list: it repeats, or this element is named as its plural."""
        plural = re.escape(child.name.removesuffix("y")) + r"y?(?:i?e?s|[_-]?list)"
        return child.repeats or bool(re.fullmatch(plural, self.name, re.IGNORECASE))

    def walk(self, without: Container[Path] = ()) -> Iterator["Kind"]:
        """This kind and all within it, except for the paths in `without` and what they hold."""
        if self.path not in without:
            yield self
            for child in self.children.values():
                yield from child.walk(without)

    def size(self) -> int:
        return sum(kind.values for kind in self.walk())


def data_attributes(attributes: dict[str, str]) -> dict[str, str]:
    """The attributes that hold data. The others are blank, or say how the element is written."""
    return {
        name: value.strip()
        for name, value in attributes.items()
        if value.strip() and not _ABOUT_XML.fullmatch(name)
        if name != "isPermaLink" and not (name == "type" and value in ("text", "html", "xhtml"))  # RSS's and Atom's
    }


def outline(file: IO[bytes], encoding: str | None) -> Kind:
    """Read a whole file, and return the kind of its root."""
    surveyor = _Surveyor()
    for _ in parse(file, encoding, surveyor):
        pass
    return next(iter(surveyor.document.children.values()))


class _Surveyor:
    def __init__(self) -> None:
        self.document, self._kinds = Kind(()), 0
        self._open: list[tuple[Kind, set[str]]] = [(self.document, set())]  # each with its children's tags so far
        self._has_text = False

    def start(self, path: Path, tag: str, attributes: dict[str, str], line: int) -> None:
        parent, siblings = self._open[-1]
        if not (kind := parent.children.get(path[-1])):
            kind = parent.children[path[-1]] = Kind(path)
            self._kinds += 1
        if self._kinds > limits.RECORD:
            cause = f"there are more than {limits.RECORD:,} kinds of element"
            raise SaybackError(cause, "Give every record's element the same name.")
        kind.repeats |= tag in siblings
        siblings.add(tag)
        if attributes:
            names = dict.fromkeys(map(local, data_attributes(attributes)))
            kind.attributes |= names
            kind.values += len(names)
        self._open.append((kind, set()))
        self._has_text = False

    def data(self, text: str) -> None:
        if not (self._has_text or text.isspace()):
            kind, children = self._open[-1]
            kind.values += 1
            kind.has_text = self._has_text = True
            kind.has_text_after_child |= bool(children)

    def end(self, tag: str) -> None:
        self._open.pop()
        self._has_text = False


def find_records(root: Kind, wanted: str | None, warn: Warn) -> list[Kind]:
    """The kinds that are records, which share one name. Any data outside them is named in a warning.

    They are the elements named `wanted`, or else a feed's items, or else those of the list with the most values. A
    file that has no list is one record.
    """
    if wanted and (named := [k for k in root.walk() if columns.plain(k.name) == columns.plain(local(wanted))]):
        return named
    lists = sorted(_lists(root, root.size()), key=Kind.size, reverse=True)
    if wanted and lists[1:]:
        raise SaybackError(f"there is no element {wanted!r}", f"It has: {', '.join(kind.name for kind in lists)}.")
    records = [kind for kind in root.walk() if kind.name == _FEEDS.get(root.name)]
    is_bare_feed = root.name in _FEEDS and not (records or lists) and _innermost(root).name in (root.name, "channel")
    if is_bare_feed or not root.size():
        raise SaybackError("there are no entries in it", "Give XML that has an element for each record.")
    if not records:
        first = lists[0] if lists else _innermost(root)
        records = [kind for kind in root.walk() if kind.name == first.name and len(kind.path) == len(first.path)]
        _warn_of_others(root, records, warn)
    if wanted:
        warn(None, f"there is no element {wanted!r}, so each <{records[0].name}> is read.")
    return records


def _lists(parent: Kind, total: int) -> Iterator[Kind]:
    """The outermost kinds that are items of a list, and are more likely records than the values of one field."""
    for kind in () if parent.is_html else parent.children.values():
        if not parent.lists(kind):
            yield from _lists(kind, total)
        elif kind.children and not kind.is_html:
            yield kind
        elif (kind.attributes and not kind.has_text) or columns.plain(kind.name) == columns.TEXT:
            yield from [kind] if 2 * kind.size() > total else []
        elif kind.size() + len(parent.attributes) == total:
            yield kind


def _innermost(kind: Kind) -> Kind:
    """The element that holds all the fields, within any that only wrap it."""
    inner = [child for child in kind.children.values() if child.size()]
    is_wrapper = len(inner) == 1 and not (kind.has_text or kind.is_html or inner[0].is_html)
    return _innermost(inner[0]) if is_wrapper and (inner[0].children or not inner[0].has_text) else kind


def _warn_of_others(root: Kind, records: list[Kind], warn: Warn) -> None:
    name, option = records[0].name, layout_option("sheet")
    if unread := [kind.name for kind in root.walk({kind.path for kind in records}) if kind.values]:
        others = excerpt(", ".join(dict.fromkeys(unread)), 200)
        warn(None, f"each <{name}> is a record, and the values of {others} are not read. Choose another with {option}.")
    for kind in records[0].walk():
        is_bulk = kind is not records[0] and kind.repeats and 2 * kind.size() > records[0].size()
        if is_bulk and kind.children and not kind.is_html:
            remedy = f"To make each a record, give {layout_option('sheet', kind.name)}."
            warn(None, f"each <{name}> is a record, with all of its <{kind.name}> elements. {remedy}")
            return
