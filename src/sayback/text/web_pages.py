"""An HTML document as Markdown, with its headings, lists and tables, and without what a reader does not see."""

import html
import re
from itertools import takewhile
from typing import Any

import lxml.html

from sayback.errors import SaybackError
from sayback.text.markup import BLOCKS, is_unseen
from sayback.text.scripts import in_script
from sayback.text.table_rows import markdown_table

_HEADINGS = {f"h{level}": f"{'#' * level} " for level in range(1, 7)}
_WIDEST = 100  # columns that are read


def markdown_of(page: str) -> str:
    """Convert a page.

    >>> markdown_of("<h2>Oak &amp; Ash</h2><p>It is <b>new</b>.<del>Not.</del></p>").split("\\n\\n")
    ['## Oak & Ash', 'It is new.']
    """
    parser = lxml.html.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    page = re.sub(r"(?i)</(?:body|html)\s*>", "", page)  # a browser shows what follows these, and lxml would drop it
    root = lxml.etree.fromstring(page.encode(errors="replace"), parser)
    if fatal := parser.error_log.filter_from_fatals():
        raise SaybackError(f"a web page cannot be read ({fatal[0].message.strip()})", "Save it as plain text.")
    return "" if root is None else re.sub(r"\n\s*\n", "\n\n", _text(root)).strip()


def _text(top: Any) -> str:
    """An element's Markdown. It does not recurse, since unclosed tags can nest very deeply."""
    walk, open_parts = lxml.etree.iterwalk(top, events=("start", "end")), [list[str]()]
    for event, element in walk:
        if event == "end":
            inner = "".join(open_parts.pop())
            open_parts[-1] += [inner and _marked(element, inner), "\n" * (element.tag == "br"), _spaced(element.tail)]
        elif is_unseen(element.tag, " ".join(f'{name}="{html.escape(value)}"' for name, value in element.items())):
            open_parts.append([])
            walk.skip_subtree()
        elif element.tag == "table" and _holds_data(element):
            open_parts.append([_table(element)])
            walk.skip_subtree()
        else:
            open_parts.append([_spaced(element.text)])
    return open_parts[0][0]


def _marked(element: Any, inner: str) -> str:
    if (tag := element.tag) in _HEADINGS:
        return f"\n\n{_HEADINGS[tag]}{_spaced(inner).strip()}\n\n"
    if tag == "li":
        return f"\n\n{' ' * sum(1 for _ in element.iterancestors('li'))}- {inner.strip()}\n\n"
    if tag in ("sup", "sub") and not inner.startswith("["):  # which is a footnote's mark
        return in_script(inner, "superscript" if tag == "sup" else "subscript")
    return f"\n\n{inner}\n\n" if tag in BLOCKS or tag in ("td", "th", "dt", "nav") else inner


def _spaced(text: str | None) -> str:
    return re.sub(r"\s+", " ", text or "").replace("\u00ad", "")


def _holds_data(table: Any) -> bool:
    """Whether a table has several columns, and does not merely lay out the page."""
    is_layout = table.xpath("boolean(.//table | .//td[p[2] or h1 or h2 or h3][not(ancestor::table[1]//th)])")
    return not is_layout and table.get("role") != "presentation" and table.xpath("boolean(.//tr/*[2])")


def _table(table: Any) -> str:
    rows = [row for row in table.iter("tr") if _text(row).strip()]
    grid: list[dict[int, str]] = [{} for _ in rows]
    for at, row in enumerate(rows):
        column = 0
        for cell in row.xpath("td | th"):
            while column in grid[at]:
                column += 1
            text, width = _text(cell), min(_span(cell, "colspan") if len(row) > 1 else 1, _WIDEST - column)
            for covered in grid[at : at + _span(cell, "rowspan")]:
                covered.update(dict.fromkeys(range(column, column + width), text))
    cells = [[row.get(column, "") for column in range(max(row, default=0) + 1)] for row in grid]
    heads = list(takewhile(lambda row: row.xpath("parent::thead or (th and not(td[normalize-space()]))"), rows))
    captions = [[_text(caption)] for caption in table.findall("caption")]
    is_marked = table.xpath("boolean(.//th | thead)") and len(heads) < len(rows)
    return markdown_table(captions + cells, len(captions) + len(heads) if is_marked else None)


def _span(cell: Any, name: str) -> int:
    found = re.match(r"\s*([1-9][0-9]{0,4})", cell.get(name, ""))
    return int(found[1]) if found else 1
