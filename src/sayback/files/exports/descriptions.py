"""A description as a shop stores it: whether it is empty, and a checked text made into one."""

import html
import re
from collections.abc import Iterable

from sayback.files.exports.lines import Line, to_html
from sayback.files.input import Input
from sayback.text.markup import escaped, strip_markup
from sayback.text.words import normalised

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

    lines, goes_on = list[Line](), False
    for line in map(Line.of, text.splitlines()):
        parts = enumerate(_WIDGET.split(line.words))
        words = "".join(part if at % 2 and part in old else escaped(part) for at, part in parts)
        if words:
            start = f"{lines.pop().words}<br>" if goes_on and line.kind == "p" else ""
            lines.append(line._replace(words=start + words))
        goes_on = bool(words) and line.kind == "p"
    return to_html(lines)


def gist(description: str) -> str:
    """A description's words and addresses, which stay the same when a shop or a spreadsheet saves it anew.

    >>> gist("<p>Tea &amp;  milk.</p> <img src='a.png' />")
    'Tea & milk. a.png'
    """
    return " ".join([*normalised(strip_markup(description).text).split(), *_ADDRESS.findall(description)])
