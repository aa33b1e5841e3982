"""The OpenAPI schemas of requests and answers. FastAPI cannot infer them, as the routes read and write raw bytes.

Answers are described from the dataclasses that produce them, and requests from the tables that validate them.
"""

from collections.abc import Iterable
from typing import Any

from pydantic import TypeAdapter

from sayback.checking.problems import ALLOWABLE, Problem
from sayback.checking.verdict import Evidence
from sayback.files import columns
from sayback.files.row_parsing import SHAPES
from sayback.records.history import MESSAGES
from sayback.records.objects import JsonRecord
from sayback.results import Result, details
from sayback.web import limits
from sayback.web.answers import FileHeader
from sayback.web.bodies import PARTS
from sayback.web.replies import ErrorBody
from sayback.web.tasks import ALLOW, OPTIONS, NumericOption, option_names

Schema = dict[str, Any]

_REFERENCE = "#/components/schemas/{model}"
# What the types do not say, for any property of this name.
_NOTES: dict[str, Schema] = {
    "score": {"minimum": 0, "maximum": 1},
    "start": {"description": "In code points."},
    "end": {"description": "In code points."},
    "path": {"description": "A JSON Pointer to the fact, in a nested record."},
}
_NOTATIONS = (
    "An object of fields, each with a value or an array of values; an array of [subject, field, value] triples; "
    "or a string in slot notation. For checking, and for a writer, it may also be any nested JSON or a chat history. "
    "A number stays as it is written."
)


def _object(required: Schema, optional: Schema | None = None) -> Schema:
    return {"type": "object", "required": list(required), "properties": required | (optional or {})}


def _array(items: Schema, **bounds: int) -> Schema:
    return {"type": "array", "items": items, **bounds}


def _named(name: str) -> Schema:
    return {"$ref": _REFERENCE.format(model=name)}


def _schema_of(annotation: Any) -> Schema:
    return TypeAdapter(annotation).json_schema(ref_template=_REFERENCE)


def _answer_schema(kind: type, always: Iterable[str] | None = None) -> Schema:
    """Derive the schema of a dataclass as the service writes it: a field that is None is left out, and never null.

    `always` are the keys that are never left out. By default, they are the fields that have no default.
    """
    derived = _schema_of(kind)
    derived = derived.get("$defs", {}).get(kind.__name__, derived)  # where a type that refers to itself is described
    properties: Schema = {}
    for name, schema in derived["properties"].items():
        types = [each for each in schema.get("anyOf", [schema]) if each != {"type": "null"}]
        merged = (types[0] if len(types) == 1 else {"anyOf": types}) | _NOTES.get(name, {})
        properties[name] = {key: value for key, value in merged.items() if key not in ("title", "default")}
    required = derived["required"] if always is None else list(always)
    return {"type": "object", "required": required, "properties": properties}


def _schemas() -> dict[str, Schema]:
    # The keys that an answer always has are those that its smallest instance is written with.
    verdict = _answer_schema(Result, Result(record={}, text="", verified=True, score=1.0, checked_by="").to_dict())
    of_result = verdict["properties"]
    del of_result["attempts"]  # only `Guard.write` gives them
    of_parse = {name: of_result[name] for name in Result(record={}, text="").to_dict()}
    return {
        "Record": _schema_of(JsonRecord | str) | {"description": _NOTATIONS},
        "Problem": _answer_schema(Problem, details(Problem(kind="empty"))),
        "Evidence": _answer_schema(Evidence),
        "Verdict": verdict,
        "Reading": _object(of_parse, {columns.KEPT: of_result[columns.KEPT]}),
        "FileHeader": _schema_of(FileHeader),
        "Error": _answer_schema(ErrorBody),
    }


def content(media_type: str, schema: Schema | None = None) -> Schema:
    """Describe a body of this media type. Without a `schema`, it is binary."""
    return {"content": {media_type: {"schema": schema or {"type": "string", "format": "binary"}}}}


_SCHEMAS = _schemas()
_PARTS = {columns.RECORD: _named("Record"), columns.TEXT: _SCHEMAS["Verdict"]["properties"][columns.TEXT]}
_KEPT = {columns.KEPT: _SCHEMAS["Verdict"]["properties"][columns.KEPT]}
ALLOWING = (
    "Problems of these kinds move to `allowed`, and no longer keep a text from being verified. "
    "If it is empty, none does. If it is left out, the service's or the route's default applies."
)
_ALLOW = _array({"type": "string", "enum": list(ALLOWABLE)}) | {"description": ALLOWING}
_MESSAGES = _array({"type": "object"}) | {
    "description": "A chat history in OpenAI's format. Without a `text`, its last reply is checked."
}
FILE_LINE: Schema = {"anyOf": [_named(name) for name in ("FileHeader", "Verdict", "Reading", "Error")]}
ERRORS: dict[int | str, Schema] = {
    "4XX": {"description": "400 for bad input or no model, 401 for no key, 413 for a request over a limit."}
    | content("application/json", _named("Error"))
}


def _number(option: NumericOption) -> Schema:
    least, most = ("exclusiveMinimum", "exclusiveMaximum") if option.is_open else ("minimum", "maximum")
    kind = "integer" if option.kind is int else "number"
    return {"type": kind, least: option.least, most: option.most, "description": option.meaning}


def operation(action: str) -> Schema:
    """Describe the request body and the answer of a route that generates, parses or checks."""
    parts = {part: _PARTS[part] for part in PARTS[action]}
    options = {name: _ALLOW if name == ALLOW else _number(OPTIONS[action][name]) for name in option_names(action)}
    forms = [(parts, _KEPT)]  # the required and the optional keys of an item
    if action == "check":
        forms.append(({MESSAGES: _MESSAGES}, {columns.TEXT: _PARTS[columns.TEXT]} | _KEPT))
    bare = parts.values() if len(parts) == 1 else ()
    items = _array({"anyOf": [*bare, *(_object(*form) for form in forms)]}, maxItems=limits.ITEMS)
    singles = [_object(required, options | optional) for required, optional in forms]
    body = {"anyOf": [_object({SHAPES[action]: items}, options), *singles, items]}
    result = _named("Reading" if action == "parse" else "Verdict")
    answer = {"anyOf": [_object({"results": _array(result)}), result]}
    return {
        "requestBody": {"required": True} | content("application/json", body),
        "responses": {
            "200": {"description": "A result for each item, in order; for a single item, its result."}
            | content("application/json", answer)
        },
    }


def complete(document: Schema, *, needs_key: bool) -> None:
    """Add the schemas that the operations refer to, and with `needs_key` the security scheme, to the document."""
    components = document.setdefault("components", {})
    components.setdefault("schemas", {}).update(_SCHEMAS)
    if needs_key:
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"key": []}]
