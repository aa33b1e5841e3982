"""Setup that the service and the rating site share: static files, the `Access` middleware, and errors as JSON."""

from collections.abc import Awaitable, Callable
from functools import partial
from importlib import resources

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from sayback.errors import SaybackError
from sayback.web.access import Access
from sayback.web.layout import layout_controls
from sayback.web.replies import FAILURE, ErrorBody, refuse, reply

_STATIC_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def complete(app: FastAPI, page: str, api_key: str | None, local_name: str | None, remedy: str) -> None:
    """Add the page's files, access control and the error handlers to an app.

    `page` is a folder within static/ whose files replace those of the same name. `api_key` and `local_name` go to
    `Access`. `remedy` is the advice for a wrong route or parameter.
    """
    app.add_middleware(Access, api_key=api_key, open_paths={"/health", *_add_page(app, page)}, local_name=local_name)
    for kind in (SaybackError, HTTPException, RequestValidationError, ClientDisconnect, Exception):
        app.add_exception_handler(kind, partial(_explain, remedy))


def _add_page(app: FastAPI, page: str) -> list[str]:
    """Add a route for each file of the page, so that no request ever names a path on disk. Return the routes."""

    def sender(content: bytes, media_type: str) -> Callable[[Request], Awaitable[Response]]:
        async def send(_: Request) -> Response:
            return Response(content, media_type=media_type)

        return send

    paths, static = [], resources.files("sayback.web") / "static"
    controls = layout_controls().encode()
    for part in {part.name: part for folder in (static, static / page) for part in folder.iterdir()}.values():
        if media_type := _STATIC_TYPES.get(part.name.rpartition(".")[2]):
            paths.append("/" if part.name == "index.html" else f"/static/{part.name}")
            content = part.read_bytes().replace(b"<!-- layout options -->", controls)
            app.router.add_route(paths[-1], sender(content, media_type), include_in_schema=False)
    return paths


async def _explain(remedy: str, _: Request, error: Exception) -> Response:
    if isinstance(error, SaybackError):
        return refuse(error)
    if isinstance(error, HTTPException):
        return reply(ErrorBody(error.detail.lower(), remedy).to_dict(), error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return refuse(SaybackError(f"{first['loc'][-1]} is missing or unusable ({first['msg']})", remedy))
    if isinstance(error, ClientDisconnect):
        return refuse(SaybackError("the request was broken off", "Send it again."))
    return reply(FAILURE, 500, {"Connection": "close"})  # Uvicorn logs the error, then hangs up
