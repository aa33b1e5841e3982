"""The service's FastAPI app and its routes."""

import json
import logging
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Depends, FastAPI, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import StreamingResponse
from starlette.requests import ClientDisconnect

import sayback
from sayback.api.model import Model
from sayback.api.tasks import use_by
from sayback.errors import SaybackError, excerpt
from sayback.files.input import LAYOUT_OPTIONS, Input
from sayback.files.item import Item
from sayback.files.reading import for_use, with_stored_layout
from sayback.files.row_parsing import SHAPES
from sayback.web import importing, limits, openapi, review, site, transfers
from sayback.web.about import describe
from sayback.web.answers import FileHeader, FileRows, Health, ModelDescription
from sayback.web.batcher import Batcher
from sayback.web.bodies import ACTIONS, GUARD, options_in, read_body
from sayback.web.layout import layout_options
from sayback.web.readiness import Readiness
from sayback.web.replies import FAILURE, ErrorBody, encode, receive, reply
from sayback.web.tasks import ALLOW, THRESHOLD, Action, Task, option_names, parser_for, require_able, service_defaults

_JSON_LINES = transfers.MEDIA_TYPES["jsonl"]

Name = Annotated[str, Query(description="The file's name, whose ending gives its format.")]
Layout = Annotated[dict[str, Any], Depends(layout_options)]

_log = logging.getLogger(__name__)
_routes = APIRouter(responses=openapi.ERRORS)


def create_app(
    model: Model,
    *,
    allow: Sequence[str] | None = None,
    threshold: float | None = None,
    api_key: str | None = None,
    local_name: str | None = "localhost",
) -> FastAPI:
    """Make the app that serves `model`. `allow` and `threshold` are for requests that give none.

    With an `api_key`, requests must carry it. With a `local_name`, their Host header must be that name or loopback.
    """
    app = FastAPI(
        title="sayback",
        version=sayback.__version__,
        description=sayback.__doc__ or "",
        docs_url=None,  # both of these pages load from other sites
        redoc_url=None,
        lifespan=_lifespan,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.model, app.state.needs_key = model, bool(api_key)
    app.state.defaults = service_defaults(model, allow, threshold)
    app.include_router(_routes)
    site.complete(app, "", api_key, local_name, "See /openapi.json for the routes and what they take.")
    openapi.complete(app.openapi(), needs_key=bool(api_key))
    return app


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    await run_in_threadpool(lambda: None)  # or the first request would wait for the imports behind it
    app.state.batcher = Batcher(lambda task, items: task.run(app.state.model, items))
    app.state.readiness = Readiness(app.state.model, app.state.batcher)
    yield
    app.state.batcher.close()


@_routes.post("/generate", openapi_extra=openapi.operation("generate"))
async def generate(request: Request) -> Response:
    """Write a text for each record."""
    return await _answer("generate", request)


@_routes.post("/parse", openapi_extra=openapi.operation("parse"))
async def parse(request: Request) -> Response:
    """Read a record from each text."""
    return await _answer("parse", request)


@_routes.post("/check", openapi_extra=openapi.operation("check"))
async def check(request: Request) -> Response:
    """Say whether each text, whoever wrote it, states its record and nothing else."""
    return await _answer("check", request)


@_routes.post("/guard", openapi_extra=openapi.operation("check"))
async def guard(request: Request) -> Response:
    """Check as `sayback.Guard` does: unless `allow` says otherwise, only false and unsupported claims stop a text.

    A record that is a string may be a passage of prose.
    """
    return await _answer(GUARD, request)


@_routes.head("/health", include_in_schema=False)
@_routes.get("/health", response_model=Health, responses={503: {"model": Health}}, openapi_extra={"security": []})
async def health(request: Request) -> Response:
    """Answers at once, however busy the model is. The status is 503 until the judge and any local writer are loaded."""
    state = request.app.state
    answer = Health(status=state.readiness.status, version=sayback.__version__, needs_key=state.needs_key)
    return reply(answer, 200 if answer["status"] == "ok" else 503)


@_routes.get("/model", response_model=ModelDescription)
async def about(request: Request) -> Response:
    """Whether there is a model; its fields, training report and losses; the default options; and files' limits."""
    return reply(await run_in_threadpool(describe, request.app.state.model, request.app.state.defaults))


@_routes.post(
    "/file",
    response_class=StreamingResponse,
    responses={
        200: {"description": "The schema is that of one line."} | openapi.content(_JSON_LINES, openapi.FILE_LINE)
    },
    openapi_extra={"requestBody": openapi.content("application/octet-stream")},
)
async def file(
    request: Request,
    action: Action,
    name: Name,
    layout: Layout,
    allow: Annotated[list[str] | None, Query(description=f"For check and generate. {openapi.ALLOWING}")] = None,
    threshold: Annotated[float | None, Query(gt=0, lt=1, description="For check, as in /check.")] = None,
) -> Response:
    """The body is a file. The answer is JSON Lines: first `rows` and `warnings`, then each result as it is made."""
    _refuse_unknown_parameters(request, "action", *{ALLOW, THRESHOLD}.intersection(option_names(action)))
    model, task = request.app.state.model, Task.of(action, options_in(request.query_params), request.app.state.defaults)
    require_able(model, action)
    given = with_stored_layout(Input(name, **layout), model.layout, model.schema)
    upload = for_use(given, use_by(model.writer_settings) if action == "generate" else "examined")
    content = await receive(request, limits.UPLOAD, transfers.SPLIT_IT)
    parse = parser_for(model, action)
    items, warnings = await run_in_threadpool(transfers.read_upload, content, upload, SHAPES[action], parse)
    return StreamingResponse(_lines(request.app.state.batcher, task, items, warnings), media_type=_JSON_LINES)


@_routes.post(
    "/rows", response_model=FileRows, openapi_extra={"requestBody": openapi.content("application/octet-stream")}
)
async def rows(request: Request, name: Name, layout: Layout) -> Response:
    """The body is a file. The answer has its `rows`, unchecked, its `warnings`, and what else was found."""
    _refuse_unknown_parameters(request)
    upload = Input(name, **layout)
    content = await receive(request, limits.UPLOAD, transfers.SPLIT_IT)
    state = request.app.state
    return await run_in_threadpool(lambda: reply(review.read_rows(content, upload, state.model, state.defaults)))


@_routes.post(
    "/revise", response_class=Response, openapi_extra={"requestBody": openapi.content("application/octet-stream")}
)
async def revise(request: Request, name: Name, layout: Layout) -> Response:
    """The body is a line of JSON with a change for each row, and then a file. The answer is that file, changed."""
    _refuse_unknown_parameters(request)
    upload = Input(name, **layout)
    body = await receive(request, limits.DOWNLOAD, transfers.SPLIT_IT)
    content, ending = await run_in_threadpool(review.write_back, body, upload)
    headers = {"Content-Disposition": f'attachment; filename="reviewed{ending}"'}
    return Response(content, headers=headers, media_type="application/octet-stream")


@_routes.post(
    "/import", response_class=Response, openapi_extra={"requestBody": openapi.content("application/octet-stream")}
)
async def import_file(request: Request, name: Name, layout: Layout, part: importing.Part = "import") -> Response:
    """The body is a line of JSON with any new text for each product, then a shop's export. The answer is its import."""
    _refuse_unknown_parameters(request, "part")
    upload = Input(name, **layout)
    body = await receive(request, limits.DOWNLOAD, transfers.SPLIT_IT)
    changes, export = await run_in_threadpool(review.read_changes, body)
    content, ending, summary = await run_in_threadpool(importing.write, changes, export, upload, part)
    headers = {"Content-Disposition": f'attachment; filename="{part}{ending}"', "Sayback-Summary": json.dumps(summary)}
    return Response(content, headers=headers, media_type="application/octet-stream")


@_routes.post("/download", response_class=Response, openapi_extra={"requestBody": openapi.content(_JSON_LINES)})
async def download(request: Request, kind: Annotated[str, Query(alias="format")]) -> Response:
    """The body is results in JSON Lines. The answer is a file of them, in the same order."""
    content = await receive(request, limits.DOWNLOAD, transfers.SPLIT_IT)
    written = await run_in_threadpool(transfers.write_download, content, kind)
    headers = {"Content-Disposition": f'attachment; filename="results.{kind}"'}
    return Response(written, headers=headers, media_type=transfers.MEDIA_TYPES[kind])


def _refuse_unknown_parameters(request: Request, *own: str) -> None:
    if strays := sorted(request.query_params.keys() - {"name", *own, *LAYOUT_OPTIONS}):
        raise SaybackError(f"{excerpt(strays[0])} is not expected here", "See /openapi.json for this route's options.")


async def _answer(route: str, request: Request) -> Response:
    model, defaults = request.app.state.model, request.app.state.defaults
    require_able(model, ACTIONS[route])
    body = await receive(request, limits.BODY, "Send fewer items in a request.")
    task, items, is_single = await run_in_threadpool(read_body, route, body, request.query_params, model, defaults)
    results: list[dict[str, Any]] = []
    async for chunk in request.app.state.batcher.in_chunks(task, items):
        results += (result.to_dict() for result in chunk)
        if len(results) < len(items) and await request.is_disconnected():
            raise ClientDisconnect
    return reply(results[0] if is_single else {"results": results})


async def _lines(batcher: Batcher, task: Task, items: list[Item], warnings: list[str]) -> AsyncIterator[bytes]:
    """Yield the JSON Lines that answer `/file`: a header, then the results a chunk at a time."""
    yield encode(FileHeader(rows=len(items), warnings=warnings)) + b"\n"
    try:
        async for chunk in batcher.in_chunks(task, items):
            yield b"".join(encode(result.to_dict()) + b"\n" for result in chunk)
    except SaybackError as error:  # status 200 has been sent, so the error goes in the last line
        yield encode(ErrorBody(error.cause, error.remedy).to_dict()) + b"\n"
    except Exception:
        _log.exception("A file was left unfinished")
        yield encode(FAILURE) + b"\n"
