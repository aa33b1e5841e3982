"""A description as a shop stores it: whether it is empty, and a checked text made into one."""

import html
import re
from collections.abc import Iterable
from itertools import groupby

from sayback.files.input import Input
from sayback.text.markup import escaped, strip_markup
from sayback.text.words import normalised

_MARK = re.compile(r"^(?:(?P<ul>-)|(?P<ol>\d\d?\.)|(?P<h3>##)) +")  # opens a line of a list, or a heading
_WIDGET = re.compile(r"(\[[^][]++\]|\{\{[^{}]++\}\}|\{%[^{}]+%\})")
_ADDRESS = re.compile(r"""\b(?:src|href)\s*=\s*["']?([^"'\s>]+)""", re.IGNORECASE)
_BREAK = re.compile(r"\n[^\S\n]*\n|</(?:p|div|li|h[1-6])>", re.IGNORECASE)
_LEFT_BY_EDITORS = re.compile(
    r"</?(?:p|br|div|span)\s*+(?:data-mce-[\w-]++=\"1\"\s*+)*+/?>|<meta\s[^<>]*+>", re.IGNORECASE
)


def is_empty(description: str, given: Input) -> bool:
    """Whether replacing a description would lose nothing. One with no words may still hold a picture or a widget.

    >>> is_empty("<p>&nbsp;<br></p>", Input(())), is_empty('<p><img src="sizes.png"></p>', Input(()))
    (True, False)
    """
    return given.is_empty(html.unescape(_LEFT_BY_EDITORS.sub("", description)))


def as_checked(text: str, values: Iterable[str]) -> str:
    """The text as the checks read it, without markup, and with a blank line wherever a paragraph ended."""
    plain = strip_markup(text, values)

    def space(found: re.Match[str]) -> str:
        if found.start() == 0 or found.end() == len(plain.text):
            return ""
        start, end = plain.origin(found.start() - 1, found.end() + 1)
        return "\n\n" if _BREAK.search(text, start, end) else found[0]

    return re.sub(r"\s+", space, plain.text)


def as_html(text: str, old: str = "") -> str:
    r"""Plain text as HTML. Only a shortcode or a directive that stands in the `old` description can still run.

    >>> as_html("Salt & pepper.\nTwo mills.\n\n<3")
    '<p>Salt &amp; pepper.<br>Two mills.</p><p>&lt;3</p>'
    >>> as_html("It has:\n- a lid\n- a [tag]\n\n[sizes]", "A mug. [sizes]")
    '<p>It has:</p><ul><li>a lid</li><li>a &#91;tag]</li></ul><p>[sizes]</p>'
    """

    def words(line: str) -> str:
        parts = _WIDGET.split(_MARK.sub("", line))
        return "".join(part if at % 2 and part in old else escaped(part) for at, part in enumerate(parts))

    def tag_of(line: str) -> str:
        return (mark.lastgroup or "") if (mark := _MARK.match(line)) else "p" if line else ""

    blocks = []
    for tag, lines in groupby(map(str.strip, text.splitlines()), tag_of):
        if tag:
            parts = (f"<li>{words(line)}</li>" if tag in ("ul", "ol") else words(line) for line in lines)
            blocks.append(f"<{tag}>{('' if tag in ('ul', 'ol') else '<br>').join(parts)}</{tag}>")
    return "".join(blocks)


def gist(description: str) -> str:
    """A description's words and addresses, which stay the same when a shop or a spreadsheet saves it anew.

    >>> gist("<p>Tea &amp;  milk.</p> <img src='a.png' />")
    'Tea & milk. a.png'
    """
    return " ".join([*normalised(strip_markup(description).text).split(), *_ADDRESS.findall(description)])
