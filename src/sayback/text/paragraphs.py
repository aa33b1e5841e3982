"""Splitting an English document into paragraphs, list items and table rows, without its HTML or Markdown."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from sayback.text.language import ENGLISH
from sayback.text.markup import is_html
from sayback.text.table_rows import row_sentences, table_lines

_WRAPPED = 120  # characters; a document with no longer line may have been wrapped by its editor
_FEWEST_ROWS = 4  # lines in a row that look like a table's, for them not to be taken for wrapped prose
_OPENING_TAG = re.compile(r"(?s)\s*+(?:<!--.*?-->\s*+)*+<(?!!--)")
_UNSEEN = re.compile(r"(?s)<!--(?:(?!<!--).)*?-->|~~(?=\S)[^~\n]{1,2000}+~~")  # a comment, or struck-out text
# The one group that matches is kept: a code span, or a link's words.
_INLINE = re.compile(
    r"`([^`]{1,500}+)`|(?<![\w*])\*\*+(?=\S)|(?<=\S)\*\*+(?!\w)|!?\[([^][\n]*)\]\([^()\s]*\)"
    r"""|(?<=[.,;:!?"”)])(?:\[\d+\])+"""  # a footnote's mark
)
_MARKDOWN = re.compile(rf"^[ \t]*(?:#+|[-*•]|>(?![ \t]\W?\d)|\d\d?[.)])[ \t]+|^```.*|^[-=|: ]+$|{_INLINE.pattern}")
_ITEM = re.compile(r"(\s*)(?:[#|]|(•|[-*] |\d\d?[.)] ))")
_MAY_GO_ON = re.compile(r"\s*(?:>|\d\d?[.)]) ")  # a list's or a quotation's marker, or the rest of a wrapped sentence
_END = re.compile(r"""[.!?]["”’)]?(?:\s|$)""")


class Paragraph(NamedTuple):
    text: str
    depth: int  # 0, or for a list's item or a table's row 1 more than its indent
    is_row: bool = False  # then `text` is the row with its headers, which counts as one sentence


def is_web_page(text: str) -> bool:
    """Whether this is an HTML document, and not prose that mentions tags or Markdown that opens with a comment."""
    return bool(_OPENING_TAG.match(text)) and is_html(text)


def visible(text: str) -> str:
    """The document without what a reader does not see as text. Markdown's marks stay, and a web page gets them."""
    if not is_web_page(text):
        return _UNSEEN.sub("", text)
    from sayback.text.web_pages import markdown_of  # lxml is slow to import

    return markdown_of(text)


def paragraphs(text: str) -> Iterator[Paragraph]:
    """Split a `visible` text into paragraphs.

    A line break ends a paragraph, unless the sentence clearly continues or the line was wrapped at the margin. If
    almost no line has a full stop, each line is yielded separately.

    >>> [each.text for each in paragraphs("# Menu\\nShe was born\\nin [Ulm](ulm.html).[3]\\n\\nShe left.")]
    ['Menu', 'She was born in Ulm.', 'She left.']
    """
    lines = text.splitlines()
    rows = {at: row_sentences(*map(_plain_cells, parts)) for at, *parts in table_lines(lines)}
    lines = ["" if at in rows else line for at, line in enumerate(lines)]
    margin = max((len(line) for line in lines if "://" not in line), default=0)
    is_list = sum(bool(_END.search(line)) for line in lines) <= len(lines) // 50
    pending: list[str] = []  # the words of the current paragraph
    depth, wrapped = 0, False  # `wrapped` is whether the previous line ran to the margin
    for at, (before, line, is_row) in enumerate(zip(["", *lines], lines, are_rows(lines), strict=False)):
        is_cut = bool(pending) and pending[-1].isalpha() and (wrapped or pending[-1] in ENGLISH.function_words)
        goes_on = is_cut and _MAY_GO_ON.match(line) and not (is_list or _MAY_GO_ON.match(before) or _ITEM.match(before))
        words = (line if goes_on else _MARKDOWN.sub(_kept, line)).split()
        item = _ITEM.match(line)
        continues = words and pending and (wrapped or words[0][0].islower() or pending[-1].endswith(","))
        if pending and not goes_on and (is_list or item or not continues):
            yield Paragraph(" ".join(pending), depth)
            pending = []
        yield from (Paragraph(row, 1, is_row=True) for row in rows.get(at, ()))
        if not pending:
            depth = 1 + len(item[1]) if item and item[2] else 0
        pending += words
        wrapped = 50 <= margin <= _WRAPPED and len(line) >= 0.75 * margin and not (is_row or line.startswith("#"))
    if pending:
        yield Paragraph(" ".join(pending), depth)


def _kept(markup: re.Match[str]) -> str:
    return markup[1] or markup[2] or ""


def _plain_cells(cells: Sequence[str]) -> list[str]:
    return [" ".join(re.sub(r"<br ?/?>", " ", _INLINE.sub(_kept, cell)).split()) for cell in cells]


def are_rows(lines: Sequence[str]) -> list[bool]:
    """Which lines are rows of a table or a price list: several in a row that neither end nor continue a sentence."""

    def is_like_a_row(line: str) -> bool:
        line = line.strip()
        is_shouted = line.isupper() and not line[-1].isdigit()  # prose in capitals shows no continuation
        return bool(line) and not (line[0].islower() or line.endswith(",") or is_shouted or _END.search(line))

    runs = ((is_like, len(list(run))) for is_like, run in groupby(lines, is_like_a_row))
    return [is_like and length >= _FEWEST_ROWS for is_like, length in runs for _ in range(length)]
