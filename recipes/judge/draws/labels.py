"""A draw: a record, and a text in labelled pieces."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import IntFlag

from recipes.judge.marked import NO_EDIT, Claim
from recipes.judge.record import Record, overlap


class Label(IntFlag):
    """A set of classes, any of which is right. The bits are in the order of the network's `CLASSES`."""

    OK = 1
    OPINION = 2
    UNSUPPORTED = 4
    WRONG = 8
    FINE = OK | OPINION
    FAULT = UNSUPPORTED | WRONG
    ANY = FINE | FAULT  # of doubtful words, which cost nothing whichever class they get


@dataclass(eq=False)
class Piece:
    """Words of a text that share a label."""

    words: str
    label: Label
    claim: Claim | None = None  # the mark that they came from
    paths: tuple[str, ...] = ()  # what they rest on, of which the first is the main one
    edit: object = NO_EDIT  # the claim's edit, for as long as it still makes the words false

    def cites(self, path: str) -> bool:
        return any(overlap(path, cited) for cited in self.paths)


@dataclass
class Draw:
    record: Record
    pieces: list[Piece]
    stated: dict[str, bool] = field(default_factory=dict)  # by path; a fact about which there is doubt is left out
    has_unplaced_fault: bool = False  # there is a fault somewhere in the pieces that are labelled `ANY`

    @property
    def text(self) -> str:
        return "".join(piece.words for piece in self.pieces)


def citing(pieces: Iterable[Piece], path: str) -> list[Piece]:
    return [piece for piece in pieces if piece.cites(path)]
