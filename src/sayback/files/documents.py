"""Extracting the text of a document: plain text, PDF or Word."""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import groupby
from typing import IO, Any

from sayback.errors import SaybackError
from sayback.files.streams import File, ending_of, name_of, opened, read_text
from sayback.text.passages import is_finished

_BYTES_A_CHARACTER = 50  # the most that a document's markup and pictures may take, for each character of the limit
_FULL = 0.7  # a line is full if it is at least this share of its page's longest line
_PAGE_NUMBER = re.compile(r"\A\d+\n|\n\d+\Z")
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
            for part in reader(content, most):
                if text.write(part) and text.tell() > limit:
                    raise _too_large(limit, "characters")
        except SaybackError:
            raise
        except Exception as error:  # each library raises its own errors, its parser's, and built-in ones
            raise SaybackError(f"the document cannot be read ({error})", "Save it again, with no password.") from error
    return text.getvalue()


def _pdf(stream: IO[bytes], _: int) -> Iterator[str]:
    from pypdf import PdfReader

    has_text = False
    for page in PdfReader(stream).pages:
        lines = _PAGE_NUMBER.sub("", page.extract_text().strip()).splitlines()
        margin, has_text = max(map(len, lines), default=0), has_text or bool(lines)
        for line in map(str.strip, lines):  # a full line with an unfinished sentence is joined to the next
            yield line + (" " if len(line) >= _FULL * margin and not is_finished(line) else "\n")
    if not has_text:
        raise SaybackError("the PDF holds no text, so it may be a scan", "Run it through OCR, or leave it out.")


def _word(stream: IO[bytes], most: int) -> Iterator[str]:
    """A Word file's paragraphs, with tracked changes accepted. python-docx's `text` would leave out insertions.

    Headings get Markdown's mark, and the cells of a table's row stay together in one paragraph.
    """
    import docx
    from docx.oxml.ns import qn

    if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > most:
        raise _too_large(most, "bytes")
    document = docx.Document(stream)
    headings = {style.style_id for style in document.styles if (style.name or "").startswith("Heading ")}

    def owner(element: Any, tag: str) -> Any:
        return next(element.iterancestors(qn(tag)), None)

    def text_of(paragraph: Any) -> str:
        text = "".join(run.text for run in paragraph.xpath(_SHOWN_RUNS) if owner(run, "w:p") is paragraph)
        return f"# {text}" if text and paragraph.style in headings else text

    for row, paragraphs in groupby(document.element.body.iter(qn("w:p")), lambda each: owner(each, "w:tr")):
        texts = list(filter(None, map(text_of, paragraphs)))
        is_data = row is not None and not any(map(is_finished, texts[:-1]))  # and not prose in a table
        yield (" | " if is_data else "\n\n").join(texts) + "\n\n"


def _too_large(limit: int, unit: str) -> SaybackError:
    return SaybackError(f"the file has more than {limit:,} {unit}", "Give a part of it.")


_READERS = {".pdf": _pdf, ".docx": _word}
