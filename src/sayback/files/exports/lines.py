"""The lines of a description, which are paragraphs, headings and list items, in Markdown and in HTML."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal, NamedTuple, cast

LineKind = Literal["p", "h3", "ul", "ol"]

_MARK = re.compile(r"(?P<ul>[-*+] +|[•·●▪◦✓✔] *)|(?P<ol>\d\d?[.)] +)|(?P<h3>#{1,6} +)")
_MARKS = {"p": "", "h3": "## ", "ul": "- "}


class Line(NamedTuple):
    kind: LineKind
    words: str
    indent: int = 0  # in spaces. An item belongs to the last one that has less

    @classmethod
    def of(cls, written: str) -> "Line":
        """Read a line of Markdown, or one that was typed with a bullet."""
        words = " ".join(written.split())
        if not (mark := _MARK.match(words)):
            return cls("p", words)
        indent = len(written.expandtabs(4)) - len(written.expandtabs(4).lstrip())
        return cls(cast(LineKind, mark.lastgroup), words[mark.end() :], indent if mark.lastgroup != "h3" else 0)

    @property
    def is_item(self) -> bool:
        return self.kind in ("ul", "ol")


def lines_of(markdown: str) -> list[Line]:
    return [Line.of(written) for written in markdown.split("\n") if written]


def to_markdown(lines: Iterable[Line]) -> str:
    parts, numbers, last = [], Counter[int](), Line("p", "")
    for line in lines:
        goes_on = line.is_item and last.is_item and (line.kind == last.kind or line.indent != last.indent)
        numbers[line.indent] = 1 + (numbers[line.indent] if goes_on and line.indent <= last.indent else 0)
        mark = _MARKS.get(line.kind, f"{numbers[line.indent]}. ")
        parts.append(("\n" if goes_on else "\n\n") + " " * line.indent + mark + line.words)
        last = line
    return "".join(parts).lstrip("\n")


def to_html(lines: Iterable[Line]) -> str:
    r"""The lines' words must be HTML already.

    >>> to_html(lines_of("Kit\n- Drill\n  1. Bit\n- Case"))
    '<p>Kit</p><ul><li>Drill<ol><li>Bit</li></ol></li><li>Case</li></ul>'
    """
    parts, items = [], list[Line]()  # the open item of each open list
    for line in [*lines, Line("p", "")]:
        while items and (not line.is_item or _ends_list(line, items[-1])):
            parts.append(f"</li></{items.pop().kind}>")
        if not line.is_item:
            parts.append(line.words and f"<{line.kind}>{line.words}</{line.kind}>")
        elif items and items[-1].indent == line.indent:
            parts.append(f"</li><li>{line.words}")
        else:
            parts.append(f"<{line.kind}><li>{line.words}")
            items.append(line)
    return "".join(parts)


def _ends_list(line: Line, item: Line) -> bool:
    return line.indent < item.indent or (line.indent == item.indent and line.kind != item.kind)
