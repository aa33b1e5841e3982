"""A text without its HTML, and the way back from a place in that to the place in the text as given."""

import html
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field

from sayback.text.words import SENTENCE_ENDS

_BLOCKS = frozenset(
    "address article aside blockquote body caption dd details div dl figcaption figure footer h1 h2 h3 h4 h5 h6 "  # noqa: SIM905
    "header hr li main ol p pre section summary table tr ul".split()
)
_SPACED = frozenset({"br", "dt", "img", "td", "th"})
_ATTRIBUTES = r"""(?:[\s/](?:="[^"<]*+"|='[^'<]*+'|[^<>])*+)?"""
# A lone <b> or </s> may well be what its writer meant to say.
_IS_HTML = re.compile(rf"(?i)<!--|</?(?:br|img|{'|'.join(sorted(_BLOCKS))})(?:[\s/][^<>]*+)?>")
_TAG = re.compile(r"<(/?)([A-Za-z][\w:-]*+)(?:[\s/][^<>]*+)?>")
_PLAIN = r"(?P<entity>&#?\w++;)|(?P<paragraph>\n\s*+(?:[-*•]\ |(?<=\n\n)|(?<=\n\r\n)))"
_IN_PLAIN_TEXT = re.compile(_PLAIN)
_IN_HTML = re.compile(
    rf"{_PLAIN}|<!--.*?(?:-->|\Z)|<(?P<hidden>script|style|head|del|s|strike)(?=[\s>]).*?(?:</(?P=hidden)\s*>|\Z)"
    rf"|</?(?P<tag>[a-z][\w:-]*+){_ATTRIBUTES}>|<[!?][^<>]*+>",
    re.IGNORECASE | re.DOTALL,
)


@dataclass
class Plain:
    text: str
    # Of each part: its start here, its start and end in the text as given, and whether it is copied verbatim.
    _parts: list[tuple[int, int, int, bool]] = field(default_factory=list)

    def origin(self, start: int, end: int) -> tuple[int, int]:
        """Where this span stands in the text as given."""
        if not self._parts:
            return start, end
        at, first, _, is_verbatim = self._parts[bisect_right(self._parts, start, key=lambda part: part[0]) - 1]
        start = first + (start - at if is_verbatim else 0)
        at, first, last, is_verbatim = self._parts[max(0, bisect_left(self._parts, end, key=lambda part: part[0]) - 1)]
        return start, first + end - at if is_verbatim else last


def strip_markup(text: str, values: Iterable[str] = ()) -> Plain:
    """Tags go, entities are decoded, and a heading, a paragraph or a list's item ends as a sentence does.

    Where the text spells out one of `values`, that stays as it is.

    >>> strip_markup("<h1>Oak &amp; Ash</h1><p>It is <b>new</b>.</p>").text
    'Oak & Ash. It is new. '
    """
    if not re.search(r"[<&\n]", text):
        return Plain(text)
    blanked = text
    for value in sorted((value for value in values if _IN_HTML.search(value)), key=len, reverse=True):
        blanked = blanked.replace(value, "x" * len(value))
    plain, pieces, length, position = Plain(""), [], 0, 0
    last, ended = "", 0  # the last character that is no space, and where it ends in the text as given

    def add(piece: str, start: int, end: int, is_verbatim: bool = False) -> None:
        nonlocal length, last, ended
        if piece:
            plain._parts.append((length, start, end, is_verbatim))
            pieces.append(piece)
            length += len(piece)
        if visible := piece.rstrip():
            last, ended = visible[-1], start + len(visible) if is_verbatim else end

    for found in (_IN_HTML if is_html(blanked) else _IN_PLAIN_TEXT).finditer(blanked):
        add(text[position : found.start()], position, found.start(), True)
        position, tag = found.end(), (found.groupdict().get("tag") or "").lower()
        if found["entity"]:
            add(html.unescape(found[0]).replace("\u00a0", " ").replace("\u00ad", ""), *found.span())
        elif last and (found["paragraph"] or tag in _BLOCKS or tag in _SPACED):
            goes_on = tag in _SPACED and (tag != "br" or text[position : position + 20].lstrip()[:1].islower())
            if not goes_on and last not in SENTENCE_ENDS and last not in ":;,":
                while pieces[-1].isspace():
                    pieces.pop()
                    plain._parts.pop()
                pieces[-1] = pieces[-1].rstrip()
                length = plain._parts[-1][0] + len(pieces[-1])
                add(".", ended, ended)
            if not pieces[-1][-1].isspace():
                add(" ", *found.span())
    add(text[position:], position, len(text), True)
    plain.text = "".join(pieces)
    return plain


def is_html(text: str) -> bool:
    tags = {(name.lower(), bool(closes)) for closes, name in _TAG.findall(text)}
    return bool(_IS_HTML.search(text)) or any((name, False) in tags for name, closes in tags if closes)
