"""The sources of draws, and the mix that weighs them. README.md describes a mix's file, and that of a public corpus."""

import gzip
import itertools
import json
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from recipes.judge.draws.derived import aligned, listed
from recipes.judge.draws.drawer import Drawer
from recipes.judge.draws.labels import Draw, Label, Piece
from recipes.judge.drills.generators import GENERATORS
from recipes.judge.marked import Example, parse_example, read_examples
from recipes.judge.record import JSON, Record
from sayback.errors import SaybackError

Source = Callable[[Random], Draw]

_PUBLIC_KINDS = ("paired", "annotated")
_SEE_README = "See recipes/judge/README.md."


class _Pair(NamedTuple):
    """A row of a public corpus."""

    record: Record
    text: str
    is_complete: bool  # the text states every fact
    has_unplaced_fault: bool


@dataclass(frozen=True)
class _Entry:
    """A [[source]] of a mix."""

    kind: str
    name: str
    weight: float
    count: int = 0  # of drills
    stripped: float = 0.0  # the share of draws whose record loses most of its fields
    listed: float = 0.0  # the share of draws whose text is replaced by a list of fields


@dataclass
class Mix:
    sources: list[Source]
    weights: list[float]
    left_out: list[str]  # public corpora, if no folder of them was given

    def draws(self, count: int, rng: Random) -> Iterator[Draw]:
        return (source(rng) for source in rng.choices(self.sources, self.weights, k=count))


def read_mix(path: Path, pairs_folder: Path | None) -> Mix:
    """Read a mix and the data that it names. Its public corpora are in `pairs_folder`, or else are left out."""
    try:
        entries = [_Entry(**table) for table in tomllib.loads(path.read_text(encoding="utf-8"))["source"]]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SaybackError(f"it cannot be read as a mix ({error})", _SEE_README, path) from None
    mix = Mix([], [], [])
    for entry in entries:
        if not isinstance(entry.weight, int | float) or entry.weight <= 0:
            raise SaybackError(f"the weight of {entry.name} is not a positive number", _SEE_README, path)
        if entry.kind not in _PUBLIC_KINDS:
            mix.sources.append(marked_source(_examples(entry, path), entry.stripped, entry.listed))
        elif pairs_folder:
            pairs = _read_pairs(pairs_folder / entry.name)
            mix.sources.append(_paired_source(pairs) if entry.kind == "paired" else _annotated_source(pairs))
        else:
            mix.left_out.append(entry.name)
            continue
        mix.weights.append(entry.weight)
    if not mix.sources:
        raise SaybackError("there is no source to draw from", "Add one, or give --pairs.", path)
    return mix


def _examples(entry: _Entry, mix_path: Path) -> list[Example]:
    if entry.kind == "marked":
        pattern = mix_path.parent / entry.name
        examples = [example for path in sorted(pattern.parent.glob(pattern.name)) for example in read_examples(path)]
    elif entry.kind == "drills" and entry.name in GENERATORS:
        examples = list(map(parse_example, itertools.islice(GENERATORS[entry.name](0), entry.count)))
    else:
        raise SaybackError(f"there is no source of the kind {entry.kind} named {entry.name}", _SEE_README, mix_path)
    if not examples:
        raise SaybackError(f"{entry.name} gives no examples", "Correct its pattern or its count.", mix_path)
    return examples


def marked_source(examples: Sequence[Example], stripped_share: float = 0.0, listed_share: float = 0.0) -> Source:
    drawer = Drawer(examples)

    def draw(rng: Random) -> Draw:
        example = rng.choice(examples)
        return drawer.draw_marked(listed(example, rng) if rng.random() < listed_share else example, rng, stripped_share)

    return draw


def _paired_source(pairs: list[_Pair]) -> Source:
    """Faithful texts, whose records are spoiled at random."""
    examples = [aligned(pair.record, pair.text) for pair in pairs]
    drawer = Drawer(examples)

    def draw(rng: Random) -> Draw:
        index = rng.randrange(len(pairs))
        return drawer.draw_aligned(examples[index], rng, pairs[index].is_complete)

    return draw


def _annotated_source(pairs: list[_Pair]) -> Source:
    """Texts that the corpus labels as a whole, as faithful or faulty. Only the order of the fields is drawn."""

    def draw(rng: Random) -> Draw:
        record, text, _, is_faulty = rng.choice(pairs)
        if record.is_object and rng.random() < 0.5:
            record = Record(dict(rng.sample(list(record.tree.items()), len(record.tree))))
        return Draw(record, [Piece(text, Label.ANY if is_faulty else Label.FINE)], has_unplaced_fault=is_faulty)

    return draw


def _read_pairs(path: Path) -> list[_Pair]:
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        lines = content.decode().split("\n")
    except (OSError, EOFError, UnicodeError) as error:
        remedy = "Put the corpus there, or take it out of the mix."
        raise SaybackError(f"it cannot be read ({error})", remedy, path) from None
    pairs = []
    for number, line in enumerate(lines, 1):
        try:
            pairs += [_parse_pair(line)] if line.strip() else []
        except SaybackError as error:
            raise error.at(path, number) from None
    if not pairs:
        raise SaybackError("it has no rows", _SEE_README, path)
    return pairs


def _parse_pair(line: str) -> _Pair:
    try:
        row: Any = JSON.decode(line)
    except json.JSONDecodeError as error:
        raise SaybackError(f"the row is not JSON ({error.msg})", _SEE_README) from None
    if not isinstance(row, dict) or "record" not in row or not isinstance(row.get("text"), str):
        raise SaybackError("the row needs a record and a text", _SEE_README)
    has_fault = row.get("somewhere") not in (None, False, "0")
    return _Pair(Record.from_json(row["record"]), row["text"], row.get("complete") is True, has_fault)
