"""The socket, and Uvicorn on it."""

import asyncio
import errno
import os
import socket
from collections.abc import Callable
from typing import Any

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from sayback.errors import SaybackError
from sayback.web import limits

_GRACE = 5  # seconds that open requests get after Ctrl-C
_KEEP_ALIVE = 75  # seconds; longer than clients keep an idle connection, so none is closed as a request sets out


def listen(host: str, port: int) -> socket.socket:
    """Opened here and not by Uvicorn, so that a port in use is an error like any other."""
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


class _Impatient(H11Protocol):
    """Uvicorn waits for ever on a client that never ends its headers, or never takes its answer."""

    _watch: asyncio.TimerHandle | None = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._expect(self._is_answering)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._is_answering():
            if not self.flow.write_paused:
                self._relax()
        elif self._watch is None:
            self._expect(self._is_answering)

    def on_response_complete(self) -> None:
        super().on_response_complete()
        if self.conn.trailing_data[0] and not self._is_answering():  # the next request has begun
            self._expect(self._is_answering)

    def pause_writing(self) -> None:
        super().pause_writing()
        self._expect_reading()

    def resume_writing(self) -> None:
        super().resume_writing()
        self._relax()

    def connection_lost(self, exc: Exception | None) -> None:
        super().connection_lost(exc)
        self._relax()

    def _is_answering(self) -> bool:
        return self.cycle is not None and not self.cycle.response_complete

    def _expect_reading(self) -> None:
        unsent = self.transport.get_write_buffer_size()

        def has_read_on() -> bool:
            if is_less := self.transport.get_write_buffer_size() < unsent:
                self._expect_reading()
            return is_less

        self._expect(has_read_on)

    def _expect(self, has_gone_on: Callable[[], bool]) -> None:
        def look() -> None:
            self._watch = None
            if not has_gone_on():
                self.transport.abort()

        self._relax()
        self._watch = self.loop.call_later(limits.STALL, look)

    def _relax(self) -> None:
        if self._watch:
            self._watch.cancel()
            self._watch = None


def server_for(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            http=_Impatient,
            ws="none",
            log_level="warning",
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_graceful_shutdown=_GRACE,
        )
    )
