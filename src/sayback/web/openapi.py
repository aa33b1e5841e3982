"""The bodies and answers as OpenAPI describes them. FastAPI cannot tell, because it never parses a body here."""

from typing import Any, get_args

from sayback.checking.problems import ALLOWABLE, Kind
from sayback.files.row_parsing import SHAPES
from sayback.web import limits
from sayback.web.bodies import PARTS
from sayback.web.tasks import ALLOW, OPTIONS, option_names

Schema = dict[str, Any]


def _object(required: Schema, optional: Schema | None = None) -> Schema:
    return {"type": "object", "required": list(required), "properties": required | (optional or {})}


def _array(items: Schema, **bounds: int) -> Schema:
    return {"type": "array", "items": items, **bounds}


def _named(name: str) -> Schema:
    return {"$ref": f"#/components/schemas/{name}"}


def content(media_type: str, schema: Schema | None = None) -> Schema:
    return {"content": {media_type: {"schema": schema or {"type": "string", "format": "binary"}}}}


_STRING: Schema = {"type": "string"}
_INTEGER: Schema = {"type": "integer"}
_SCORE: Schema = {"type": "number", "minimum": 0, "maximum": 1}
_VALUE: Schema = {"type": ["string", "number", "boolean", "null"], "description": "A number stays as it is written."}
_SPAN = dict.fromkeys(("start", "end"), _INTEGER | {"description": "In code points."})
_PATH = {"path": _STRING | {"description": "A JSON Pointer to the fact, in a nested record."}}
_ALLOW = _array(_STRING | {"enum": list(ALLOWABLE)}) | {
    "description": "Problems of these kinds move to `allowed`, and no longer keep a text from being verified."
}
_PARTS = {"record": _named("Record"), "text": _STRING}
_COMMON = _PARTS | {"problems": _array(_named("Problem")), "evidence": _array(_named("Evidence"))}
_KEPT = {"kept": {"type": "object", "additionalProperties": _STRING}}
_SCHEMAS = {
    "Record": {
        "anyOf": [
            {"title": "Fields", "type": "object", "additionalProperties": {"anyOf": [_VALUE, _array(_VALUE)]}},
            {"title": "Triples"} | _array(_array(_VALUE, minItems=3, maxItems=3)),
            {"title": "Slot notation"} | _STRING,
            {"title": "Nested", "type": ["object", "array"], "description": "Any JSON. Only for checking."},
        ]
    },
    "Problem": _object(
        {"kind": _STRING | {"enum": list(get_args(Kind))}, "score": _SCORE, "message": _STRING},
        dict.fromkeys(("subject", "field", "value", "found"), _STRING)
        | _PATH
        | _SPAN
        | {"length": _INTEGER, "limit": _INTEGER},
    ),
    "Evidence": _object({"field": _STRING, "value": _STRING} | _SPAN, {"subject": _STRING} | _PATH),
    "Verdict": _object(
        _COMMON | {"verified": {"type": "boolean"}, "score": _SCORE, "checked_by": _STRING},
        {"allowed": _array(_named("Problem")), "variants": _array(_STRING), "writer": _STRING} | _KEPT,
    ),
    "Reading": _object(_COMMON, _KEPT),
    "Error": _object({"cause": _STRING, "remedy": _STRING}, {"place": _STRING}),
}
ERRORS: dict[int | str, Schema] = {
    "4XX": {"description": "400 for bad input or for want of a model, 401 for no key, 413 for too much."}
    | content("application/json", _named("Error"))
}


def operation(action: str) -> Schema:
    """Of /generate, /parse or /check."""
    parts = {part: _PARTS[part] for part in PARTS[action]}
    options: Schema = {
        name: {"type": "integer" if kind is int else "number", "minimum": least, "maximum": most, "description": what}
        for name, (kind, least, most, what) in OPTIONS[action].items()
    }
    if ALLOW in option_names(action):
        options[ALLOW] = _ALLOW
    item = _object(parts, _KEPT)
    items = _array({"anyOf": [*parts.values(), item]} if len(parts) == 1 else item, maxItems=limits.ITEMS)
    body = {"anyOf": [_object({SHAPES[action]: items}, options), _object(parts, options | _KEPT), items]}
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
    """Add what the operations refer to."""
    components = document.setdefault("components", {})
    components.setdefault("schemas", {}).update(_SCHEMAS)
    if needs_key:
        components["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"key": []}]
