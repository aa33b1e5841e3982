"""One XML element as the cells of a table's row.

<item id="7">                                  id: 7
  <g:brand>Norrby</g:brand>                    brand: Norrby
  <weight unit="g">90</weight>                 weight: 90 g
  <size><width>3</width></size>                size width: 3
  <tags><tag>a</tag><tag>b</tag></tags>        tags: a, tags: b
  <param name="Mount">Bar</param> ...          Mount: Bar
  <ship><to>DE</to><fee>4</fee></ship> ...     ship: "to: DE, fee: 4", since a group that repeats stays together
</item>
"""

import re
from collections.abc import Callable, Iterator
from html import escape
from typing import NamedTuple
from xml.etree.ElementTree import Element

from sayback.files.xml_outline import Kind, data_attributes
from sayback.files.xml_parsing import local
from sayback.records.nested import UNIT_KEY

_HEADING = re.compile(r"(?i)(?:.*[_-]|attribute|param)?(?:name|key)")
_VALUE = re.compile(r"(?i)(?:attribute|param)?[_-]?val(?:ue)?")
_LINK = re.compile("href")  # the attribute that holds the value of Atom's <link>


class Name(NamedTuple):
    """A column's name. The full one tells apart columns whose short names are the same."""

    short: str = ""
    full: str = ""
    is_data: bool = False  # whether the file gives it as a value, as in <param name="Mount">
    outer: "Name | None" = None  # of the element that this is a part of

    def then(self, inner: "Name") -> "Name":
        outer = self.then(inner.outer) if inner.outer else self
        return Name(f"{self.short} {inner.short}".strip(), f"{self.full} {inner.full}".strip(), inner.is_data, outer)

    def is_within(self, is_named: Callable[[str], bool]) -> bool:
        """Whether this is named, in either form, or is a part of an element that is."""
        return is_named(self.short) or is_named(self.full) or bool(self.outer and self.outer.is_within(is_named))


Cell = tuple[Name, str]


class _Node(NamedTuple):
    """An element or an attribute."""

    name: Name
    value: str
    parts: list["_Node"]
    repeats: bool = False


def cells_of(
    record: Element, kind: Kind, is_asked_for: Callable[[str], bool], is_kept: Callable[[Name], bool]
) -> Iterator[Cell]:
    """A record's values, each with its column. The functions say whether the user has named a column, or kept it."""
    node = _node(record, kind, is_prose=kind.is_html)
    if node.value:
        yield node.name, node.value
    for part in node.parts:
        yield from _cells(part, Name(), is_asked_for, is_kept)


def _cells(
    node: _Node, outer: Name, is_asked_for: Callable[[str], bool], is_kept: Callable[[Name], bool]
) -> Iterator[Cell]:
    name = outer.then(node.name)
    if not (node.parts and (node.repeats or (not node.value and is_asked_for(name.short)))):
        if node.value or not node.parts:
            yield name, node.value
        for part in node.parts:
            yield from _cells(part, name, is_asked_for, is_kept)
        return
    together = [node.value] if node.value else []
    inner = [cell for part in node.parts for cell in _cells(part, Name(), lambda _: False, is_kept)]
    for label, value in inner:
        if is_asked_for((whole := name.then(label)).short) or (is_kept(whole) and not is_kept(name)):
            yield whole, value
        elif value:
            together.append(f"{label.short}: {value}" if node.value or inner[1:] else value)
    yield name, ", ".join(together)


def _node(element: Element, kind: Kind, *, is_prose: bool) -> _Node:
    parts = [_Node(Name(local(key), f"@{key}"), value, []) for key, value in data_attributes(element.attrib).items()]
    if is_prose and len(element):
        value = _markup(element).strip()
    else:
        value = " ".join(filter(None, ((text or "").strip() for text in (element.text, *(c.tail for c in element)))))
        parts += (node for child in element for node in _field(child, kind.children[local(child.tag)]))
    return _Node(Name(kind.name, element.tag), value, parts, kind.repeats)


def _field(element: Element, kind: Kind) -> list[_Node]:
    """The nodes for an element within a record: its own, or those of its items if it only wraps a list."""
    name, value, parts, repeats = _node(element, kind, is_prose=kind.is_html or kind.has_text_after_child)
    items = list(kind.children.values())
    if len(items) == 1 and kind.lists(items[0]) and not (value or repeats or kind.attributes):
        return [part if part.name.is_data else part._replace(name=name) for part in parts]

    def take(pattern: re.Pattern[str]) -> list[str]:
        taken = [part for part in parts if pattern.fullmatch(part.name.short) and part.value and not part.parts]
        parts[:] = [part for part in parts if part not in taken]
        return [part.value for part in taken]

    values = [value] if value else take(_VALUE)
    if values and (repeats or not value) and (words := take(_HEADING)):
        name, repeats = Name(" ".join(words), " ".join([name.short, *words]), is_data=True), False
    values = values or take(_LINK)
    if values and all(each[-1].isdigit() for each in values) and (units := take(UNIT_KEY)):
        values = [" ".join([each, *units]) for each in values]
    return [_Node(name, each, parts, repeats) for each in values or [""]]


def _markup(element: Element) -> str:
    """What an element holds, as HTML."""
    pieces = [escape(element.text or "", quote=False)]
    for child in element:
        tag, inner = local(child.tag), _markup(child)
        attributes = "".join(f' {key}="{escape(value)}"' for key, value in child.items() if "xmlns" not in key)
        pieces.append(f"<{tag}{attributes}>{inner}</{tag}>" if inner else f"<{tag}{attributes}/>")
        pieces.append(escape(child.tail or "", quote=False))
    return "".join(pieces)
