"""Parsing the JSON body of `/generate`, `/parse` or `/check` into a task and its items."""

from typing import NamedTuple

from starlette.datastructures import QueryParams

from sayback.errors import SaybackError, excerpt
from sayback.files import columns
from sayback.files.item import Item
from sayback.files.json_text import parse_json_text
from sayback.files.reading import read_items
from sayback.files.row_parsing import SHAPES
from sayback.records.nested import parse_any
from sayback.records.objects import parse_json
from sayback.web import limits
from sayback.web.replies import Refusal
from sayback.web.tasks import ALLOW, Task, option_names

PARTS = {"generate": (columns.RECORD,), "parse": (columns.TEXT,), "check": (columns.RECORD, columns.TEXT)}
PARSERS = {"generate": parse_json, "parse": parse_any, "check": parse_any}  # no model writes from a nested record
# The keys that a single item may have. They include a result's, so that a result can be sent back as it is.
_ITEM_KEYS = (columns.RECORD, columns.TEXT, *columns.RESULT_KEYS, *columns.VERDICT_KEYS)


class Asked(NamedTuple):
    """A parsed request. `is_single` says that it held one item and not a list, and so gets one bare result."""

    task: Task
    items: list[Item]
    is_single: bool


def read_body(action: str, body: bytes, query: QueryParams) -> Asked:
    """Parse and validate a request for `action`. Options may be in the body or in the query."""
    try:
        return _parse_request(action, parse_json_text(body.decode("utf-8-sig")), query)
    except UnicodeDecodeError:
        raise SaybackError("the body is not UTF-8 text", "Send JSON in UTF-8.") from None


def _parse_request(action: str, body: object, query: QueryParams) -> Asked:
    shape, options = SHAPES[action], option_names(action)
    single = ", ".join(f'"{part}": ...' for part in PARTS[action])
    usage = f'Send {{"{shape}": [...]}} or {{{single}}}.' + (f" Options: {', '.join(options)}." if options else "")
    if isinstance(body, list):
        body = {shape: body}
    if not isinstance(body, dict):
        raise SaybackError("the body is not a JSON object", usage)
    if isinstance(body.get("variants"), list) and columns.RECORD in body:  # a result's list, not the option
        del body["variants"]
    given = {key: value for key, value in body.items() if key not in options}
    is_single = shape not in given
    allowed = _ITEM_KEYS if is_single else (shape,)
    if unexpected := [key for key in given if key not in allowed] + [key for key in query if key not in options]:
        raise SaybackError(f"{excerpt(unexpected[0])} is not expected here", usage)
    if is_single and (absent := [part for part in PARTS[action] if part not in given]):
        raise SaybackError(f"the body has no {absent[0]}", usage)
    rows = [{key: given[key] for key in (*PARTS[action], columns.KEPT) if key in given}] if is_single else given[shape]
    if not isinstance(rows, list):  # above all not a string, which would be read as a path
        raise SaybackError(f"{shape!r} is not an array", usage)
    if len(rows) > limits.ITEMS:
        raise Refusal(413, f"there are {len(rows):,} {shape}", f"Send at most {limits.ITEMS:,} in a request.")
    task = Task.of(action, {**query, ALLOW: query.getlist(ALLOW), **body})
    return Asked(task, list(read_items(rows, shape, parse=PARSERS[action])), is_single)
