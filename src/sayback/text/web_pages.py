"""An HTML document as Markdown, with its headings, lists and tables, and without what a reader does not see."""

import html
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import Any

import lxml.html

from sayback.text.markup import BLOCKS, is_unseen
from sayback.text.table_rows import markdown_table

_HEADINGS = {f"h{level}": f"{'#' * level} " for level in range(1, 7)}
_WIDEST = 100  # columns that one cell may span


def markdown_of(page: str) -> str:
    """Convert a page.

    >>> markdown_of("<h2>Oak &amp; Ash</h2><p>It is <b>new</b>.<del>Not.</del></p>").split("\\n\\n")
    ['## Oak & Ash', 'It is new.']
    """
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    if (root := lxml.etree.fromstring(page.encode(errors="replace"), parser)) is None:
        return ""
    return re.sub(r"\n\s*\n", "\n\n", "".join(_parts(root))).strip()


def _parts(element: Any) -> Iterator[str]:
    tag = element.tag
    if is_unseen(tag, " ".join(f'{name}="{html.escape(value)}"' for name, value in element.items())):
        return
    if tag == "table" and _holds_data(element):
        yield _table(element)
        return
    inner = _spaced(element.text) + "".join("".join(_parts(child)) + _spaced(child.tail) for child in element)
    if tag in _HEADINGS:
        yield f"\n\n{_HEADINGS[tag]}{_spaced(inner).strip()}\n\n"
    elif tag == "li":
        yield f"\n\n{' ' * sum(1 for _ in element.iterancestors('li'))}- {inner.strip()}\n\n"
    elif tag in BLOCKS or tag in ("td", "th", "dt", "nav"):
        yield f"\n\n{inner}\n\n"
    else:
        yield "\n" if tag == "br" else inner


def _spaced(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "").replace("\u00ad", "")


def _holds_data(table: Any) -> bool:
    """Whether a table has several columns, and does not merely lay out the page."""
    is_layout = table.xpath("boolean(.//table | .//td[p[2] or h1 or h2 or h3][not(ancestor::table[1]//th)])")
    return not is_layout and table.get("role") != "presentation" and table.xpath("boolean(.//tr/*[2])")


def _table(table: Any) -> str:
    rows = [row for row in table.iter("tr") if "".join(_parts(row)).strip()]
    grid: list[dict[int, str]] = [{} for _ in rows]
    for at, row in enumerate(rows):
        column = 0
        for cell in row.xpath("td | th"):
            while column in grid[at]:
                column += 1
            text, width = "".join(_parts(cell)), min(_span(cell, "colspan"), _WIDEST)
            for covered in grid[at : at + _span(cell, "rowspan")]:
                covered.update(dict.fromkeys(range(column, column + width), text))
    cells = [[row.get(column, "") for column in range(max(row, default=0) + 1)] for row in grid]
    heads = list(takewhile(lambda row: row.xpath("parent::thead or (th and not(td[normalize-space()]))"), rows))
    captions = [["".join(_parts(caption))] * 2 for caption in table.findall("caption")]
    is_marked = table.xpath("boolean(.//th | thead)") and len(heads) < len(rows)
    return markdown_table(captions + cells, len(captions) + len(heads) if is_marked else None)


def _span(cell: Any, name: str) -> int:
    found = re.match(r"\s*([1-9][0-9]{0,4})", cell.get(name, ""))
    return int(found[1]) if found else 1
