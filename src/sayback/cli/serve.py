"""`serve`, and the server setup that it shares with `rate serve`."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from sayback.cli.options import Device, Judge, Statements, Writing, with_writing
from sayback.cli.output import note
from sayback.cli.run import Allow
from sayback.cli.workers import Stored
from sayback.errors import SaybackError, missing_extra

Host = Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 is all of them.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")]

_KEY_VARIABLE = "SAYBACK_API_KEY"


@with_writing
def serve(
    writing: Writing,
    model: Annotated[Path | None, typer.Argument(metavar="[DIR]", help="A model folder. Parsing needs one.")] = None,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    api_key: Annotated[
        str | None, typer.Option(envvar=_KEY_VARIABLE, metavar="KEY", help="Refuse requests that lack this key.")
    ] = None,
    allow: Allow = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="X", help="As for check. It and --allow are for requests that give none.")
    ] = None,
    device: Device = None,
    judge: Judge = None,
    config: Statements = None,
) -> None:
    """Serve checking, and any model, over HTTP, with a page on which to review a file."""
    with listening(host, port, api_key, "serve") as (url, run):  # first, so a busy port fails before PyTorch loads
        from sayback.web.app import create_app

        risk = f"can use the service. Set {_KEY_VARIABLE} to require a key"
        loaded = Stored(model, device, judge, config, writing).load()
        checked = f"Texts are checked by {loaded.checked_by}."  # finds the judge, so a missing one fails at startup
        what = "with no model" if model is None else model
        make_app = partial(create_app, loaded, allow=allow or None, threshold=threshold)
        run(make_app, f"Serving {what} at {url} until Ctrl-C. {checked}", risk)


@contextmanager
def listening(host: str, port: int, api_key: str | None, extra: str) -> Iterator[tuple[str, Callable[..., None]]]:
    """Open the socket, and yield its URL and a function `run(create_app, greeting, risk)` that serves an app on it.

    `risk` ends the warning for listening beyond loopback without a key. `extra` is the package extra to suggest if
    FastAPI or Uvicorn is missing.
    """
    if not all(map(find_spec, ("fastapi", "uvicorn"))):
        raise missing_extra("serving", extra)
    if api_key is not None and not re.fullmatch(r"[!-~]+", api_key):
        cause = "the API key is empty, or holds what a header cannot"
        raise SaybackError(cause, "Use ASCII letters, digits and punctuation, without spaces.")
    from sayback.web.access import is_loopback
    from sayback.web.listening import listen, server_for, url_of

    def run(create_app: Callable[..., Any], greeting: str, risk: str) -> None:
        is_local = is_loopback(listener.getsockname()[0])
        app = create_app(api_key=api_key, local_name=host if is_local else None)
        if not (is_local or api_key):
            note(f"Warning: anyone who can reach this machine {risk}.")
        note(greeting)
        server_for(app).run([listener])

    with listen(host, port) as listener:
        yield url_of(listener), run
