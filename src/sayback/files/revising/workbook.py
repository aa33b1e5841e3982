"""A workbook, written back by changing cells in one sheet's XML.

Saving it through openpyxl would drop its charts and the stored value of every formula.
"""

import io
import re
import zipfile
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from xml.sax.saxutils import escape

from openpyxl.utils.cell import column_index_from_string, get_column_letter

from sayback.errors import SaybackError
from sayback.files.input import Input
from sayback.files.revising.grid import Changed, Placed, place
from sayback.files.revising.typed_cells import Typed, typed_cells
from sayback.files.workbooks import cell_text, find_sheet

_ROW = re.compile(r"<(?P<prefix>(?:\w+:)?)row\b(?P<head>[^<>]*?)(?:/>|>(?P<body>.*?)</(?P=prefix)row>)", re.DOTALL)
_CELL = re.compile(r"<(?P<prefix>(?:\w+:)?)c\b(?P<head>[^<>]*?)(?:/>|>(?P<body>.*?)</(?P=prefix)c>)", re.DOTALL)
_REFERENCE = re.compile(r"""\sr=["']([A-Z]*)([0-9]+)""")
_STYLE = re.compile(r"""\ss=["'][0-9]+["']""")
_SHARED_FORMULA = re.compile(r"<(?:\w+:)?f\b[^<>]*\sref=")
# Cached hints that a change would invalidate. They are removed, and a spreadsheet computes them again.
_SPANS = re.compile(r"""\sspans=["'][^"']*["']""")
_DIMENSION = re.compile(r"<(?:\w+:)?dimension\b[^<>]*/>")
_CHAIN = re.compile(rb"<(?:\w+:)?(?:Override|Relationship)\b[^<>]*calcChain\.xml[^<>]*/>")


def revise_workbook(content: bytes, layout: Input, changed: Changed) -> bytes:
    """The workbook with the `changed` cells replaced. Each keeps its style, and is never a formula."""
    sheet = find_sheet(io.BytesIO(content), layout, lambda *_: None)
    rows = dict(sheet.rows)
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(written := io.BytesIO(), "w") as new:
        xml = _DIMENSION.sub("", old.read(sheet.part).decode())
        filled = (at for row in _ROW.finditer(xml) for at, cell in _cells(row) if cell["body"])
        placed = place(changed, rows.items(), sheet.header_line, max(filled, default=-1) + 1)
        xml = _unmerged(xml, sheet.structure.merges, rows, placed)
        xml = _with_cells(xml, placed, typed_cells(content, sheet, placed, layout.region))
        for name in old.namelist():
            if name == sheet.part:
                new.writestr(name, xml, zipfile.ZIP_DEFLATED)
            elif not name.endswith("calcChain.xml"):
                is_index = name.endswith(("[Content_Types].xml", ".rels"))
                new.writestr(
                    name, _CHAIN.sub(b"", old.read(name)) if is_index else old.read(name), zipfile.ZIP_DEFLATED
                )
    return written.getvalue()


def _unmerged(
    xml: str, merges: Mapping[int, list[tuple[int, int]]], rows: Mapping[int, list[str]], placed: Placed
) -> str:
    """The sheet's XML without the vertical merges that a change touches.

    The merged value is added to `placed` for the merge's unchanged rows.
    """
    numbers = list(rows)
    for top, own in merges.items():
        for at, bottom in own:
            lines = numbers[bisect_left(numbers, top) : bisect_right(numbers, bottom)] if bottom > top else []
            if any(at in placed.get(line, ()) for line in lines):
                for line in lines:
                    placed.setdefault(line, {}).setdefault(at, "".join(rows[line][at : at + 1]))
                xml = re.sub(rf"""<(?:\w+:)?mergeCell\s+ref=["']{get_column_letter(at + 1)}{top}:[^<>]*/>""", "", xml)
    xml = re.sub(r"(<(?:\w+:)?mergeCells)\s[^<>/]*>", r"\1>", xml)  # without their count
    return re.sub(r"<(?:\w+:)?mergeCells>\s*</(?:\w+:)?mergeCells>", "", xml)


def _with_cells(xml: str, placed: Placed, typed: Mapping[tuple[int, int], Typed]) -> str:
    line = 0

    def revised(row: re.Match[str]) -> str:
        nonlocal line
        line = int(found[2]) if (found := _REFERENCE.search(row["head"])) else line + 1
        if line not in placed:
            return row[0]
        old = dict(_cells(row))
        cells = {at: cell[0] for at, cell in old.items()}
        for at, value in placed[line].items():
            reference = f"{get_column_letter(at + 1)}{line}"
            cells[at] = _cell(row["prefix"], reference, typed.get((line, at), value), old.get(at))
        tag, body = f"{row['prefix']}row", "".join(cells[at] for at in sorted(cells))
        return f"<{tag}{_SPANS.sub('', row['head'])}>{body}</{tag}>"

    return _ROW.sub(revised, xml)


def _cells(row: re.Match[str]) -> Iterator[tuple[int, re.Match[str]]]:
    """A row's cells, each with its column index from 0. A cell without a reference follows the one before it."""
    at = -1
    for cell in _CELL.finditer(row["body"] or ""):
        at = column_index_from_string(found[1]) - 1 if (found := _REFERENCE.search(cell["head"])) else at + 1
        yield at, cell


def _cell(prefix: str, reference: str, value: str | Typed, old: re.Match[str] | None) -> str:
    if old and _SHARED_FORMULA.search(old[0]):
        remedy = "Undo the change to it, and make it in a spreadsheet."
        raise SaybackError(f"{reference} holds a formula that other cells share", remedy)
    if isinstance(value, Typed):
        head = f'r="{reference}" s="{value.style}" t="{value.kind}"'
        return f"<{prefix}c {head}><{prefix}v>{value.value}</{prefix}v></{prefix}c>"
    style = found[0] if old and (found := _STYLE.search(old["head"])) else ""
    if not value:
        return f'<{prefix}c r="{reference}"{style}/>'
    text = f'<{prefix}is><{prefix}t xml:space="preserve">{escape(cell_text(value))}</{prefix}t></{prefix}is>'
    return f'<{prefix}c r="{reference}"{style} t="inlineStr">{text}</{prefix}c>'
