"""Statements with computed labels, and how they become marks in the corpus format."""

import json
from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from enum import Enum
from random import Random
from typing import NamedTuple, TypeVar

SUBJECT = "~"  # at the start of a phrasing or a clause, it stands for a subject that is yet to be chosen

_Option = TypeVar("_Option")


class Truth(Enum):
    """A statement's label. Its value is its sign in the corpus format."""

    TRUE = "="
    WRONG = "!"
    UNSUPPORTED = "?"
    DOUBTFUL = ""  # readers could disagree, so it is never written


def truth(is_true: bool, is_clearly_false: bool = True) -> Truth:
    return Truth.TRUE if is_true else Truth.WRONG if is_clearly_false else Truth.DOUBTFUL


class Style:
    """Choices of wording, such as "pm" or "PM". A true statement shares them with its false twin."""

    def __init__(self, rng: Random, **positions: float) -> None:
        self._rng, self._positions = rng, positions  # how far along its options each choice is, from 0 to 1

    def choose(self, choice: str, options: Sequence[_Option]) -> _Option:
        """One of the options, and the same one whenever this choice comes up."""
        return options[int(self._positions.setdefault(choice, self._rng.random()) * len(options))]

    def sometimes(self, choice: str, times: int, out_of: int) -> bool:
        return self.choose(choice, range(out_of)) < times

    def never(self, choice: str) -> "Style":
        """A copy in which `sometimes` is false for the choice."""
        return Style(self._rng, **{**self._positions, choice: 0.99})


class Statement(NamedTuple):
    truth: Truth
    tags: tuple[Hashable, ...]  # whatever in its wording might give the label away
    phrasings: list[str]
    slots: Callable[[Style], Mapping[str, object]]  # the words for a phrasing's gaps


def only_wrong(statements: list[Statement]) -> list[Statement]:
    return [statement for statement in statements if statement.truth is Truth.WRONG]


class Marker:
    """Writes marks, and keeps each tag as often true as false over all of them."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self._ledger: Counter[Hashable] = Counter()  # for each tag: times written as true, less times written as false

    def clause(
        self, paths: list[str], statements: list[Statement], edit: object = None, needs_subject: bool = False
    ) -> str:
        """A clause with one mark, which is either the whole clause or the predicate after `SUBJECT`."""
        if needs_subject or self.rng.random() < 0.65:
            return f"{SUBJECT} {self.mark(paths, statements, edit, form='predicate')}"
        return self.mark(paths, statements, edit, form="clause")

    def mark(self, paths: list[str], statements: list[Statement], edit: object = None, form: str = "fragment") -> str:
        """A mark with some of the true statements and some of the false ones.

        `edit` is a value of the first path under which the true ones are false.
        """
        true = [statement for statement in statements if statement.truth is Truth.TRUE]
        false = [statement for statement in statements if statement.truth in (Truth.WRONG, Truth.UNSUPPORTED)]
        styles = [Style(self.rng) for _ in range(3)]
        wordings: dict[str, Truth] = {}
        self._add_wordings(wordings, true, 1, form, styles[: self.rng.choice((1, 1, 2, 2, 2, 3))])
        self._add_wordings(wordings, false, -1, form, styles[: 2 if self._ledger[form] > 1 else 1])
        first, *alternatives = wordings
        main_path = paths[0] if edit is None else f"{paths[0]}>{json.dumps(edit)}"
        parts = [first, ",".join([main_path, *paths[1:]]), *(wordings[words].value + words for words in alternatives)]
        return f"[[{'|'.join(parts)}]]"

    def _add_wordings(
        self, wordings: dict[str, Truth], statements: list[Statement], sign: int, form: str, styles: list[Style]
    ) -> None:
        """Word one statement in each style, favouring those that the ledger lacks as true (1) or as false (-1)."""

        def priority(statement: Statement) -> float:
            return self.rng.random() * 12 - sign * sum(self._ledger[tag] for tag in statement.tags)

        for style in styles:
            statement = max(statements, key=priority)
            fitting = [text for text in statement.phrasings if text.startswith(SUBJECT) == (form == "predicate")]
            words = style.choose("phrasing", fitting).removeprefix(f"{SUBJECT} ").format(**statement.slots(style))
            if words not in wordings:
                wordings[words] = statement.truth
                for tag in (form, *statement.tags):
                    self._ledger[tag] += sign
