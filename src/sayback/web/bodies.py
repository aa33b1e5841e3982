"""Parsing the JSON body of `/generate`, `/parse`, `/check` or `/guard` into a task and its items."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from starlette.datastructures import QueryParams

from sayback.api.model import Model
from sayback.checking.problems import IN_REPLIES
from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.item import Item
from sayback.files.json_text import parse_json_text
from sayback.files.reading import read_items
from sayback.files.row_parsing import SHAPES, parse_lone_record
from sayback.records.history import MESSAGES, messages_in
from sayback.web import limits
from sayback.web.replies import Refusal
from sayback.web.tasks import ALLOW, Task, option_names, parser_for

GUARD = "guard"
ACTIONS = {"generate": "generate", "parse": "parse", "check": "check", GUARD: "check"}  # of each route
PARTS = {"generate": (columns.RECORD,), "parse": (columns.TEXT,), "check": (columns.RECORD, columns.TEXT)}
# The keys that a single item may have. They include a result's, so that a result can be sent back as it is.
_ITEM_KEYS = (columns.RECORD, columns.TEXT, *columns.RESULT_KEYS, *columns.VERDICT_KEYS)


class Asked(NamedTuple):
    """A parsed request. `is_single` says that it held one item and not a list, and so gets one bare result."""

    task: Task
    items: list[Item]
    is_single: bool


def read_body(route: str, body: bytes, query: QueryParams, model: Model, defaults: Mapping[str, Any]) -> Asked:
    """Parse and validate a request. An option is taken from the body, or else the query, or else `defaults`."""
    action = ACTIONS[route]
    try:
        rows, options, is_single = _split(action, parse_json_text(body.decode("utf-8-sig")), query)
    except UnicodeDecodeError:
        raise SaybackError("the body is not UTF-8 text", "Send JSON in UTF-8.") from None
    if route == GUARD:
        rows, defaults = list(map(_as_for_guard, rows)), {ALLOW: IN_REPLIES, **defaults}
    task = Task.of(action, options_in(query) | options, defaults)
    return Asked(task, list(read_items(rows, SHAPES[action], parse=parser_for(model, action))), is_single)


def options_in(query: QueryParams) -> dict[str, object]:
    return {name: query.getlist(name) if name == ALLOW else value for name, value in query.items()}


def _split(action: str, body: object, query: QueryParams) -> tuple[list[object], dict[str, object], bool]:
    """A body's items, its options, and whether it is a single item."""
    shape, options = SHAPES[action], option_names(action)
    single = ", ".join(f'"{part}": ...' for part in PARTS[action])
    history = f', or a chat history as {{"{MESSAGES}": [...]}}' if action == "check" else ""
    usage = f'Send {{"{shape}": [...]}} or {{{single}}}{history}. Options: {", ".join(options)}.'
    if isinstance(body, list):
        body = {shape: body}
    if not isinstance(body, dict):
        raise SaybackError("the body is not a JSON object", usage)
    if isinstance(body.get("variants"), list) and columns.RECORD in body:  # a result's list, not the option
        del body["variants"]
    given = {key: value for key, value in body.items() if key not in options}
    is_single = shape not in given
    is_history = is_single and action == "check" and MESSAGES in given and columns.RECORD not in given
    parts = (MESSAGES, columns.TEXT) if is_history else PARTS[action]
    allowed = (*parts, *_ITEM_KEYS) if is_single else (shape,)
    if unexpected := [key for key in given if key not in allowed] + [key for key in query if key not in options]:
        raise SaybackError(f"{excerpt(unexpected[0])} is not expected here", usage)
    if is_history and not messages_in(given):
        remedy = "Give an array of messages in OpenAI's format, each with a role such as user, tool or assistant."
        raise SaybackError(f"{MESSAGES!r} is not a chat history", remedy)
    if is_single and not is_history and (absent := [part for part in parts if part not in given]):
        raise SaybackError(f"the body has no {absent[0]}", usage)
    rows = [{key: given[key] for key in (*parts, columns.KEPT) if key in given}] if is_single else given[shape]
    if not isinstance(rows, list):  # above all not a string, which would be read as a path
        raise SaybackError(f"{shape!r} is not an array", usage)
    if len(rows) > limits.ITEMS:
        raise Refusal(413, f"there are {len(rows):,} {shape}", f"Send at most {limits.ITEMS:,} in a request.")
    return rows, {name: body[name] for name in options if body.get(name) is not None}, is_single


def _as_for_guard(row: object) -> object:
    """To a `Guard`, a record that is a string may be a passage of prose."""
    if isinstance(row, dict) and isinstance(record := row.get(columns.RECORD), str):
        return row | {columns.RECORD: parse_lone_record(record)}
    return row
