"""Stripping HTML and Markdown to get the visible text, with a map back to offsets in the original."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field

from sayback.text.words import SENTENCE_ENDS

BLOCKS = frozenset(
    "address article aside blockquote body caption dd details div dl figcaption figure footer h1 h2 h3 h4 h5 h6 "  # noqa: SIM905
    "header hr li main ol p pre section summary table tr ul".split()
)
_ENTITY = "&"
_SPACED = frozenset({"br", "dt", "img", "td", "th"})
_ATTRIBUTES = r"""(?:[\s/](?:="[^"<]*+"|='[^'<]*+'|[^<>])*+)?"""
# Only these tags show HTML by themselves. A lone <b> or </s> may be literal text.
_IS_HTML = re.compile(rf"(?i)<!--|</?(?:br|img|{'|'.join(sorted(BLOCKS))})(?:[\s/][^<>]*+)?>")
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*+)(?:[\s/][^<>]*+)?>")
_PLAIN = r"(?P<entity>&#?\w{1,32};)|(?P<paragraph>\n[ \t\r]*+(?:\n\s*+|(?=[-*+•]\ |\#{1,6}\ |\d\d?[.)]\ )))"
# Emphasis must close on its line. A link keeps its words.
_MARKDOWN = (
    r"(?P<heading>^[ ]{0,3}\#{1,6}\ )"
    r"|^[ \t]{0,8}(?:[-*+•]|>(?!\ \W?\d)|\d\d?[.)](?=\ [A-Z*_]))\ |^(?:-{3,}|={3,}|\*{3,})[ \r]*$"
    r"|(?P<link>\[)(?=[^][\n]{1,500}+(?P<target>\]\([^()\s]{0,2000}+\)))"
    r"|(?<![\w*])(?P<emphasis>\*{1,3}+|_{1,2}+|`)(?=[^\s*_`][^\n]{0,500}?(?<=\S)(?P<closing>(?P=emphasis))(?!\w))"
)
# Markdown for struck-out text and images. Within HTML it is kept, since a browser shows it literally.
_UNSEEN_MARKDOWN = r"~~(?=\S)[^~\n]{1,2000}+~~|!\[[^][\n]{0,500}+\]\([^()\s]{0,2000}+\)"
_IN_PLAIN_TEXT = re.compile(f"{_PLAIN}|{_UNSEEN_MARKDOWN}|{_MARKDOWN}", re.MULTILINE)
_IN_HTML = re.compile(
    rf"{_PLAIN}|(?P<comment><!--)|<(?P<closes>/?)(?P<tag>[a-zA-Z][\w:-]*+)(?P<attributes>{_ATTRIBUTES})>|<[!?][^<>]*+>"
    rf"|{_MARKDOWN}",
    re.MULTILINE,
)
_UNSEEN_TAGS = frozenset({"script", "style", "head", "template", "del", "s", "strike"})
_LONGEST_ATTRIBUTES = 2000  # characters of a tag in which a hiding style is looked for
_ATTRIBUTE = re.compile(r"""([\w-]++)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|(\S+)))?""")
_HIDING = {"display": "none", "text-decoration": "line-through", "text-decoration-line": "line-through"}
_REAPPEARS = re.compile(r"(?i)visibility\s*:\s*visible")  # an element can be visible inside a hidden one


@dataclass
class Plain:
    """A text without its markup."""

    text: str
    # For each part: its start in `text`, its start and end in the original, and whether it was copied verbatim.
    _parts: list[tuple[int, int, int, bool]] = field(default_factory=list)

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """Map a character span of `text` to the corresponding span of the original."""
        if not self._parts:
            return start, end
        at, first, _, is_verbatim = self._parts[bisect_right(self._parts, start, key=lambda part: part[0]) - 1]
        start = first + (start - at if is_verbatim else 0)
        at, first, last, is_verbatim = self._parts[max(0, bisect_left(self._parts, end, key=lambda part: part[0]) - 1)]
        return start, first + end - at if is_verbatim else last

    def without(self, sentences: Iterable[str]) -> "Plain":
        """A copy with spaces in place of these sentences."""
        text = self.text
        for sentence in sentences:
            text = text.replace(sentence, " " * len(sentence))
        return Plain(text if text.strip() else self.text, self._parts)


def strip_markup(text: str, values: Iterable[str] = ()) -> Plain:
    """Remove tags, decode entities, and end each heading, paragraph and list item as a sentence.

    Any of `values` (a record's) that occurs in the text is kept verbatim, even if it looks like markup.

    >>> strip_markup("<h1>Oak &amp; Ash</h1><p>It is <b>new</b>.</p>").text
    'Oak & Ash. It is new. '
    """
    if not may_have_markup(text):
        return Plain(text)
    blanked = text
    for value in sorted(
        (value for value in values if _IN_HTML.search(value) or _IN_PLAIN_TEXT.search(value)), key=len, reverse=True
    ):
        blanked = blanked.replace(value, "x" * len(value))
    plain, pieces, length, position = Plain(""), [], 0, 0
    last, ended = "", 0  # the last non-space character so far, and its end offset in the original

    def add(piece: str, start: int, end: int, is_verbatim: bool = False) -> None:
        nonlocal length, last, ended
        if piece:
            plain._parts.append((length, start, end, is_verbatim))
            pieces.append(piece)
            length += len(piece)
        if visible := piece.rstrip():
            last, ended = visible[-1], start + len(visible) if is_verbatim else end

    for start, end, tag in _markup(blanked):
        if start < position:
            continue
        add(text[position:start], position, start, True)
        position = end
        if tag == _ENTITY:
            add(html.unescape(text[start:end]).replace("\u00a0", " ").replace("\u00ad", ""), start, end)
        elif last and (tag in BLOCKS or tag in _SPACED):
            goes_on = tag in _SPACED and (tag != "br" or text[position : position + 20].lstrip()[:1].islower())
            if not goes_on and last not in SENTENCE_ENDS and last not in ":;,":
                while pieces[-1].isspace():
                    pieces.pop()
                    plain._parts.pop()
                pieces[-1] = pieces[-1].rstrip()
                length = plain._parts[-1][0] + len(pieces[-1])
                add(".", ended, ended)
            if not pieces[-1][-1].isspace():
                add(" ", start, end)
    add(text[position:], position, len(text), True)
    plain.text = "".join(pieces)
    return plain


def may_have_markup(text: str) -> bool:
    return bool(re.search(r"[<&\n*_`~#\[]|^[-+•>] ", text))


def _markup(text: str) -> list[tuple[int, int, str]]:
    """The spans to remove or replace, in order, each with its tag. Markdown's breaks count as "p".

    An element or a comment hides its content only if it is closed, so that an unclosed tag cannot hide the rest of the
    text.
    """
    spans: list[tuple[int, int, str]] = []
    opened: dict[str, list[int | None]] = {}  # for each tag, the start of each open element that hides its content
    pattern, position, last_comment_end = _IN_HTML if is_html(text) else _IN_PLAIN_TEXT, 0, text.rfind("-->")
    hiding = _HIDING if _REAPPEARS.search(text) else _HIDING | {"visibility": "hidden"}
    while found := pattern.search(text, position):
        (start, position), parts = found.span(), found.groupdict()
        tag = (parts.get("tag") or "").lower()
        if parts.get("comment") and position <= last_comment_end:
            position = text.index("-->", position) + len("-->")
        elif tag and not parts["closes"]:
            opened.setdefault(tag, []).append(start if is_unseen(tag, parts["attributes"], hiding) else None)
        elif opened.get(tag) and (hidden_from := opened[tag].pop()) is not None:
            start = hidden_from
        elif parts["heading"]:
            line_end = text.find("\n", position)
            if line_end >= 0:
                spans.append((line_end, line_end, "p"))
        elif parts["link"] or parts["emphasis"]:
            spans.append((*found.span("target" if parts["link"] else "closing"), ""))
        spans.append((start, position, _ENTITY if parts["entity"] else "p" if parts["paragraph"] else tag))
    return sorted(spans, key=lambda span: (span[0], -span[1]))


def is_unseen(tag: str, attributes: str, hiding: dict[str, str] = _HIDING) -> bool:
    """Whether a reader does not see, or is told to disregard, what an element holds."""
    if tag in _UNSEEN_TAGS:
        return True
    values = {name: "".join(value) for name, *value in _ATTRIBUTE.findall(attributes[:_LONGEST_ATTRIBUTES].lower())}
    declarations = (each.partition(":") for each in values.get("style", "").split(";"))
    # The last declaration wins.
    style = {name.strip(): value.replace("!", " ").split() for name, _, value in declarations}
    return "hidden" in values or any(value in style.get(name, ()) for name, value in hiding.items())


def escaped(words: str) -> str:
    """Words as HTML, in which no shop finds an escape, a template directive or a shortcode either."""
    return html.escape(words, quote=False).translate({ord(mark): f"&#{ord(mark)};" for mark in "\\{["})


def is_html(text: str) -> bool:
    tags = {(name.lower(), bool(closes)) for closes, name in _TAG.findall(text)}
    return bool(_IS_HTML.search(text)) or any((name, False) in tags for name, closes in tags if closes)
