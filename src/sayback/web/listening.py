"""The socket, and Uvicorn on it."""

import errno
import os
import socket

import uvicorn
from fastapi import FastAPI

from sayback.errors import SaybackError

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


def server_for(app: FastAPI) -> uvicorn.Server:
    return uvicorn.Server(
        uvicorn.Config(
            app,
            ws="none",
            log_level="warning",
            server_header=False,
            timeout_keep_alive=_KEEP_ALIVE,
            timeout_graceful_shutdown=_GRACE,
        )
    )
