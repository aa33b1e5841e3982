"""A description as a shop stores it: whether it is empty, and a checked text made into one."""

import html
import re
from collections.abc import Iterable

from sayback.files.input import Input
from sayback.text.markup import strip_markup

# Characters to write as entities, since a shop would take them for an escape, a template directive or a shortcode.
_INERT = {ord(mark): f"&#{ord(mark)};" for mark in "\\{["}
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


def as_html(text: str) -> str:
    r"""
    >>> as_html("Salt & pepper.\nTwo mills.\n\n<3")
    '<p>Salt &amp; pepper.<br>Two mills.</p><p>&lt;3</p>'
    """
    escaped = html.escape(text, quote=False).translate(_INERT)
    paragraphs = re.split(r"\n{2,}", "\n".join(line.strip() for line in escaped.splitlines()))
    return "".join("<p>" + paragraph.replace("\n", "<br>") + "</p>" for paragraph in paragraphs)
