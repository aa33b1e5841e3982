"""`serve`."""

import re
from importlib.util import find_spec
from typing import Annotated

import typer

import sayback
from sayback.cli.options import Device, ModelFolder
from sayback.cli.output import note
from sayback.errors import SaybackError, missing_extra

_KEY_VARIABLE = "SAYBACK_API_KEY"


def serve(
    model: ModelFolder,
    host: Annotated[str, typer.Option(help="The address to listen on; 0.0.0.0 is all of them.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    api_key: Annotated[
        str | None, typer.Option(envvar=_KEY_VARIABLE, metavar="KEY", help="Refuse requests that lack this key.")
    ] = None,
    device: Device = None,
) -> None:
    """Serve a model over HTTP, with a page to try it on."""
    if not all(map(find_spec, ("fastapi", "uvicorn"))):
        raise missing_extra("serving", "serve")
    if api_key is not None and not re.fullmatch(r"[!-~]+", api_key):
        cause = "the API key is empty, or holds what a header cannot"
        raise SaybackError(cause, "Use ASCII letters, digits and punctuation, without spaces.")
    from sayback.web.guard import is_loopback
    from sayback.web.listening import listen, server_for, url_of

    with listen(host, port) as listener:  # first, so that a port in use is reported without waiting for PyTorch
        from sayback.web.app import create_app

        is_local = is_loopback(listener.getsockname()[0])
        app = create_app(sayback.load(model, device=device), api_key=api_key, local_name=host if is_local else None)
        if not (is_local or api_key):
            note(f"Warning: anyone who can reach this machine can use the model. Set {_KEY_VARIABLE} to require a key.")
        note(f"Serving {model} at {url_of(listener)} until Ctrl-C.")
        server_for(app).run([listener])
