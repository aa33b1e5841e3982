"""Reading conversations for training and evaluation, and the history of a conversation to reply to."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from sayback import limits
from sayback.errors import SaybackError, excerpt
from sayback.files.item import Place
from sayback.files.objects import plain_keys, read_objects
from sayback.files.reading import Source, source_name

_EXPECTED = 'Give each conversation as {"turns": ["...", {"text": "...", "knowledge": "..."}]}.'


class Turn(NamedTuple):
    text: str
    knowledge: str = ""  # the gold knowledge sentence that the turn draws on, if it is known


class Exchange(NamedTuple):
    """A reply, with all that was said before it."""

    history: Sequence[str]
    reply: Turn
    conversation: int
    place: Place


def read_conversations(source: Source, label: str) -> list[list[Exchange]]:
    """Read each conversation as a list of exchanges. The user speaks first, so every second turn is a reply."""

    def make(row: Any, place: Place) -> tuple[list[Turn], Place]:
        turns = row.get("turns") if isinstance(row, Mapping) else row
        if not isinstance(turns, list | tuple) or len(turns) < 2:
            raise SaybackError("the conversation has no list of at least two turns", _EXPECTED)
        return [_turn(plain_keys(turn)) for turn in turns], place

    conversations = [
        list(_exchanges(turns, number, place))
        for number, (turns, place) in enumerate(read_objects(source, label, make))
    ]
    if not conversations:
        raise SaybackError("there are no conversations in it", _EXPECTED, source_name(source, label))
    return conversations


def read_history(source: Source) -> list[str]:
    """Read one conversation, given whole or as a turn for each line or item. The last turn is the user's."""

    def make(row: Any, _: Place) -> list[str]:
        turns = row.get("turns", [row]) if isinstance(row, Mapping) else row if isinstance(row, list) else [row]
        if not isinstance(turns, list):
            raise SaybackError("the turns are no list", _EXPECTED)
        return [_turn(plain_keys(turn)).text for turn in turns if not (isinstance(turn, str) and not turn.strip())]

    rows = list(filter(None, read_objects(source, "history", make)))
    if len(rows) > 1 and max(map(len, rows)) > 1:
        raise SaybackError("there are several conversations", "Give one.", source_name(source, "history"))
    if not (turns := [turn for row in rows for turn in row]):
        raise SaybackError("there is nothing to reply to", "Give one turn a line.", source_name(source, "history"))
    return turns


def _exchanges(turns: list[Turn], number: int, place: Place) -> Iterator[Exchange]:
    if len(turns) > limits.TURNS:
        raise SaybackError(f"the conversation has more than {limits.TURNS:,} turns", "Split it.", *place)
    texts = [turn.text for turn in turns]
    return (Exchange(texts[:at], turns[at], number, place) for at in range(1, len(turns), 2))


def _turn(given: object) -> Turn:
    keys = given if isinstance(given, Mapping) else {"text": given}
    parts = keys.get("text", keys.get("content")), keys.get("knowledge") or ""
    if not (isinstance(parts[0], str) and isinstance(parts[1], str) and parts[0].strip()):
        raise SaybackError(f"the turn {excerpt(given)} has no text", _EXPECTED)
    if (length := max(len(parts[0]), len(parts[1]))) > limits.TURN:
        raise SaybackError(f"a turn has {length:,} characters, and the limit is {limits.TURN:,}", "Shorten it.")
    return Turn(" ".join(parts[0].split()), " ".join(parts[1].split()))
