"""What the local and the server's instruction models share: telling a record that fails from a model that does.

A record that gets no reply costs a warning. When several fail in a row, the model is asked about a made-up record, the
*probe*. If that fails too, no other record would fare better, and the run stops.
"""

import json
import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Generator, Sequence
from contextlib import closing
from typing import NamedTuple, NoReturn, TypedDict

from sayback.errors import SaybackError, excerpt
from sayback.records import Fact, Record

THINKING = re.compile(r"<(?:think|thinking|thought)>|\[THINK\]")  # opens a reasoning model's thoughts

_THOUGHTS = re.compile(r"\A.*?(?:</(?:think|thinking|thought)>|\[/THINK\])", re.DOTALL)  # the prompt may open them
_STREAK = 8  # failures in a row, after which the model is in doubt
_LONGEST_QUOTE = 400  # characters
_log = logging.getLogger(__name__)


class Message(TypedDict):
    role: str
    content: str


class Failure(NamedTuple):
    """Why a conversation got no reply. `reason` is a clause, such as "the reply is empty"."""

    reason: str


_PROBED = Record((Fact("name", "Elm Stool"), Fact("finish", "Matte")))
_PROBE = [
    Message(role="system", content="Describe the JSON record in one short sentence. Copy each value exactly."),
    Message(role="user", content=json.dumps({fact.field: fact.value for fact in _PROBED})),
]


class WatchedChat(ABC):
    """A `Chat` that warns of each failure with its reason, and raises an error if the model does not work at all.

    Args:
        source: The model's name, folder or URL, for messages.
        remedy: What to do if it does not work.
        may_go_down: Whether a model that has replied may stop doing so, as a server can.
    """

    def __init__(self, source: str, remedy: str, *, may_go_down: bool) -> None:
        self._source, self._remedy, self._may_go_down = source, remedy, may_go_down
        self._has_replied, self._has_described, self._failures = False, False, 0

    @abstractmethod
    def _answers(self, conversations: Sequence[list[Message]]) -> Generator[str | Failure]:
        """The reply to each conversation, in order."""

    def _quoted(self, words: str) -> str:
        """The model's or the server's own words, as a message may show them."""
        return excerpt(" ".join(words.split()), _LONGEST_QUOTE)

    def reply(self, conversations: Sequence[list[Message]]) -> list[str]:
        replies, reasons, streak = list[str](), list[str](), 0
        with closing(self._answers(conversations)) as answers:
            for answer in answers:
                if isinstance(answer, str):
                    replies.append(answer)
                    self._has_replied, streak = True, 0
                    continue
                replies.append("")
                reasons.append(answer.reason)
                streak += 1
                if streak == min(_STREAK, len(conversations)) and (self._may_go_down or not self._has_replied):
                    self._probe()
        self._failures += len(reasons)
        if reasons and not self._has_replied and (len(reasons) > 1 or self._failures >= _STREAK):
            self._stop(reasons[0])  # it manages the probe, but none of the user's records
        for reason in dict.fromkeys(reasons):
            _log.warning("%s: a request gave no text, as %s.", self._source, reason)
        return replies

    def require_descriptions(self, records: Sequence[Record], replies: Sequence[str]) -> None:
        """Stop if no reply so far has a value of its record, nor has the probe's: the model refuses in plain words."""
        self._has_described = self._has_described or any(map(_mentions, replies, records))
        if any(replies) and not self._has_described:
            if not _mentions(reply := self._probe(), _PROBED):
                self._stop(f"its replies say nothing of their records: {self._quoted(reply)}")
            self._has_described = True

    def _probe(self) -> str:
        (answer,) = self._answers([_PROBE])
        if isinstance(answer, Failure):
            self._stop(answer.reason)
        return answer

    def _stop(self, reason: str) -> NoReturn:
        raise SaybackError(f"the writer gives no texts, as {reason}", self._remedy, self._source)


def without_thoughts(reply: str) -> str | Failure:
    """The reply without the reasoning that some models put before it.

    >>> without_thoughts("<think>A bag, then.</think> Orlo is a bag.")
    'Orlo is a bag.'
    """
    text = _THOUGHTS.sub("", reply).strip()
    if THINKING.match(text):
        return Failure("the reply ends before the model's thinking does")
    if half := re.search("[\ud800-\udfff]", text):  # as when a server cuts an emoji in two
        return Failure(f"the reply has half of a surrogate pair, {half[0]!a}, which is no character")
    return text or Failure("the reply is empty")


def _mentions(reply: str, record: Record) -> bool:
    """Whether the reply has one of the record's values. One of a letter or two could be there by chance."""
    return any(len(value) > 2 and value.casefold() in reply.casefold() for value in record.strings())
