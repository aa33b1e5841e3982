"""Extracting the text of a document: plain text, PDF, Word or CSV."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import takewhile
from typing import IO, Any

from sayback.errors import SaybackError
from sayback.files.delimited import find_dialect, split_rows
from sayback.files.input import Input
from sayback.files.pages import unwrap
from sayback.files.streams import File, ending_of, name_of, opened, read_text
from sayback.text.table_rows import markdown_table

_BYTES_A_CHARACTER = 50  # the most that a document's markup and pictures may take, for each character of the limit
_MARKED_STYLE = re.compile(r"(?P<kind>Heading|List Bullet|List Number)(?: (?P<level>[1-9]))?")
_LIST_LEVEL = "w:pPr/w:numPr[w:numId/@w:val != 0]/w:ilvl/@w:val"
_REPEATED_HEADER = "w:trPr/w:tblHeader[not(@w:val = '0' or @w:val = 'false')]"
# A table only lays out the page if it has one column or another table inside, or one row of several paragraphs.
_DATA_TABLES = (
    "descendant::w:tbl[w:tr/w:tc[2] and (w:tr[2] or not(w:tr/w:tc/w:p[2]))"
    " and not(descendant::w:tbl or w:sdt or w:tr/w:sdt)]"
)
# A text box is stored twice, the second time as a fallback for old programs.
_SHOWN_RUNS = "descendant::w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"


def read_document(file: File, encoding: str | None, limit: int) -> str:
    """A document's text, which is refused if it has over `limit` characters. `encoding` is for plain text only."""
    if (ending := ending_of(name_of(file))) in (".csv", ".tsv"):
        try:
            return _delimited(read_text(file, encoding, limit))
        except SaybackError as error:
            raise error.at(name_of(file)) from None
    if not (reader := _READERS.get(ending)):
        return read_text(file, encoding, limit)
    text, most = io.StringIO(), _BYTES_A_CHARACTER * limit
    with opened(file) as stream:
        content = io.BytesIO()
        while chunk := stream.read(io.DEFAULT_BUFFER_SIZE):
            if content.write(chunk) and content.tell() > most:
                raise _too_large(most, "bytes")
        try:
            for part in reader(content, limit):
                if text.write(part) and text.tell() > limit:
                    raise _too_large(limit, "characters")
        except SaybackError:
            raise
        except Exception as error:  # each library raises its own errors, its parser's, and built-in ones
            raise SaybackError(f"the document cannot be read ({error})", "Save it again, with no password.") from error
    return text.getvalue()


def _delimited(text: str) -> str:
    (separator, skipped, start), lines = find_dialect(io.StringIO(text, newline=""), Input(()))
    rows = [(line, cells) for line, cells in split_rows(lines, separator, skipped) if any(cells)]
    above = "".join(f"{' '.join(cells)}\n\n" for line, cells in rows if line < start)
    table = [cells for line, cells in rows if line >= start]
    return above + (markdown_table(table, 1) if table[1:] else " ".join(cell for row in table for cell in row))


def _pdf(stream: IO[bytes], limit: int) -> Iterator[str]:
    from pypdf import PdfReader

    reader, pages, size = PdfReader(stream), [], 0
    if reader.is_encrypted and not reader.decrypt(""):  # one that only restricts printing or editing needs none
        raise SaybackError("the PDF needs a password", "Save a copy without one.")
    for page in reader.pages:
        if (size := size + len(text := page.extract_text())) > limit:
            raise _too_large(limit, "characters")
        pages.append([line.strip() for line in text.strip().splitlines()])
    if not any(pages):
        raise SaybackError("the PDF holds no text, so it may be a scan", "Run it through OCR, or leave it out.")
    return unwrap(pages)


def _word(stream: IO[bytes], limit: int) -> Iterator[str]:
    """A Word file's paragraphs, with tracked changes accepted. python-docx's `text` would leave out insertions.

    Headings, list items and tables get Markdown's marks.
    """
    import docx
    from docx.oxml.ns import qn
    from docx.table import Table

    from sayback.files.word_runs import Runs

    if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > (most := _BYTES_A_CHARACTER * limit):
        raise _too_large(most, "bytes")
    document = docx.Document(stream)
    runs = Runs(document.styles.element)
    styles = ((style.style_id, _MARKED_STYLE.fullmatch(style.name or "")) for style in document.styles)
    marks = {name: _mark(found["kind"], int(found["level"] or 1)) for name, found in styles if found}

    def owner(element: Any, tag: str) -> Any:
        return next(element.iterancestors(qn(tag)), None)

    def text_of(paragraph: Any) -> str:
        text = runs.text((r for r in paragraph.xpath(_SHOWN_RUNS) if owner(r, "w:p") is paragraph), paragraph.style)
        listed = (_mark("List", int(level) + 1) for level in paragraph.xpath(_LIST_LEVEL))
        return text and (marks.get(paragraph.style) or next(listed, "")) + text

    def table_of(table: Any) -> str:
        rows = [row for row in Table(table, document).rows if not row._tr.xpath("w:trPr/w:del")]
        cells = [[""] * row.grid_cols_before + cell_texts(row) for row in rows]
        marked = len(list(takewhile(lambda row: row._tr.xpath(_REPEATED_HEADER), rows)))
        return markdown_table(cells, marked if 0 < marked < len(rows) else None)

    def cell_texts(row: Any) -> list[str]:
        cells = row.cells if len(row._tr.tc_lst) > 1 else row.cells[:1]
        return [" ".join(map(text_of, cell._tc.iter(qn("w:p")))) for cell in cells]

    tables = dict.fromkeys(document.element.body.xpath(_DATA_TABLES), False)  # whether each has been read
    for paragraph in document.element.body.iter(qn("w:p")):
        if (table := owner(paragraph, "w:tbl")) not in tables:
            yield text_of(paragraph) + "\n\n"
        elif not tables[table]:
            tables[table] = True
            yield table_of(table)


def _mark(kind: str, level: int) -> str:
    return f"{'#' * min(level, 6)} " if kind == "Heading" else f"{' ' * min(level - 1, 8)}- "


def _too_large(limit: int, unit: str) -> SaybackError:
    return SaybackError(f"the file has more than {limit:,} {unit}", "Give a part of it.")


_READERS = {".pdf": _pdf, ".docx": _word}
