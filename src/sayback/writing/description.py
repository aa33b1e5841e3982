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
from itertools import accumulate, pairwise
from typing import NamedTuple

from sayback.files.exports.lines import Line, LineKind, to_html, to_markdown
from sayback.text.markup import BLOCKS, escaped, is_html, is_unseen, strip_markup
from sayback.text.phrases import occurrences
from sayback.text.sentences import is_finished, split_at_gaps
from sayback.writing.shortcodes import MASK, Shortcodes

_CARRIED = frozenset(
    "audio canvas figure form iframe map math noscript object picture pre script select svg table video".split()  # noqa: SIM905
)
_CARRIED_VOID = frozenset({"img", "embed"})
_STRUCK = frozenset({"del", "s", "strike"})
_FILLED_LATER = re.compile(r"\s(?:id|name|title|src|data-(?!mce-)[\w-]++)\s*=")  # marks an empty element as a widget
_DIGITS = "0123456789+-−"
_SHIFTED = {"sup": str.maketrans(_DIGITS, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻"), "sub": str.maketrans(_DIGITS, "₀₁₂₃₄₅₆₇₈₉₊₋₋")}
_PLAIN_LINK = re.compile(r"\[[^][\n]{1,500}\]\([^()\s]{1,2000}\)|https?://[^\s<>()]*[^\s<>().,;!?]")
_TAG_START = re.compile(r"<(?=[/!?A-Za-z])")  # in words, where it would be markup to the next reader
_FENCE = re.compile(r"^```\w*[ \r]*$", re.MULTILINE)
_WITHIN_A_SENTENCE = re.compile(rf"\w[,:]? ?{MASK} ?[\w.,]")
_STOP = re.compile(r"[.!?]\s|\n")
_LABEL = 4  # the most words in a paragraph that only names what follows it
_NEAR = 30  # characters on each side of a link, which tell its words from the same ones elsewhere
_DEEPEST = 8  # lists within each other. Deeper ones are taken to be unclosed
_MOST_PLACES = 20  # that are compared for one link


class Link(NamedTuple):
    words: str
    opening: str  # its start tag
    near: set[str]  # the words around it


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
        description, shortcodes = cls(is_html(text), notices), Shortcodes(_FENCE.sub("", text))
        if description.is_html:
            parts, links = _Reader(shortcodes.masked, description).read()
            description.links = [link._replace(opening=shortcodes.restored(link.opening)) for link in links]
        else:
            parts = list(description.split(shortcodes.masked))
        for at, part in enumerate(parts):
            if isinstance(part, Line) and not _is_caption(part, *parts[at + 1 : at + 3]):
                description.lines.append(part)
            else:
                source = part if isinstance(part, str) else description.unchanged(part)
                (description.after if description.lines else description.before).append(shortcodes.restored(source))
        if not description.is_html:
            description.after += map(shortcodes.restored, _PLAIN_LINK.findall(shortcodes.masked))
        return description

    def split(self, text: str, block: Line | None = None) -> Iterator[Line | str]:
        """The lines of a text that has no tags, and what to carry. A line that starts in lower case joins the last.

        An unmarked line is of the same kind as its `block`.
        """
        for written in re.split(r"\n(?! *[a-z])", text):
            line = Line.of(written)
            line = line if block is None or line.kind != "p" else block._replace(words=line.words)
            words, carried = line.words if self.is_html else strip_markup(line.words).text, []
            for notice in (notice.removesuffix(".") for notice in self.notices):
                carried += re.findall(rf"{re.escape(notice)}\.?", words)[:1]
            carried += filter(_WITHIN_A_SENTENCE.search, split_at_gaps(words) if re.search(MASK, words) else ())
            for sentence in carried:
                words = words.replace(sentence, "")
            for at, part in enumerate(re.split(f"({MASK})", _TAG_START.sub("< ", words))):
                if at % 2 or re.search(r"\w", part):
                    yield part if at % 2 else line._replace(words=part.strip())
            yield from (self.unchanged(Line("p", sentence)) for sentence in carried)

    def unchanged(self, line: Line) -> str:
        """The line as a part to carry."""
        return to_html([line._replace(words=escaped(line.words))]) if self.is_html else to_markdown([line])

    @property
    def is_empty(self) -> bool:
        return not (self.lines or self.before or self.after or self.links)

    @property
    def prose(self) -> str:
        """The lines in Markdown."""
        return to_markdown(self.lines)

    @property
    def beside_prose(self) -> list[str]:
        """What a reader sees in the carried parts."""
        carried = (strip_markup(source).text.strip() for source in (*self.before, *self.after))
        return list(dict.fromkeys(filter(None, carried)))

    def around(self, lines: Sequence[Line], keeps_lists: bool = True) -> tuple[str, str, str]:
        """A new description with these lines, as three parts: what comes before them, the lines, and the rest.

        If the new lines have no list, the old lists follow them. A link goes on its own words, or else on a line at the
        end.
        """
        lists = list(_lists(self.lines)) if keeps_lists and not any(line.is_item for line in lines) else []
        if not self.is_html:
            own = to_markdown(lines)
            rest = [to_markdown(lists), *(source for source in self.after if source not in own)]
            return "".join(f"{part}\n\n" for part in self.before), own, "".join(f"\n\n{part}" for part in rest if part)
        linked, unplaced = _linked([*lines, *lists], self.links)
        left = (f"<p>{link.opening}{escaped(link.words)}</a></p>" for link in unplaced)
        own, listed = to_html(linked[: len(lines)]), to_html(linked[len(lines) :])
        return "".join(self.before), own, "".join([listed, *self.after, *left])


def on_one_line(lines: Iterable[Line]) -> str:
    """Each line but the last ends as a sentence."""
    *first, last = (line.words for line in lines)
    return " ".join([*(words if words[-1] in ".!?:;," else f"{words}." for words in first), last])


def _is_label(line: Line) -> bool:
    is_short = line.kind == "p" and len(line.words.split()) <= _LABEL and not is_finished(line.words)
    return is_short or line.kind == "h3"


def _is_caption(line: Line, following: Line | str | None = None, then: Line | str | None = None) -> bool:
    """Whether a line only names the carried part that follows it, as "Size chart" does, and so goes with that."""
    return _is_label(line) and isinstance(following, str) and not (isinstance(then, Line) and then.is_item)


def under_leads(lines: Iterable[Line]) -> Iterator[Line]:
    r"""The lines, with the heading, label or outer item that leads up to some items put before each of those.

    >>> [line.words for line in under_leads([Line("h3", "Not included"), Line("ul", "Bits"), Line("ul", "Case")])]
    ['Not included: Bits', 'Not included: Case']
    """
    leads: list[Line] = []
    for line, following in pairwise([*lines, Line("p", "")]):
        leads = [lead for lead in leads if line.is_item and (not lead.is_item or lead.indent < line.indent)]
        if following.is_item and (_is_label(line) or (line.is_item and following.indent > line.indent)):
            leads.append(line)
        else:
            yield line._replace(words=": ".join([*(lead.words.rstrip(": ") for lead in leads), line.words]))


def _lists(lines: Sequence[Line]) -> Iterator[Line]:
    """The items, and each line that leads up to some: without "Not included:", a list says the opposite."""
    for line, following in pairwise([*lines, Line("p", "")]):
        if line.is_item or (following.is_item and (line.kind == "h3" or not is_finished(line.words))):
            yield line


def _near(text: str, start: int, end: int) -> set[str]:
    """The words before a span and, marked with a space, those after it, within its sentence."""
    before, after = _STOP.split(text[max(0, start - _NEAR) : start])[-1], _STOP.split(text[end : end + _NEAR])[0]
    return {*re.findall(r"\w+", before.casefold()), *(f" {word}" for word in re.findall(r"\w+", after.casefold()))}


def _linked(lines: Sequence[Line], links: Sequence[Link]) -> tuple[list[Line], list[Link]]:
    """The lines with their words in HTML, and the links that found no words there.

    Where a link's words occur twice, it takes those whose neighbours are most like its own.
    """
    text, placed, taken = "\n".join(line.words for line in lines), dict[int, tuple[int, int]](), set[int]()
    spans = {words: occurrences(words.rstrip("."), text)[:_MOST_PLACES] for words in {link.words for link in links}}
    places = ((at, span) for at, link in enumerate(links) for span in spans[link.words])
    for at, span in sorted(places, key=lambda place: -len(links[place[0]].near & _near(text, *place[1]))):
        if at not in placed and taken.isdisjoint(range(*span)):
            placed[at] = span
            taken.update(range(*span))
    parts, done = [], 0
    for at, (start, end) in sorted(placed.items(), key=lambda entry: entry[1]):
        opening = links[at].opening.replace("\n", " ")
        parts += [escaped(text[done:start]), opening, escaped(text[start:end]), "</a>"]
        done = end
    written = "".join([*parts, escaped(text[done:])]).split("\n")
    linked = [line._replace(words=words) for line, words in zip(lines, written, strict=False)]
    return linked, [link for at, link in enumerate(links) if at not in placed]


class _Reader(HTMLParser):
    """Reads the parts of a `Description` from HTML. What it carries is cut from the source, and not written anew."""

    def __init__(self, source: str, description: Description) -> None:
        super().__init__()
        self._source, self._description = source, description
        self._line_starts = list(accumulate((len(line) + 1 for line in source.split("\n")), initial=0))
        self._keeps_newlines = not re.search(r"(?i)<(?:p|br|div)\b", source)  # WordPress makes them breaks
        self._has_table = "<table" in source.lower()
        self._parts, self._links = list[Line | str](), list[Link]()
        self._lists: list[LineKind] = []  # that are open
        self._text, self._is_heading = "", False  # of the block that is being read
        self._carried: list[str] = []  # from that block
        self._anchors: list[tuple[str, int, int]] = []  # in that block: a link's start tag, and the span of its words
        self._anchor: tuple[str, int, int] | None = None  # its start tag, and where it is in the source and the block
        self._skipped: tuple[str, int, int] | None = None  # an element's tag, its start, and how many such are open
        self._last = "", ""  # the last start tag, by name and as written, if nothing has come since

    def read(self) -> tuple[list[Line | str], list[Link]]:
        self.feed(self._source)
        self.close()
        self._carried += [self._source[self._skipped[1] :]] if self._skipped else []
        self._end_block()
        return self._parts, self._links

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        opening, start = self.get_starttag_text() or "", self._place
        self._last = (tag, opening) if tag not in _CARRIED_VOID else ("", "")
        if self._skipped:
            self._skipped = *self._skipped[:2], self._skipped[2] + (tag == self._skipped[0])
        elif self._anchor and tag in _CARRIED | _CARRIED_VOID:
            self._skip_link(self._anchor)
        elif tag in _CARRIED_VOID:
            self._carry(opening)
        elif tag in _CARRIED or (tag not in ("br", "hr", "input", "meta") and is_unseen(tag, opening)):
            self._skipped = tag, start, 1
        elif tag == "a" and any(name == "href" for name, _ in attrs):
            self._end_link()
            self._anchor = opening, start, len(self._text)
        elif tag == "br":
            self._text += " " if self._lists or self._is_heading else "\n\n"
        elif tag == "dd":  # it goes on the line of its term
            self._text = f"{self._text.rstrip().removesuffix(':')}: " if self._text.strip() else ""
        elif tag in BLOCKS or tag == "dt":
            if not self._is_in_definition(tag):
                self._end_block()
            self._lists += ["ol"] if tag == "ol" else ["ul"] if tag in ("ul", "dl") else []
            self._is_heading = bool(re.fullmatch(r"h\d", tag))

    def handle_endtag(self, tag: str) -> None:
        (last, opening), self._last = self._last, ("", "")
        if self._skipped:
            skipped, start, depth = self._skipped
            self._skipped = (skipped, start, depth - (tag == skipped)) if depth > (tag == skipped) else None
            # A style is for the old markup, and struck-out words mean nothing apart from their sentence.
            if not self._skipped and tag not in _STRUCK and (tag != "style" or self._has_table):
                self._carry(self._source[start : self._source.find(">", self._place) + 1])
            return
        is_widget = tag == last and tag not in ("p", "br", "li", "meta") and _FILLED_LATER.search(opening)
        if is_widget and self._anchor and tag != "a":
            self._skip_link(self._anchor)
        elif is_widget:
            self._carry(f"{opening}</{tag}>")
        if tag == "a":
            self._end_link()
        elif tag in BLOCKS:
            self._end_block()
            del self._lists[len(self._lists) - (tag in ("ul", "ol", "dl")) :]
            self._is_heading = False

    def handle_data(self, data: str) -> None:
        if (tag := self._last[0]) in _SHIFTED and not data.strip(_DIGITS):
            data = data.translate(_SHIFTED[tag])
        self._last = ("", "") if data.strip() else self._last
        if self._anchor and re.search(MASK, data):
            self._skip_link(self._anchor)
        if not self._skipped:
            self._text += data if self._keeps_newlines and not self._lists else data.replace("\n", " ")

    @property
    def _place(self) -> int:
        line, column = self.getpos()
        return self._line_starts[line - 1] + column

    def _is_in_definition(self, tag: str) -> bool:
        """Whether this block only wraps the start of a definition, as in `<dt>Fat<dd><p>14%`."""
        return bool(self._lists) and tag in ("p", "div") and self._text.rstrip().endswith(":")

    def _skip_link(self, anchor: tuple[str, int, int]) -> None:
        """Carry the whole of a link that holds a picture or a widget."""
        self._skipped, self._anchor, self._text = ("a", anchor[1], 1), None, self._text[: anchor[2]]

    def _carry(self, source: str) -> None:
        (self._carried if self._text.strip() else self._parts).append(source)

    def _end_link(self) -> None:
        if self._anchor and self._text[self._anchor[2] :].strip():
            self._anchors.append((self._anchor[0], self._anchor[2], len(self._text)))
        self._anchor = None

    def _end_block(self) -> None:
        """A paragraph of nothing but links, or a block of notices, has no line to rewrite."""
        if anchor := self._anchor:  # it goes on in the next block
            self._end_link()
            self._anchor = *anchor[:2], 0
        text, notices = " ".join(self._text.split()), self._description.notices
        links = [
            Link(" ".join(self._text[start:end].split()), opening, _near(self._text, start, end))
            for opening, start, end in self._anchors
        ]
        is_notice = any(notice.removesuffix(".") in text for notice in notices) and _has_only(text, notices)
        if is_notice or (links and not self._lists and _has_only(text, (link.words for link in links))):
            linked, links = _linked([Line("p", text)], links)
            self._parts.append(to_html(linked))
        else:
            kind = self._lists[-1] if self._lists else "h3" if self._is_heading else "p"
            self._parts += self._description.split(self._text, Line(kind, "", 4 * len(self._lists[1:_DEEPEST])))
        self._parts += self._carried
        self._links += links
        self._text, self._anchors, self._carried = "", [], []


def _has_only(text: str, parts: Iterable[str]) -> bool:
    for part in parts:
        text = text.replace(part.removesuffix("."), "")
    return not re.search(rf"\w|{MASK}", text)
