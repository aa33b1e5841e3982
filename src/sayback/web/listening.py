"""Opening the listening socket, and configuring the Uvicorn server that runs on it."""

import asyncio
import errno
import os
import socket
from collections.abc import Callable
from typing import Any, cast

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from sayback.errors import SaybackError
from sayback.web import limits

_GRACE = 5  # seconds that open requests get after Ctrl-C or SIGTERM
_LAST_WORD = 2  # further seconds, in which those that are unfinished are told so
_KEEP_ALIVE = 75  # seconds; longer than clients keep an idle connection, so none is closed just as a request is sent


def listen(host: str, port: int) -> socket.socket:
    """Open a listening socket. Doing so here and not in Uvicorn lets a port in use raise a `SaybackError`."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM, proto=socket.IPPROTO_TCP)
    except (OSError, UnicodeError):
        raise SaybackError(f"there is no host {host!r}", "Give --host an address of this machine.") from None
    family, kind, protocol, _, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    try:
        # Only if a socket names its protocol does asyncio turn off Nagle's algorithm, which delays each answer.
        listener = socket.socket(family, kind, protocol)
        try:
            if os.name == "posix":  # on Windows, this would share a port that is in use
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(address)
            listener.listen()
        except OSError:
            listener.close()
            raise
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise SaybackError(f"port {port} is in use", "Stop what uses it, or choose another with --port.") from None
        cause = f"cannot listen on {host}, port {port} ({error.strerror})"
        raise SaybackError(cause, "Choose another --host or --port.") from None
    return listener


def url_of(listener: socket.socket) -> str:
    address, port = listener.getsockname()[:2]
    return f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"


class _StallTimeoutProtocol(H11Protocol):
    """HTTP/1.1 that drops a client which stalls for `limits.STALL` seconds.

    Uvicorn alone waits for ever on a client that never ends its headers, or never reads its answer.
    """

    _timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._start_timer(self._is_answering)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._is_answering():
            if not self.flow.write_paused:
                self._cancel_timer()
        elif self._timer is None:
            self._start_timer(self._is_answering)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.conn.trailing_data[0] and not self._is_answering():  # the next request has begun
            self._start_timer(self._is_answering)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._start_reading_timer()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._cancel_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._cancel_timer()

    def _is_answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _start_reading_timer(self) -> None:
        unsent = self.transport.get_write_buffer_size()

        def has_read_more() -> bool:
            if is_less := self.transport.get_write_buffer_size() < unsent:
                self._start_reading_timer()
            return is_less

        self._start_timer(has_read_more)

    def _start_timer(self, has_progressed: Callable[[], bool]) -> None:
        """Restart the timer. When it fires, abort the connection unless `has_progressed()` is true."""

        def on_timeout() -> None:
            self._timer = None
            if not has_progressed():
                self.transport.abort()

        self._cancel_timer()
        self._timer = self.loop.call_later(limits.STALL, on_timeout)

    def _cancel_timer(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None


class _Server(uvicorn.Server):
    """Ends unfinished work with an error before Uvicorn cuts its connections."""

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if batcher := getattr(cast(FastAPI, self.config.app).state, "batcher", None):
            asyncio.get_running_loop().call_later(_GRACE, batcher.give_up)
        await super().shutdown(sockets)


def server_for(app: FastAPI) -> uvicorn.Server:
    return _Server(
        uvicorn.Config(
            app,
            http=_StallTimeoutProtocol,
            ws="none",
            log_level="warning",
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_graceful_shutdown=_GRACE + _LAST_WORD,
        )
    )
