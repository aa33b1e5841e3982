"""Reading the input documents from files, folders or in-memory texts."""

import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from sayback import limits
from sayback.errors import SaybackError, excerpt
from sayback.files.documents import read_document
from sayback.files.input import Input
from sayback.files.streams import name_of

# Hidden on Unix or on Windows. "~$" begins the lock of an open Office file.
_HIDDEN = re.compile(r"(?i)\.|~\$|(?:thumbs\.db|desktop\.ini)$")

_log = logging.getLogger(__name__)


class Document(NamedTuple):
    name: str
    text: str


Documents = str | os.PathLike[str] | Iterable[str | os.PathLike[str] | Mapping[str, Any] | Document]


def read_documents(given: Documents, encoding: str | None = None, base: Path = Path()) -> list[Document]:
    """Read the documents, skipping empty ones with a warning. It is an error if all are empty.

    A string in `given` is a path relative to `base`. A mapping has a `text` and, optionally, a `name`.
    """
    documents, size = [], 0
    Input((), encoding=encoding)  # raises if the encoding is unknown
    parts: Iterable[Any] = [given] if isinstance(given, str | os.PathLike | Mapping | Document) else given
    for document in _documents(parts, encoding, base):
        size += len(document.text)
        if size > limits.DOCUMENTS:
            cause = f"with this one, the documents have more than {limits.DOCUMENTS:,} characters"
            raise SaybackError(cause, "Give fewer or shorter ones.", document.name)
        documents.append(document)
    empty = [document.name for document in documents if not document.text.strip()]
    if len(empty) == len(documents):
        cause = "the document is empty" if len(empty) == 1 else "there is no document with any text"
        raise SaybackError(cause, "Give text files, or a folder of them.", empty[0] if len(empty) == 1 else None)
    for name in empty:
        _log.warning("%s: the document is empty", name)
    return [document for document in documents if document.text.strip()]


def _documents(parts: Iterable[Any], encoding: str | None, base: Path) -> Iterator[Document]:
    seen = set()
    for number, part in enumerate(parts, 1):
        if isinstance(part, Document):
            yield part
        elif isinstance(part, Mapping) and isinstance(part.get("text"), str):
            yield Document(str(part.get("name") or f"document {number}"), part["text"])
        elif isinstance(part, str | os.PathLike):
            for path in _files(base / part):
                if (real := os.path.realpath(path)) not in seen:  # a file given twice must not count twice
                    seen.add(real)
                    yield Document(name_of(path), read_document(path, encoding, limits.DOCUMENTS))
        else:
            raise SaybackError(f"{excerpt(part)} is no document", "Give a path, or an object with a text.")


def _files(path: Path) -> list[Path]:
    """The path itself, or for a folder all files under it that are not hidden."""
    if not os.path.isdir(path):  # noqa: PTH112, since Path.is_dir raises if a long text is given as a path
        return [path]
    found = (inner for inner in path.rglob("*") if not inner.is_dir())
    files = sorted(inner for inner in found if not any(map(_HIDDEN.match, inner.relative_to(path).parts)))
    if not files:
        raise SaybackError("there are no documents in the folder", "Put text files in it.", path)
    return files
