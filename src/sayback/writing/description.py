"""A product's description, split into the words that a writer may change and the parts that must survive it.

    <img src="a.jpg"><p>A bag. See the <a href="/care">care guide</a>.</p><ul><li>Waxed</li></ul>

    lines    A bag. See the care guide.        carried   <img src="a.jpg">
             - Waxed                           links     care guide

The writer sees only the lines. What is carried is copied from the old description, so no writer can garble it, and no
markup of a writer's reaches the shop.
"""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from html.parser import HTMLParser
from itertools import accumulate, groupby
from typing import Literal, NamedTuple, cast

from sayback.text.markup import BLOCKS, escaped, is_html, is_unseen, strip_markup
from sayback.text.phrases import occurrences

LineKind = Literal["p", "h3", "ul", "ol"]

_CARRIED = frozenset({"table", "figure", "picture", "video", "audio", "iframe", "object", "svg", "form", "script"})
_CARRIED_VOID = frozenset({"img", "embed"})
_STRUCK = frozenset({"del", "s", "strike"})
_OPENING = re.compile(r"(?P<ul>[-*+] +|[•·●▪◦✓✔] *)|(?P<ol>\d\d?[.)] +)|(?P<h3>#{1,6} +)")
_MARKS = {"p": "", "h3": "## ", "ul": "- "}
# A shop's shortcodes and template directives, and Markdown's images and tables.
_EMBEDDED = re.compile(
    r"\{\{[^{}]{1,2000}\}\}|\{%[^{}]{1,2000}%\}|!\[[^][\n]{0,500}\]\([^()\s]{0,2000}\)|(?:^\|.*\|[ \r]*$\n?){2,}"
    r"|\[(?P<code>[a-z][\w-]{0,50})(?: [^][=\n]{1,50}=[^][\n]{0,2000})?\](?!\()(?:[^][]{0,2000}\[/(?P=code)\])?",
    re.MULTILINE,
)
_PLAIN_LINK = re.compile(r"\[[^][\n]{1,500}\]\([^()\s]{1,2000}\)|https?://[^\s<>()]*[^\s<>().,;!?]")
_TAG_START = re.compile(r"<(?=[/!?A-Za-z])")  # in words, where it would be markup to the next reader
_FENCE = re.compile(r"^```\w*[ \r]*$", re.MULTILINE)


class Line(NamedTuple):
    kind: LineKind
    words: str


class Link(NamedTuple):
    words: str
    opening: str  # its start tag


@dataclass
class Description:
    is_html: bool
    notices: Collection[str] = ()  # sentences that the shop puts in most descriptions. They are carried
    lines: list[Line] = field(default_factory=list)
    before: list[str] = field(default_factory=list)  # what is carried, and stood above all the lines
    after: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)

    @classmethod
    def of(cls, text: str, notices: Collection[str] = ()) -> "Description":
        description, text = cls(is_html(text), notices), _FENCE.sub("", text)
        if description.is_html:
            _Reader(text, description).read()
        else:
            description.add(text)
            description.after += _PLAIN_LINK.findall(_EMBEDDED.sub("", text))
        return description

    def add(self, text: str, kind: LineKind = "p") -> None:
        """Add text that has no tags. Each of its lines stays one, unless it goes on in lower case."""
        done = 0
        for found in [*_EMBEDDED.finditer(text), None]:
            for written in re.split(r"\n(?! *[a-z])", text[done : found.start() if found else None]):
                marked, words = _line(" ".join(written.split()))
                words = _TAG_START.sub("< ", words if self.is_html else strip_markup(words).text)
                for notice in (notice.removesuffix(".") for notice in self.notices):
                    if stated := re.search(rf"{re.escape(notice)}\.?", words):
                        words = words.replace(stated[0], "")
                        self.carry(f"<p>{escaped(stated[0])}</p>" if self.is_html else stated[0])
                if re.search(r"\w", words):
                    self.lines.append(Line(kind if marked == "p" else marked, words.strip()))
            if found:
                self.carry(found[0].strip())
                done = found.end()

    def carry(self, source: str) -> None:
        (self.after if self.lines else self.before).append(source)

    @property
    def is_empty(self) -> bool:
        return not (self.lines or self.before or self.after or self.links)

    @property
    def prose(self) -> str:
        """The lines in Markdown."""
        return _as_markdown(self.lines)

    @property
    def beside_prose(self) -> list[str]:
        """What a reader sees in the carried parts and the links."""
        carried = (strip_markup(source).text.strip() for source in (*self.before, *self.after))
        return list(dict.fromkeys(filter(None, [*carried, *(link.words for link in self.links)])))

    def around(self, lines: Sequence[Line]) -> tuple[str, str, str]:
        """A new description with these lines, as three parts: what comes before them, the lines, and the rest.

        If the old lines had a list and the new ones have none, the list follows them. A link goes on its own words, or
        else on a line at the end.
        """
        has_list = any(line.kind in ("ul", "ol") for line in lines)
        lists = [] if has_list else [line for line in self.lines if line.kind in ("ul", "ol")]
        if not self.is_html:
            own = _as_markdown(lines)
            rest = [_as_markdown(lists), *(source for source in self.after if source not in own)]
            return "".join(f"{part}\n\n" for part in self.before), own, "".join(f"\n\n{part}" for part in rest if part)
        links = list(self.links)
        own, listed = _as_html(lines, links), _as_html(lists, links)
        left = (f"<p>{link.opening}{escaped(link.words)}</a></p>" for link in links)
        return "".join(self.before), own, "".join([listed, *self.after, *left])


def lines_of(prose: str) -> list[Line]:
    """The reverse of `Description.prose`."""
    return [_line(written) for written in prose.split("\n") if written]


def on_one_line(lines: Sequence[Line]) -> str:
    """Each line but the last ends as a sentence."""
    *first, last = (line.words for line in lines)
    return " ".join([*(words if words[-1] in ".!?:;," else f"{words}." for words in first), last])


def _line(written: str) -> Line:
    opening = _OPENING.match(written)
    return Line(cast(LineKind, opening.lastgroup), written[opening.end() :]) if opening else Line("p", written)


def _as_markdown(lines: Iterable[Line]) -> str:
    blocks = []
    for kind, alike in groupby(lines, lambda line: line.kind):
        marked = (_MARKS.get(kind, f"{number}. ") + line.words for number, line in enumerate(alike, 1))
        blocks.append(("\n" if kind in ("ul", "ol") else "\n\n").join(marked))
    return "\n\n".join(blocks)


def _as_html(lines: Iterable[Line], links: list[Link]) -> str:
    """Each of the `links` that finds its words here is removed from that list."""
    blocks = []
    for kind, alike in groupby(lines, lambda line: line.kind):
        tag = "li" if kind in ("ul", "ol") else kind
        elements = "".join(f"<{tag}>{''.join(_linked(line.words, links))}</{tag}>" for line in alike)
        blocks.append(f"<{kind}>{elements}</{kind}>" if tag == "li" else elements)
    return "".join(blocks)


def _linked(words: str, links: list[Link]) -> Iterator[str]:
    done = 0
    places = ((span, link) for link in links for span in occurrences(link.words.rstrip("."), words)[:1])
    for (start, end), link in sorted(places):
        if start >= done:
            yield f"{escaped(words[done:start])}{link.opening}{escaped(words[start:end])}</a>"
            links.remove(link)
            done = end
    yield escaped(words[done:])


class _Reader(HTMLParser):
    """Fills a `Description` from HTML. What it carries is cut from the source, and not written anew."""

    def __init__(self, source: str, description: Description) -> None:
        super().__init__()
        self._source, self._description = source, description
        self._line_starts = list(accumulate((len(line) + 1 for line in source.split("\n")), initial=0))
        self._keeps_newlines = not re.search(r"(?i)<(?:p|br|div)\b", source)  # WordPress makes them breaks
        self._text = ""  # of the block that is being read
        self._kind: LineKind = "p"
        self._lists: list[LineKind] = []
        self._links: list[Link] = []  # in that block
        self._anchor: tuple[str, int, int] | None = None  # its start tag, and where it is in the source and the block
        self._skipped: tuple[str, int, int] | None = None  # an element's tag, its start, and how many such are open

    def read(self) -> None:
        self.feed(self._source)
        self.close()
        if self._skipped:
            self._description.carry(self._source[self._skipped[1] :])
        self._end_block()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        opening, start = self.get_starttag_text() or "", self._place
        if self._skipped:
            self._skipped = *self._skipped[:2], self._skipped[2] + (tag == self._skipped[0])
        elif self._anchor and tag in _CARRIED | _CARRIED_VOID:  # a picture that is a link
            self._skipped, self._anchor = ("a", self._anchor[1], 1), None
        elif tag in _CARRIED_VOID:
            self._carry(opening)
        elif tag in _CARRIED or (tag not in ("br", "hr", "input", "meta") and is_unseen(tag, opening)):
            self._skipped = tag, start, 1
        elif tag == "a" and any(name == "href" for name, _ in attrs):
            self._anchor = opening, start, len(self._text)
        elif tag == "br" and self._kind == "p":
            self._text += "\n\n"
        elif tag in BLOCKS:
            self._end_block()
            self._lists += ["ul"] if tag == "ul" else ["ol"] if tag == "ol" else []
            self._kind = self._lists[-1] if self._lists else "h3" if re.fullmatch(r"h\d", tag) else "p"
        elif tag in ("br", "dt"):
            self._text += " "
        elif tag == "sup":
            self._text += "^" if self._text[-1:].isdigit() else ""

    def handle_endtag(self, tag: str) -> None:
        if self._skipped:
            skipped, start, depth = self._skipped
            self._skipped = (skipped, start, depth - (tag == skipped)) if depth > (tag == skipped) else None
            # A style is for the old markup, and struck-out words mean nothing apart from their sentence.
            if not self._skipped and tag not in _STRUCK and (tag != "style" or "<table" in self._source):
                self._carry(self._source[start : self._source.find(">", self._place) + 1])
        elif tag == "a":
            self._end_link()
        elif tag in BLOCKS:
            self._end_block()
            del self._lists[len(self._lists) - (tag in ("ul", "ol")) :]
            self._kind = self._lists[-1] if self._lists else "p"

    def handle_data(self, data: str) -> None:
        if not self._skipped:
            self._text += data if self._keeps_newlines else data.replace("\n", " ")

    @property
    def _place(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def _carry(self, source: str) -> None:
        description = self._description
        (description.after if description.lines or self._text.strip() else description.before).append(source)

    def _end_link(self) -> None:
        if self._anchor and (words := " ".join(self._text[self._anchor[2] :].split())):
            self._links.append(Link(words, self._anchor[0]))
        self._anchor = None

    def _end_block(self) -> None:
        """A block of nothing but links, or of notices, has no line to rewrite."""
        if anchor := self._anchor:  # it goes on in the next block
            self._end_link()
            self._anchor = *anchor[:2], 0
        text, links, description = " ".join(self._text.split()), self._links, self._description
        notices = description.notices
        if any(notice.removesuffix(".") in text for notice in notices) and _has_only(text, notices):
            description.carry(f"<p>{''.join(_linked(text, links))}</p>")
        elif not (links and _has_only(text, (link.words for link in links))):
            description.add(self._text, self._kind)
        description.links += links
        self._text, self._links = "", []


def _has_only(text: str, parts: Iterable[str]) -> bool:
    for part in parts:
        text = text.replace(part.removesuffix("."), "")
    return not re.search(r"\w", text)
