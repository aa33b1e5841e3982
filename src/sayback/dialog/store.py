"""`Store`, a nearest-neighbour index of texts, and reading the knowledge that goes into one."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor

from sayback import limits
from sayback.checking.cited import Passage
from sayback.checking.sources import Citation, first_name
from sayback.dialog.conversations import Exchange
from sayback.dialog.embedding_cache import vectors_of
from sayback.dialog.encoder import FrozenEncoder
from sayback.errors import SaybackError, excerpt
from sayback.files.documents import read_document
from sayback.files.input import Input
from sayback.files.item import Place
from sayback.files.objects import plain_keys
from sayback.files.reading import Source, path_of, read_rows, source_name
from sayback.files.streams import ending_of
from sayback.text.anaphora import contexts
from sayback.text.outline import Block, blocks
from sayback.text.sentences import split_prose
from sayback.text.table_rows import row_sentences

_PLAIN_ENDINGS = ("", ".txt", ".text", ".md", ".markdown", ".rst", ".html", ".htm", ".pdf", ".docx")

_FRONT_TITLE = re.compile(r"---\n(?:(?!---).*\n){0,30}?title: (.+)")
_LONGEST_SUBJECT = 100  # characters
_MOST_SCORES = 1 << 24  # query-key products computed at a time


class Item(NamedTuple):
    """A text to fetch: a sentence after what it depends on, or a table's row with its headers."""

    sentence: str
    document: str
    subject: str = ""  # of the whole document. Questions name it, and most sentences do not
    is_row: bool = False

    @property
    def with_subject(self) -> str:
        return f"{self.subject}: {self.sentence}" if self.subject else self.sentence

    @property
    def passage(self) -> Passage:
        sentences = [self.sentence] if self.is_row else split_prose(self.sentence)
        return tuple(Citation(sentence, self.document) for sentence in sentences)


class Store:
    """Texts to fetch, with an embedding as the key of each."""

    def __init__(self, items: Sequence[Item], keys: Tensor) -> None:
        self.items, self.keys = items, keys

    def __len__(self) -> int:
        return len(self.items)

    def nearest(self, queries: Tensor, count: int, barred: Sequence[Collection[int]] = ()) -> list[list[int]]:
        """Return the indices of each query's `count` nearest items by inner product, except its `barred` ones."""
        reach = min(len(self), count + max(map(len, barred), default=0))
        parts = queries.detach().float().cpu().split(max(1, _MOST_SCORES // max(1, len(self))))
        with torch.autocast("cpu", enabled=False):
            found = [row for part in parts for row in (part @ self.keys.T).topk(reach).indices.tolist()]
        rows = zip(found, barred or [()] * len(queries), strict=True)
        return [[number for number in row if number not in bar][:count] for row, bar in rows]


def read_knowledge(source: Source) -> list[Item]:
    """Read a document's distinct sentences, or a list's or table's items. Only a long item is split up."""
    name, items = source_name(source, "knowledge"), dict[str, Item]()
    if (path := path_of(source)) and Path(path).is_dir():
        raise SaybackError("this is a folder", "Join its documents into one text file.", name)
    if path and ending_of(path) in _PLAIN_ENDINGS:
        text = read_document(path, source.encoding if isinstance(source, Input) else None, limits.KNOWLEDGE)
        found: Iterable[Item] = _with_contexts(text, name)
    else:
        found = (item for row in read_rows(source, "knowledge") for item in _items(*row))
    characters = 0
    for item in found:
        if (characters := characters + len(item.sentence)) > limits.KNOWLEDGE:
            raise SaybackError(f"there are more than {limits.KNOWLEDGE:,} characters", "Give a part of them.", name)
        if len(item.sentence) > limits.TURN:
            cause = f"the sentence {excerpt(item.sentence)} has more than {limits.TURN:,} characters"
            raise SaybackError(cause, "Split it, with full stops or empty lines.", item.document)
        items.setdefault(item.sentence, item)
        if len(items) > limits.SENTENCES:
            raise SaybackError(f"there are more than {limits.SENTENCES:,} sentences", "Give a part of them.", name)
    if not items:
        raise SaybackError("the knowledge is empty", "Give a text file with at least one sentence.", name)
    return list(items.values())


def gather_knowledge(source: Source | None, exchanges: Sequence[Exchange], *, needed: bool) -> list[Item]:
    """Collect the source's sentences and the replies' gold sentences. If `needed`, there must be at least one."""
    items: dict[str, Item] = {}
    if source is not None:
        items = {item.sentence: item for item in read_knowledge(source)}
    for exchange in exchanges:
        if sentence := exchange.reply.knowledge:
            items.setdefault(sentence, Item(sentence, str(exchange.place)))
    if needed and not items:
        raise SaybackError("there is no knowledge to fetch from", "Give --knowledge, or give turns their knowledge.")
    return list(items.values())


def _with_contexts(text: str, document: str) -> Iterator[Item]:
    """Yield each sentence after what it depends on: its leads, a question that it answers, and what it refers back to.

    A question is no item by itself, since it states nothing.
    """
    question, subject = "", None  # the question that ended the last paragraph
    for block in blocks(text):
        subject = _subject_of(text, block)[:_LONGEST_SUBJECT] if subject is None else subject
        sentences = [question, *block.sentences]
        for chain in contexts(sentences):
            if (last := sentences[chain[-1]]) and not last.endswith("?"):
                asked = [at for at in (chain[0] - 1,) if at >= 0 and sentences[at].endswith("?")]
                passage = " ".join(filter(None, (sentences[at] for at in (*asked, *chain))))
                passage = block.lead_of(passage) + passage
                yield Item(passage if len(passage) <= limits.TURN else last, document, subject, block.is_row)
        question = sentences[-1] if sentences[-1].endswith("?") else ""


def _subject_of(text: str, first: Block) -> str:
    """A document's title, in its front matter or its first heading, or else the name that it starts with."""
    if found := _FRONT_TITLE.match(text):
        return found[1].strip("'\" ")
    start = first.sentences[0].removeprefix("The ")
    name = first_name(start, lambda _: True) or ""
    return next(
        (lead.text.rstrip(":") for lead in first.leads if lead.is_title), name if start.startswith(name) else ""
    )


def _items(place: Place, row: Any) -> Iterator[Item]:
    """The items of a string, of a row's `text`, or else of all the row's cells."""
    if isinstance(text := plain_keys(row).get("text") if isinstance(row, Mapping) else row, str):
        text = " ".join(text.split())
        parts = [text] if len(text) <= limits.TURN // 2 else split_prose(text)
        return (Item(part, str(place)) for part in parts if part)
    if not isinstance(row, Mapping) or any(isinstance(cell, Mapping | list) for cell in row.values()):
        raise SaybackError("the item has no text", "Give a document, a table, or a column 'text'.").at(*place)
    cells = ["" if cell is None else " ".join(str(cell).split()) for cell in row.values()]
    return (Item(sentence, str(place), is_row=True) for sentence in row_sentences(list(map(str, row)), cells))


def index(items: Sequence[Item], encoder: FrozenEncoder) -> Store:
    return Store(items, vectors_of([item.with_subject for item in items], encoder))
