"""Topics: a query with its documents and, for training or evaluation, a reference text."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from sayback.errors import SaybackError
from sayback.files.item import Place
from sayback.files.objects import plain_keys, read_objects
from sayback.files.reading import Source, path_of, source_name
from sayback.longform.documents import Document, Documents, read_documents
from sayback.longform.extraction import ParsedSentence, extract
from sayback.longform.knowledge import Graph, build_graph, require_query

_EXPECTED = "Give each item a query, its documents and a text."


@dataclass(frozen=True)
class Topic:
    """A query, its documents and any reference `text`. `place` says where it was read from, for error messages."""

    query: str
    documents: list[Document]
    text: str = ""
    place: Place = Place("query")  # noqa: RUF009

    @cached_property
    def sentences(self) -> list[tuple[str, list[ParsedSentence]]]:
        """Each document's name and extracted sentences. This takes nearly all of the time to build a graph."""
        return [(document.name, extract(document.text)) for document in self.documents]

    @cached_property
    def graph(self) -> Graph:
        return build_graph(self.query, self.sentences)


def topic_of(query: str, documents: Documents, encoding: str | None = None) -> Topic:
    """Check the query and read the documents. The arguments are those of `graph`."""
    require_query(query)
    return Topic(query.strip(), read_documents(documents, encoding))


def graph(query: str, documents: Documents, *, encoding: str | None = None) -> Graph:
    """Build the local knowledge graph of a query from its documents. No trained model is needed.

    Args:
        query: A question or a title, in English.
        documents: The path of a file or a folder, or a list of such paths and of `{"name": ..., "text": ...}`.
        encoding: The encoding of plain text files, for those that are not UTF-8.
    """
    return topic_of(query, documents, encoding).graph


def read_topics(source: Source, label: str) -> list[Topic]:
    """Read at least one topic, each with a reference text. Document paths are relative to the file's folder.

    `label` names the source in error messages if it is not a file.
    """
    base = Path(path).parent if (path := path_of(source)) else Path()

    def make(row: Any, place: Place) -> Topic:
        if isinstance(row, Topic):  # already read
            return row
        if not isinstance(row, Mapping):
            raise SaybackError("the item is no object", _EXPECTED)
        for key in ("query", "text"):
            if not (isinstance(row.get(key), str) and row[key].strip()):
                raise SaybackError(f"the item has no {key}", _EXPECTED)
        if not (given := row.get("documents")):
            raise SaybackError("the item has no documents", _EXPECTED)
        require_query(row["query"])
        parts = map(plain_keys, given if isinstance(given, list | tuple) else [given])
        documents = read_documents(parts, getattr(source, "encoding", None), base)
        return Topic(row["query"].strip(), documents, row["text"].strip(), place)

    if not (topics := list(read_objects(source, label, make))):
        raise SaybackError("there are no items in it", _EXPECTED, source_name(source, label))
    return topics
