"""An entry in the log of a chat: a history, and the reply to check.

[..., {"role": "assistant", "content": "It has shipped."}]
{"messages": [...], "response": "It has shipped."}
{"request": {"messages": [...]}, "response": {"choices": [{"message": {...}}]}}
{"request": {"instructions": "...", "input": [...]}, "response": {"output": [...]}}
"""

from collections.abc import Container, Mapping
from typing import Any, NamedTuple

from sayback.errors import SaybackError
from sayback.records.history import ASSISTANT, MESSAGES, Messages, decoded, messages_in, reply_in, role_of, text_of

_REQUEST = "request"
_HISTORIES = (MESSAGES, "input", "conversation", "contents")
_INSTRUCTIONS = ("instructions", "system")
_RESPONSES = ("response", "choices", "completion", "output", "reply", "answer")
_WRAPPERS = ("body", "choices", "output", "message")  # within a response


class ChatLog(NamedTuple):
    messages: Messages
    responses: dict[str, Any]  # what is logged beside the messages as their reply, by its key
    others: dict[str, Any]

    def split_last_reply(self) -> tuple[Messages, str]:
        """What came before the assistant's last words, and those words. They are empty if it has said none."""
        own = reply_in(self.messages[-1])
        key = next((key for key in self.responses if self.responses[key]), "")
        answers = _messages_of(self.responses.get(key))
        logged = "\n".join(filter(None, map(reply_in, answers)))
        if logged.strip() not in ("", own.strip()):
            if own and isinstance(self.responses[key], str):  # it may as well be the answer that was expected
                cause = f"the messages end in a reply, and {key!r} has another"
                raise SaybackError(cause, "Take one out, or give the one to check as the text.")
            return [*self.messages, *answers], logged
        if self.responses and not own:
            return self.messages, ""
        last = next((at for at in reversed(range(len(self.messages))) if reply_in(self.messages[at])), None)
        return (self.messages, "") if last is None else (self.messages[:last], reply_in(self.messages[last]))


def log_in(value: object) -> ChatLog | None:
    """The entry, if the value is one. Its keys match in any letter case, and a member may be a string of JSON."""
    if not isinstance(value, Mapping):
        return ChatLog(messages, {}, {}) if (messages := messages_in(value)) else None
    keys = {str(key).strip().casefold(): key for key in value}
    if not could_be_log(keys):
        return None
    responses = {keys[name]: value[keys[name]] for name in _RESPONSES if name in keys}
    for name in filter(keys.__contains__, (*_HISTORIES, _REQUEST)):
        member = decoded(value[keys[name]])
        if name == _REQUEST:
            messages = _requested(member, is_answered=bool(responses))
        else:
            messages = messages_in({MESSAGES: member} if name == MESSAGES else member)
        if messages:
            told = [keys[name] for name in _INSTRUCTIONS if name in keys]
            opening = [{"role": "system", "content": value[key]} for key in told if value[key]]
            others = {key: it for key, it in value.items() if key not in (keys[name], *told, *responses)}
            return ChatLog([*opening, *messages], responses, others)
    return None


def could_be_log(names: Container[str]) -> bool:
    """Whether an object with these case-folded keys is worth a closer look."""
    return any(name in names for name in (*_HISTORIES, _REQUEST))


def _requested(request: Any, *, is_answered: bool) -> Messages | None:
    """A request's messages. The Responses API takes a string for a lone message of the user's."""
    if isinstance(request, Mapping):
        request = request["body"] if isinstance(request.get("body"), Mapping) else request
        if is_answered and "model" in request and isinstance(request.get("input"), str):
            request = {**request, "input": [{"role": "user", "content": request["input"]}]}
    return log.messages if (log := log_in(request)) else None


def _messages_of(response: Any) -> list[Any]:
    """A response as messages. It may be a whole completion, a part of one, or only the words."""
    if isinstance(response, list):
        return [message for part in response for message in _messages_of(part)]
    if isinstance(response, Mapping):
        if "role" in response or role_of(response) == ASSISTANT:
            return [response]
        if inner := next(filter(None, map(response.get, _WRAPPERS)), None):
            return _messages_of(inner)
    return [{"role": ASSISTANT, "content": text_of(response)}]
