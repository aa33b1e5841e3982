"""Bytes in and out: a bounded body, JSON, and for an error its cause and remedy."""

import asyncio
import json
from collections.abc import Mapping

from fastapi import Request, Response

from sayback.errors import SaybackError
from sayback.web import limits

FAILURE = {"cause": "the service failed on this input", "remedy": "Its log says why."}


class Refusal(SaybackError):
    """A user's mistake with a status of its own. Any other `SaybackError` is a 400."""

    def __init__(self, status: int, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.status = status


async def receive(request: Request, limit: int, remedy: str) -> bytes:
    """The body, refused as soon as it is known to be over the limit, whether or not it declares its length."""
    too_large = Refusal(413, f"the request is over {limit:,} bytes", remedy)
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(limits.STALL) as patience:
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
                patience.reschedule(asyncio.get_running_loop().time() + limits.STALL)
    except TimeoutError:
        raise Refusal(408, f"nothing came for {limits.STALL} seconds", "Send the request again.") from None
    return bytes(body)


def encode(value: object) -> bytes:
    # UTF-8 cannot hold half of a surrogate pair, and Python's escape for one is JSON's too.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")


def reply(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encode(value), status, headers, "application/json")


def refuse(error: SaybackError) -> Response:
    status = error.status if isinstance(error, Refusal) else 400
    return reply(
        {"cause": error.cause, "remedy": error.remedy} | ({"place": error.place} if error.place else {}),
        status,
        {401: {"WWW-Authenticate": "Bearer"}, 408: {"Connection": "close"}}.get(status),
    )
