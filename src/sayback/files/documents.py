"""Extracting the text of a document: plain text, PDF or Word."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import groupby
from typing import IO, Any

from sayback.errors import SaybackError
from sayback.files.pages import unwrap
from sayback.files.streams import File, ending_of, name_of, opened, read_text
from sayback.text.sentences import is_finished

_BYTES_A_CHARACTER = 50  # the most that a document's markup and pictures may take, for each character of the limit
_MARKED_STYLE = re.compile(r"(?P<kind>Heading|List Bullet|List Number)(?: (?P<level>[1-9]))?")
_LIST_LEVEL = "w:pPr/w:numPr[w:numId/@w:val != 0]/w:ilvl/@w:val"
# A text box is stored twice, the second time as a fallback for old programs.
_SHOWN_RUNS = "descendant::w:r[not(ancestor::w:del or ancestor::w:moveFrom or ancestor::*[local-name()='Fallback'])]"


def read_document(file: File, encoding: str | None, limit: int) -> str:
    """A document's text, which is refused if it has over `limit` characters. `encoding` is for plain text only."""
    if not (reader := _READERS.get(ending_of(name_of(file)))):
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

    Headings and list items get Markdown's marks, and the cells of a table's row stay together in one paragraph.
    """
    import docx
    from docx.oxml.ns import qn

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

    for row, paragraphs in groupby(document.element.body.iter(qn("w:p")), lambda each: owner(each, "w:tr")):
        texts = list(filter(None, map(text_of, paragraphs)))
        is_data = row is not None and not any(map(is_finished, texts[:-1]))  # and not prose in a table
        yield (" | " if is_data else "\n\n").join(texts) + "\n\n"


def _mark(kind: str, level: int) -> str:
    return f"{'#' * min(level, 6)} " if kind == "Heading" else f"{' ' * min(level - 1, 8)}- "


def _too_large(limit: int, unit: str) -> SaybackError:
    return SaybackError(f"the file has more than {limit:,} {unit}", "Give a part of it.")


_READERS = {".pdf": _pdf, ".docx": _word}
