"""Reading a request's body within a limit, and writing JSON answers and errors."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass

from fastapi import Request, Response

from sayback.errors import SaybackError
from sayback.web import limits


@dataclass(frozen=True)
class ErrorBody:
    """The JSON of an error: what is wrong, what to do about it, and where it is, if that is known."""

    cause: str
    remedy: str
    place: str | None = None

    def to_dict(self) -> dict[str, str]:
        return {name: value for name, value in vars(self).items() if value is not None}


FAILURE = ErrorBody("the service failed on this input", "Its log says why.").to_dict()


class Refusal(SaybackError):
    """A user's mistake with an HTTP status of its own. Any other `SaybackError` is a 400."""

    def __init__(self, status: int, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.status = status


async def receive(request: Request, limit: int, remedy: str) -> bytes:
    """Read the body. Refuse it, with `remedy`, as soon as it is known to be over `limit` bytes.

    That holds whether or not the request declares its length. A body that stalls is refused too.
    """
    too_large = Refusal(413, f"the request is over {limit:,} bytes", remedy)
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        async with asyncio.timeout(limits.STALL) as deadline:
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
                deadline.reschedule(asyncio.get_running_loop().time() + limits.STALL)
    except TimeoutError:
        raise Refusal(408, f"nothing came for {limits.STALL} seconds", "Send the request again.") from None
    return bytes(body)


def encode(value: object) -> bytes:
    # UTF-8 cannot encode a lone surrogate. `backslashreplace` writes it as \uXXXX, which is a valid JSON escape.
    return json.dumps(value, ensure_ascii=False).encode(errors="backslashreplace")


def reply(value: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encode(value), status, headers, "application/json")


def refuse(error: SaybackError) -> Response:
    """Make the error response for a user's mistake."""
    status = error.status if isinstance(error, Refusal) else 400
    return reply(
        ErrorBody(error.cause, error.remedy, error.place or None).to_dict(),
        status,
        {401: {"WWW-Authenticate": "Bearer"}, 408: {"Connection": "close"}}.get(status),
    )
