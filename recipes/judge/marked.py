"""Read marked examples: a record, and a text whose claims are tied to its facts. FORMAT.md defines them.

=== en
{"title": "Orlo 20", "weight_kg": 1.2}
It [[weighs 1.2 kg|weight_kg>2.1|=comes to 1,200 g|!weighs under a kilo]].
"""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

from recipes.judge.record import JSON, Record, steps_of
from sayback.errors import SaybackError, excerpt

CORPUS = Path(__file__).parent / "corpus"

_MARK = re.compile(r"\[\[(.*?)\]\](?!\])", re.DOTALL)
_SEE_FORMAT = "See recipes/judge/FORMAT.md."


class _NoEdit(Enum):
    NO_EDIT = 0


NO_EDIT = _NoEdit.NO_EDIT  # None cannot stand for this, because an edit may be a null


@dataclass(frozen=True)
class Claim:
    """A mark. One with no words is a place where an unsupported claim could be added."""

    words: str
    paths: tuple[str, ...] = ()  # JSON Pointers, of which the first is the main one
    is_opinion: bool = False
    edit: object = NO_EDIT  # a value of the main path under which the claim is false
    rewordings: tuple[str, ...] = ()
    wrong: tuple[str, ...] = ()
    unsupported: tuple[str, ...] = ()


@dataclass(frozen=True)
class Example:
    language: str
    record: Record
    parts: tuple[str | Claim, ...]  # unmarked words and marks, in the text's order

    @property
    def claims(self) -> list[Claim]:
        return [part for part in self.parts if isinstance(part, Claim)]

    @property
    def text(self) -> str:
        return "".join(part if isinstance(part, str) else part.words for part in self.parts)


def read_examples(path: Path) -> list[Example]:
    """The examples of a file. The first faulty one raises `SaybackError`."""
    examples = []
    for line, block in read_blocks(path):
        try:
            examples.append(parse_example(block))
        except SaybackError as error:
            raise error.at(path, line) from None
    return examples


def read_blocks(path: Path) -> Iterator[tuple[int, str]]:
    """The source of each example in a file, with the number of its first line."""
    try:
        source = path.read_text(encoding="utf-8")
    except (OSError, UnicodeError) as error:
        raise SaybackError(f"it cannot be read ({error})", "Give a text file in UTF-8.", path) from None
    line = 1
    for block in re.split(r"^(?====)", source, flags=re.MULTILINE):
        if block.strip():
            yield line, block
        line += block.count("\n")


def parse_example(block: str) -> Example:
    lines = block.strip().split("\n", 2)
    if len(lines) < 3 or not re.fullmatch(r"=== *\S+ *", lines[0]):
        raise SaybackError('an example needs a line "=== LANGUAGE", a record and a text', _SEE_FORMAT)
    heading, record_line, text = lines
    try:
        record = Record.from_json(JSON.decode(record_line))
    except json.JSONDecodeError as error:
        raise SaybackError(f"the record is not JSON ({error.msg})", "Write it on one line.") from None
    pieces = _MARK.split(text)
    unmarked, marks = pieces[::2], pieces[1::2]
    if any(re.search(r"\[\[|\]\]|\|", words) for words in unmarked) or any("[[" in mark for mark in marks):
        raise SaybackError("a mark is unclosed or nested", _SEE_FORMAT)
    pointers = _pointers_by_spelling(record)
    parts = (_parse_mark(piece, pointers) if index % 2 else piece for index, piece in enumerate(pieces))
    return Example(heading.removeprefix("===").strip(), record, tuple(parts))


def _pointers_by_spelling(record: Record) -> dict[str, set[str]]:
    """The nodes that each path in a mark could mean. A mark may write a key's slash as it is, or as "~1"."""
    pointers: dict[str, set[str]] = {}
    for pointer in record.nodes():
        for spelling in (pointer[1:], "/".join(steps_of(pointer))):
            pointers.setdefault(spelling, set()).add(pointer)
    return pointers


def _pointer(spelling: str, pointers: dict[str, set[str]]) -> str:
    meanings = pointers.get(spelling, set())
    if f"/{spelling}" in meanings:
        return f"/{spelling}"
    if len(meanings) > 1:
        raise SaybackError(f"the path {excerpt(spelling)} is ambiguous", 'Write a slash in a key as "~1".')
    if not meanings:
        raise SaybackError(f"the record has no {excerpt(spelling)}", "Correct the path.")
    return next(iter(meanings))


def _parse_mark(mark: str, pointers: dict[str, set[str]]) -> Claim:
    words, _, rest = mark.partition("|")
    source, *alternatives = rest.split("|")
    if not source and (words or not alternatives):
        raise SaybackError(f"the mark {excerpt(mark)} has no path", 'Give it one, or "~" if it is an opinion.')
    by_sign: dict[str, list[str]] = {"=": [], "!": [], "?": []}
    for alternative in alternatives:
        if alternative[:1] not in by_sign:
            raise SaybackError(f"the alternative {excerpt(alternative)} has no sign", "Start it with =, ! or ?.")
        by_sign[alternative[0]].append(alternative[1:])
    spellings, edit = _parse_source(source) if source not in ("", "~") else ([], NO_EDIT)
    paths = tuple(_pointer(spelling.strip(), pointers) for spelling in spellings)
    return Claim(words, paths, source == "~", edit, tuple(by_sign["="]), tuple(by_sign["!"]), tuple(by_sign["?"]))


def _parse_source(source: str) -> tuple[list[str], object]:
    """The paths and the edit of `path>JSON,path`."""
    main_path, has_edit, rest = source.partition(">")
    if not has_edit:
        return source.split(","), NO_EDIT
    try:
        edit, end = JSON.raw_decode(rest := rest.lstrip())
    except json.JSONDecodeError:
        raise SaybackError(f"the edit in {excerpt(source)} is not JSON", "Put a string in double quotes.") from None
    return (main_path + rest[end:]).split(","), edit
