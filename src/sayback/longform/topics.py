"""A query with its documents, and perhaps the text wanted for it."""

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
from sayback.longform.extraction import Sentence, extract
from sayback.longform.knowledge import Graph, build_graph, require_query

_EXPECTED = "Give each item a query, its documents and a text."


@dataclass(frozen=True)
class Topic:
    query: str
    documents: list[Document]
    text: str = ""
    place: Place = Place("query")  # noqa: RUF009

    @cached_property
    def sentences(self) -> list[tuple[str, list[Sentence]]]:
        """Of each document. Nearly all of a graph's time goes here."""
        return [(document.name, extract(document.text)) for document in self.documents]

    @cached_property
    def graph(self) -> Graph:
        return build_graph(self.query, self.sentences)


def topic_of(query: str, documents: Documents, encoding: str | None = None) -> Topic:
    require_query(query)
    return Topic(query.strip(), read_documents(documents, encoding))


def graph(query: str, documents: Documents, *, encoding: str | None = None) -> Graph:
    """The local knowledge graph of a query. It needs no model."""
    return topic_of(query, documents, encoding).graph


def read_topics(source: Source, label: str) -> list[Topic]:
    """At least one, each with its text. Paths among the documents start from the file's folder."""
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
